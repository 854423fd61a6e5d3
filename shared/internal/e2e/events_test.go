package e2e_test

import (
	"os"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/rig"
)

func TestOneHistoryGivesOneCallLog(t *testing.T) {
	t.Parallel()
	var logs [2][]string
	for i := range logs {
		for _, c := range tour(t).Calls() {
			if c.Caller != "cli" {
				logs[i] = append(logs[i], c.String())
			}
		}
	}
	if diff := cmp.Diff(logs[0], logs[1]); diff != "" || len(logs[0]) == 0 {
		t.Errorf("the %d calls differ:\n%s", len(logs[0]), diff)
	}
}

func TestOwnWritesRefusedCallsAndUnrelatedEventsCauseNoCall(t *testing.T) {
	t.Parallel()
	w := newWorld(t, rig.Options{})
	w.add("web", "1/1/5")
	w.intend("web", "size: {min: 2}\ntags: {a: b}\n"+suspendRebalance)
	for _, d := range w.TakeDeliveries() {
		w.must(w.Invoke(t.Context(), fleet.Function(d.Target), d.Payload))
	}
	var payloads [][]byte
	for _, d := range w.TakeDeliveries() {
		payloads = append(payloads, d.Payload)
	}
	if len(payloads) < 3 {
		t.Fatalf("three writes raised %d events", len(payloads))
	}
	for _, sample := range []string{"asg-refused", "eks-refused", "asg-set-desired-capacity", "asg-instance-launched", "asg-create-self-managed",
		"eks-tag-cluster", "ssm-label", "ssm-neighbouring-prefix", "ngkeeper-change-applied", "ngkeeper-drift-detected"} {
		payload, err := os.ReadFile("../../../events/samples/" + sample + ".json")
		w.must(err)
		payloads = append(payloads, payload)
	}

	w.must(w.Resume(operator, cluster, "web", "AZRebalance")) // There is work, for whoever looks.
	before := w.CallCount()
	for _, payload := range payloads {
		for _, function := range []fleet.Function{fleet.Apply, fleet.Enforce, fleet.Drift} {
			w.must(w.Invoke(t.Context(), function, payload))
		}
	}
	if calls := w.CallsSince(before); len(calls) > 0 {
		t.Errorf("%d calls were made, the first %s", len(calls), calls[0])
	}
}

// A second invocation runs whole inside each call of the first in turn.
func TestTwoInvocationsAtOnceMakeOneWrite(t *testing.T) {
	t.Parallel()
	for function, want := range map[fleet.Function]string{fleet.Apply: "web suspend AZRebalance", fleet.Enforce: "web resize 2/2/5", fleet.Drift: ""} {
		for at, overlapped := 1, true; overlapped; at++ {
			w := newWorld(t, rig.Options{})
			w.add("web", "1/1/5")
			w.intend("web", "size: {min: 2}\n"+suspendRebalance)
			payload := w.TakeDeliveries()[0].Payload
			if function == fleet.Drift {
				payload = w.ScheduledEvent()
			}
			calls := 0
			w.Before(func(*awssim.Call) awssim.Fault {
				if calls++; calls == at {
					w.must(w.Invoke(t.Context(), function, payload))
				}
				return awssim.Fault{}
			})
			w.must(w.Invoke(t.Context(), function, payload))
			overlapped = calls >= at
			if got := w.takeWrites(); want != "" && !slices.Equal(got, []string{want}) {
				t.Errorf("overlapping at call %d of %s wrote %q", at, function, got)
			}
			if found := len(w.detected(plan.Drifted)); want == "" && found != 2 {
				t.Errorf("overlapping at call %d of a sweep announced %d findings, want 2", at, found)
			}
		}
	}
}
