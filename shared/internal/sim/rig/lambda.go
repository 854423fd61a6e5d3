package rig

import (
	"cmp"
	"context"
	"maps"
	"sync"
	"time"

	"github.com/ngkeeper/ngkeeper/events"
	"github.com/ngkeeper/ngkeeper/shared/internal/engine"
	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
)

// deliveryTick is the longest that an event waits for its invocation to start.
const deliveryTick = 100 * time.Millisecond

// retryDelays are Lambda's waits before it repeats an asynchronous invocation that failed.
var retryDelays = []time.Duration{time.Minute, 2 * time.Minute}

// Lambda runs the functions as AWS does: each event starts an invocation at once, beside any that are running.
// It needs a rig from NewOverlapping. While it runs, do not call the rig's Run, Sweep or Deliver.
type Lambda struct {
	rig         *Rig
	cancel      context.CancelFunc
	invocations sync.WaitGroup

	mu      sync.Mutex
	running map[fleet.Function]int
	tallies map[fleet.Function]Tally
}

// Tally counts what became of one function's events.
type Tally struct {
	// Invocations counts retries too, and Failed counts those that TimedOut.
	Invocations, Failed, TimedOut int
	// DeadLetters are the events that failed every attempt.
	DeadLetters int
	// MostAtOnce is the most instances that ran together.
	MostAtOnce int
}

// StartLambda delivers events in the background until Stop, and fires the schedule each minute from firstSweep from now.
func (r *Rig) StartLambda(ctx context.Context, firstSweep time.Duration) *Lambda {
	l := &Lambda{rig: r, running: map[fleet.Function]int{}, tallies: map[fleet.Function]Tally{}}
	ctx, l.cancel = context.WithCancel(ctx)
	l.invocations.Go(func() {
		for wait := firstSweep; r.Sleep(ctx, wait) == nil; wait = sweepEvery {
			l.send(ctx, fleet.Drift, r.ScheduledEvent())
		}
	})
	l.invocations.Go(func() {
		for r.Sleep(ctx, deliveryTick) == nil {
			for _, d := range r.TakeDeliveries() {
				if d.Target != "topic" && (r.delivery != AWSEventsLost || d.Source == events.Source) {
					l.send(ctx, fleet.Function(d.Target), d.Payload)
				}
			}
		}
	})
	return l
}

// Stop kills whatever is running, and drops the retries that are due. Neither is counted as a failure in Tallies.
func (l *Lambda) Stop() {
	l.cancel()
	l.invocations.Wait()
}

// Idle reports whether no invocation is running.
func (l *Lambda) Idle() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.running[fleet.Apply]+l.running[fleet.Enforce]+l.running[fleet.Drift] == 0
}

// Tallies gives each function's counts so far. The rig's TakeFailures has the errors.
func (l *Lambda) Tallies() map[fleet.Function]Tally {
	l.mu.Lock()
	defer l.mu.Unlock()
	return maps.Clone(l.tallies)
}

func (l *Lambda) send(ctx context.Context, name fleet.Function, payload []byte) {
	l.invocations.Go(func() { l.handle(ctx, name, payload) })
	if l.rig.delivery == Twice {
		l.invocations.Go(func() { l.handle(ctx, name, payload) })
	}
}

// handle takes one event through its attempts.
func (l *Lambda) handle(ctx context.Context, name fleet.Function, payload []byte) {
	delays := retryDelays
	if name == fleet.Drift {
		delays = nil // The stack gives drift no retry.
	}
	for ; l.attemptFails(ctx, name, payload); delays = delays[1:] {
		if len(delays) == 0 {
			l.count(name, func(t *Tally) { t.DeadLetters++ })
			return
		}
		if l.rig.Sleep(ctx, delays[0]) != nil {
			return
		}
	}
}

func (l *Lambda) attemptFails(ctx context.Context, name fleet.Function, payload []byte) (failed bool) {
	l.count(name, func(t *Tally) {
		l.running[name]++
		t.Invocations, t.MostAtOnce = t.Invocations+1, max(t.MostAtOnce, l.running[name])
	})
	limited, cancel := context.WithTimeout(ctx, engine.Timeout)
	defer cancel()
	err := l.rig.Invoke(limited, name, payload)
	failed = ctx.Err() == nil && cmp.Or(err, limited.Err()) != nil
	l.count(name, func(t *Tally) {
		l.running[name]--
		if failed {
			t.Failed++
		}
		if failed && limited.Err() != nil {
			t.TimedOut++
		}
	})
	return failed
}

func (l *Lambda) count(name fleet.Function, change func(*Tally)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	tally := l.tallies[name]
	change(&tally)
	l.tallies[name] = tally
}
