package e2e_test

import (
	"strings"
	"testing"
	"time"

	"github.com/ngkeeper/ngkeeper/events"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/rig"
)

const (
	suspendRebalance = "suspendedProcesses: [AZRebalance]"
	firstSuffix      = "-2026010512000000000000000a"
	secondSuffix     = "-2026010513000000000000000b"
)

func TestANewGroupIsSuspendedAndAgainAfterAResume(t *testing.T) {
	scenario(t, func(w *world) {
		w.intend("_all/default", "match: {}\n"+suspendRebalance)
		w.must(w.CreateGroup(terraform, spec("web", "1/2/5")))
		w.expectAfter(awssim.ASGDelay - 2*time.Second)
		w.settle("web suspend AZRebalance")
		w.must(w.Resume(operator, cluster, "web", "AZRebalance"))
		w.settle("web suspend AZRebalance")
		w.expectSuspended("web", "AZRebalance")
		w.expectOpen()
		w.expectNotified()
	})
}

func TestEventsNeedNoSweep(t *testing.T) {
	t.Parallel()
	w := newWorld(t, rig.Options{})
	w.intend("web", suspendRebalance)
	w.must(w.CreateGroup(terraform, spec("web", "1/2/5")))
	w.expectAfter(awssim.ASGDelay+time.Second, "web suspend AZRebalance")
	for kind := range w.Counts() {
		if kind.Caller == "drift" {
			t.Fatal("a sweep ran")
		}
	}
}

func TestComputedValuesAreNeverDrift(t *testing.T) {
	scenario(t, func(w *world) {
		w.add("web", "1/2/5")
		w.must(w.HideResources(cluster, "web", true))
		w.intend("web", "size: {min: 1, max: 5}")
		w.settle()
		w.must(w.HideResources(cluster, "web", false))
		w.settle()
		w.must(w.ReplaceASG(cluster, "web"))
		w.settle()
		w.expectWebState(plan.InSync)
		if found := published[events.Finding](w, events.TypeDriftDetected); len(found) > 0 {
			w.t.Errorf("announced %+v", found)
		}
	})
}

func TestAReplacementIsCoveredWithNoEdit(t *testing.T) {
	scenario(t, func(w *world) {
		w.add("batch"+firstSuffix, "1/2/5")
		w.add("batch-gpu"+firstSuffix, "1/2/5")
		w.intend("batch", suspendRebalance)
		w.settle("batch" + firstSuffix + " suspend AZRebalance")
		w.must(w.CreateGroup(terraform, spec("batch"+secondSuffix, "1/2/5")))
		w.settle("batch" + secondSuffix + " suspend AZRebalance")
		w.must(w.DeleteGroup(terraform, cluster, "batch"+firstSuffix))
		w.settle()
		w.expectSuspended("batch-gpu" + firstSuffix)
		w.expectOpen()
	})
}

func TestAGroupThatFailsToBeCreatedStopsNoOther(t *testing.T) {
	scenario(t, func(w *world) {
		w.intend("default", "match: {}\n"+suspendRebalance)
		w.must(w.CreateGroup(terraform, spec("broken", "1/1/2", func(s *awssim.GroupSpec) { s.FailCreate = true })))
		w.add("web", "1/1/2")
		w.settle("web suspend AZRebalance")
		w.expectOne(plan.Unhealthy, "CREATE_FAILED")
		w.expectOpen(plan.Unhealthy)
		w.must(w.DeleteGroup(terraform, cluster, "broken"))
		w.settle()
		w.expectOpen()
	})
}

func TestADeletionThatASuspensionBlocksNamesTheWayOut(t *testing.T) {
	scenario(t, func(w *world) {
		w.add("web", "1/2/5")
		w.intend("web", "{suspendedProcesses: [Terminate], acceptRisks: [suspend-any-process], size: {min: 1}}")
		w.settle("web suspend Terminate")
		w.must(w.DeleteGroup(terraform, cluster, "web"))
		w.settle()
		w.expectOne(plan.Unhealthy, "resume-processes --auto-scaling-group-name "+w.asg("web").Name+" --scaling-processes Terminate")
	})
}

func TestOnlyADeletedGroupsRecordsAndHistoryExpire(t *testing.T) {
	scenario(t, func(w *world) {
		w.add("kept", "1/2/5")
		w.add("gone", "1/2/5")
		w.intend("default", "{match: {}, suspendedProcesses: [AZRebalance], size: {max: 6}}")
		w.settle("kept suspend AZRebalance", "gone suspend AZRebalance", "kept resize 1/2/6", "gone resize 1/2/6")
		w.must(w.DeleteGroup(terraform, cluster, "gone"))
		w.settle()
		expiring := 0
		for _, item := range w.Items() {
			pk, sk := item.Text("pk"), item.Text("sk")
			if expires := item.Text("expiresAt") != ""; expires != (sk == "prod/gone" || strings.Contains(pk, "#history#")) {
				w.t.Errorf("%s %s expires: %t", pk, sk, expires)
			}
			if sk == "prod/gone" {
				expiring++
			}
		}
		if expiring != 3 {
			w.t.Errorf("the deleted group has %d records, want one for each function", expiring)
		}
	})
}

func TestARecreatedNameInheritsNothing(t *testing.T) {
	scenario(t, func(w *world) {
		w.add("web", "1/1/10")
		w.intend("web", "size: {desired: 3}\n"+suspendRebalance)
		w.settle("web suspend AZRebalance", "web resize 1/3/10")
		w.must(w.DeleteGroup(terraform, cluster, "web"))
		w.Advance(awssim.DeleteTime)
		w.add("web", "1/1/10", suspended("AZRebalance"))
		w.intend("web", "size: {desired: 3}\nsuspendedProcesses: []")
		w.settle("web resize 1/3/10")
		w.expectSuspended("web", "AZRebalance")
	})
}

func TestAGroupIsKnownByItsTagsAndEKSNeverByItsName(t *testing.T) {
	scenario(t, func(w *world) {
		w.add("web", "1/2/5")
		for name, claimed := range map[string]string{"eks-web-impostor": "web", "eks-orphan": "orphan"} {
			w.must(w.AddSelfManagedASG(name, sizes("1/2/5"), map[string]awssim.Tag{"eks:cluster-name": {Value: cluster}, "eks:nodegroup-name": {Value: claimed}}))
		}
		w.intend("default", "match: {}\n"+suspendRebalance)
		w.settle("web suspend AZRebalance")
		w.expectSuspended("web", "AZRebalance")
		w.expectOpen()
	})
}
