// Package reconcile is the loop of apply and enforce: it takes the nodegroups that an event points at to their intent.
package reconcile

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/engine/account"
	"github.com/ngkeeper/ngkeeper/shared/internal/engine/observe"
	"github.com/ngkeeper/ngkeeper/shared/internal/engine/publish"
	"github.com/ngkeeper/ngkeeper/shared/internal/engine/trigger"
	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
	"github.com/ngkeeper/ngkeeper/shared/internal/intent"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan"
)

// run is one invocation.
type run struct {
	*account.Account
	log      *slog.Logger
	function fleet.Function
	trigger  trigger.Trigger
	deadline time.Time
	writes   atomic.Int64

	mu sync.Mutex
	// missed holds when each document was first found missing.
	missed map[intent.ID]time.Time
}

// Run handles one event for function, which is apply or enforce, in an invocation that ends by deadline.
// Being busy or out of time is no error: the next sweep is the retry.
func Run(ctx context.Context, acct *account.Account, log *slog.Logger, function fleet.Function, t trigger.Trigger, deadline time.Time) error {
	r := &run{Account: acct, log: log, function: function, trigger: t, deadline: deadline, missed: map[intent.ID]time.Time{}}
	keys, err := r.targets(ctx)
	if err != nil {
		return r.triage(ctx, "finding the nodegroups", err)
	}
	errs := make([]error, len(keys))
	r.Each(len(keys), func(i int) {
		if !r.AWS.OutOfTime(ctx) {
			errs[i] = r.triage(ctx, keys[i].String(), r.reconcile(ctx, keys[i]))
		}
	})
	if writes := int(r.writes.Load()); writes > 0 {
		publish.Metrics(ctx, log, r.Now(), "wrote", publish.Metric{Name: "Changes", Count: writes})
	}
	if t.CloudTrail && function == fleet.Apply && len(keys) > 0 {
		errs = append(errs, r.triage(ctx, "noting the event", r.Store.NoteHeard(ctx, t.Name)))
	}
	return errors.Join(errs...)
}

// triage logs what the next sweep will deal with, and returns what should fail the invocation.
func (r *run) triage(ctx context.Context, subject string, err error) error {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		var kept error
		for _, one := range joined.Unwrap() {
			kept = errors.Join(kept, r.triage(ctx, subject, one))
		}
		return kept
	}
	switch {
	case err == nil:
		return nil
	case fleet.Is(err, fleet.Busy), fleet.Is(err, fleet.NewerFormat):
		r.log.WarnContext(ctx, "left for a later sweep", "subject", subject, "cause", err.Error())
		return nil
	}
	return fmt.Errorf("%s: %w", subject, err)
}

func (r *run) reconcile(ctx context.Context, key fleet.Key) (err error) {
	// The sweep has already read and planned the nodegroups that it asks for.
	if r.trigger.Function == "" {
		if _, p, err := r.plan(ctx, key, ""); err != nil || p.Work(r.function).Urgency == plan.Nothing {
			return err
		}
	}
	lease, err := r.Store.Lease(ctx, key.String(), r.deadline)
	if err != nil {
		return err
	}
	if lease == nil {
		r.log.InfoContext(ctx, "another invocation has the lease", "nodegroup", key.String())
		return nil
	}
	defer func() { err = errors.Join(err, lease.Free(ctx)) }()

	for {
		started := r.Now()
		look, p, err := r.plan(ctx, key, r.function)
		if err != nil {
			return err
		}
		doubted := r.doubtedUntil(p.Work(r.function).Vanished)
		if !started.Before(doubted) {
			return r.carryOut(ctx, look, p)
		}
		if err := r.Sleep(ctx, doubted.Sub(r.Now())); err != nil {
			return err
		}
	}
}

// plan reads and plans. leased is the function whose lease is held, if any.
func (r *run) plan(ctx context.Context, key fleet.Key, leased fleet.Function) (*observe.Look, *plan.Plan, error) {
	look := r.Look(ctx, key, r.function)
	in := r.Input(ctx, &look.Group, look.Intent)
	in.Leased, in.Caller = leased, r.trigger.Caller
	p := plan.Make(in)
	if p.Err != nil {
		return nil, nil, p.Err
	}
	r.log.InfoContext(ctx, "planned", "nodegroup", key.String(), "state", p.State, "steps", len(p.Ready(r.function)), "notes", p.Notes)
	return look, &p, nil
}

// doubtedUntil is when a read must start for its lack of these documents to be believed.
func (r *run) doubtedUntil(vanished []intent.ID) time.Time {
	r.mu.Lock()
	defer r.mu.Unlock()
	until := []time.Time{{}}
	for _, id := range vanished {
		if r.missed[id].IsZero() {
			r.missed[id] = r.Now()
		}
		until = append(until, r.missed[id].Add(observe.VanishedAfter))
	}
	return slices.MaxFunc(until, time.Time.Compare)
}
