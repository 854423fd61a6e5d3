//go:build linux && amd64

package e2e_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/e2e/emulator"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/rig"
)

func TestTheBuiltFunctionsSuspendANewGroupUnderTheLambdaEmulator(t *testing.T) {
	t.Parallel()
	w := newWorld(t, rig.Options{Sim: awssim.Options{Start: time.Now(), Prefix: "/platform/nodes"}})
	var oneAtATime sync.Mutex // The world's hooks expect that.
	server := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		oneAtATime.Lock()
		defer oneAtATime.Unlock()
		w.ServeHTTP(rw, r)
	}))
	defer server.Close()
	invoke, logs := map[string]func([]byte){}, map[string]string{}
	for _, function := range []string{"apply", "enforce", "drift"} {
		invoke[function], logs[function] = emulator.Start(t, function, server.URL, "NGKEEPER_PREFIX=/platform/nodes")
	}
	deliver := func() {
		for due := w.TakeDeliveries(); len(due) > 0; due = w.TakeDeliveries() {
			for _, d := range due {
				invoke[d.Target](d.Payload)
			}
		}
	}

	w.intend("web", suspendRebalance)
	w.must(w.CreateGroup(terraform, spec("web", "1/2/5")))
	deliver()
	w.Advance(awssim.ASGDelay)
	w.expectSuspended("web")
	deliver()
	w.expectSuspended("web", "AZRebalance")

	w.Advance(awssim.CreateTime)
	w.must(w.Resume(operator, cluster, "web", "AZRebalance"))
	w.TakeDeliveries() // The event is lost, so this is the sweep's to find.
	invoke["drift"](w.ScheduledEvent())
	deliver()
	w.expectSuspended("web", "AZRebalance")
	if writes := w.takeWrites(); len(writes) != 2 {
		t.Errorf("the functions wrote %q", writes)
	}

	log, err := os.ReadFile(logs["drift"])
	w.must(err)
	var metrics struct {
		Sweeps, Drifted int
		AWS             struct{ CloudWatchMetrics []struct{ Namespace string } } `json:"_aws"`
	}
	for line := range strings.Lines(string(log)) {
		if strings.Contains(line, `"swept"`) {
			w.must(json.Unmarshal([]byte(line), &metrics))
		}
	}
	if metrics.Sweeps != 1 || metrics.Drifted != 1 || metrics.AWS.CloudWatchMetrics[0].Namespace != "ngkeeper" {
		t.Errorf("the sweep's metrics are %+v in:\n%s", metrics, log)
	}
}

func TestABadSettingStopsTheStartWithItsName(t *testing.T) {
	t.Parallel()
	_, bootstrap := emulator.Built(t, "enforce")
	for name, value := range map[string]string{"NGKEEPER_MODE": "dry-run", "NGKEEPER_ON_DEMAND": "yes", "NGKEEPER_PREFIX": "intent", "NGKEEPER_TABLE": "a b", "AWS_REGION": ""} {
		cmd := exec.Command(bootstrap)
		cmd.Env = append(emulator.Environment("enforce", "http://127.0.0.1:1"), name+"="+value)
		if out, err := cmd.CombinedOutput(); err == nil || !json.Valid(out) || !strings.Contains(string(out), name) {
			t.Errorf("%s=%s gave %v and %s", name, value, err, out)
		}
	}
}
