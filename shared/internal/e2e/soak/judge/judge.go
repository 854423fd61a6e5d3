// Package judge holds ngkeeper to its promises. It sees the simulator's state and call log and the model of each
// document, and imports nothing that the functions are made of.
package judge

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/e2e/soak/model"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
)

// Rule names what a violation breaks.
type Rule string

// The rules.
const (
	Unmanaged  Rule = "unmanaged field written"
	NoConsent  Rule = "shrink without consent"
	NotOnce    Rule = "request carried out twice"
	Undeclared Rule = "undone without an edit"
	EmptyList  Rule = "empty process list"
	HeldBack   Rule = "write while held back"
	OldRead    Rule = "write on an old read"
	Unread     Rule = "unread taken as read"
	Overlap    Rule = "two instances at work"
	NotReached Rule = "intent not reached"
	NotWoken   Rule = "own sizes lost"
	NotSilent  Rule = "not silent"
	Misreport  Rule = "wrong finding"
)

// Violation is a broken promise.
type Violation struct {
	Rule   Rule
	Detail string
}

func (v *Violation) Error() string { return string(v.Rule) + ": " + v.Detail }

func broke(rule Rule, format string, args ...any) *Violation {
	return &Violation{rule, fmt.Sprintf(format, args...)}
}

// Stack is how ngkeeper is deployed.
type Stack struct{ ReportOnly, OnDemand, SelfManaged bool }

// Judge watches one history. It is not safe for concurrent use.
type Judge struct {
	// Violation is the first one found.
	Violation *Violation
	// Judged is told of each write, by the kind of step that justifies it.
	Judged func(call *awssim.Call, kinds []string)
	// Plain names the Auto Scaling groups that belong to no nodegroup. No nodegroup of Home has one of these names.
	Plain []string

	sim     *awssim.Sim
	library *model.Library
	stack   Stack
	// logged is how much of the call log has been taken in.
	logged  int
	running []*invocation
	records map[string]*record
	// namesakes holds the groups that have had each name, less its suffix, in the order in which they were first read.
	namesakes map[string][]*record
	// landing holds the views behind the resizes that AWS has accepted and not ended.
	landing []*view
	// announced holds the ids of the findings that reached the bus.
	announced map[string]bool
}

// New returns a judge for an account in which no call has been made.
func New(sim *awssim.Sim, library *model.Library, stack Stack) *Judge {
	return &Judge{sim: sim, library: library, stack: stack, records: map[string]*record{}, namesakes: map[string][]*record{}, announced: map[string]bool{}}
}

func (j *Judge) find(v *Violation) {
	if j.Violation == nil {
		j.Violation = v
	}
}

type invocationKey struct{}

// Invoke runs one invocation of a function, whose calls must carry the context given to run.
func (j *Judge) Invoke(ctx context.Context, function string, run func(context.Context)) {
	j.Disturb()
	inv := &invocation{function: function, began: j.sim.Now(), listings: map[string]*listing{}, groups: map[string]*sighting{}, sizes: map[string]*reading{}}
	j.running = append(j.running, inv)
	run(context.WithValue(ctx, invocationKey{}, inv))
	j.catchUp()
	j.running = j.running[:len(j.running)-1]
	if inv.disturbed {
		j.doubt(inv)
	} else {
		j.credit(inv)
	}
}

// Disturb says that a fault or a change is about to meet the running invocations. They are judged all the same, but are
// not counted on to have stored what they learnt.
func (j *Judge) Disturb() {
	j.catchUp()
	j.noteLanded()
	for _, inv := range j.running {
		inv.disturbed = true
	}
}

// Sending judges a call as it leaves its function, before any fault meets it.
func (j *Judge) Sending(c *awssim.Call) {
	j.catchUp()
	j.noteLanded()
	inv := c.Context().Value(invocationKey{}).(*invocation)
	j.find(j.worksAlone(inv, c))
	if !WritesGroup(c) {
		return
	}
	kinds, violation := j.judgeWrite(inv, c)
	if violation == nil {
		violation = listedLately(inv, c, kinds)
	}
	if violation != nil {
		violation.Detail = fmt.Sprintf("%s/%s: %s", c.Cluster, c.Nodegroup, violation.Detail)
		j.find(violation)
	}
	j.Judged(c, kinds)
}

// WritesGroup reports whether the call writes to a nodegroup or to its Auto Scaling group.
func WritesGroup(c *awssim.Call) bool {
	return c.Write && (c.Service == awssim.EKS || c.Service == awssim.AutoScaling)
}

func asgWritten(c *awssim.Call) string {
	switch in := c.Input.(type) {
	case *awssim.SuspendProcesses:
		return in.ASG
	case *awssim.ResumeProcesses:
		return in.ASG
	case *awssim.CreateOrUpdateTags:
		return in.Tags[0].ResourceID
	case *awssim.DeleteTags:
		return in.Tags[0].ResourceID
	case *awssim.UpdateAutoScalingGroup:
		return in.ASG
	}
	return ""
}

// writerOf is the function that may make the write.
func writerOf(c *awssim.Call) string {
	if setsSizes(c) || writesOwnTag(c) {
		return "enforce"
	}
	return "apply"
}

// readLasts is how old the sizes behind a write may be, with a second for the call to arrive.
const readLasts = 11 * time.Second

func (j *Judge) judgeWrite(inv *invocation, c *awssim.Call) (kinds []string, violation *Violation) {
	if inv.function != writerOf(c) {
		return nil, broke(Unmanaged, "%s called %s", inv.function, c.Action())
	}
	v, violation := j.viewBehind(inv, c)
	if violation != nil {
		return nil, violation
	}
	inv.writing = v
	// The plan was made at some time between the read and the write, and a window or a pause may have ended in between.
	for _, v.now = range []time.Time{c.Time, v.read.at} {
		if violation = j.heldBack(v, c); violation != nil {
			continue
		}
		if kinds, violation = j.justify(v, c); violation == nil {
			break
		}
	}
	return kinds, violation
}

func (j *Judge) heldBack(v *view, c *awssim.Call) *Violation {
	onlyWhenSettled := setsSizes(c) || slices.Contains(c.TagKeys, AwakeTag) || c.Operation == "UpdateAutoScalingGroup"
	switch {
	case j.stack.ReportOnly:
		return broke(HeldBack, "the stack only reports")
	case v.intent.Paused(v.now):
		return broke(HeldBack, "it is paused")
	case !v.alive(), onlyWhenSettled && !v.settled():
		return broke(HeldBack, "it is %s", v.Status)
	case v.upgrading && !v.resizing:
		return broke(HeldBack, "it is being upgraded")
	}
	return nil
}

func (j *Judge) justify(v *view, c *awssim.Call) ([]string, *Violation) {
	switch in := c.Input.(type) {
	case *awssim.UpdateNodegroupConfig:
		return v.resize(in)
	case *awssim.SuspendProcesses:
		return []string{"suspend"}, v.suspend(in.Processes)
	case *awssim.ResumeProcesses:
		return []string{"resume"}, v.resume(in.Processes)
	case *awssim.CreateOrUpdateTags:
		if only(AwakeTag, in.Tags) {
			return []string{"record own sizes"}, v.writeAwakeTag(in.Tags[0])
		}
		if only(HeldTag, in.Tags) {
			return []string{"record a hold"}, v.writeHeldTag(in.Tags[0].PropagateAtLaunch)
		}
		return []string{"tag"}, v.tag(in.Tags)
	case *awssim.DeleteTags:
		if only(AwakeTag, in.Tags) {
			return []string{"remove the record"}, v.removeAwakeTag()
		}
		if only(HeldTag, in.Tags) {
			return []string{"remove the holds"}, nil
		}
		return []string{"untag"}, v.untag(in.Tags)
	case *awssim.UpdateAutoScalingGroup:
		if setsSizes(c) {
			return v.resizePlain(in)
		}
		if j.stack.OnDemand {
			return []string{"set on-demand share"}, v.setOnDemand(in)
		}
	}
	return nil, broke(Unmanaged, "no intent calls for %s", c.Action())
}

// viewBehind gives what the invocation had read of the nodegroup that it writes to.
func (j *Judge) viewBehind(inv *invocation, c *awssim.Call) (*view, *Violation) {
	seen := inv.groups[c.Cluster+"/"+c.Nodegroup]
	if c.Service == awssim.AutoScaling {
		seen = inv.describedWith(asgWritten(c)) // One that has gone no longer names its nodegroup.
	}
	if seen == nil {
		return nil, broke(Unread, "it was not described")
	}
	v := j.view(inv, seen)
	switch {
	case seen.optedOut:
		return nil, broke(Unmanaged, "it has not opted in, or the stack covers no self-managed group")
	case v == nil:
		return nil, broke(Unread, "its sizes, or the intent, were not read to the end")
	case c.Time.Sub(v.read.at) > readLasts:
		return nil, broke(OldRead, "its sizes were read %s ago", c.Time.Sub(v.read.at))
	case v.read.resized:
		return nil, broke(OldRead, "it follows a size call that rests on the same read")
	}
	v.read.resized = setsSizes(c)
	if inv.lostTable {
		return v, nil
	}
	for _, doc := range v.listed {
		if acted := inv.remembered[v.ARN][doc.ID]; acted != nil && doc.Saved.Before(acted.Saved) && doc.Text != acted.Text {
			return nil, broke(OldRead, "%s is older than the version already acted on", doc.ID)
		}
	}
	for _, doc := range v.known.reliedOn[inv.function] {
		live := j.library.Get(doc.ID)
		if live != nil && live.Created.Equal(doc.Created) && !slices.ContainsFunc(v.listed, func(l *model.Version) bool { return l.ID == doc.ID }) {
			return nil, broke(Unread, "%s was missing from one listing, and was taken for deleted", doc.ID)
		}
	}
	return v, nil
}
