package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
)

// binaries says where the built programs are.
type binaries struct {
	emulator string
	// dir holds <name>/bootstrap for each function and baseline.
	dir string
}

// instance is one built function under the Lambda Runtime Interface Emulator, which starts it at its first event.
type instance struct {
	name     string
	emulator *exec.Cmd
	cancel   context.CancelFunc
	address  string
	log      bytes.Buffer
	// spent is the function's CPU time at the end of its last invocation.
	spent time.Duration
}

// invocation is what one event cost.
type invocation struct {
	wall, cpu time.Duration
	// peakMiB is the most memory that the instance has held since it started.
	peakMiB float64
}

func (b binaries) start(ctx context.Context, name, endpoint string, timeout time.Duration) (*instance, error) {
	address, runtimeAddress, err := freeAddresses()
	if err != nil {
		return nil, err
	}
	in := &instance{name: name, address: address}
	ctx, in.cancel = context.WithCancel(ctx)
	in.emulator = exec.CommandContext(ctx, b.emulator,
		"--runtime-interface-emulator-address", address, "--runtime-api-address", runtimeAddress, "--log-level", "error",
		filepath.Join(b.dir, name, "bootstrap"))
	in.emulator.Env = []string{
		"AWS_ENDPOINT_URL=" + endpoint, "AWS_REGION=" + awssim.Region, "AWS_ACCESS_KEY_ID=" + name, "AWS_SECRET_ACCESS_KEY=dummy",
		"AWS_EC2_METADATA_DISABLED=true", "AWS_CONFIG_FILE=/dev/null", "AWS_SHARED_CREDENTIALS_FILE=/dev/null",
		fmt.Sprintf("AWS_LAMBDA_FUNCTION_TIMEOUT=%.0f", timeout.Seconds()),
	}
	in.emulator.Stdout, in.emulator.Stderr = &in.log, &in.log
	// On this signal the emulator stops the function too.
	in.emulator.Cancel = func() error { return in.emulator.Process.Signal(syscall.SIGTERM) }
	in.emulator.WaitDelay = 5 * time.Second
	if err := in.emulator.Start(); err != nil {
		in.cancel()
		return nil, err
	}
	for patience := time.Now().Add(10 * time.Second); time.Now().Before(patience) && ctx.Err() == nil; time.Sleep(5 * time.Millisecond) {
		if conn, err := net.Dial("tcp", address); err == nil {
			return in, conn.Close()
		}
	}
	in.stop()
	return nil, fmt.Errorf("the emulator for %s did not start listening:\n%s", name, &in.log)
}

// freeAddresses holds the first port while it asks for the second, so that the two differ.
func freeAddresses() (first, second string, err error) {
	for _, address := range []*string{&first, &second} {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return "", "", err
		}
		defer listener.Close()
		*address = listener.Addr().String()
	}
	return first, second, nil
}

// stop ends the instance, after which its log may be read.
func (in *instance) stop() {
	in.cancel()
	_ = in.emulator.Wait() // It reports the cancellation.
}

// invoke fails if the function does, or times out.
func (in *instance) invoke(ctx context.Context, event []byte) (invocation, error) {
	url := "http://" + in.address + "/2015-03-31/functions/function/invocations"
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(event))
	if err != nil {
		return invocation{}, err
	}
	start := time.Now()
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		in.stop()
		return invocation{}, fmt.Errorf("%s: %w\n%s", in.name, err, &in.log)
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	wall := time.Since(start)
	if err != nil || string(answer) != "null" {
		return invocation{}, errors.Join(err, fmt.Errorf("%s answered %s: %s", in.name, response.Status, answer))
	}

	before := in.spent
	used, err := usageOfChild(in.emulator.Process.Pid)
	in.spent = used.cpu
	return invocation{wall: wall, cpu: used.cpu - before, peakMiB: used.peakMiB}, err
}
