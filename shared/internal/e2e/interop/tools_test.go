//go:build interop

// Package interop_test runs programs that others wrote against ngkeeper and the simulator. Use make interop.
package interop_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
)

var repository = must(filepath.Abs("../../../.."))

// tool is the path that make gives in the variable NGKEEPER_TEST_<name>.
func tool(t *testing.T, name string) string {
	t.Helper()
	path := os.Getenv("NGKEEPER_TEST_" + name)
	if path == "" {
		t.Fatalf("NGKEEPER_TEST_%s is not set. Run make interop, which installs the tools.", name)
	}
	return path
}

// isolated is a whole environment, so that a program finds no real credentials or settings.
func isolated(t *testing.T, caller string) []string {
	return []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "CHECKPOINT_DISABLE=1",
		"AWS_ACCESS_KEY_ID=" + caller, "AWS_SECRET_ACCESS_KEY=dummy", "AWS_REGION=" + awssim.Region, "AWS_EC2_METADATA_DISABLED=true",
	}
}

// pointedAt sends every request to endpoint. The proxy settings catch the calls that put a prefix on the host name.
func pointedAt(endpoint string) []string {
	return []string{"AWS_ENDPOINT_URL=" + endpoint, "HTTP_PROXY=" + endpoint, "HTTPS_PROXY=" + endpoint, "NO_PROXY=127.0.0.1/32,localhost"}
}

type outcome struct {
	exitCode       int
	stdout, stderr string
}

func (o outcome) String() string { return o.stdout + o.stderr }

func execute(t *testing.T, dir string, env []string, program string, args ...string) outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	command := exec.CommandContext(t.Context(), program, args...)
	command.Dir, command.Env, command.Stdout, command.Stderr = dir, env, &stdout, &stderr
	if err := command.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	return outcome{command.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

func succeeded(t *testing.T, o outcome) outcome {
	t.Helper()
	if o.exitCode != 0 {
		t.Fatalf("exit code %d:\n%s", o.exitCode, o)
	}
	return o
}

// says ignores how the text is wrapped and aligned.
func says(t *testing.T, o outcome, phrases ...string) {
	t.Helper()
	flat := strings.Join(strings.Fields(o.String()), " ")
	for _, phrase := range phrases {
		if !strings.Contains(flat, phrase) {
			t.Errorf("%q is missing from:\n%s", phrase, o)
		}
	}
}

func failsWith(t *testing.T, o outcome, phrases ...string) {
	t.Helper()
	if o.exitCode == 0 {
		t.Fatalf("it should have failed:\n%s", o)
	}
	says(t, o, phrases...)
}

func writeFile(t *testing.T, path, content string) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	check(t, os.WriteFile(path, []byte(content), 0o644))
}

func readFile(t *testing.T, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	check(t, err)
	return string(content)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func must[V any](value V, err error) V {
	if err != nil {
		panic(err)
	}
	return value
}

func equal[V any](t *testing.T, what string, got, want V) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}
