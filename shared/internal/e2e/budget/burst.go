package budget

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/ngkeeper/ngkeeper/events"
	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/rig"
)

// lookEvery is how often a burst is checked for its end.
const lookEvery = 5 * time.Second

// patience is how long a burst may take before it counts as stuck.
func (f *Fleet) patience() time.Duration {
	return 20*time.Minute + time.Duration(f.Size())*time.Second/2
}

// Burst is what happened while overlapping instances dealt with one piece of work.
type Burst struct {
	// Resized is how many groups the work was for.
	Resized int
	// Took runs from the start until EKS accepted the last resize.
	Took time.Duration
	// Traffic holds everyone's shared calls, until a sweep found the groups in sync again.
	Traffic rig.Traffic
	// Failed and DeadLetters count the invocations and the events of all three functions.
	Failed, DeadLetters int
	// Found and Notified count the findings that opened and the notifications that were sent.
	Found, Notified map[plan.Reason]int

	start time.Time
}

// WritersCalls gives the shared calls of apply and enforce, up to that long after the last resize was accepted.
func (b Burst) WritersCalls(after time.Duration) rig.Traffic {
	return b.Traffic.Where(func(c rig.SharedCall) bool {
		return (c.Caller == string(fleet.Apply) || c.Caller == string(fleet.Enforce)) && c.Time.Sub(b.start) <= b.Took+after
	})
}

// Peak is the most calls a second that the service got from the whole account, over any PeakWindow.
func (b Burst) Peak(service string) float64 { return b.Traffic.Peak(service, PeakWindow) }

// OverRate names each service whose peak was over its limit.
func (b Burst) OverRate() (err error) {
	for _, limit := range PeakLimits {
		if peak := b.Peak(limit.Service); peak > limit.PerSecond {
			err = errors.Join(err, fmt.Errorf("%s got %.1f calls a second, and the limit is %.0f", limit.Name, peak, limit.PerSecond))
		}
	}
	return err
}

// work is the cause of a burst, and what should come of it.
type work struct {
	firstSweep time.Duration
	// cause runs beside the functions. It is nil where the clock is the cause.
	cause func() error
	// Each of groups must be resized once, to sizes.
	groups []fleet.Key
	sizes  awssim.Sizes
}

// burst runs the functions as Lambda does until the work is done and a sweep has seen that.
func (f *Fleet) burst(ctx context.Context, w work) (Burst, error) {
	b, err := f.underLambda(ctx, w.firstSweep, func() error {
		if w.cause != nil {
			if err := w.cause(); err != nil {
				return err
			}
		}
		if err := f.waitUntil(ctx, func() error { return f.allAt(w.groups, w.sizes) }); err != nil {
			return err
		}
		arrived := f.Now()
		return f.waitUntil(ctx, func() error {
			outcome, err := f.LastSweep(ctx)
			if err == nil && (outcome.Ended.Before(arrived) || outcome.InSync < f.Size()-len(f.denied)) {
				err = fmt.Errorf("the last sweep found only %d of %d groups in sync", outcome.InSync, f.Size())
			}
			return err
		})
	})
	if err == nil && b.Resized != len(w.groups) {
		err = fmt.Errorf("EKS accepted %d resizes for %d groups", b.Resized, len(w.groups))
	}
	return b, err
}

// underLambda runs the functions for as long as during lasts, and then until they are idle.
func (f *Fleet) underLambda(ctx context.Context, firstSweep time.Duration, during func() error) (Burst, error) {
	f.TakeDeliveries()
	f.ResetLog()
	b := Burst{start: f.Now(), Found: map[plan.Reason]int{}, Notified: map[plan.Reason]int{}}
	lambda := f.StartLambda(ctx, firstSweep)
	defer lambda.Stop()
	if err := during(); err != nil {
		return b, errors.Join(err, f.FirstFailure())
	}
	err := f.waitUntil(ctx, func() error {
		if !lambda.Idle() {
			return errors.New("the functions are still running")
		}
		return nil
	})

	b.Traffic = f.traffic().Where(func(c rig.SharedCall) bool { return !c.Time.Before(b.start) })
	if resizes := b.Traffic.Where(accepted); len(resizes) > 0 {
		b.Resized, b.Took = len(resizes), resizes[len(resizes)-1].Time.Sub(b.start)
	}
	for _, tally := range lambda.Tallies() {
		b.Failed, b.DeadLetters = b.Failed+tally.Failed, b.DeadLetters+tally.DeadLetters
	}
	counts := map[string]map[plan.Reason]int{events.TypeDriftDetected: b.Found, events.TypeNotification: b.Notified}
	for _, event := range f.Published() {
		if byReason := counts[event.DetailType]; byReason != nil {
			var detail struct{ Reason plan.Reason }
			err = errors.Join(err, json.Unmarshal(event.Detail, &detail))
			byReason[detail.Reason]++
		}
	}
	return b, err
}

// FirstFailure gives the start of the first failed invocation's error, since a burst can have thousands.
func (f *Fleet) FirstFailure() error {
	failures := f.TakeFailures()
	if len(failures) == 0 {
		return nil
	}
	return fmt.Errorf("%d invocations failed, the first with: %.400s", len(failures), failures[0].Error())
}

func accepted(c rig.SharedCall) bool {
	return c.Operation == "UpdateNodegroupConfig" && c.ErrorCode == ""
}

// waitUntil lets time pass until check gives nil. If patience runs out first, it gives check's last error.
func (f *Fleet) waitUntil(ctx context.Context, check func() error) error {
	for start := f.Now(); ; {
		err := check()
		if err == nil {
			return nil
		}
		if f.Now().Sub(start) > f.patience() || f.Sleep(ctx, lookEvery) != nil {
			return fmt.Errorf("after %s, %w", f.Now().Sub(start), err)
		}
	}
}

func (f *Fleet) allAt(keys []fleet.Key, want awssim.Sizes) error {
	for _, key := range keys {
		if group, _ := f.Group(key.Cluster, key.Name); group.ASG.Sizes != want {
			return fmt.Errorf("%s is at %s, not %s", key, group.ASG.Sizes, want)
		}
	}
	return nil
}
