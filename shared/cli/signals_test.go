//go:build unix

package cli

import (
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"syscall"
	"testing"
)

const hangUpChild = "NGKEEPER_TEST_HANG_UP"

// The hangups go to a child process, since changing a handler while its signal is on its way can end the process.
func TestHangupsInterruptAndLeaveTimeToClearUp(t *testing.T) {
	if os.Getenv(hangUpChild) != "" {
		hangUpOnItself(t)
		return
	}
	heard := make(chan os.Signal, 1)
	signal.Notify(heard, syscall.SIGHUP) // The tests may run under nohup, which the child would inherit.
	defer signal.Stop(heard)
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$", "-test.timeout=1m")
	child.Env = append(os.Environ(), hangUpChild+"=1")
	if out, err := child.CombinedOutput(); err != nil {
		t.Errorf("the hangups ended the command: %v\n%s", err, out)
	}
}

func hangUpOnItself(t *testing.T) {
	ctx, _ := interruptible()
	for range 100 {
		if err := syscall.Kill(os.Getpid(), syscall.SIGHUP); err != nil {
			t.Fatal(err)
		}
		<-ctx.Done()
		runtime.Gosched()
	}
}

func TestUnderNohupAHangupStaysIgnored(t *testing.T) {
	signal.Ignore(syscall.SIGHUP)
	_, release := interruptible()
	defer release()
	if !signal.Ignored(syscall.SIGHUP) {
		t.Error("a hangup would interrupt the command")
	}
}
