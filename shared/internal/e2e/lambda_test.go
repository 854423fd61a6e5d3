//go:build linux && amd64

package e2e_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/rig"
)

// built gives the Lambda Runtime Interface Emulator and a function's binary, which make test provides.
func built(t *testing.T, function string) (emulator, bootstrap string) {
	emulator = os.Getenv("NGKEEPER_TEST_RIE")
	if emulator == "" && os.Getenv("CI") == "" {
		t.Skip("run make test, which builds the functions and installs the emulator")
	}
	bootstrap, err := filepath.Abs("../../../dist/amd64/" + function + "/bootstrap")
	if _, statErr := os.Stat(bootstrap); err != nil || statErr != nil || emulator == "" {
		t.Fatal("the emulator or the functions are missing: run make test")
	}
	return emulator, bootstrap
}

func environment(function, endpoint string) []string {
	return []string{
		"AWS_ENDPOINT_URL=" + endpoint, "AWS_REGION=" + awssim.Region, "AWS_ACCESS_KEY_ID=" + function, "AWS_SECRET_ACCESS_KEY=dummy",
		"AWS_EC2_METADATA_DISABLED=true", "AWS_LAMBDA_FUNCTION_TIMEOUT=60", "NGKEEPER_PREFIX=/platform/nodes",
	}
}

func freeAddress(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}

// startLambda runs a built function under the emulator, and returns a way to invoke it and the file that holds its log.
func startLambda(t *testing.T, function, endpoint string) (invoke func(payload []byte), logFile string) {
	emulator, bootstrap := built(t, function)
	address := freeAddress(t)
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(emulator, "--runtime-interface-emulator-address", address, "--runtime-api-address", freeAddress(t), bootstrap)
	cmd.Env, cmd.Stdout, cmd.Stderr = environment(function, endpoint), log, log
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		_ = cmd.Wait()
		log.Close()
	})
	// The emulator says nothing once it is listening, so the only way to know is to knock.
	for knock, giveUp := time.Tick(10*time.Millisecond), time.Now().Add(time.Minute); ; <-knock {
		if conn, err := net.Dial("tcp", address); err == nil {
			conn.Close()
			break
		} else if time.Now().After(giveUp) {
			t.Fatal(err)
		}
	}
	return func(payload []byte) {
		response, err := http.Post("http://"+address+"/2015-03-31/functions/function/invocations", "application/json", bytes.NewReader(payload))
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		if body, _ := io.ReadAll(response.Body); response.StatusCode != http.StatusOK || string(body) != "null" {
			t.Fatalf("%s answered %s: %s", function, response.Status, body)
		}
	}, log.Name()
}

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
		invoke[function], logs[function] = startLambda(t, function, server.URL)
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
	_, bootstrap := built(t, "enforce")
	for name, value := range map[string]string{"NGKEEPER_MODE": "dry-run", "NGKEEPER_ON_DEMAND": "yes", "NGKEEPER_PREFIX": "intent", "NGKEEPER_TABLE": "a b", "AWS_REGION": ""} {
		cmd := exec.Command(bootstrap)
		cmd.Env = append(environment("enforce", "http://127.0.0.1:1"), name+"="+value)
		if out, err := cmd.CombinedOutput(); err == nil || !json.Valid(out) || !strings.Contains(string(out), name) {
			t.Errorf("%s=%s gave %v and %s", name, value, err, out)
		}
	}
}
