package reconcile

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/ngkeeper/ngkeeper/events"
	"github.com/ngkeeper/ngkeeper/shared/internal/aws/awsio"
	"github.com/ngkeeper/ngkeeper/shared/internal/engine/observe"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan/sizes"
)

const (
	// readLasts is how long after the live state was read a write may still start.
	readLasts = 10 * time.Second
	// listingLasts is the same for a listing of intent, and for a step that takes something away. It is what lets a
	// pause stop a whole fleet from going to sleep.
	listingLasts = 10 * time.Second
)

// makeSteps makes the visit's writes. Each is stored before it is sent. Its result is stored with the next one, or
// straight after the last, and stays in memory until it has been announced.
func (r *run) makeSteps(ctx context.Context, v *visit) {
	v.unsaved = v.work.Changed
	if v.work.Ended != nil {
		v.keepToAnnounce(*v.work.Ended)
	}
	made := false
	for _, step := range v.steps {
		fresh := whileFresh(ctx, v.look, step)
		if v.unfinished = v.unfinished || r.AWS.OutOfTime(fresh); v.unfinished {
			break
		}
		v.memory.Begin(step, r.Token(), v.cause(step), r.Now())
		if v.unusable = !r.save(ctx, v); v.unusable {
			return
		}
		pending := *v.memory.Shared().Pending
		updateID, err := r.write(fresh, v.look, pending)
		ending := plan.Ending{Pending: pending, Result: plan.ResultOf(updateID, err)}
		v.memory.End(ending.Result, r.Now())
		v.unsaved, v.unfinished, made = true, errors.Is(err, awsio.ErrOutOfTime), true
		r.logWrite(ctx, v.key, ending)

		switch ending.Result.Outcome {
		case plan.InProgress:
			v.started = &ending
		case plan.NotSent: // Nothing happened, and it may go on not happening every minute.
		case plan.Denied:
			v.writeErrs = append(v.writeErrs, err)
		case plan.Uncertain:
			v.writeErrs = append(v.writeErrs, err)
			fallthrough
		default:
			v.keepToAnnounce(ending)
		}
	}
	if made {
		r.save(ctx, v)
	}
}

// cause is what the history says led to the step. The sweep only notices an edge, so the schedule is named instead.
func (v *visit) cause(step plan.Step) string {
	if v.trigger == events.TypeRepairRequested {
		return cmp.Or(step.Trigger(), v.trigger)
	}
	return v.trigger
}

// whileFresh gives a context in which the step's call starts only while what it rests on is fresh.
func whileFresh(ctx context.Context, look *observe.Look, step plan.Step) context.Context {
	if step.Effect().TakesAway() || step.Edge == sizes.ToSleep {
		ctx = awsio.Until(ctx, look.Ended.Add(listingLasts))
	}
	return awsio.Until(ctx, look.Read.Add(readLasts))
}

func (v *visit) keepToAnnounce(ending plan.Ending) {
	if ending.Pending.Step.Operation().Bookkeeping() {
		return
	}
	memory := v.memory.Shared()
	memory.Unpublished = append(slices.Clone(memory.Unpublished), ending)
}

// save stores the visit's memory, and reports whether that worked.
func (r *run) save(ctx context.Context, v *visit) bool {
	err := r.Store.SaveMemory(ctx, v.key, &v.look.Records, v.memory)
	v.errs, v.unsaved = append(v.errs, err), v.unsaved && err != nil
	return err == nil
}

func (r *run) write(ctx context.Context, look *observe.Look, pending plan.Pending) (updateID string, err error) {
	switch step, asg := pending.Step, look.ASG().Name; step.Operation() {
	case plan.Suspend:
		err = r.AWS.Suspend(ctx, asg, step.Processes())
	case plan.Resume:
		err = r.AWS.Resume(ctx, asg, step.Processes())
	case plan.Tag:
		err = r.AWS.Tag(ctx, asg, step.Tags())
	case plan.TagInstances:
		err = r.AWS.TagInstances(ctx, look.Nodegroup.ARN, look.ASG().Instances.Running(), step.Tags())
	case plan.SetOwnTag:
		err = r.AWS.SetOwnTag(ctx, asg, step.Changes[0].Key, step.Changes[0].To)
	case plan.Untag, plan.RemoveOwnTag:
		err = r.AWS.Untag(ctx, asg, step.Tags())
	case plan.SetOnDemand:
		err = r.AWS.SetOnDemand(ctx, asg, step.Base, step.Percent)
	case plan.SetLifetime:
		err = r.AWS.SetLifetime(ctx, asg, step.Lifetime())
	case plan.Resize:
		if look.Nodegroup.SelfManaged {
			err = r.AWS.ResizeASG(ctx, asg, step.Send)
		} else {
			updateID, err = r.AWS.Resize(ctx, look.Key, step.Send, pending.Token)
		}
	}
	if err == nil && !pending.Step.Operation().Bookkeeping() {
		r.writes.Add(1)
	}
	return updateID, err
}
