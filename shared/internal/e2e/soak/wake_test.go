package main

import (
	"testing"
	"time"

	"github.com/ngkeeper/ngkeeper/events"
	"github.com/ngkeeper/ngkeeper/shared/internal/e2e/soak/model"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
)

// These histories leave the sizes to the judge's verdict first, so that they also show that it can object.

// morning moves on to the wake-up, has the judge check all that happened, and wants the sizes.
func (s script) morning(want string) {
	s.t.Helper()
	s.until(7)
	s.end()
	s.wantSizes(want)
}

func (s script) tagWeb(value string) {
	_, err := s.setAwakeTag(s.judge.Groups()[0], value)
	must(err)
}

func (s script) resizeWeb(least, desired, most int) {
	must(s.ResizeASG("console", "prod", "web", awssim.Sizes{Min: least, Desired: desired, Max: most}))
}

func TestAGroupThatIsBornAsleepIsOverdueThoughItsDocumentIsSavedBeforeItIsReady(t *testing.T) {
	s := newScript(t)
	s.put("prod/default", model.Document{Match: everything, Sleep: nights})
	s.until(22)
	must(s.CreateGroup("terraform", awssim.GroupSpec{Cluster: "prod", Name: "web", Sizes: awssim.Sizes{Max: 1}}))
	s.Advance(time.Second)
	s.put("prod/default", model.Document{Match: everything, Sleep: nights, Note: "edited"})
	s.until(8)
	s.minutes(10)
	s.wantPublished(1, events.TypeDriftDetected, "WakeOverdue")
	s.end()
}

func TestAGroupThatIsBornAtTheNodesThatSleepKeepsIsOverdue(t *testing.T) {
	s := newScript(t)
	s.put("prod/default", model.Document{Match: everything, Sleep: &model.Sleep{WakesAt: nights.WakesAt, EndsAt: nights.EndsAt, Nodes: 1}})
	s.until(22)
	must(s.CreateGroup("terraform", web(1, 1)))
	s.minutes(4)
	s.morning("1/1/1")
}

func TestWakingLowersNoBoundThatSomeoneRaised(t *testing.T) {
	for least, want := range map[int]string{4: "4/6/30", 12: "12/12/30"} {
		s := newScript(t)
		s.fallAsleep()
		s.resizeWeb(least, least, 30)
		s.minutes(2)
		s.morning(want)
	}
}

func TestAShrinkThatIsSavedInTheNightLowersTheWakeUp(t *testing.T) {
	for want, size := range map[string]model.Size{
		"1/3/10": {Desired: new(3), ShrinkFrom: new(model.Ceiling(6))},
		"1/6/10": {Desired: new(3), ShrinkFrom: new(model.Ceiling(5))},
	} {
		s := newScript(t)
		s.fallAsleep()
		s.Advance(2 * time.Hour)
		s.put("prod/web", model.Document{Sleep: nights, Size: size})
		s.minutes(3)
		s.morning(want)
	}
}

func TestEachNightGivesBackThatEveningsSizes(t *testing.T) {
	s := newScript(t)
	s.fallAsleep()
	s.morning("1/6/10")
	for _, evening := range []awssim.Sizes{{Min: 1, Desired: 9, Max: 10}, {Min: 0, Desired: 2, Max: 4}} {
		s.resizeWeb(evening.Min, evening.Desired, evening.Max)
		s.until(20)
		s.morning(evening.String())
	}
}

// sale is open from 13:00 until 15:00, an hour into a trial.
var sale = model.Window{Name: "sale", From: 13 * time.Hour, To: 15 * time.Hour, Size: model.Size{Min: new(8), Max: new(14)}}

func TestAFloorsBoundsGoBackThoughTheFirstCallIsLost(t *testing.T) {
	s := newScript(t)
	must(s.AddGroup(web(6, 10)))
	s.put("prod/default", model.Document{Match: everything, Floors: []model.Window{sale}})
	s.until(13)
	lower := sale
	lower.Size = model.Size{Min: new(2)}
	s.once("UpdateNodegroupConfig", func() awssim.Fault { return awssim.Fault{LoseRequest: true} })
	s.put("prod/default", model.Document{Match: everything, Floors: []model.Window{lower}})
	s.minutes(3)
	s.until(15)
	s.end()
	s.wantSizes("1/8/10")
}

func TestAFloorWakesAGroupForAsLongAsItIsOpen(t *testing.T) {
	s := newScript(t)
	s.fallAsleep()
	midnightSale := model.Window{Name: "sale", From: 23 * time.Hour, To: 2 * time.Hour, Size: model.Size{Min: new(2), Max: new(14)}}
	s.put("prod/default", model.Document{Match: everything, Floors: []model.Window{midnightSale}})
	s.until(23)
	s.end()
	s.wantSizes("2/6/14")
	s.until(2)
	s.wantSizes("0/0/1")
	s.morning("1/6/10")
}

func TestAnEmptiedGroupStillKeepsABoundThatSomeoneRaises(t *testing.T) {
	s := newScript(t)
	s.fallAsleep()
	s.resizeWeb(0, 0, 0)
	s.minutes(2)
	s.resizeWeb(4, 4, 30)
	s.morning("4/6/30")
}

func TestAGroupThatIsSetToZeroStaysThereUntilAnEdit(t *testing.T) {
	s := newPlainScript(t)
	doc := model.Document{Match: selfManaged, Size: model.Size{Min: new(2), Max: new(10)}}
	s.put("prod/plain", doc)
	s.minutes(2)
	s.Advance(2 * time.Hour)
	s.resizeWeb(0, 0, 0)
	s.end()
	s.wantSizes("0/0/0")
	doc.Note = "start again"
	s.put("prod/plain", doc)
	s.end()
	s.wantSizes("2/2/10")
}

func TestABoundThatSomeoneSetsBelowAFloorsAndAboveTheGroupsOwnStands(t *testing.T) {
	s := newScript(t)
	must(s.AddGroup(web(6, 10)))
	s.put("prod/default", model.Document{Match: everything, Floors: []model.Window{sale}})
	s.until(13)
	s.Advance(2 * time.Hour)
	s.resizeWeb(3, 8, 12)
	s.end()
	s.wantSizes("3/8/12")
}

func TestAFloorHoldsUnderAMinThatDoesNotFit(t *testing.T) {
	s := newScript(t)
	must(s.AddGroup(web(6, 10)))
	onlyMin := sale
	onlyMin.Size.Max = nil
	s.put("prod/web", model.Document{Size: model.Size{Min: new(20)}, Floors: []model.Window{onlyMin}})
	s.until(13)
	s.end()
	s.wantSizes("8/8/10")
}

func TestAGroupWakesThoughTwoDocumentsPutMinAboveMax(t *testing.T) {
	s := newScript(t)
	s.fallAsleep()
	s.put("prod/web", model.Document{Sleep: nights, Size: model.Size{Min: new(9)}})
	s.put("prod/default", model.Document{Match: everything, Size: model.Size{Max: new(8)}})
	s.morning("0/6/8")
}

func TestAValueThatNobodyChoseKeepsNoNodeFromComingBack(t *testing.T) {
	for _, size := range []model.Size{{Max: new(2)}, {Desired: new(2), Pinned: true}} {
		s := newScript(t)
		must(s.AddGroup(web(6, 10)))
		s.put("prod/web", model.Document{Sleep: nights, Size: model.Size{Desired: new(6), Max: new(10)}})
		s.put("prod/default", model.Document{Match: everything, Size: size})
		s.minutes(2)
		s.put("prod/web", model.Document{Sleep: nights})
		s.minutes(2)
		s.until(20)
		s.wantSizes("0/0/1")
		s.morning("1/6/10")
	}
}

func TestAGroupThatAFloorCannotWakeIsOverdue(t *testing.T) {
	s := newScript(t)
	s.fallAsleep()
	allNight := model.Window{Name: "sale", From: 23 * time.Hour, To: 6 * time.Hour, Size: model.Size{Max: new(14)}}
	s.put("prod/default", model.Document{Match: everything, Floors: []model.Window{allNight}, PauseUntil: s.Now().Add(9 * time.Hour)})
	s.until(23)
	s.wantPublished(0, events.TypeDriftDetected, "WakeOverdue")
	s.end()
	s.wantPublished(1, events.TypeDriftDetected, "WakeOverdue")
}

func TestAFloorHidesNoHigherBoundThatIsOnlyReported(t *testing.T) {
	s := newScript(t)
	must(s.AddGroup(web(6, 10)))
	s.put("prod/default", model.Document{Match: everything, Floors: []model.Window{sale}})
	s.until(13)
	s.put("prod/web", model.Document{Mode: "report", Size: model.Size{Max: new(20)}})
	s.end()
	s.wantPublished(1, events.TypeDriftDetected, "The intent is max 20")
}

func TestAMinThatSomeoneRaisesStandsOnAGroupThatAFloorFoundAtAMaxOfZero(t *testing.T) {
	s := newScript(t)
	must(s.AddGroup(web(6, 10)))
	s.put("prod/default", model.Document{Match: everything, Floors: []model.Window{sale}})
	s.minutes(2)
	s.resizeWeb(0, 0, 0)
	must(s.FailUpdates("prod", "web", 1, awssim.Issue{Code: "NodeCreationFailure", Message: "simulated"}))
	s.skipTo(13)
	s.sweep()
	s.deliverAll()
	s.resizeWeb(1, 2, 3)
	s.minutes(10)
	s.until(15)
	s.end()
	if least := s.web().Sizes.Min; least != 1 {
		s.fail("min is %d, want 1", least)
	}
}

func TestSleepSavesABoundThatADocumentSetInAWindow(t *testing.T) {
	for _, c := range []struct {
		window, edit model.Size
		meddled      awssim.Sizes
		replyLost    bool
		want         string
	}{
		{model.Size{Min: new(0)}, model.Size{Min: new(1), Max: new(11)}, awssim.Sizes{Desired: 6, Max: 8}, false, "1/7/11"},
		{model.Size{Min: new(0)}, model.Size{Min: new(1), Max: new(11)}, awssim.Sizes{Desired: 6, Max: 8}, true, "1/7/11"},
		{model.Size{Max: new(12)}, model.Size{Min: new(3), Max: new(10)}, awssim.Sizes{Desired: 6, Max: 12}, false, "3/7/10"},
		{model.Size{Max: new(12)}, model.Size{Min: new(3), Max: new(10)}, awssim.Sizes{Desired: 6, Max: 12}, true, "3/7/10"},
	} {
		s := newScript(t)
		must(s.AddGroup(web(6, 10)))
		s.put("prod/web", model.Document{Sleep: nights})
		s.minutes(2)
		evening := []model.Window{{Name: "evening", From: 18 * time.Hour, To: nights.EndsAt, Size: c.window}}
		s.put("prod/web", model.Document{Size: model.Size{Min: new(1), Max: new(10)}, Windows: evening, Sleep: nights})
		s.until(18)
		must(s.ResizeASG("console", "prod", "web", c.meddled))
		s.tagWeb("1/7/10")
		if c.replyLost {
			s.once("UpdateNodegroupConfig", func() awssim.Fault { return awssim.Fault{LoseReply: true} })
		}
		s.put("prod/web", model.Document{Size: c.edit, Windows: evening, Sleep: nights})
		s.minutes(5)
		s.until(20)
		s.wantSizes("0/0/1")
		s.delete("prod/web")
		s.minutes(3)
		s.end()
		s.wantSizes(c.want)
	}
}

func TestAMaxThatADocumentSetInAWindowStaysWhenTheDocumentGoes(t *testing.T) {
	s := newScript(t)
	must(s.AddGroup(web(3, 7)))
	put := func(most int, window model.Size) {
		evening := model.Window{Name: "evening", From: 18 * time.Hour, To: nights.EndsAt, Size: window}
		s.put("prod/web", model.Document{Size: model.Size{Min: new(1), Max: new(most)}, Windows: []model.Window{evening}})
		s.minutes(3)
	}
	put(7, model.Size{Min: new(0), Max: new(5)})
	s.until(18)
	s.wantSizes("0/3/5")
	put(9, model.Size{Min: new(0)})
	s.wantSizes("0/3/9")
	s.delete("prod/web")
	s.minutes(3)
	s.wantSizes("1/3/9")
	s.end()
}

func TestAMaxThatNobodyChoseStillMakesRoomForAWakeUp(t *testing.T) {
	s := newScript(t)
	must(s.AddGroup(web(7, 10)))
	quiet := model.Window{Name: "quiet", From: 14 * time.Hour, To: 15 * time.Hour, Size: model.Size{Desired: new(1), ShrinkFrom: anySize}}
	s.put("prod/web", model.Document{Size: model.Size{Max: new(10)}, Windows: []model.Window{quiet}})
	s.put("prod/default", model.Document{Match: everything, Size: model.Size{Max: new(6)}})
	s.minutes(2)
	s.until(14)
	s.put("prod/web", model.Document{Size: model.Size{Max: new(4)}, Windows: []model.Window{quiet}})
	s.minutes(3)
	s.wantSizes("1/1/4")
	s.delete("prod/web")
	s.end()
	s.wantSizes("1/6/6")
}

func TestAMinThatSomeoneRaisesStandsThoughSleepFailedAndTheyShrankTheGroup(t *testing.T) {
	s := newScript(t)
	must(s.AddGroup(web(6, 10)))
	s.put("prod/web", model.Document{Sleep: nights})
	s.minutes(1)
	must(s.FailUpdates("prod", "web", 1, awssim.Issue{Code: "NodeCreationFailure", Message: "simulated"}))
	s.until(20)
	s.resizeWeb(2, 2, 2)
	s.morning("2/6/10")
}

func TestAMinThatSomeoneRaisesInAWindowStandsThoughTheSizesLookLikeSleeps(t *testing.T) {
	s := newScript(t)
	must(s.AddGroup(web(6, 10)))
	quiet := model.Window{Name: "quiet", From: 14 * time.Hour, To: 18 * time.Hour, Size: model.Size{Desired: new(4), ShrinkFrom: anySize}}
	s.put("prod/web", model.Document{Windows: []model.Window{quiet}, Size: model.Size{Desired: new(6)}})
	s.minutes(2)
	s.until(14)
	s.resizeWeb(2, 2, 2)
	s.minutes(2)
	s.until(18)
	s.end()
	s.wantSizes("2/6/10")
}

func TestAFloorsMaxGoesBackOnAGroupThatWasFirstSeenInAWindow(t *testing.T) {
	s := newScript(t)
	must(s.AddGroup(awssim.GroupSpec{Cluster: "prod", Name: "web", Sizes: awssim.Sizes{Desired: 1, Max: 3}}))
	noon := model.Window{Name: "noon", From: 11 * time.Hour, To: 14 * time.Hour, Size: model.Size{Min: new(0)}}
	onlyMax := sale
	onlyMax.Size.Min = nil
	s.put("prod/web", model.Document{Size: model.Size{Min: new(1)}, Windows: []model.Window{noon}, Floors: []model.Window{onlyMax}})
	s.minutes(2)
	s.until(13)
	s.wantSizes("0/1/14")
	s.until(14)
	s.until(15)
	s.end()
	s.wantSizes("1/1/3")
}

func TestABoundThatADocumentLowersOnWakingIsWhatTheNextNightSaves(t *testing.T) {
	s := newScript(t)
	s.fallAsleep()
	s.put("prod/web", model.Document{Sleep: nights, Size: model.Size{Min: new(0)}})
	s.resizeWeb(2, 2, 10)
	s.minutes(2)
	s.skipTo(7)
	s.sweep()
	s.deliverAll()
	s.until(20)
	s.put("prod/web", model.Document{Sleep: nights})
	s.morning("0/6/10")
}

func TestAMinThatSomeoneRaisesAgainStandsThoughWakingHadToLowerIt(t *testing.T) {
	s := newScript(t)
	must(s.AddGroup(awssim.GroupSpec{Cluster: "prod", Name: "web", Sizes: awssim.Sizes{Min: 8, Desired: 8, Max: 10}}))
	s.put("prod/web", model.Document{Sleep: nights})
	s.minutes(1)
	s.until(20)
	s.put("prod/web", model.Document{Sleep: nights, Size: model.Size{Max: new(4)}})
	s.minutes(2)
	s.skipTo(7)
	s.sweep()
	s.deliverAll()
	s.Advance(time.Hour)
	s.wantSizes("4/4/4")
	s.resizeWeb(8, 8, 30)
	s.put("prod/web", model.Document{Sleep: nights})
	s.end()
	s.wantSizes("8/8/30")
}
