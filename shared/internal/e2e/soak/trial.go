package main

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/ngkeeper/ngkeeper/events"
	"github.com/ngkeeper/ngkeeper/shared/internal/e2e/soak/judge"
	"github.com/ngkeeper/ngkeeper/shared/internal/e2e/soak/model"
	"github.com/ngkeeper/ngkeeper/shared/internal/engine"
	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/rig"
)

const (
	latency = 20 * time.Millisecond
	// mostCalls is several times what the longest history makes.
	mostCalls = 30_000
)

// trial is one account, with the real functions running in it and the judge watching.
type trial struct {
	*rig.Rig
	judge         *judge.Judge
	library       model.Library
	circumstances judge.Circumstances
	// spoil decides what goes wrong with a call. It is nil while nothing does.
	spoil func(*awssim.Call) awssim.Fault
	// noAWSEvents leaves only the sweep and its repair requests.
	noAWSEvents bool
	// running holds the invocations under way. All but the last are stalled in a call.
	running []*invocation
	// lastEdit and lastChange are when a document, and anything about a nodegroup, last changed.
	lastEdit, lastChange time.Time
	// lastForgery is when someone else last wrote the tag of saved sizes.
	lastForgery time.Time
	// sentCopy says that a resize has equalled EKS's copy of the sizes.
	sentCopy bool
	// births are when groups were created.
	births   []time.Time
	readings awssim.Readings
	story    []string
	ended    bool
	tally    tally
}

type invocation struct {
	function fleet.Function
	payload  []byte
	deadline time.Time
	kill     context.CancelFunc
	// outages holds the answer to every call of an action, so that the SDK's retries fail too.
	outages     map[string]*awssim.Error
	entriesFail bool
	// firstMissed is when a listing may first have left out a parameter.
	firstMissed time.Time
	// lateError replaces the reply to the call on its way.
	lateError *awssim.Error
}

// newTrial starts an empty account. With verbose, the story includes the functions' logs and every call.
func newTrial(seed uint64, readings awssim.Readings, stack judge.Stack, verbose bool) *trial {
	t := &trial{readings: readings, tally: tally{}}
	opts := rig.Options{Seed: seed, Sim: awssim.Options{Readings: readings, Latency: latency}}
	opts.ReportOnly, opts.OnDemand, opts.SelfManaged = stack.ReportOnly, stack.OnDemand, stack.SelfManaged
	if verbose {
		opts.Log = slog.New(slog.NewTextHandler(storyWriter{t}, &slog.HandlerOptions{ReplaceAttr: withoutTime}))
	}
	t.Rig = rig.New(opts)
	t.judge = judge.New(t.Sim, &t.library, stack)
	t.judge.Judged = t.judged
	t.Before(t.beforeCall)
	t.After(func(c *awssim.Call) awssim.Fault {
		if verbose {
			t.tell("      %s", c.String()[len("2006-01-02T15:04:05.000Z "):])
		}
		inv := t.current()
		late := inv.lateError
		inv.lateError = nil
		return awssim.Fault{Err: late}
	})
	return t
}

func (t *trial) current() *invocation { return t.running[len(t.running)-1] }

var noteCalls = map[string]string{"PutItem": "notes left", "DeleteItem": "notes taken up"}

func (t *trial) beforeCall(c *awssim.Call) (fault awssim.Fault) {
	t.judge.Sending(c)
	if t.tally[counter{totals, "calls"}]++; t.CallCount() > mostCalls {
		t.judge.Violation = cmp.Or(t.judge.Violation, &judge.Violation{Rule: judge.NotSilent, Detail: "the calls never end"})
		t.current().kill()
	}
	if kind := noteCalls[c.Operation]; kind != "" && strings.HasSuffix(c.PartitionKey, "#notes") {
		t.tally[counter{totals, kind}]++
	}
	if c.Operation == "DescribeNodegroup" && c.Cluster+"/"+c.Nodegroup == t.circumstances.Denied {
		return awssim.Fault{Err: awssim.AccessDenied(c)}
	}
	if t.spoil != nil {
		fault = t.spoil(c)
	}
	if inv := t.current(); t.Now().After(inv.deadline) {
		t.fault("timed out", c)
		inv.kill()
	}
	return fault
}

func (t *trial) judged(c *awssim.Call, kinds []string) {
	t.lastChange = t.Now()
	t.tally[counter{totals, "writes judged"}]++
	for _, kind := range kinds {
		t.tally[counter{steps, kind}]++
	}
	if in, resizes := c.Input.(*awssim.UpdateNodegroupConfig); resizes && t.repeatsCopy(in) {
		if t.sentCopy = true; t.readings.UpdateEqualToCopyIgnored {
			t.fault("update ignored", c)
		}
	}
	t.tell("  %s writes %s/%s: %s %s", c.Caller, c.Cluster, c.Nodegroup, strings.Join(kinds, ", "), brief(c.Input))
}

// repeatsCopy reports whether the update asks for nothing but what EKS's copy of the sizes holds.
func (t *trial) repeatsCopy(in *awssim.UpdateNodegroupConfig) bool {
	g, _ := t.Group(in.Cluster, in.Nodegroup)
	same := func(sent *int, copied int) bool { return sent == nil || *sent == copied }
	return same(in.Scaling.Min, g.Copy.Min) && same(in.Scaling.Desired, g.Copy.Desired) && same(in.Scaling.Max, g.Copy.Max)
}

// fault notes something that goes wrong, with the call that it meets if any.
func (t *trial) fault(kind string, c *awssim.Call) {
	t.judge.Disturb()
	t.tally[counter{faults, kind}]++
	if c == nil {
		t.tell("! %s", kind)
	} else {
		t.tell("  ! %s: %s at %s %s", kind, c.Caller, c.Operation, c.PartitionKey)
	}
}

func (t *trial) invoke(name fleet.Function, payload []byte) {
	ctx, kill := context.WithCancel(context.Background())
	defer kill()
	t.running = append(t.running, &invocation{function: name, payload: payload, deadline: t.Now().Add(engine.Timeout), kill: kill, outages: map[string]*awssim.Error{}})
	t.judge.Invoke(ctx, string(name), func(ctx context.Context) {
		_ = t.Invoke(ctx, name, payload) // The rig keeps the failure.
	})
	t.running = t.running[:len(t.running)-1]
}

// due takes the events that are on their way to a function.
func (t *trial) due() (due []awssim.Delivery) {
	for _, d := range t.TakeDeliveries() {
		switch {
		case d.Target == "topic":
		case t.noAWSEvents && d.Source != events.Source:
			t.tally[counter{faults, "event lost"}]++
		default:
			due = append(due, d)
		}
	}
	return due
}

func (t *trial) deliver(d awssim.Delivery) {
	t.tell("%s gets %s", d.Target, d.DetailType)
	t.invoke(fleet.Function(d.Target), d.Payload)
}

// deliverAll delivers what is due, and what that raises.
func (t *trial) deliverAll() {
	for due := t.due(); len(due) > 0; due = t.due() {
		for _, d := range due {
			t.deliver(d)
		}
	}
}

func (t *trial) sweep() {
	t.tell("sweep")
	t.invoke(fleet.Drift, t.ScheduledEvent())
}

// put saves a valid document.
func (t *trial) put(id string, doc model.Document) { t.save(id, doc.Text(), &doc) }

// save saves a parameter. doc is nil if the text is invalid.
func (t *trial) save(id, text string, doc *model.Document) {
	name := judge.Prefix + "/" + id
	must(t.PutParameter("operator", name, text))
	saved, _ := t.Parameter(name)
	t.library.Save(id, text, doc, saved.Modified)
	t.lastEdit = t.Now()
	t.tell("save %s %s", id, text)
}

// saveMistaken saves text that would be the document meant, but for one mistake.
func (t *trial) saveMistaken(id, text string, meant *model.Document) {
	t.save(id, text, nil)
	t.library.Get(id).Meant = meant
}

// must is for what the simulator has no reason to refuse.
func must(err error) {
	if err != nil {
		panic(fmt.Sprintf("the simulation itself is wrong: %v", err))
	}
}

func (t *trial) delete(id string) {
	must(t.DeleteParameter("operator", judge.Prefix+"/"+id))
	t.library.Delete(id)
	t.lastEdit = t.Now()
	t.tell("delete %s", id)
}
