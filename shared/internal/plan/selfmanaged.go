package plan

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
	"github.com/ngkeeper/ngkeeper/shared/internal/intent"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan/terms"
)

// A self-managed group is planned as a nodegroup is. This file holds what differs.

var selfManagedOption = option{"self-managed", "NGKEEPER_SELF_MANAGED", func(o Options) bool { return o.SelfManaged }}

func (g group) selfManaged() bool { return g.Nodegroup.SelfManaged }

// busy ends the sentence "sizes wait while".
func (g group) busy() string {
	if g.selfManaged() && g.Nodegroup.Status == fleet.Updating {
		return "an instance refresh is under way"
	}
	return "the nodegroup is " + string(g.Nodegroup.Status)
}

// NeedsRefreshStatus reports whether an instance refresh could hold a step back. It takes a call to find out.
func NeedsRefreshStatus(in Input) bool {
	if in.Nodegroup == nil || !in.Nodegroup.SelfManaged || in.Nodegroup.OptedOut {
		return false
	}
	// Whoever holds the lease may end a pending write, and then have a step to make.
	return in.Apply.Pending != nil || in.Enforce.Pending != nil || slices.ContainsFunc(Make(in).Steps, func(s Step) bool {
		return !s.Held() && (s.Operation() == Resize || s.Effect() == ReplacesNodes)
	})
}

// meantForNodegroups reports whether the document may take no node from a self-managed group through the field.
// Documents saved before such groups were covered must not come to do so. Only sleep, which came with them, and the
// hour's consent in a document named after the group need no match.kind.
func meantForNodegroups(doc *intent.Document, field intent.Field) bool {
	switch {
	case doc.Spec.ForSelfManaged(), field == intent.FieldSleep, field == intent.FieldProcesses:
		return false
	case field.Top() == intent.FieldSize && doc.Spec.Match == nil:
		return field == intent.FieldDesired && doc.Spec.Size.Pinned
	}
	return true
}

// checkNamesake flags a self-managed group that is left alone because a nodegroup has its name.
func checkNamesake(g group) (out result) {
	if asg := g.Namesake; asg != nil {
		finding := Finding{
			Reason: NameTaken, Cause: g.Key.String(),
			Message: fmt.Sprintf("The self-managed group %q has this nodegroup's name, so nothing is written to it.", asg.Name),
			Fix:     "Give its tag " + fleet.JoinTag + " another value, or replace one of the two under another name.",
		}
		if own, asleep := asg.Tags[intent.AwakeTag]; asleep {
			finding.Message += fmt.Sprintf(" It is at %s, and will not get its own sizes, %q, back.", asg.Sizes, own.Value)
		}
		out.Flag(finding)
	}
	return out
}

// checkOptedOut is the whole plan for a group that opted out while it was away. It has no steps.
func (m *EnforceMemory) checkOptedOut(g group) (out result) {
	record, live := m.Saved, g.ASG.Sizes
	if !record.OwesDesired() {
		m.Saved = nil
		return out
	}
	if !record.Untouched(live) && live.Desired > record.LastSet.Desired {
		m.Saved, m.Spent = nil, nil // Its owner has given it nodes. If it opts in again, its tag has the rest.
		return out
	}
	why, mend := "it has opted out of "+g.Key.Cluster, "Give it the tag "+fleet.JoinTag+"="+g.Key.Cluster+" again until it has woken"
	if !selfManagedOption.on(g.Options) {
		why, mend = "the stack's option SelfManaged is off", "Deploy the stack with SelfManaged=true until it has woken"
	}
	mend += ", or resize it by hand"
	if own, known := record.Whole(live); known {
		mend += ": " + g.ASG.Command("update-auto-scaling-group",
			"--min-size", strconv.Itoa(own.Min), "--desired-capacity", strconv.Itoa(own.Desired), "--max-size", strconv.Itoa(own.Max))
	}
	if g.Now.Before(record.Due) {
		out.Wait("it will not get its own sizes back at %s, since %s. %s", terms.ClockTime(record.Due), why, mend)
		return out
	}
	out.Flag(Finding{
		Reason: WakeOverdue, Field: intent.FieldSchedules, Document: record.Document, Live: strconv.Itoa(live.Desired),
		Message: fmt.Sprintf("The group was left at %s, and cannot get its own sizes back, since %s.", live, why), Fix: mend,
	})
	return out
}
