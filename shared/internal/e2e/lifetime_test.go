package e2e_test

import (
	"testing"

	"github.com/ngkeeper/ngkeeper/shared/internal/plan"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/rig"
)

const twoWeeks = "{maxInstanceLifetime: 14d, acceptRisks: [replace-nodes]}"

func TestALifetimeIsSetPutBackAndCleared(t *testing.T) {
	scenarioWith(t, rig.Options{Options: plan.Options{MaxLifetime: true}}, func(w *world) {
		w.add("web", "1/3/5")
		w.intend("web", twoWeeks)
		w.settle("web lifetime 1209600")
		w.must(w.Do(operator, &awssim.UpdateAutoScalingGroup{ASG: w.asg("web").Name, MaxLifetime: new(100000)}))
		w.settle("web lifetime 1209600")
		w.intend("web", "maxInstanceLifetime: 0")
		w.settle("web lifetime 0")
		w.expectSizes("web", "1/3/5")
		w.expectOpen()
	})
}

func TestALifetimeWithItsOptionOffIsOneFindingAndStopsNothingElse(t *testing.T) {
	t.Parallel()
	w := newWorld(t, withOnDemand)
	w.add("web", "1/3/5")
	w.intend("web", twoWeeks)
	w.intend("all", "{match: {}, suspendedProcesses: [AZRebalance]}")
	w.settle("web suspend AZRebalance")
	w.expectOpen(plan.AccessDenied)
	w.expectOne(plan.AccessDenied, "MaxLifetime")
}

func TestASelfManagedGroupTakesALifetimeOnlyFromADocumentForItsKind(t *testing.T) {
	t.Parallel()
	w := newWorld(t, rig.Options{Options: plan.Options{SelfManaged: true, MaxLifetime: true}})
	w.addPlain("ci", "1/3/5")
	w.intend("ci", twoWeeks)
	w.settle()
	w.expectOne(plan.ShrinkBlocked, "kind: self-managed")
	w.intend("ci", plainOnly+"maxInstanceLifetime: 14d\nacceptRisks: [replace-nodes]")
	w.settle("ci lifetime 1209600")
	w.expectOpen()
}
