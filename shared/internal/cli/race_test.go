package cli_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/cli"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/rig"
)

func TestOfTwoPushesAtOnceNoneSucceedsUnlessItsFilesAreWhatIsSaved(t *testing.T) {
	const documents = 8
	root, text := t.TempDir(), func(author string) string { return "match: {}\nnote: " + author }
	var failures atomic.Int32
	for _, delay := range []time.Duration{0, 10, 40, 300, 900, 2500} {
		synctest.Test(t, func(t *testing.T) {
			r := rig.NewOverlapping(rig.Options{})
			var pushes sync.WaitGroup
			for order, author := range []string{"first", "second"} {
				dir := filepath.Join(root, author)
				err := os.MkdirAll(filepath.Join(dir, "prod"), 0o777)
				for i := range documents {
					err = errors.Join(err, r.PutParameter("person", fmt.Sprint(prefix, "prod/", i), text("nobody")),
						os.WriteFile(filepath.Join(dir, "prod", fmt.Sprint(i, ".yaml")), []byte(text(author)), 0o666))
				}
				if err != nil {
					t.Fatal(err)
				}
				pushes.Go(func() {
					time.Sleep(time.Second + time.Duration(order)*delay*time.Millisecond) // The bubble's clock.
					if cli.Run(t.Context(), cli.Process{
						Args: []string{"push", dir, "--yes"}, Getenv: func(string) string { return "" },
						Stdout: io.Discard, Stderr: io.Discard, Runtime: r.Runtime, AWS: new(r.Config(author)),
					}) != 0 {
						failures.Add(1)
						return
					}
					for i := range documents {
						if saved, _ := r.Parameter(fmt.Sprint(prefix, "prod/", i)); saved.Value != text(author) {
							t.Errorf("%d ms apart, the %s push succeeded, and document %d is %q", delay, author, i, saved.Value)
						}
					}
				})
			}
			pushes.Wait()
		})
	}
	if failures.Load() == 0 {
		t.Error("the pushes never met")
	}
}
