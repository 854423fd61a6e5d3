package cli_test

import (
	"bufio"
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// The one test in real time: two processes, as in two terminals.
func TestSimServesTheCommandUntilCtrlC(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	sim := exec.CommandContext(ctx, "ngkeeper", "sim", "--port", "0")
	sim.Env = []string{}
	stdout, stderr := pipe(t, sim.StdoutPipe), pipe(t, sim.StderrPipe)
	if err := sim.Start(); err != nil {
		t.Fatal(err)
	}
	var env []string
	for line := ""; !strings.Contains(line, "AWS_EC2_METADATA_DISABLED=true"); {
		line = next(t, stdout, "export ")
		env = append(env, strings.TrimPrefix(line, "export "))
	}
	if !strings.HasPrefix(env[0], "AWS_ENDPOINT_URL=http://127.0.0.1:") {
		t.Fatalf("it serves at %s", env[0])
	}
	if !slices.Contains(env, "AWS_DEFAULT_REGION=eu-west-1") {
		t.Errorf("version 1 of the AWS CLI would find no Region in %s", env)
	}

	dir := t.TempDir()
	if err := os.Mkdir(filepath.Join(dir, "dev"), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, "dev", "workers.yaml"), []byte("suspendedProcesses: [AZRebalance]"), 0o666); err != nil {
		t.Fatal(err)
	}
	push := exec.CommandContext(ctx, "ngkeeper", "push", dir, "--yes")
	push.Env = append(env, "HOME="+dir)
	if out, err := push.CombinedOutput(); err != nil || strings.Contains(string(out), "Warning") {
		t.Fatalf("push: %v\n%s", err, out)
	}
	next(t, stderr, "you: ssm:PutParameter /ngkeeper/intent/dev/workers")
	next(t, stderr, "apply: autoscaling:SuspendProcesses dev/workers")

	if err := sim.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	if err := sim.Wait(); err != nil {
		t.Errorf("after Ctrl-C: %v", err)
	}
}

func pipe(t *testing.T, open func() (io.ReadCloser, error)) *bufio.Scanner {
	t.Helper()
	stream, err := open()
	if err != nil {
		t.Fatal(err)
	}
	return bufio.NewScanner(stream)
}

func next(t *testing.T, lines *bufio.Scanner, part string) string {
	t.Helper()
	for lines.Scan() {
		if strings.Contains(lines.Text(), part) {
			return lines.Text()
		}
	}
	t.Fatalf("sim ended without printing %q", part)
	return ""
}
