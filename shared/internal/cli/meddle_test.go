package cli_test

import (
	"strings"
	"syscall"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
)

// during ACTION RESOURCE (interrupt | lose-replies | param ID TEXT): when the command's call has been carried out and
// has yet to be answered, Ctrl-C comes, that reply and every retry's are lost, or someone else saves a document.
func (w *world) during(ts *testscript.TestScript, args []string) {
	done := false
	w.unhooks = append(w.unhooks, w.After(func(c *awssim.Call) (fault awssim.Fault) {
		if done || c.Caller != caller || c.Action() != args[0] || !strings.HasSuffix(c.Resources[0].ARN, args[1]) {
			return fault
		}
		switch done = true; args[2] {
		case "interrupt":
			w.interrupt()
		case "lose-replies":
			done, fault.LoseReply = false, true
		default:
			w.param(ts, args[3:])
		}
		return fault
	}))
}

// head stdout|stderr LINES: whoever reads that stream of the next command leaves after so many writes.
func (w *world) head(ts *testscript.TestScript, args []string) {
	w.heads = map[string]int{args[0]: number(ts, args[1])}
}

// stream is standard output or standard error.
type stream struct {
	text strings.Builder
	// left is how many more writes are read, if limited.
	left    int
	limited bool
}

func (w *world) stream(name string) *stream {
	left, limited := w.heads[name]
	return &stream{left: left, limited: limited}
}

func (s *stream) Write(p []byte) (int, error) {
	if s.left--; s.limited && s.left < 0 {
		return 0, syscall.EPIPE
	}
	return s.text.Write(p)
}
