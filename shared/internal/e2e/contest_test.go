package e2e_test

import (
	"testing"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/plan"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/rig"
)

func TestAFightOverMinBecomesHourly(t *testing.T) {
	scenario(t, func(w *world) {
		w.add("web", "5/5/10")
		w.intend("web", "size: {min: 5}")
		w.settle()
		for range 3 {
			w.must(w.UpdateGroup(terraform, cluster, "web", sizes("2/5/10")))
			w.expectAfter(settling, "web resize 5/5/10")
		}
		for range 5 {
			w.must(w.UpdateGroup(terraform, cluster, "web", sizes("2/5/10")))
			w.expectAfter(settling)
		}
		if w.delivery == rig.AWSEventsLost {
			w.expectOne(plan.Contested, "No event named")
		} else {
			w.expectOne(plan.Contested, terraform)
		}
		w.expectNotified(plan.Contested)
		w.Advance(35 * time.Minute)
		w.settle("web resize 5/5/10")
		w.Advance(2 * time.Hour)
		w.settle()
		w.expectOpen()
	})
}

func TestAFightThatRemovesNodesStopsUntilTheIntentChanges(t *testing.T) {
	scenario(t, func(w *world) {
		w.add("web", "1/2/10")
		w.intend("web", "size: {desired: 2, pinned: true}")
		w.settle()
		for range 3 {
			w.autoscale("web", 5)
			w.settle("web resize 1/2/10")
		}
		w.autoscale("web", 5)
		w.settle()
		w.Advance(72 * time.Hour)
		w.settle()
		w.expectOne(plan.Contested)
		w.intend("web", "size: {desired: 3, pinned: true}")
		w.settle("web resize 1/3/10")
		w.expectOpen()
	})
}

func TestSuspendingAZRebalanceNeverStops(t *testing.T) {
	scenario(t, func(w *world) {
		w.add("web", "1/2/10", suspended("AZRebalance"))
		w.intend("web", suspendRebalance)
		w.settle()
		for range 5 {
			w.must(w.Resume(operator, cluster, "web", "AZRebalance"))
			w.settle("web suspend AZRebalance")
		}
		w.expectOne(plan.Contested, "suspendedProcesses")
	})
}

func TestANightlySchedulerIsContestedByTheThirdNight(t *testing.T) {
	scenario(t, func(w *world) {
		w.add("both", "1/2/5")
		w.add("only-min", "1/2/5")
		w.intend("both", "size: {min: 1, max: 5}")
		w.intend("only-min", "size: {min: 1}")
		w.settle()
		for _, night := range []string{"2026-01-05 22:00", "2026-01-06 22:00", "2026-01-07 22:00"} {
			w.expectNone(plan.Contested)
			w.skipTo(night)
			w.must(w.ResizeASG("scheduler", cluster, "both", sizes("0/0/0")))
			w.must(w.ResizeASG("scheduler", cluster, "only-min", sizes("0/0/0")))
			w.settle("both resize 1/1/5")
		}
		w.expectOne(plan.Contested)
		w.expectOne(plan.BoundsConflict, "size.max")
	})
}
