package reconcile

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/ngkeeper/ngkeeper/events"
	"github.com/ngkeeper/ngkeeper/shared/internal/aws/awsio"
	"github.com/ngkeeper/ngkeeper/shared/internal/aws/store"
	"github.com/ngkeeper/ngkeeper/shared/internal/engine/observe"
	"github.com/ngkeeper/ngkeeper/shared/internal/engine/publish"
	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan"
)

// readLasts is how long after the live state was read a write may still start.
const readLasts = 10 * time.Second

// carryOut does the function's part of a plan that was made under its lease.
func (r *run) carryOut(ctx context.Context, look *observe.Look, p *plan.Plan) error {
	work, steps := p.Work(r.function), p.Ready(r.function)
	memory := p.Memory(r.function)
	shared := memory.Shared()
	unsaved := work.Changed || len(shared.Unpublished) > 0
	// A failure to tell must not stop the work, and a repeat has the same id, so this comes first.
	endings := slices.Clone(shared.Unpublished)
	if work.Ended != nil {
		endings = append(endings, *work.Ended)
	}
	shared.Unpublished = nil
	var errs error
	for _, ending := range endings {
		errs = errors.Join(errs, r.tell(ctx, look, shared, ending))
	}
	fresh := awsio.Until(ctx, look.Read.Add(readLasts))
	for _, step := range steps {
		if r.AWS.OutOfTime(fresh) {
			break
		}
		memory.Begin(step, r.Token(), r.trigger.Name, r.Now())
		if err := r.save(ctx, look, memory); err != nil {
			return errors.Join(errs, err)
		}
		updateID, writeErr := r.write(fresh, look, *shared.Pending)
		ending := plan.Ending{Pending: *shared.Pending, Result: plan.ResultOf(updateID, writeErr)}
		unsaved = false
		memory.End(ending.Result, r.Now())

		// An update's id must be kept before all else. Any other result is told first: once stored, nobody would tell it.
		var saveErr, announceErr error
		if ending.Result.Outcome == plan.InProgress {
			saveErr, announceErr = r.save(ctx, look, memory), r.announce(ctx, look.Key, shared.ARN, ending)
		} else {
			announceErr = r.tell(ctx, look, shared, ending)
			saveErr = r.save(ctx, look, memory)
		}
		errs = errors.Join(errs, failsInvocation(ending.Result, writeErr), saveErr, announceErr)
		if saveErr != nil {
			break
		}
	}
	if unsaved {
		return errors.Join(errs, r.save(ctx, look, memory))
	}
	return errs
}

// failsInvocation gives err if the write was denied or got no answer. A refusal is a finding, and no fault of the function's.
func failsInvocation(result plan.Result, err error) error {
	if result.Outcome == plan.Denied || result.Outcome == plan.Uncertain {
		return err
	}
	return nil
}

func (r *run) save(ctx context.Context, look *observe.Look, memory plan.Memory) error {
	return r.Store.SaveMemory(ctx, look.Key, &look.Records, memory)
}

func (r *run) write(ctx context.Context, look *observe.Look, pending plan.Pending) (updateID string, err error) {
	switch step, asg := pending.Step, look.ASG().Name; step.Operation() {
	case plan.Suspend:
		err = r.AWS.Suspend(ctx, asg, step.Processes())
	case plan.Resume:
		err = r.AWS.Resume(ctx, asg, step.Processes())
	case plan.Tag:
		err = r.AWS.Tag(ctx, asg, step.Tags())
	case plan.Untag:
		err = r.AWS.Untag(ctx, asg, step.Tags())
	case plan.SetOnDemand:
		err = r.AWS.SetOnDemand(ctx, asg, step.Base, step.Percent)
	case plan.Resize:
		updateID, err = r.AWS.Resize(ctx, look.Key, step.Send, pending.Token)
	}
	if err == nil {
		r.writes.Add(1)
	}
	return updateID, err
}

// tell announces an ending, and keeps it in memory if that fails.
func (r *run) tell(ctx context.Context, look *observe.Look, memory *plan.Common, ending plan.Ending) error {
	err := r.announce(ctx, look.Key, memory.ARN, ending)
	if err != nil {
		memory.KeepUnpublished(ending)
	}
	return err
}

// announce tells the log, the history and the bus how a write went.
func (r *run) announce(ctx context.Context, key fleet.Key, arn string, ending plan.Ending) error {
	pending, result := ending.Pending, ending.Result
	r.log.InfoContext(ctx, "write", "nodegroup", key.String(), "action", pending.Step.Action, "changes", pending.Step.Changes,
		"token", pending.Token, "outcome", result.Outcome, "code", result.Code, "cause", result.Message)
	if result.Outcome == plan.NotSent || result.Outcome == plan.Denied {
		return nil // Nothing happened, and it may go on not happening every minute.
	}
	entry := store.Entry{
		At: pending.At, Key: key, ARN: arn, Token: pending.Token, Action: pending.Step.Action,
		Changes: pending.Step.Changes, Trigger: pending.Trigger, Outcome: result.Outcome, Code: result.Code, Message: result.Message,
	}
	err := r.Store.AddHistory(ctx, entry)
	if result.Outcome == plan.Applied {
		err = errors.Join(err, r.Publish(ctx, awsio.NewEvent(events.TypeChangeApplied, publish.Change(entry)))[0])
	}
	return err
}
