package main

import (
	"testing"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/e2e/soak/model"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
)

func TestAReplacementPlannedInTheNightAndMadeByDayGetsItsPredecessorsSizes(t *testing.T) {
	s := newScript(t)
	s.fallAsleep()
	planned := s.web().Sizes
	s.until(7)
	s.until(11)
	s.replaceWeb(planned)
	s.end()
	s.wantSizes("1/6/10")
}

func TestAReplacementOfAGroupThatNeverWokeGetsItsSizesThoughItHasNoSleep(t *testing.T) {
	s := newScript(t)
	s.fallAsleep()
	s.put("prod/web", model.Document{Size: model.Size{Max: new(10)}, PauseUntil: s.Now().Add(5 * time.Hour)})
	s.until(23)
	s.replaceWeb(s.web().Sizes)
	s.morning("1/6/10")
}

func TestAReplacementPlannedInTheNightGetsItsPredecessorsSizesThoughTheSameApplyDeletesSleep(t *testing.T) {
	s := newScript(t)
	s.fallAsleep()
	planned := s.web().Sizes
	s.until(7)
	s.until(11)
	s.delete("prod/web")
	s.minutes(2)
	s.replaceWeb(planned)
	s.end()
	s.wantSizes("1/6/10")
}

func TestAReplacementThatNeedsNoWakeUpIsNotWokenLater(t *testing.T) {
	s := newScript(t)
	must(s.AddGroup(web(6, 10)))
	s.put("prod/web", model.Document{Sleep: nights})
	s.minutes(1)
	must(s.FailUpdates("prod", "web", 100, awssim.Issue{Code: "NodeCreationFailure", Message: "simulated"}))
	s.until(20)
	s.wantSizes("1/6/10")
	s.delete("prod/web")
	s.replaceWeb(s.web().Sizes)
	s.minutes(5)
	must(s.Autoscale("prod", replacement, 2))
	s.minutes(5)
	s.wantSizes("1/2/10")
	s.end()
}

func TestATagOnAReplacementDoesNotLowerWhatItsPredecessorHad(t *testing.T) {
	s := newScript(t)
	s.fallAsleep()
	s.replaceWebUnseen(s.web().Sizes)
	s.Advance(10 * time.Minute)
	s.tagWeb("0/3/12")
	s.minutes(3)
	s.morning("1/6/12")
}

func TestAReplacementGetsItsPredecessorsSizesThoughTheNightsLastCallWasLost(t *testing.T) {
	for _, hour := range []time.Duration{6, 11} {
		s := newScript(t)
		must(s.AddGroup(web(6, 10)))
		s.put("prod/web", model.Document{Sleep: &model.Sleep{WakesAt: nights.WakesAt, EndsAt: nights.EndsAt, Nodes: 2}})
		s.minutes(1)
		s.until(20)
		s.once("UpdateNodegroupConfig", func() awssim.Fault { return awssim.Fault{LoseRequest: true} })
		s.put("prod/web", model.Document{Sleep: nights})
		s.put("prod/override", model.Document{Match: everything, AsleepUntil: s.Now().Truncate(time.Hour).Add(time.Hour)})
		s.until(23)
		s.wantSizes("2/2/2")
		if hour > 7 {
			s.until(7)
		}
		s.until(hour)
		s.replaceWeb(awssim.Sizes{Min: 2, Desired: 2, Max: 2})
		s.morning("1/6/10")
	}
}

func TestAReplacementGetsTheBoundsThatItsPredecessorHadBackAlready(t *testing.T) {
	s := newScript(t)
	s.fallAsleep()
	planned := s.web().Sizes
	s.resizeWeb(1, 1, 10)
	s.put("prod/freeze", model.Document{Match: everything, PauseUntil: s.Now().Add(14 * time.Hour)})
	s.until(7)
	s.replaceWeb(planned)
	s.until(11)
	s.end()
	s.wantSizes("1/6/10")
}

func TestSavedSizesPassOverAReplacementThatWasReplacedBeforeItWasReady(t *testing.T) {
	s := newScript(t)
	s.fallAsleep()
	spec := web(0, 0)
	spec.Sizes = s.web().Sizes
	s.replaceWebUnseen(spec.Sizes)
	s.Advance(80 * time.Second)
	s.put("prod/web", model.Document{Sleep: nights, Note: "edited"})
	s.deliverAll()
	s.Advance(10 * time.Minute)
	spec.Name = "web-00000000000000000000000002"
	must(s.CreateGroup("terraform", spec))
	must(s.DeleteGroup("terraform", "prod", replacement))
	s.minutes(15)
	s.morning("1/6/10")
}

func TestAReplacementThatHasHadItsOwnSizesNeverGetsItsPredecessors(t *testing.T) {
	s := newScript(t)
	s.fallAsleep()
	s.until(7)
	s.replaceWeb(awssim.Sizes{Desired: 2, Max: 3})
	s.minutes(10)
	s.delete("prod/web")
	s.minutes(3)
	must(s.ResizeASG("console", "prod", replacement, awssim.Sizes{Max: 1}))
	s.put("prod/web", model.Document{Sleep: nights})
	s.minutes(3)
	s.wantSizes("0/0/1")
	s.end()
}

// addNamesake adds a smaller group that shares the base name of prod/web.
func (s script) addNamesake() {
	spec := web(2, 3)
	spec.Name, spec.Labels = "web-00000000000000000000000009", map[string]string{"team": "data"}
	must(s.CreateGroup("terraform", spec))
	s.minutes(10)
}

func TestANewerNamesakeDoesNotHideAPredecessorsSizes(t *testing.T) {
	for _, namesakeSleeps := range []bool{false, true} {
		s := newScript(t)
		s.fallAsleep()
		if s.addNamesake(); namesakeSleeps {
			s.until(22)
		}
		s.replaceWeb(s.web().Sizes)
		s.morning("1/6/10")
	}
}

func TestANewerNamesakeDoesNotHideAPredecessorsHolds(t *testing.T) {
	s := newScript(t)
	s.inherit(pin(6), pin(2))
	chosen := pin(2) // So the namesake has no hold of its own to pass on.
	chosen.Match = matches["prod/team"]
	s.put("prod/team", chosen)
	s.addNamesake()
	s.replaceWeb(s.web().Sizes)
	s.staysWhole()
}

func TestAReplacementWithNoDocumentIsSeenAtItsOwnSizesToo(t *testing.T) {
	s := newScript(t)
	s.fallAsleep()
	s.delete("prod/web")
	s.minutes(3)
	s.replaceWeb(s.web().Sizes)
	s.minutes(10)
	must(s.ResizeASG("console", "prod", replacement, awssim.Sizes{Max: 1}))
	s.minutes(5)
	s.wantSizes("0/0/1")
	s.end()
}
