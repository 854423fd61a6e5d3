package e2e_test

import (
	"slices"
	"testing"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/plan"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
)

const mixedCapacity = "acceptRisks: [mixed-capacity]\n"

// expectOrder expects that the first of the operations was called before the second.
func (w *world) expectOrder(first, second string) {
	w.t.Helper()
	at := func(operation string) int {
		return slices.IndexFunc(w.Calls(), func(c awssim.Call) bool { return c.Operation == operation })
	}
	if at(first) > at(second) {
		w.t.Fatalf("%s came before %s", second, first)
	}
}

func TestEveryZeroReachesTheWireAndTheBaseGoesFirst(t *testing.T) {
	scenarioWith(t, withOnDemand, func(w *world) {
		const allZero = mixedCapacity + "onDemand: {baseCapacity: 0}\nsize: {min: 0, desired: 0, max: 1, shrinkFrom: 2}"
		w.add("two", "2/2/2", spotWithBase(2))
		w.intend("two", allZero)
		w.settle("two on-demand base 0", "two resize 0/0/1")
		w.expectOrder("UpdateAutoScalingGroup", "UpdateNodegroupConfig")
		if wire := sent[*awssim.UpdateNodegroupConfig](w)[0].Scaling; wire.Min == nil || wire.Desired == nil {
			w.t.Errorf("a zero was left out of %+v", wire)
		}

		w.add("one", "2/2/2", spotWithBase(1))
		version := w.asg("one").LaunchTemplateVersion
		w.spoil("UpdateAutoScalingGroup", func(*awssim.Call) awssim.Fault {
			w.must(w.BumpLaunchTemplate(cluster, "one"))
			return awssim.Fault{}
		})
		w.intend("one", allZero)
		w.settle("one on-demand base 0", "one resize 0/0/1")
		if got := w.asg("one"); got.LaunchTemplateVersion != version+1 || got.OnDemandBase != 0 {
			w.t.Errorf("the group is %+v, want the next template and no base", got)
		}
		for _, call := range sent[*awssim.UpdateAutoScalingGroup](w) {
			if call.Min != nil || call.Desired != nil || call.Max != nil {
				w.t.Errorf("the on-demand call held a size: %+v", call)
			}
		}
	})
}

func TestTheBaseIsRaisedAfterMax(t *testing.T) {
	scenarioWith(t, withOnDemand, func(w *world) {
		w.add("web", "1/1/2", spotWithBase(0))
		w.intend("web", mixedCapacity+"onDemand: {baseCapacity: 4}")
		w.settle()
		w.expectOne(plan.BoundsConflict, "size.max")
		w.intend("web", mixedCapacity+"onDemand: {baseCapacity: 4}\nsize: {max: 6}")
		w.settle("web resize 1/1/6", "web on-demand base 4")
		w.expectOrder("UpdateNodegroupConfig", "UpdateAutoScalingGroup")
		w.expectOpen()
	})
}

func TestMaxDoesNotWaitForABaseThatNobodyWillLower(t *testing.T) {
	scenarioWith(t, withOnDemand, func(w *world) {
		w.add("web", "1/1/5", spotWithBase(3))
		w.intend("web", "size: {max: 2}")
		w.settle()
		w.expectOne(plan.BoundsConflict, "onDemand.baseCapacity")
	})
}

func TestAGroupWithNoMixedPolicyGetsAFindingAndNoWrite(t *testing.T) {
	scenarioWith(t, withOnDemand, func(w *world) {
		w.add("old", "1/1/5", func(s *awssim.GroupSpec) { s.NoMixedPolicy = true })
		w.intend("old", mixedCapacity+"onDemand: {baseCapacity: 1}")
		w.settle()
		w.expectOne(plan.BoundsConflict, "no mixed instances policy")
	})
}

func TestWithTheOptionOffTheRestOfTheDocumentIsApplied(t *testing.T) {
	scenario(t, func(w *world) {
		w.add("web", "1/1/5", spotWithBase(0))
		w.intend("web", mixedCapacity+"onDemand: {baseCapacity: 1, percentAboveBase: 20}\nsize: {max: 6}\n"+suspendRebalance)
		w.settle("web suspend AZRebalance", "web resize 1/1/6")
		w.expectOne(plan.AccessDenied, "NGKEEPER_ON_DEMAND")
		w.Redeploy(plan.Options{OnDemand: true})
		w.settle("web on-demand base 1 percent 20")
		w.expectOpen()
	})
}

func TestAShareIsNeitherUndoneNorInherited(t *testing.T) {
	scenarioWith(t, withOnDemand, func(w *world) {
		w.add("web", "1/3/5", spotWithBase(0))
		w.intend("web", mixedCapacity+"onDemand: {baseCapacity: 2, percentAboveBase: 50}")
		w.intend("default", mixedCapacity+"match: {}\nonDemand: {baseCapacity: 1}")
		w.settle("web on-demand base 2 percent 50")
		w.withdraw("web")
		w.settle()
		w.expectOne(plan.ShrinkBlocked, "replaces nodes")
	})
}

func TestWhatAnUpgradeResetsIsPutBack(t *testing.T) {
	scenarioWith(t, withOnDemand, func(w *world) {
		w.add("web", "1/3/5", spotWithBase(2), suspended("AZRebalance"))
		w.intend("web", mixedCapacity+"onDemand: {baseCapacity: 2}\n"+suspendRebalance)
		w.settle()
		w.must(w.Upgrade(operator, cluster, "web", awssim.UpgradeSpec{Duration: settling}))
		w.expectAfter(settling - time.Second)
		w.run(3 * settling)
		w.takeWrites() // Whether there is anything to put back depends on the reading.
		w.expectSuspended("web", "AZRebalance")
		if base := w.asg("web").OnDemandBase; base != 2 {
			w.t.Errorf("the base is %d, want 2", base)
		}
	})
}
