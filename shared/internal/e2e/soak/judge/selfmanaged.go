package judge

import (
	"slices"
	"strings"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/e2e/soak/model"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
)

const (
	// JoinTag opts a plain Auto Scaling group in to the cluster that it names.
	JoinTag = "ngkeeper:cluster"
	// Home is the cluster that the plain groups join.
	Home = "prod"
)

// Groups gives every nodegroup, and then each plain group in the same form.
func (j *Judge) Groups() []awssim.Group {
	groups := j.sim.Groups()
	for _, name := range j.Plain {
		if asg, exists := j.sim.ASG(name); exists {
			groups = append(groups, awssim.Group{Cluster: Home, Name: name, ARN: asg.ARN, Status: "ACTIVE", Copy: asg.Sizes, Upgrading: asg.Refreshing, ASG: asg})
		}
	}
	return groups
}

// SelfManaged reports whether the group is one of the plain ones.
func (j *Judge) SelfManaged(g awssim.Group) bool {
	return g.Cluster == Home && slices.Contains(j.Plain, g.Name)
}

func (j *Judge) joins(tag string) bool { return j.stack.SelfManaged && tag == Home }

// JoinTagChanged says that a group has opted out or in. While it is out, ngkeeper may forget it.
func (j *Judge) JoinTagChanged(arn string) {
	j.Disturb()
	j.record(arn).forget()
}

// sightPlain takes a read of a plain group for its description too.
func (j *Judge) sightPlain(inv *invocation, read *reading) {
	seen := &sighting{
		Cluster: Home, Name: read.asg, ARN: read.details().ARN, Status: "ACTIVE", Copy: read.Sizes, CreatedAt: float64(read.details().Created.UnixMilli()) / 1000,
		selfManaged: true, optedOut: !j.joins(read.tag(JoinTag)),
	}
	seen.Resources.AutoScalingGroups = []struct{ Name string }{{read.asg}}
	if inv.groups[Home+"/"+read.asg] = seen; seen.optedOut {
		j.record(seen.ARN).forget()
	}
}

func (inv *invocation) noteRefreshes(asg string, c *awssim.Call) {
	if seen := inv.describedWith(asg); seen != nil {
		if seen.refreshRead = true; strings.Contains(string(c.Response), "InProgress") {
			seen.Status = "UPDATING"
		}
	}
}

func setsSizes(c *awssim.Call) bool {
	in, updates := c.Input.(*awssim.UpdateAutoScalingGroup)
	return c.Service == awssim.EKS || (updates && (in.Min != nil || in.Desired != nil || in.Max != nil))
}

// resizePlain judges the sizes that would result: Auto Scaling moves a desired that is left out to within the bounds.
func (v *view) resizePlain(in *awssim.UpdateAutoScalingGroup) ([]string, *Violation) {
	live := v.read.Sizes
	repeats := func(sent *int, has int) bool { return sent != nil && *sent == has }
	switch {
	case !v.selfManaged:
		return nil, broke(Unmanaged, "sizes are written to a nodegroup's Auto Scaling group")
	case in.Policy != nil || repeats(in.Min, live.Min) || repeats(in.Desired, live.Desired) || repeats(in.Max, live.Max):
		return nil, broke(Unmanaged, "the call holds more than the sizes that change")
	case !v.refreshRead:
		return nil, broke(Unread, "it is not known whether an instance refresh is under way")
	case live == awssim.Sizes{} && !v.mayStart():
		return nil, broke(Undeclared, "someone has set it to 0/0/0, and it is started with no edit or wake-up")
	}
	after := awssim.Sizes{Min: valueOr(in.Min, live.Min), Max: valueOr(in.Max, live.Max)}
	after.Desired = valueOr(in.Desired, min(max(live.Desired, after.Min), after.Max))
	kinds, violation := v.resizeTo(after)
	return append(kinds, "resize a self-managed group"), violation
}

// mayStart reports whether a group at 0/0/0 may be given instances. ngkeeper cannot tell when it was set so, and takes an
// edit from the hour before it first saw that for a later one.
func (v *view) mayStart() bool {
	asksForZero := func(w model.Want) bool { return w.Value == 0 }
	edited := func(doc *model.Version) bool { return v.stopped.Sub(doc.Saved) < time.Hour }
	return (v.mayBeAway() || v.bornStopped) && (slices.Contains(v.set[model.Max], 0) || len(v.saved[model.Desired]) > 0) || v.stopped.Sub(v.created) < YoungFor ||
		slices.ContainsFunc(v.intent, edited) || slices.ContainsFunc(v.intent.OwnWants(model.Max), asksForZero)
}

// standsStopped reports whether a finding says that the group is left at 0/0/0, and no edit or wake-up is due to start it.
func (e *ending) standsStopped() bool {
	// Of documents that tie, only the one that the finding names need count.
	starts := func(bound model.Field) bool {
		wants := e.intent.Wants(bound, e.now)
		return len(wants) > 0 && !e.known.stopped.IsZero() && !slices.ContainsFunc(wants, func(w model.Want) bool {
			return w.Value == 0 || w.Reports || w.Raised || !w.From.Saved.After(e.known.stopped)
		})
	}
	wakeDue := e.owed != nil && e.owed.sizes[model.Desired] > 0 && !e.intent.Away(e.now) && !e.intent.InFloor(false, e.now)
	return e.ASG.Sizes == awssim.Sizes{} && e.has("BoundsConflict", model.Max) && !wakeDue && !starts(model.Min) && !starts(model.Max)
}

// meantForNodegroups reports whether the field of the document may end no node of this group, for want of match.kind.
func (r *record) meantForNodegroups(doc *model.Version, field model.Field) bool {
	switch {
	case !r.group.SelfManaged, doc.ForSelfManaged(), field == model.Sleeping, field == model.Processes:
		return false
	case doc.Match == nil && slices.Contains(sizeFields, field):
		return field == model.Desired && doc.Size.Pinned
	}
	return true
}

// checkOptedOut allows such a group no finding but the one that says it was left asleep, and requires that one.
func (e *ending) checkOptedOut() {
	e.require(!slices.ContainsFunc(e.open, func(f finding) bool { return f.Reason != "WakeOverdue" }), Misreport, "has not opted in")
	d := e.owed
	if d != nil && d.asleep && !d.wiped && d.left == e.ASG.Sizes && d.sizes[model.Desired] > d.left.Desired && slices.Equal(d.intent, e.intent) && !e.intent.Away(e.now) {
		e.require(e.has("WakeOverdue", "") || !e.overdue(d), Misreport, "opted out while asleep, and nobody is told")
	}
}
