package budget

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
)

// EditOneGroup raises the first group's min in a document of its own, and counts the calls that deliver then makes.
// It fails unless the group gets that size.
func (f *Fleet) EditOneGroup(deliver func() error) (Calls, error) {
	const raised = 9
	key := f.keys[0]
	f.TakeDeliveries()
	f.TakeCalls()
	if err := f.put(key.Cluster, key.Name, fmt.Sprintf("size: {min: %d}", raised)); err != nil {
		return Calls{}, err
	}
	// The update's arrival at the Auto Scaling group raises an event too.
	for range 2 {
		if err := deliver(); err != nil {
			return Calls{}, err
		}
		f.Advance(awssim.UpdateTime)
	}
	if group, _ := f.Group(key.Cluster, key.Name); group.ASG.Sizes.Min != raised {
		return Calls{}, fmt.Errorf("the edit left %s at %s", key, group.ASG.Sizes)
	}
	return f.TakeCalls(), nil
}

// SleepAndWake takes a settled fleet through its window, and says how long after the closing the last group had its
// nodes back.
func (f *Fleet) SleepAndWake(ctx context.Context) (time.Duration, error) {
	// The sweep does the waking. In Lambda the invocations that CloudTrail adds run beside it, but on the simulated
	// clock it would have to wait for them.
	f.EnableTrail(false)
	defer f.EnableTrail(true)
	if _, err := f.runUntilAll(ctx, f.opens, awssim.Sizes{Max: awake.Max}); err != nil {
		return 0, fmt.Errorf("going to sleep: %w", err)
	}
	// As in a real night, the last updates are seen to end.
	f.Run(ctx, 5*time.Minute)
	return f.runUntilAll(ctx, f.opens.Add(windowLasts), awake)
}

// runUntilAll skips to an edge of the window, and says how long after it every group had the sizes.
func (f *Fleet) runUntilAll(ctx context.Context, edge time.Time, want awssim.Sizes) (time.Duration, error) {
	const patience = 30 * time.Minute
	// At worst, a sweep has planned just before the edge.
	f.Advance(edge.Add(-5 * time.Second).Sub(f.Now()))
	for slices.ContainsFunc(f.Groups(), func(g awssim.Group) bool { return g.ASG.Sizes != want }) {
		if f.Now().Sub(edge) > patience || ctx.Err() != nil {
			return 0, fmt.Errorf("the groups are not all at %s after %s", want, f.Now().Sub(edge))
		}
		f.Run(ctx, 5*time.Second)
	}
	return f.Now().Sub(edge), errors.Join(f.TakeFailures()...)
}
