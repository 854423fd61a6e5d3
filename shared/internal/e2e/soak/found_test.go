package main

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ngkeeper/ngkeeper/events"
	"github.com/ngkeeper/ngkeeper/shared/internal/e2e/soak/model"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
)

// These are the shortest histories of faults that ngkeeper has had. A seed would change with the generator.

var (
	everything = &model.Match{}
	anySize    = new(model.Ceiling(model.Any))
	// lunch is open from half past twelve, half an hour into a trial, until two.
	lunch = model.Window{Name: "lunch", From: 750 * time.Minute, To: 14 * time.Hour, Size: model.Size{Min: new(0), Desired: new(0), ShrinkFrom: anySize}}
)

func TestADocumentThatWinsBecauseAnotherLostRankTakesNothingAway(t *testing.T) {
	s := newScript(t)
	must(s.AddGroup(web(6, 10)))
	own := model.Document{Processes: []string{"AZRebalance"}, Size: model.Size{Desired: new(6)}}
	s.put("prod/web", own)
	s.put("prod/glob", model.Document{Match: matches["prod/glob"], Processes: []string{}, Size: model.Size{Desired: new(1), Pinned: true}})
	s.minutes(2)
	own.Match = everything
	s.put("prod/web", own)
	s.minutes(2)
	s.wantSizes("1/6/10")
	s.wantSuspended("AZRebalance")
	s.end()
}

func TestAWindowDoesNotShrinkBecauseAPinWentAway(t *testing.T) {
	s := newScript(t)
	must(s.AddGroup(web(6, 10)))
	s.put("prod/default", model.Document{Match: everything, Size: model.Size{Min: new(1)}, Windows: []model.Window{lunch}})
	s.put("prod/web", model.Document{Size: model.Size{Desired: new(6), Pinned: true}})
	s.minutes(1)
	s.Advance(30 * time.Minute)
	s.minutes(2)
	s.delete("prod/web")
	s.minutes(2)
	s.wantSizes("0/6/10")
	s.Advance(24 * time.Hour)
	s.minutes(2)
	s.wantSizes("0/0/10")
	s.end()
}

func TestAStaleReadDoesNotBringBackAnEditThatWasTakenBack(t *testing.T) {
	s := newScript(t)
	must(s.AddGroup(web(9, 10)))
	good := model.Document{Size: model.Size{Desired: new(9), Pinned: true}}
	s.put("prod/web", good)
	s.minutes(1)
	s.put("prod/web", model.Document{Size: model.Size{Desired: new(1), Pinned: true}})
	s.put("prod/web", good)
	s.deliverFreshThenStale()
	s.Advance(awssim.UpdateTime)
	s.wantSizes("1/9/10")
	s.end()
}

func TestDeletingADocumentAndPuttingItBackRenewsNoConsent(t *testing.T) {
	for _, size := range []model.Size{{Desired: new(2), ShrinkFrom: anySize}, {Max: new(2), ShrinkFrom: anySize}} {
		s := newScript(t)
		s.put("prod/web", model.Document{Size: size})
		s.Advance(60 * 24 * time.Hour)
		must(s.AddGroup(web(30, 40)))
		s.minutes(2)
		s.delete("prod/web")
		s.minutes(1)
		s.put("prod/web", model.Document{Size: size})
		s.minutes(2)
		s.wantSizes("1/30/40")

		s.delete("prod/web")
		size.Request = "now"
		s.put("prod/web", model.Document{Size: size})
		s.minutes(1)
		if got := s.web().Sizes.Desired; got != 2 {
			s.fail("a new request left %d nodes", got)
		}
		s.end()
	}
}

func TestAPauseThatOneListingLacksStillHoldsAGroupThatHadNoOtherIntent(t *testing.T) {
	s := newScript(t)
	must(s.AddGroup(web(6, 10)))
	freeze := model.Document{Match: everything, PauseUntil: s.Now().Add(48 * time.Hour)}
	s.put("prod/freeze", freeze)
	s.minutes(2)
	s.put("prod/web", model.Document{Size: model.Size{Desired: new(1), Pinned: true}})
	s.put("prod/freeze", freeze)
	saved := s.Now()
	s.spoil = func(c *awssim.Call) awssim.Fault {
		s.fault("parameter missing from a listing", c)
		return awssim.Fault{Missing: s.Now().Sub(saved) < missingFor}
	}
	s.minutes(1)
	s.wantSizes("1/6/10")
	s.end()
}

func TestWakingIgnoresSizesThatAreOnlyReported(t *testing.T) {
	for _, reported := range []model.Size{{Desired: new(9), Pinned: true}, {Desired: new(0), Pinned: true}, {Max: new(2)}, {Min: new(9)}} {
		s := newScript(t)
		must(s.AddGroup(web(6, 10)))
		s.put("prod/default", model.Document{Match: everything, Size: model.Size{Min: new(1)}, Windows: []model.Window{lunch}})
		s.minutes(1)
		s.Advance(30 * time.Minute)
		s.minutes(2)
		s.wantSizes("0/0/10")
		s.put("prod/web", model.Document{Mode: "report", Size: reported})
		must(s.Autoscale("prod", "web", 2))
		s.Advance(90 * time.Minute)
		s.minutes(2)
		if got := s.web().Sizes.Desired; got != 6 {
			s.fail("it woke to %d, want 6", got)
		}
		s.end()
	}
}

func TestAnUpgradeIsNotTakenForAnUpdateThatWasNeverSent(t *testing.T) {
	s := newScript(t)
	must(s.AddGroup(web(2, 10)))
	s.once("UpdateNodegroupConfig", func() awssim.Fault {
		s.current().kill()
		return awssim.Fault{}
	})
	s.put("prod/web", model.Document{Size: model.Size{Min: new(3)}})
	s.deliverAll()
	must(s.Upgrade("terraform", "prod", "web", awssim.UpgradeSpec{Duration: longestUpgrade}))
	s.put("prod/web", model.Document{Size: model.Size{Min: new(3)}, Processes: []string{"AZRebalance"}})
	s.minutes(1)
	s.wantSuspended("")
	s.end()
}

// refuse gives enforce the answer to each call that picks chooses.
func (s script) refuse(answer func(*awssim.Call) *awssim.Error, picks func(*awssim.Call) bool) {
	s.spoil = func(c *awssim.Call) awssim.Fault {
		if c.Caller != "enforce" || !picks(c) {
			return awssim.Fault{}
		}
		s.fault("refused", c)
		return awssim.Fault{Err: answer(c)}
	}
}

func (s script) denyTagRemoval() {
	s.refuse(awssim.AccessDenied, func(c *awssim.Call) bool { return c.Operation == "DeleteTags" })
}

// wantPublished counts the events of a type that hold the text.
func (s script) wantPublished(want int, detailType, text string) {
	s.t.Helper()
	others := func(e awssim.Event) bool {
		return e.DetailType != detailType || !strings.Contains(string(e.Detail), text)
	}
	if got := len(slices.DeleteFunc(s.Published(), others)); got != want {
		s.fail("%d %s events hold %s, want %d", got, detailType, text, want)
	}
}

func TestAnUpdateWhoseEndCannotBeReadIsReported(t *testing.T) {
	s := newScript(t)
	must(s.AddGroup(web(1, 10)))
	s.refuse(awssim.AccessDenied, func(c *awssim.Call) bool { return c.Operation == "DescribeUpdate" })
	s.put("prod/web", model.Document{Size: model.Size{Min: new(2)}})
	s.minutes(4)
	s.wantPublished(1, events.TypeDriftDetected, "eks:DescribeUpdate")
	s.put("prod/web", model.Document{Size: model.Size{Min: new(3)}})
	s.minutes(4)
	s.wantSizes("3/3/10")
	s.end()
	s.wantPublished(0, events.TypeDriftDetected, "UpdateStuck")
	s.wantPublished(1, events.TypeDriftResolved, "eks:DescribeUpdate")
}

func TestAChangeThatCouldNotBeToldIsToldLater(t *testing.T) {
	s := newScript(t)
	must(s.AddGroup(web(5, 10)))
	s.refuse(awssim.Throttled, func(c *awssim.Call) bool {
		return c.Operation == "PutEvents" || strings.Contains(c.PartitionKey, "history")
	})
	s.put("prod/web", model.Document{Size: model.Size{Desired: new(2), ShrinkFrom: anySize}})
	s.minutes(3)
	s.wantSizes("1/2/10")
	s.wantPublished(0, events.TypeChangeApplied, "size.desired")
	s.end()
	s.wantPublished(1, events.TypeChangeApplied, "size.desired")
	if !slices.ContainsFunc(s.Items(), func(item awssim.Item) bool {
		return item.Text("pk") == "enforce#history#prod" && strings.Contains(item.Text("data"), `"outcome":"Applied"`)
	}) {
		s.fail("the history lacks the change")
	}
}

func TestAConflictThatDoesNotPassIsAFailure(t *testing.T) {
	s := newScript(t)
	must(s.AddGroup(web(1, 10)))
	s.refuse(func(*awssim.Call) *awssim.Error { return awssim.NotActive() }, func(c *awssim.Call) bool { return c.Operation == "UpdateNodegroupConfig" })
	s.put("prod/web", model.Document{Size: model.Size{Min: new(2)}})
	s.minutes(3)
	s.wantPublished(0, events.TypeDriftDetected, "UpdateFailed")
	s.minutes(17)
	s.wantPublished(1, events.TypeDriftDetected, "not in Active State")
	if sent := s.tally[counter{faults, "refused"}]; sent > 8 {
		s.fail("the call was sent %d times in 20 minutes", sent)
	}
	s.end()
	s.wantSizes("2/2/10")
}

func TestAListingThatLacksADocumentClosesNothingIfTheNextOneFails(t *testing.T) {
	s := newScript(t)
	must(s.AddGroup(web(1, 10)))
	s.save("prod/web", "tags: {", nil)
	s.minutes(1)
	s.once("GetParametersByPath", func() awssim.Fault {
		s.spoil = func(c *awssim.Call) awssim.Fault {
			if c.Service == awssim.SSM {
				return awssim.Fault{Err: awssim.Throttled(c)}
			}
			return awssim.Fault{}
		}
		return awssim.Fault{Missing: true}
	})
	s.sweep()
	s.wantPublished(0, events.TypeDriftResolved, "IntentInvalid")
	s.end()
}

func TestASavedMinYieldsOnlyToAMaxThatIsSet(t *testing.T) {
	for busy, want := range map[int]string{0: "2/2/2", 3: "4/4/10", 10: "4/10/10"} {
		s := newScript(t)
		must(s.AddGroup(web(6, 10)))
		s.put("prod/web", model.Document{Size: model.Size{Min: new(4)}, Windows: []model.Window{lunch}})
		s.minutes(2)
		s.Advance(30 * time.Minute)
		s.minutes(2)
		must(s.Autoscale("prod", "web", busy))
		s.put("prod/web", model.Document{Size: model.Size{Max: new(2)}})
		s.minutes(3)
		s.wantSizes(want)
		s.end()
	}
}

func TestARequestAboveAMaxThatIsOwedNamesThatMax(t *testing.T) {
	s := newScript(t)
	must(s.AddGroup(web(2, 3)))
	rush := model.Window{Name: "rush", From: lunch.From, To: lunch.To, Size: model.Size{Desired: new(4), Max: new(9)}}
	s.put("prod/web", model.Document{Size: model.Size{Max: new(3)}, Windows: []model.Window{rush}})
	s.minutes(1)
	s.Advance(30 * time.Minute)
	s.minutes(2)
	s.put("prod/web", model.Document{Size: model.Size{Desired: new(6)}})
	s.minutes(3)
	s.wantSizes("1/4/9")
	s.wantPublished(1, events.TypeDriftDetected, "above the max of 3 that the group had before its window")
	s.end()
}

func TestAStaleReadDoesNotBringBackADeletedDocument(t *testing.T) {
	s := newScript(t)
	must(s.AddGroup(web(6, 10)))
	s.put("prod/web", model.Document{Size: model.Size{Desired: new(6), Pinned: true}})
	s.put("prod/default", model.Document{Match: everything, Size: model.Size{Desired: new(1), Pinned: true}})
	s.minutes(2)
	s.delete("prod/web")
	s.minutes(2)
	s.delete("prod/default")
	s.deliverFreshThenStale()
	s.Advance(awssim.UpdateTime)
	s.wantSizes("1/6/10")
	s.end()
}

func TestInAPauseAMaxThatWaitsForTheBaseIsFlaggedToo(t *testing.T) {
	s := newScript(t)
	spec := web(2, 10)
	spec.OnDemandBase = 5
	must(s.AddGroup(spec))
	s.put("prod/web", model.Document{PauseUntil: s.Now().Add(100 * time.Hour), OnDemand: model.OnDemand{Base: new(1)}, Size: model.Size{Max: new(3)}})
	s.minutes(2)
	s.wantPublished(2, events.TypeDriftDetected, "Drifted")
	s.end()
}

// Here ngkeeper was right, and the judge expected a second resume.
func TestAProcessThatSomeoneSuspendsAgainAfterItWasResumedIsTheirs(t *testing.T) {
	s := newScript(t)
	must(s.AddGroup(web(2, 10)))
	s.put("prod/web", suspendRebalance)
	s.minutes(2)
	s.put("prod/web", model.Document{Processes: []string{}})
	s.once("ResumeProcesses", func() awssim.Fault { return awssim.Fault{} }) // So the judge does not count on this look.
	s.deliver(s.dueFor("apply")[0])
	s.wantSuspended("")
	must(s.Suspend("console", "prod", "web", "AZRebalance"))
	s.minutes(2)
	s.wantSuspended("AZRebalance")
	s.end()
}

func TestAShrinkOfUnknownOutcomeIsNotSentAgain(t *testing.T) {
	s := newScript(t)
	must(s.AddGroup(web(8, 10)))
	s.once("UpdateNodegroupConfig", func() awssim.Fault { return awssim.Fault{LoseReply: true} })
	s.put("prod/web", model.Document{Size: model.Size{Desired: new(2), ShrinkFrom: anySize}})
	s.deliverAll()
	s.Advance(awssim.UpdateTime)
	must(s.Autoscale("prod", "web", 9))
	s.minutes(3)
	s.wantSizes("1/9/10")
	s.end()
}

func TestAWriteThatHasWaitedTooLongReadsTheSizesAgain(t *testing.T) {
	s := newScript(t)
	must(s.AddGroup(web(2, 10)))
	s.put("prod/web", model.Document{Size: model.Size{Min: new(3)}})
	s.spoil = func(c *awssim.Call) awssim.Fault {
		if c.Write && c.PartitionKey == "enforce#groups" {
			s.spoil = nil
			s.fault("stalled", c)
			must(s.Autoscale("prod", "web", 9))
			s.Advance(12 * time.Second)
		}
		return awssim.Fault{}
	}
	s.minutes(3)
	s.wantSizes("3/9/10")
	s.end()
}

func TestAPauseIsFoundBehindAnEmptyPageAndAwaitedBehindAFailedOne(t *testing.T) {
	for _, fault := range []awssim.Fault{{EmptyPage: true}, {LoseRequest: true}} {
		s := newScript(t)
		must(s.AddGroup(web(6, 10)))
		s.put("_all/pause", model.Document{Match: everything, PauseUntil: s.Now().Add(48 * time.Hour)})
		s.put("prod/web", model.Document{Size: model.Size{Desired: new(1), Pinned: true}})
		s.spoil = func(c *awssim.Call) awssim.Fault {
			if in, lists := c.Input.(*awssim.GetParametersByPath); !lists || !strings.HasSuffix(in.Path, "_all") || in.NextToken != "" {
				return awssim.Fault{}
			}
			s.fault("scripted", c)
			return fault
		}
		s.minutes(2)
		s.wantSizes("1/6/10")
		s.end()
	}
}
