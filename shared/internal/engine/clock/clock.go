// Package clock holds what would make two runs differ: time, chance and concurrency.
package clock

import (
	"bytes"
	"context"
	"encoding/binary"
	"math/rand/v2"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"
)

// Runtime is the clock, the random source and the concurrency of a run. A test gives its own, and so can replay a run exactly.
type Runtime struct {
	Clock
	// Random must be safe for concurrent use.
	Random rand.Source
	// Concurrency is how many nodegroups are worked on at once.
	Concurrency int
}

// Clock tells the time and lets it pass.
type Clock interface {
	Now() time.Time
	Sleep(ctx context.Context, d time.Duration) error
}

// Real is the runtime of a deployed function and of the command line.
func Real() Runtime { return Runtime{Clock: realClock{}, Random: realRandom{}, Concurrency: 10} }

// Token returns a random UUID. EKS refuses a request token that is under 33 characters long.
func (r Runtime) Token() string {
	random := binary.BigEndian.AppendUint64(nil, r.Random.Uint64())
	random = binary.BigEndian.AppendUint64(random, r.Random.Uint64())
	return uuid.Must(uuid.NewRandomFromReader(bytes.NewReader(random))).String()
}

// Jitter returns a random duration below limit.
func (r Runtime) Jitter(limit time.Duration) time.Duration {
	return time.Duration(rand.New(r.Random).Int64N(int64(limit)))
}

// Each calls do for 0 to n-1, starting them in order, and waits for all.
func (r Runtime) Each(n int, do func(i int)) {
	var group errgroup.Group
	group.SetLimit(r.Concurrency)
	for i := range n {
		group.Go(func() error { do(i); return nil })
	}
	_ = group.Wait() // No call returns an error.
}

type realClock struct{}

func (realClock) Now() time.Time { return time.Now().UTC() }

func (realClock) Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

type realRandom struct{}

func (realRandom) Uint64() uint64 { return rand.Uint64() }
