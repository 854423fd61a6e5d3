package main

import (
	"testing"
	"time"

	"github.com/ngkeeper/ngkeeper/events"
	"github.com/ngkeeper/ngkeeper/shared/internal/e2e/soak/judge"
	"github.com/ngkeeper/ngkeeper/shared/internal/e2e/soak/model"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
)

// nights is asleep from 20:00 until 07:00.
var nights = &model.Sleep{WakesAt: 7 * time.Hour, EndsAt: 20 * time.Hour}

// skipTo moves on to the next time that the clock shows the hour.
func (s script) skipTo(hour time.Duration) {
	s.Advance(s.Now().Add(-hour * time.Hour).Truncate(day).Add(day + hour*time.Hour).Sub(s.Now()))
}

// until skips to the hour, and lets ngkeeper finish what that brings.
func (s script) until(hour time.Duration) {
	s.skipTo(hour)
	s.minutes(3)
}

// fallAsleep adds prod/web at 1/6/10, and moves on until it has gone to sleep.
func (s script) fallAsleep() {
	must(s.AddGroup(web(6, 10)))
	s.put("prod/web", model.Document{Sleep: nights})
	s.minutes(1)
	s.until(20)
	s.wantSizes("0/0/1")
}

func TestANightOnTimeRaisesNoFinding(t *testing.T) {
	s := newScript(t)
	s.fallAsleep()
	s.until(7)
	s.wantSizes("1/6/10")
	s.wantPublished(0, events.TypeDriftDetected, "")
	s.end()
}

func TestTakingOffTheTagDoesNotLoseAResizeThatIsUnderWay(t *testing.T) {
	s := newScript(t)
	must(s.AddGroup(web(2, 10)))
	s.judge.TagMeddled(s.Groups()[0].ARN, "yes")
	must(s.TagASG("console", "prod", "web", judge.AwakeTag, awssim.Tag{Value: "yes"}))
	s.put("prod/web", model.Document{Size: model.Size{Desired: new(5)}})
	s.minutes(3)
	s.wantPublished(1, events.TypeChangeApplied, "size.desired")
	s.end()
}

func TestASecondStretchKeepsTheSizesFromBeforeTheFirst(t *testing.T) {
	for _, keptIn := range []string{"tag", "table"} {
		s := newScript(t)
		if keptIn == "table" {
			s.refuse(awssim.AccessDenied, func(c *awssim.Call) bool { return c.Operation == "CreateOrUpdateTags" })
		}
		s.fallAsleep()
		must(s.ResizeASG("console", "prod", "web", awssim.Sizes{Desired: 2, Max: 3}))
		s.Advance(time.Hour)
		s.put("prod/override", model.Document{Match: everything, AsleepUntil: s.Now().Truncate(time.Hour).Add(time.Hour)})
		s.minutes(3)
		s.wantSizes("0/0/1")
		if keptIn == "tag" {
			s.loseTable()
		}
		s.until(7)
		s.wantSizes("1/6/10")
		s.end()
	}
}

func TestAPinStaysBeneathASleepWhoseOutcomeIsUnknown(t *testing.T) {
	s := newScript(t)
	must(s.AddGroup(web(6, 10)))
	s.put("prod/web", model.Document{Size: model.Size{Desired: new(6), Pinned: true}, Sleep: nights})
	s.minutes(1)
	s.once("UpdateNodegroupConfig", func() awssim.Fault { return awssim.Fault{LoseRequest: true} })
	s.until(20)
	s.judge.TagMeddled(s.Groups()[0].ARN, "")
	must(s.UntagASG("console", "prod", "web", judge.AwakeTag))
	must(s.Autoscale("prod", "web", 8))
	s.minutes(2)
	s.wantSizes("1/8/10")
	s.end()
}

func TestATableRestoredFromANightGrowsAGroupOnce(t *testing.T) {
	s := newScript(t)
	s.fallAsleep()
	restore := s.backUp()
	s.until(7)
	must(s.Autoscale("prod", "web", 2))
	s.until(12)
	restore()
	s.minutes(3)
	s.wantSizes("1/6/10")
	must(s.Autoscale("prod", "web", 2))
	s.minutes(3)
	s.wantSizes("1/2/10")
	s.end()
}

// replacement names the group that replaceWeb makes.
const replacement = "web-00000000000000000000000001"

// replaceWeb replaces prod/web as Terraform does.
func (s script) replaceWeb(sizes awssim.Sizes) {
	s.replaceWebUnseen(sizes)
	s.minutes(4)
}

func (s script) replaceWebUnseen(sizes awssim.Sizes) {
	spec := web(0, 0)
	spec.Name, spec.Sizes = replacement, sizes
	must(s.CreateGroup("terraform", spec))
	must(s.DeleteGroup("terraform", "prod", "web"))
}

func TestAReplacementWakesToWhatItsPredecessorHad(t *testing.T) {
	s := newScript(t)
	s.fallAsleep()
	s.replaceWeb(s.web().Sizes)
	s.until(7)
	s.wantSizes("1/6/10")
	s.end()
}

func TestAGroupThatWasFirstSeenInAWindowWakesToWhatSleepTook(t *testing.T) {
	s := newScript(t)
	s.Advance(40 * time.Minute)
	must(s.AddGroup(web(5, 10)))
	evening := model.Window{Name: "evening", From: lunch.From, To: nights.EndsAt, Size: model.Size{Max: new(10)}}
	s.put("prod/web", model.Document{Size: model.Size{Max: new(8)}, Windows: []model.Window{evening}, Sleep: nights})
	s.minutes(2)
	s.until(20)
	s.wantSizes("0/0/1")
	s.until(7)
	s.wantSizes("1/5/8")
	s.end()
}

func TestAnAsleepOverrideLeavesTheWindowOfAGroupThatItMayNotTakeDown(t *testing.T) {
	s := newScript(t)
	must(s.AddGroup(web(2, 10)))
	rush := model.Window{Name: "rush", From: lunch.From, To: lunch.To, Size: model.Size{Desired: new(8)}}
	s.put("prod/web", model.Document{Size: model.Size{Desired: new(2), Pinned: true}, Windows: []model.Window{rush}, Sleep: nights})
	s.minutes(1)
	s.Advance(30 * time.Minute)
	s.minutes(2)
	s.put("prod/override", model.Document{Match: everything, AsleepUntil: s.Now().Truncate(time.Minute).Add(10 * time.Minute)})
	s.minutes(2)
	s.wantSizes("1/8/10") // It is under an hour old.
	s.end()
}

func TestSleepThatOnlyLowersMaxWaitsForAFreshListingToo(t *testing.T) {
	s := newScript(t)
	must(s.AddGroup(awssim.GroupSpec{Cluster: "prod", Name: "web", Sizes: awssim.Sizes{Max: 10}}))
	s.put("prod/web", model.Document{Sleep: nights})
	s.minutes(1)
	s.Advance(8 * time.Hour)
	s.sweep()
	s.once("DescribeNodegroup", func() awssim.Fault {
		s.put("prod/freeze", model.Document{Match: everything, PauseUntil: s.Now().Add(day)})
		s.Advance(12 * time.Second)
		return awssim.Fault{}
	})
	s.minutes(2)
	s.end()
	s.wantSizes("0/0/10")
}

func TestASlowTagDoesNotKeepAGroupUpInASecondStretch(t *testing.T) {
	s := newScript(t)
	s.fallAsleep()
	s.resizeWeb(0, 9, 19)
	s.minutes(3)
	s.Advance(time.Hour)
	s.once("CreateOrUpdateTags", func() awssim.Fault {
		s.Advance(12 * time.Second) // The sizes must be read again.
		return awssim.Fault{}
	})
	s.put("prod/override", model.Document{Match: everything, AsleepUntil: s.Now().Truncate(time.Hour).Add(time.Hour)})
	s.minutes(3)
	s.wantSizes("0/0/1")
	s.morning("1/9/19")
}
