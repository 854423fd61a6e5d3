// Package emulator runs the built functions under the Lambda Runtime Interface Emulator, for tests on linux/amd64.
package emulator

import (
	"bytes"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
)

// Built gives the Lambda Runtime Interface Emulator and a function's binary, which make test provides.
func Built(t *testing.T, function string) (emulator, bootstrap string) {
	emulator = os.Getenv("NGKEEPER_TEST_RIE")
	if emulator == "" && os.Getenv("CI") == "" {
		t.Skip("run make test, which builds the functions and installs the emulator")
	}
	_, source, _, _ := runtime.Caller(0)
	bootstrap = filepath.Join(filepath.Dir(source), "../../../../dist/amd64", function, "bootstrap")
	if _, err := os.Stat(bootstrap); err != nil || emulator == "" {
		t.Fatal("the emulator or the functions are missing: run make test")
	}
	return emulator, bootstrap
}

// Environment points a function at the endpoint, with dummy credentials.
func Environment(function, endpoint string) []string {
	return []string{
		"AWS_ENDPOINT_URL=" + endpoint, "AWS_REGION=" + awssim.Region, "AWS_ACCESS_KEY_ID=" + function, "AWS_SECRET_ACCESS_KEY=dummy",
		"AWS_EC2_METADATA_DISABLED=true", "AWS_LAMBDA_FUNCTION_TIMEOUT=60",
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

// Start runs a built function under the emulator, with settings such as "NGKEEPER_MODE=report",
// and returns a way to invoke it and the file that holds its log.
func Start(t *testing.T, function, endpoint string, settings ...string) (invoke func(payload []byte), logFile string) {
	emulator, bootstrap := Built(t, function)
	address := freeAddress(t)
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(emulator, "--runtime-interface-emulator-address", address, "--runtime-api-address", freeAddress(t), bootstrap)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(Environment(function, endpoint), settings...), log, log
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
