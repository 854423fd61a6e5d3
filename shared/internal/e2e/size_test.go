package e2e_test

import (
	"strings"
	"testing"
	"time"

	"github.com/ngkeeper/ngkeeper/events"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
)

func TestMinAboveDesiredGoesThroughInOneCall(t *testing.T) {
	scenario(t, func(w *world) {
		w.add("web", "1/1/10")
		w.intend("web", "size: {desired: 2}")
		w.settle("web resize 1/2/10")
		w.intend("web", "size: {desired: 2, min: 3}")
		w.settle("web resize 3/3/10")
		w.expectSizes("web", "3/3/10")
		w.expectWebState(plan.InSync)
		w.expectOpen()
		w.expectNotified()

		changes := published[events.ChangeApplied](w, events.TypeChangeApplied)
		history, err := w.Reader("cli").Store.History(w.t.Context(), cluster, "web")
		w.must(err)
		if len(changes) != 2 || len(history) != 2 || history[1].Outcome != plan.Applied || history[1].Token != changes[1].ID {
			w.t.Fatalf("want two changes, each applied in the history; got %+v and %+v", changes, history)
		}
		if got, want := changes[1].Changes[0], (events.Change{Field: "size.min", From: "1", To: "3", Document: "prod/web"}); got != want {
			w.t.Errorf("the change is %+v, want %+v", got, want)
		}
	})
}

func TestARequestNeverShrinksALargerGroup(t *testing.T) {
	scenario(t, func(w *world) {
		w.add("large", "1/2/10")
		w.add("small", "1/2/10")
		w.intend("all", "{match: {}, size: {desired: 2}}")
		w.settle()
		w.autoscale("large", 7)
		w.autoscale("small", 3)
		w.intend("all", "{match: {}, size: {desired: 4}}")
		w.settle("small resize 1/4/10")
		w.expectSizes("large", "1/7/10")
		w.expectWords(strings.Join(w.plan("large").Notes, "\n"), "shrinkFrom: 7")
	})
}

func TestWaitingEndsOnTheNewNumberBothWays(t *testing.T) {
	scenario(t, func(w *world) {
		w.add("web", "1/1/1", func(s *awssim.GroupSpec) { s.Boot = 7 * time.Minute })
		w.intend("web", "size: {min: 3, max: 3}")
		w.settle("web resize 3/3/3")
		w.expectWebState(plan.Waiting) // The old number is in service.
		w.expectAfter(settling)
		w.expectWebState(plan.InSync)

		w.must(w.SetInstanceTimes(cluster, "web", 0, 30*time.Minute))
		w.intend("web", "size: {min: 2, max: 2, shrinkFrom: 3}")
		w.settle("web resize 2/2/2")
		w.expectWebState(plan.InSync) // The third is draining, and no longer in service.
		w.expectNone(plan.CapacityShort)
	})
}

func TestTheAutoscalerOwnsTheNumberAfterARequest(t *testing.T) {
	scenario(t, func(w *world) {
		w.add("web", "1/1/10")
		w.intend("web", "size: {desired: 4}")
		w.settle("web resize 1/4/10")
		announced := len(w.Published())
		for _, desired := range []int{6, 2} {
			w.autoscale("web", desired)
			w.settle()
		}
		if later := w.Published()[announced:]; len(later) > 0 {
			w.t.Errorf("published %s", later[0].Payload)
		}
		w.intend("web", "size: {desired: 4}")
		w.settle()
		w.intend("web", "size: {desired: 4, request: again}")
		w.settle("web resize 1/4/10")
	})
}

func TestTheLaggingCopyInEKSIsNeverTrusted(t *testing.T) {
	scenario(t, func(w *world) {
		w.add("a", "1/2/20")
		w.add("b", "1/2/20")
		w.autoscale("a", 12)
		w.autoscale("b", 12)
		w.intend("a", "size: {max: 30}")
		w.intend("b", "size: {min: 5}")
		w.settle("a resize 1/12/30", "b resize 5/12/20")
		w.expectSizes("a", "1/12/30")
		w.expectSizes("b", "5/12/20")
	})
}

func TestAnUnrelatedEditRepeatsNoShrink(t *testing.T) {
	scenario(t, func(w *world) {
		const size = "size: {min: 0, desired: 0, shrinkFrom: any}\n"
		w.add("web", "1/3/10")
		w.intend("web", size)
		w.settle("web resize 0/0/10")
		w.autoscale("web", 2)
		w.intend("web", size+"suspendedProcesses: [AZRebalance]")
		w.settle("web suspend AZRebalance")
		w.expectSizes("web", "0/2/10")
	})
}

func TestOldConsentFiresNoShrink(t *testing.T) {
	scenario(t, func(w *world) {
		for name, consent := range map[string]string{"bounded": "8", "any": "any"} {
			w.add(name, "1/8/40")
			w.intend(name, "size: {desired: 6, shrinkFrom: "+consent+"}")
		}
		w.settle("bounded resize 1/6/40", "any resize 1/6/40")
		w.Advance(90 * 24 * time.Hour)
		for name, consent := range map[string]string{"bounded": "8", "any": "any"} {
			w.autoscale(name, 30)
			w.intend(name, "size: {desired: 8, shrinkFrom: "+consent+"}")
		}
		w.settle()
		w.WipeTable()
		w.settle()
		w.expectSizes("bounded", "1/30/40")
		w.expectSizes("any", "1/30/40")
	})
}

func TestMaxBelowTheLiveSizeWaitsAndTheRestIsApplied(t *testing.T) {
	scenario(t, func(w *world) {
		w.add("web", "1/9/10")
		w.intend("web", "size: {min: 2, max: 5}")
		w.settle("web resize 2/9/10")
		w.expectOne(plan.ShrinkBlocked, "4 nodes", "shrinkFrom to 9")
		w.expectWebState(plan.Blocked)
		w.expectNotified(plan.ShrinkBlocked)
		w.intend("web", "size: {min: 2, max: 5, shrinkFrom: 8}")
		w.settle()
		w.intend("web", "size: {min: 2, max: 5, shrinkFrom: 9}")
		w.settle("web resize 2/5/5")
		w.expectOpen()
	})
}

func TestMaxWaitsForMaxUnavailable(t *testing.T) {
	scenario(t, func(w *world) {
		w.add("web", "3/3/6", func(s *awssim.GroupSpec) { s.MaxUnavailable = 2 })
		w.intend("web", "size: {min: 0, desired: 0, max: 1, shrinkFrom: 3}")
		w.settle("web resize 0/0/6")
		w.expectOne(plan.BoundsConflict, "maxUnavailable")
		w.intend("web", "size: {min: 0, desired: 0, max: 2, shrinkFrom: 3}")
		w.settle("web resize 0/0/2")
		w.expectOpen()
	})
}

func TestNothingIsClampedToAnUnmanagedBound(t *testing.T) {
	scenario(t, func(w *world) {
		w.add("web", "1/2/3")
		w.intend("web", "size: {min: 5}")
		w.settle()
		w.expectOne(plan.BoundsConflict, "size.max")
	})
}

func TestAnInheritedMaxRemovesNoNode(t *testing.T) {
	scenario(t, func(w *world) {
		w.add("web", "1/8/10")
		w.intend("web", "size: {max: 10}")
		w.intend("_all/default", "{match: {}, size: {max: 3, shrinkFrom: any}}")
		w.settle()
		w.withdraw("web")
		w.settle()
		w.expectOne(plan.ShrinkBlocked, "went away")
		w.intend("_all/default", "{match: {}, size: {max: 4, shrinkFrom: any}}")
		w.settle("web resize 1/4/4")
	})
}
