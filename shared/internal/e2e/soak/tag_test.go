package main

import (
	"slices"
	"testing"
	"time"

	"github.com/ngkeeper/ngkeeper/events"
	"github.com/ngkeeper/ngkeeper/shared/internal/e2e/soak/model"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
)

func TestAGroupWakesThoughItsTagIsRemovedAndItsMaxRaised(t *testing.T) {
	s := newScript(t)
	s.fallAsleep()
	s.tagWeb("")
	s.resizeWeb(0, 0, 5)
	s.minutes(2)
	s.morning("1/6/10")
}

func TestAGroupWakesThoughItsTagIsOverwrittenWithTheSleepingSizes(t *testing.T) {
	s := newScript(t)
	s.fallAsleep()
	s.tagWeb("0/0/1")
	s.minutes(2)
	s.morning("1/6/10")
}

func TestTheTagHoldsAMaxThatSleepSavesAfterAWindow(t *testing.T) {
	s := newScript(t)
	must(s.AddGroup(web(6, 10)))
	evening := model.Window{Name: "evening", From: 18 * time.Hour, To: nights.EndsAt, Size: model.Size{Min: new(2)}}
	s.put("prod/web", model.Document{Size: model.Size{Min: new(1)}, Windows: []model.Window{evening}, Sleep: nights})
	s.minutes(1)
	s.until(18)
	s.resizeWeb(2, 6, 30)
	s.until(20)
	s.loseTable()
	s.morning("1/6/30")
}

func TestAMaxThatSomeoneRaisesStandsThoughTheTagIsOverwritten(t *testing.T) {
	s := newScript(t)
	must(s.AddGroup(web(2, 3)))
	s.put("prod/default", model.Document{Match: everything, Floors: []model.Window{sale}})
	s.until(13)
	s.until(15)
	s.wantSizes("1/8/14") // Max waits for the autoscaler.
	s.tagWeb("1/2/14")
	s.resizeWeb(1, 2, 20)
	s.end()
	s.wantSizes("1/2/20")
}

func TestTheTagHoldsTheMaxOfAGroupThatWasFirstSeenInAWindow(t *testing.T) {
	s := newScript(t)
	must(s.AddGroup(awssim.GroupSpec{Cluster: "prod", Name: "web", Sizes: awssim.Sizes{Max: 10}}))
	afternoon := model.Window{Name: "afternoon", From: 11 * time.Hour, To: nights.EndsAt, Size: model.Size{Min: new(0)}}
	s.put("prod/web", model.Document{Size: model.Size{Min: new(2)}, Windows: []model.Window{afternoon}, Sleep: nights})
	s.minutes(1)
	s.until(20)
	s.wantSizes("0/0/1")
	s.loseTable()
	s.morning("2/2/10")
}

func TestATagThatIsForgedBeforeAFloorDoesNotLowerWhatTheNightGivesBack(t *testing.T) {
	s := newScript(t)
	must(s.AddGroup(web(6, 10)))
	evening := model.Window{Name: "sale", From: 19 * time.Hour, To: 21 * time.Hour, Size: model.Size{Min: new(8)}}
	s.put("prod/web", model.Document{Sleep: nights, Floors: []model.Window{evening}})
	s.minutes(2)
	s.Advance(7 * time.Hour)
	s.tagWeb("1/2/10")
	s.minutes(3)
	s.until(21)
	s.wantSizes("0/0/1")
	s.morning("1/6/10")
}

func TestATagWithItsSleepingSizesDoesNotHideThatAGroupWasCreatedAsleep(t *testing.T) {
	for _, seenFirst := range []bool{true, false} {
		s := newScript(t)
		s.put("prod/web", model.Document{Sleep: nights})
		s.until(21)
		spec := web(0, 0)
		spec.Sizes = awssim.Sizes{Max: 1}
		must(s.AddGroup(spec))
		if seenFirst {
			s.minutes(3)
		}
		s.tagWeb("0/0/1")
		s.minutes(3)
		s.until(7)
		s.minutes(12)
		s.end()
		s.wantPublished(1, events.TypeDriftDetected, "WakeOverdue")
	}
}

func TestARestoredTableDoesNotTakeAnOpenWindowsTagForTheLastOnes(t *testing.T) {
	s := newPlainScript(t)
	busy := model.Window{Name: "busy", From: 14 * time.Hour, To: 15 * time.Hour, Size: model.Size{Desired: new(8), Max: new(12)}}
	s.put("prod/plain", model.Document{Match: selfManaged, Size: model.Size{Max: new(10)}, Windows: []model.Window{busy}})
	s.minutes(2)
	s.until(14)
	s.resizeWeb(1, 12, 12)
	s.until(15)
	s.resizeWeb(1, 6, 12)
	s.Advance(10 * time.Minute)
	s.sweep()
	for _, d := range s.due() {
		if s.web().Sizes.Max == 12 { // The backup is from before the look that follows the resize.
			s.deliver(d)
		}
	}
	s.wantSizes("1/6/10")
	restore := s.backUp()
	s.until(14)
	s.wantSizes("1/8/12")
	restore()
	s.minutes(3)
	s.resizeWeb(1, 2, 5)
	s.minutes(3)
	s.until(15)
	s.end()
	s.wantSizes("1/6/10")
}

func TestATableThatMissedAWholeWindowBelievesTheTag(t *testing.T) {
	s := newScript(t)
	must(s.AddGroup(web(6, 10)))
	put := func(size model.Size) {
		quiet := model.Window{Name: "quiet", From: 14 * time.Hour, To: 15 * time.Hour, Size: size}
		s.put("prod/web", model.Document{Size: model.Size{Max: new(10)}, Windows: []model.Window{quiet}})
	}
	put(model.Size{Max: new(12)})
	s.minutes(2)
	s.until(14)
	s.denyTagRemoval()
	s.until(15)
	restore := s.backUp()
	put(model.Size{Desired: new(2), ShrinkFrom: anySize})
	s.until(14)
	s.wantSizes("1/2/10")
	s.spoil = nil
	restore()
	s.until(15)
	s.end()
	s.wantSizes("1/6/10")
}

func TestATagThatCannotBeChangedDoesNotUndoAShrinkInTheNight(t *testing.T) {
	s := newScript(t)
	s.fallAsleep()
	s.refuse(awssim.AccessDenied, func(c *awssim.Call) bool { return c.Operation == "CreateOrUpdateTags" || c.Operation == "DeleteTags" })
	s.Advance(2 * time.Hour)
	s.put("prod/web", model.Document{Sleep: nights, Size: model.Size{Desired: new(3), ShrinkFrom: anySize}})
	s.minutes(3)
	s.until(7)
	s.until(9)
	s.wantSizes("1/3/10")
}

func TestAGroupWhoseTagCannotBeRemovedStillSleepsLate(t *testing.T) {
	s := newScript(t)
	s.fallAsleep()
	s.denyTagRemoval()
	s.until(7)
	s.resizeWeb(1, 3, 10)
	s.until(21)
	s.wantSizes("0/0/1")
	s.until(7)
	s.wantSizes("1/3/10")
}

func TestAStaleReadOfItsOwnEarlierTagDoesNotKeepAGroupFromTheNextStretch(t *testing.T) {
	s := newScript(t)
	s.fallAsleep()
	s.resizeWeb(12, 12, 30)
	s.once("CreateOrUpdateTags", func() awssim.Fault {
		must(s.Autoscale("prod", "web", 30))
		return awssim.Fault{}
	})
	s.sweep()
	due := s.due()
	for _, d := range slices.Concat(due, due) {
		s.deliver(d)
	}
	s.spoil = func(c *awssim.Call) awssim.Fault {
		s.fault("scripted", c)
		return awssim.Fault{Stale: c.Operation == "DescribeAutoScalingGroups", LoseRequest: c.Operation == "CreateOrUpdateTags"}
	}
	for _, d := range due {
		s.deliver(d)
	}
	s.spoil = nil
	s.until(20)
	s.wantSizes("0/0/1")
}

func TestARestoredTableLearnsFromTheTagWhichBoundsALaterWindowTook(t *testing.T) {
	for _, later := range []model.Size{{Min: new(0)}, {Max: new(8)}} {
		s := newScript(t)
		must(s.AddGroup(web(6, 10)))
		put := func(size model.Size) {
			window := model.Window{Name: "afternoon", From: 14 * time.Hour, To: 18 * time.Hour, Size: size}
			s.put("prod/web", model.Document{Size: model.Size{Min: new(1), Max: new(10)}, Windows: []model.Window{window}})
			s.minutes(3)
		}
		put(model.Size{Desired: new(7)})
		s.until(14)
		restore := s.backUp()
		put(later)
		restore()
		s.minutes(3)
		s.delete("prod/web")
		s.end()
		s.wantSizes("1/7/10")
	}
}

func TestATableFromTheLastWakeUpDoesNotTakeTheTagOfAnOpenWindowForSpent(t *testing.T) {
	s := newScript(t)
	must(s.AddGroup(web(6, 10)))
	evening := model.Window{Name: "evening", From: 18 * time.Hour, To: 22 * time.Hour, Size: model.Size{Min: new(0), Desired: new(2), ShrinkFrom: anySize}}
	s.put("prod/web", model.Document{Sleep: nights})
	s.minutes(1)
	s.until(20)
	s.denyTagRemoval()
	s.until(7)
	restore := s.backUp()
	s.spoil = nil
	s.put("prod/web", model.Document{Size: model.Size{Min: new(1)}, Windows: []model.Window{evening}})
	s.until(9)
	s.until(18)
	s.wantSizes("0/2/10")
	restore()
	s.minutes(3)
	s.until(22)
	s.wantSizes("1/6/10")
	s.end()
}

func TestATableFromTheLastWakeUpDoesNotLowerTonightsTagToWhatSomeoneHasSet(t *testing.T) {
	s := newScript(t)
	s.fallAsleep()
	s.denyTagRemoval()
	s.until(7)
	restore := s.backUp()
	s.until(20)
	s.spoil = nil
	s.resizeWeb(1, 3, 5)
	restore()
	s.minutes(3)
	s.morning("1/6/10")
}

func TestATagThatCannotBeRemovedDoesNotUndoAMinThatADocumentLoweredByDay(t *testing.T) {
	s := newScript(t)
	s.fallAsleep()
	s.denyTagRemoval()
	s.until(7)
	s.put("prod/web", model.Document{Size: model.Size{Min: new(0)}, Sleep: nights})
	s.until(9)
	s.until(20)
	s.wantSizes("0/0/1")
	s.delete("prod/web")
	s.minutes(3)
	s.wantSizes("0/6/10")
	s.end()
}
