package e2e_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/ngkeeper/ngkeeper/events"
	"github.com/ngkeeper/ngkeeper/shared/internal/aws/awsio"
	"github.com/ngkeeper/ngkeeper/shared/internal/aws/store"
	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/rig"
)

// onlyFor limits a fault to one function's calls.
func onlyFor(function fleet.Function, fault awssim.Hook) awssim.Hook {
	return func(c *awssim.Call) awssim.Fault {
		if c.Caller != string(function) {
			return awssim.Fault{}
		}
		return fault(c)
	}
}

func TestAReadThatOnlyOneFunctionIsDeniedIsAFinding(t *testing.T) {
	t.Parallel()
	w := newWorld(t, rig.Options{})
	w.add("web", "1/1/10")
	mend := w.spoil("DescribeAutoScalingGroups", onlyFor(fleet.Enforce, denied))
	w.intend("web", "size: {min: 2}")
	w.expectAfter(settling)
	w.expectOne(plan.AccessDenied, "enforce", "prod/web", "autoscaling:DescribeAutoScalingGroups")
	w.expectNotified(plan.AccessDenied)
	mend()
	w.expectAfter(settling, "web resize 2/2/10")
	w.expectOpen()
}

// putManyToSleep leaves g00 and so on asleep, in the dead of night.
func (w *world) putManyToSleep(groups int) {
	for i := range groups {
		w.add(fmt.Sprintf("g%02d", i), "1/4/10")
	}
	w.intend("default", "match: {}\n"+dayTime+nights(toZero))
	w.run(2 * time.Minute)
	w.skipTo(dusk)
	w.run(3 * time.Minute)
	w.expectSizes("g00", "0/0/10")
	w.takeWrites()
}

func TestCallsThatOnlyConfirmOrRecordStopNoWakeUpByHanging(t *testing.T) {
	for operation, partition := range map[string]string{"DescribeUpdate": "", "PutEvents": "", "PutItem": "#history#", "Query": "#notes"} {
		t.Run(operation, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, rig.Options{})
			w.mayFail = true
			w.spoil(operation, onlyFor(fleet.Enforce, func(c *awssim.Call) awssim.Fault {
				if !strings.Contains(c.PartitionKey, partition) {
					return awssim.Fault{}
				}
				w.Advance(3 * time.Second) // The five attempts outlast a read of the sizes.
				return awssim.Fault{Err: awssim.ServerError(c)}
			}))
			w.putManyToSleep(2)
			w.skipTo(dawn)
			w.expectAfter(time.Minute, "g00 resize 1/4/10", "g01 resize 1/4/10")
		})
	}
}

func TestAWakeUpThatArrivesDuringOtherWorkGoesIntoTheNextRound(t *testing.T) {
	t.Parallel()
	w := newWorld(t, rig.Options{Delivery: rig.AWSEventsLost})
	const others = 60
	for i := range others {
		w.add(fmt.Sprintf("busy/g%02d", i), "1/1/10")
	}
	w.add("web", "1/1/10")
	w.intend("busy/default", "{match: {}, size: {max: 5}}")
	w.spoil("UpdateNodegroupConfig", once(func(*awssim.Call) awssim.Fault {
		w.TakeDeliveries()
		w.intend("web", "size: {min: 2}")
		for _, d := range w.TakeDeliveries() {
			w.must(w.Invoke(t.Context(), fleet.Function(d.Target), d.Payload))
		}
		return awssim.Fault{}
	}))
	w.Sweep(t.Context())
	if written := w.takeWrites(); len(written) != others+1 || written[50] != "web resize 2/2/10" {
		t.Errorf("web should have grown straight after the first round of 50, in %q", written)
	}
}

func TestAMovingQueueOfWakeUpsIsOneFinding(t *testing.T) {
	t.Parallel()
	w := newWorld(t, rig.Options{Delivery: rig.AWSEventsLost})
	const groups = 8
	w.putManyToSleep(groups)
	// EKS lets one update through every two minutes.
	var next time.Time
	w.spoil("UpdateNodegroupConfig", func(c *awssim.Call) awssim.Fault {
		if c.Time.Before(next) {
			return throttled(c)
		}
		next = c.Time.Add(2 * time.Minute)
		return awssim.Fault{}
	})
	w.skipTo(dawn)
	w.run(25 * time.Minute)
	w.expectOne(plan.WakeOverdue, "working through them")
	w.expectNotified(plan.WakeOverdue)
	w.expectSizes(fmt.Sprintf("g%02d", groups-1), "1/4/10")
	w.expectOpen()
}

func TestTakingTagsOffDelaysNoWakeUp(t *testing.T) {
	t.Parallel()
	w := newWorld(t, rig.Options{Delivery: rig.AWSEventsLost})
	const groups = 51
	w.putManyToSleep(groups)
	w.skipTo(dawn)
	mend := w.spoil("UpdateNodegroupConfig", func(c *awssim.Call) awssim.Fault {
		if c.Nodegroup == "g50" {
			return throttled(c)
		}
		return awssim.Fault{}
	})
	w.Sweep(t.Context())
	mend()
	w.Advance(time.Minute)
	w.takeWrites()

	// A sweep that read the table before the first round woke its nodegroups asks for them all again.
	var keys []fleet.Key
	for i := range groups {
		keys = append(keys, fleet.Key{Cluster: cluster, Name: fmt.Sprintf("g%02d", i)})
	}
	w.leaveNote(store.Note{Priority: store.Urgent, Nodegroups: keys, Trigger: events.TypeRepairRequested})
	w.intend("other/default", "{match: {}, size: {min: 1}}")
	since := w.CallCount()
	w.deliverTo(fleet.Enforce)
	for _, c := range w.CallsSince(since) {
		if c.Operation == "DeleteTags" {
			t.Fatal("a tag was taken off while g50 was still asleep")
		} else if c.Operation == "UpdateNodegroupConfig" {
			break
		}
	}
	w.expectAfter(settling, "g50 resize 1/4/10")
	w.expectAwakeTag("g00", "")
}

func TestAnEchoThatSweepsHaveOvertakenIsDeletedUnread(t *testing.T) {
	for age, reads := range map[time.Duration]int{time.Minute: 1, 5 * time.Minute: 0} {
		w := newWorld(t, rig.Options{})
		w.add("web", "1/1/10")
		w.settle()
		w.leaveNote(store.Note{Priority: store.Deferred, ASGs: []string{w.asg("web").Name}, Trigger: "UpdateAutoScalingGroup"})
		w.Advance(age)
		described := awssim.CallKind{Caller: "enforce", Service: awssim.EKS, Operation: "DescribeNodegroup"}
		before := w.Counts()[described]
		w.intend("other/default", "{match: {}, size: {min: 1}}")
		w.deliverTo(fleet.Enforce)
		left, err := w.Reader("enforce").Store.Notes(t.Context(), fleet.Enforce, true)
		w.must(err)
		if got := w.Counts()[described] - before; got != reads || len(left) > 0 {
			t.Errorf("a note that was %s old led to %d reads, want %d, and %d notes are left", age, got, reads, len(left))
		}
	}
}

func (w *world) leaveNote(note store.Note) {
	table := store.New(awsio.New(w.Config("enforce"), w.Runtime), w.Runtime, awssim.Table, fleet.Enforce)
	w.must(table.LeaveNote(w.t.Context(), note))
}

// deliverTo hands one function its events, and drops the others.
func (w *world) deliverTo(function fleet.Function) {
	for _, d := range w.TakeDeliveries() {
		if d.Target == string(function) {
			w.must(w.Invoke(w.t.Context(), function, d.Payload))
		}
	}
}
