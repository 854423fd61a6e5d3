package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
)

const (
	// night is long enough for a sweep and a slow update.
	night = 5 * time.Minute
	// patience is how long ngkeeper and AWS together may take over one change.
	patience = 10 * time.Minute
	// statusEvery spaces the looks for a finding, each of which takes many calls.
	statusEvery = time.Minute

	suspendAndTag = "suspendedProcesses: [" + process + "]\ntags: {" + testTag + ": test}"
)

// check has ngkeeper make each kind of change, and stops at the first that fails.
func (t *trial) check(ctx context.Context, r *report) error {
	for _, c := range []struct {
		name string
		do   func(context.Context) error
	}{
		{"suspend and tag", t.suspend},
		{"put a resumed process back", func(ctx context.Context) error { return t.putBack(ctx, r) }},
		{"resume and untag", t.undo},
		{"raise min above desired", t.grow},
		{"sleep", t.sleep},
		{"wake", t.wake},
	} {
		t.say("Checking: %s", c.name)
		start := t.runtime.Now()
		if err := c.do(ctx); err != nil {
			r.fail(ctx, c.name, err)
			return err
		}
		r.pass(c.name, t.since(start))
	}
	return nil
}

func isSuspendedAndTagged(s state) bool { return slices.Contains(s.suspended, process) && s.tagged }

func (t *trial) suspend(ctx context.Context) error {
	if err := t.intend(ctx, suspendAndTag); err != nil {
		return err
	}
	return t.expect(ctx, fleet.Apply, isSuspendedAndTagged)
}

// putBack also shows whether CloudTrail's event or the sweep gets there first.
func (t *trial) putBack(ctx context.Context, r *report) error {
	start := t.runtime.Now()
	if err := t.group.resume(ctx); err != nil {
		return err
	}
	// A read just after the call may not show it yet.
	if err := t.runtime.Sleep(ctx, poll); err != nil {
		return err
	}
	if err := t.expect(ctx, fleet.Apply, isSuspendedAndTagged); err != nil {
		return err
	}
	took := t.since(start)
	trigger, err := t.lastTrigger(ctx)
	const question = "Does an event arrive before the next sweep?"
	switch {
	case err != nil:
	case trigger == "ResumeProcesses":
		r.answer(question, fmt.Sprintf("Yes: it led to a repair within %s", took))
	default:
		r.answer(question, fmt.Sprintf("Not this time: %q led to the repair, within %s. Events are late, or no trail is logging", trigger, took))
	}
	return err
}

func (t *trial) undo(ctx context.Context) error {
	if err := t.intend(ctx, "suspendedProcesses: []", "tags: {}"); err != nil {
		return err
	}
	return t.expect(ctx, fleet.Apply, func(s state) bool { return len(s.suspended) == 0 && !s.tagged })
}

func (t *trial) grownSize() string {
	return fmt.Sprintf("size: {min: %d, max: %d}", t.grown.Min, t.grown.Max)
}

func (t *trial) grow(ctx context.Context) error {
	if err := t.intend(ctx, t.grownSize()); err != nil {
		return err
	}
	return t.wake(ctx)
}

func (t *trial) sleep(ctx context.Context) error {
	// A window may remove nodes only if it was saved before it opens.
	from := t.runtime.Now().UTC().Add(2 * time.Minute)
	const once = "2006-01-02 15:04" // A dated window does not come again if the trial is killed.
	window := fmt.Sprintf("schedules: [{name: trial, timezone: UTC, from: %q, to: %q, size: {min: 0, desired: 0, shrinkFrom: any}}]",
		from.Format(once), from.Add(night).Format(once))
	if err := t.intend(ctx, t.grownSize(), window); err != nil {
		return err
	}
	return t.expect(ctx, fleet.Enforce, func(s state) bool { return s.sizes.Desired == 0 && s.inService == 0 })
}

func (t *trial) wake(ctx context.Context) error {
	return t.expect(ctx, fleet.Enforce, func(s state) bool { return s.sizes == t.grown && s.inService == t.grown.Desired })
}

// expect waits until AWS shows what the function should have done, and ngkeeper agrees that it is done.
func (t *trial) expect(ctx context.Context, function fleet.Function, done func(state) bool) error {
	var now state
	var told status
	var asked time.Time
	err := t.until(ctx, patience, func() (_ bool, err error) {
		if now, err = t.group.read(ctx); err != nil {
			return false, err
		}
		arrived := done(now) && now.active()
		if !arrived && t.since(asked) < statusEvery {
			return false, nil
		}
		asked = t.runtime.Now()
		if told, err = t.status(ctx); err != nil {
			return false, err
		}
		return arrived && told.idle(), told.problem()
	})
	if errors.Is(err, errTimedOut) {
		return fmt.Errorf("%w. The nodegroup is %s, and ngkeeper says %s. Look for AccessDenied in the logs /aws/lambda/ngkeeper-%s and ngkeeper-drift",
			err, now, told.State, function)
	}
	return err
}
