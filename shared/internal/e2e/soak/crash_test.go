package main

import (
	"fmt"
	"testing"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/e2e/soak/model"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
)

// await delivers events, and sweeps only if they do not lead to the state that is wanted.
func (s script) await(reached func() bool) {
	s.deliverAll()
	s.Advance(awssim.UpdateTime)
	for i := 0; i < 4 && !reached(); i++ {
		s.minutes(1)
	}
}

func (s script) awaitSizes(want string) {
	s.await(func() bool { return s.web().Sizes.String() == want })
}

// shrinkTo gives the nodegroup time to shrink. A function that died after noting the shrink cannot know whether it was
// sent, so the group may instead stay as it is, with ShrinkBlocked, which the judge requires at the end.
func (s script) shrinkTo(want string) (shrunk bool) {
	before := s.web().Sizes
	if s.awaitSizes(want); s.web().Sizes.Desired == before.Desired && s.tally[counter{faults, "killed"}] > 0 {
		return false
	}
	s.wantSizes(want)
	return true
}

var crashScenarios = map[string]func(script){
	"desired is raised, and then min above it": func(s script) {
		must(s.AddGroup(web(1, 10)))
		s.put("prod/web", model.Document{Size: model.Size{Desired: new(2)}})
		s.awaitSizes("1/2/10")
		s.wantSizes("1/2/10")
		s.put("prod/web", model.Document{Size: model.Size{Min: new(3), Desired: new(2)}})
		s.awaitSizes("3/3/10")
		s.wantSizes("3/3/10")
	},
	"a fixed size goes up and comes down": func(s script) {
		must(s.AddGroup(web(1, 1)))
		s.put("prod/web", model.Document{Size: model.Size{Min: new(3), Max: new(3)}})
		s.awaitSizes("3/3/3")
		s.wantSizes("3/3/3")
		s.put("prod/web", model.Document{Size: model.Size{Min: new(2), Max: new(2), ShrinkFrom: new(model.Ceiling(3))}})
		s.shrinkTo("2/2/2")
	},
	"a new group is suspended, and again after a resume": func(s script) {
		suspended := func() bool { return len(s.web().Suspended) > 0 }
		s.put("prod/web", model.Document{Processes: []string{"AZRebalance"}})
		must(s.CreateGroup("terraform", web(1, 3)))
		s.deliverAll()
		s.Advance(awssim.ASGDelay)
		s.await(suspended)
		s.wantSuspended("AZRebalance")
		must(s.Resume("console", "prod", "web", "AZRebalance"))
		s.await(suspended)
		s.wantSuspended("AZRebalance")
	},
	"the autoscaler grows a group that was just shrunk": func(s script) {
		must(s.AddGroup(web(8, 10)))
		s.put("prod/web", model.Document{Size: model.Size{Desired: new(2), ShrinkFrom: new(model.Ceiling(model.Any))}})
		s.deliverAll()
		s.Advance(awssim.UpdateTime)
		if s.web().Sizes.Desired != 2 && !s.shrinkTo("1/2/10") {
			return
		}
		must(s.Autoscale("prod", "web", 9))
		s.minutes(1)
		s.Advance(time.Minute)
		s.minutes(1)
		s.wantSizes("1/9/10")
	},
}

func TestEveryCallCanBeTheLastOrGoUnanswered(t *testing.T) {
	for name, play := range crashScenarios {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			clean := newScript(t)
			play(clean)
			calls := clean.CallCount()
			clean.end()
			for n := range calls {
				for _, fault := range []string{"killed", "reply lost"} {
					t.Run(fmt.Sprint(fault, " at call ", n), func(t *testing.T) { playWith(newScript(t), play, fault, n) })
				}
			}
			t.Logf("%d calls", calls)
		})
	}
}

func playWith(s script, play func(script), fault string, at int) {
	s.spoil = func(c *awssim.Call) awssim.Fault {
		if s.CallCount() < at {
			return awssim.Fault{}
		}
		s.spoil = nil
		if s.fault(fault, c); fault == "killed" {
			s.current().kill()
		}
		return awssim.Fault{LoseReply: fault == "reply lost"}
	}
	play(s)
	if s.tally[counter{faults, fault}] != 1 {
		s.fail("the call was never reached")
	}
	s.end()
}
