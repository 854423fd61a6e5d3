package plan

import (
	"cmp"
	"slices"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
	"github.com/ngkeeper/ngkeeper/shared/internal/intent"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan/sizes"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan/timetable"
)

// Make plans one nodegroup.
func Make(in Input) Plan {
	p, _ := makeWithSizes(in)
	return p
}

// sized is how a plan's sizes were decided.
type sized struct {
	in sizes.Input
	sizes.Decision
}

// makeWithSizes gives nil for a nodegroup whose sizes were not looked at.
func makeWithSizes(in Input) (p Plan, how *sized) {
	if err := unreadable(in); err != nil {
		return Plan{State: Unknown, Err: err, Findings: []Finding{ReadFailure(err)}}, nil
	}
	g := group{Input: in}
	p.State, p.Apply.Memory, p.Enforce.Memory = Unmanaged, in.Apply.forNodegroup(in.Nodegroup), in.Enforce.forNodegroup(in.Nodegroup)
	if in.Nodegroup != nil {
		g.intent = in.Intent.Merge(in.Key, in.Nodegroup, in.Now)
		p.Apply.Ended, p.Enforce.Ended = endPending(in, fleet.Apply, &p.Apply.Memory), endPending(in, fleet.Enforce, &p.Enforce.Memory)
		pending := p.Enforce.Memory.Pending
		// Without an update's id, enforce's call may never have been made.
		g.upgrading = in.Nodegroup.Status == fleet.Updating && !g.selfManaged() && (pending == nil || pending.UpdateID == "")
		g.resizing = in.Nodegroup.Status.Passing() || pending != nil
		p.SizesStale = predatesUpdate(in.ASG, p.Enforce.Ended)
		var out result
		out, how = p.compare(g)
		p.conclude(g, out)
	}
	p.assignWork(g, fleet.Apply, &in.Apply)
	p.assignWork(g, fleet.Enforce, &in.Enforce)
	if in.Nodegroup != nil && p.Enforce.Memory.rereadDue(in.Now) {
		p.Enforce.Urgency = max(p.Enforce.Urgency, Bookkeeping)
	}
	return p, how
}

// compare runs every setting through the policy.
func (p *Plan) compare(g group) (result, *sized) {
	apply, enforce := &p.Apply.Memory, &p.Enforce.Memory
	if g.Nodegroup.OptedOut {
		return enforce.checkOptedOut(g), nil
	}
	out := describeIntent(g.intent)
	out.add(checkNamesake(g))
	out.add(checkHealth(g, enforce.Pending, p.managed(g)))
	out.add(enforce.reviewUpdate(g.Input, p.Enforce.Ended))
	switch status := g.Nodegroup.Status; {
	case !slices.Contains([]fleet.Status{fleet.Creating, fleet.Active, fleet.Updating, fleet.Degraded}, status):
		out.Wait("the nodegroup is %s, so nothing is written to it", status)
		return out, nil
	case g.ASG == nil || g.ASG.Deleting:
		out.unjudged = append(writtenFields(), intent.FieldSchedules)
		out.Wait("EKS has no Auto Scaling group for the nodegroup yet")
		return out, nil
	}

	apply.noteOtherWriter(g.Caller, g.Now)
	enforce.noteOtherWriter(g.Caller, g.Now)
	var conflicts []Finding
	g.sources, conflicts = decide(g, apply, enforce)
	out.Findings, p.Restraints = append(out.Findings, conflicts...), g.restraints()
	for _, compare := range applySettings {
		out.add(apply.permit(g, compare(g, *apply)))
	}
	read := sizesInput(g, enforce, nextBase(g, out.steps, apply), p.SizesStale)
	decided, resizing := enforce.planSize(read)
	out.add(resizing)
	p.Period, p.NextEdge, p.Asleep = decided.Period, timetable.Of(g.intent).NextWindowEdge(g.Now), decided.Away
	awaitHigherMax(g, &out, enforce.Saved != nil)

	for i, step := range out.steps {
		out.steps[i].Action = operations[step.Operation()].actionOn(g)
		out.steps[i].Hold = g.hold(step, p.Memory(step.Operation().Function()).Shared())
	}
	enforce.awaitStillness(g, out.steps)
	resizes := slices.ContainsFunc(out.stepsOn(intent.FieldSize), func(s Step) bool { return !s.Held() })
	held := enforce.heldTagSteps(g, apply, resizes)
	out.add(held)
	p.Launches.Failed = g.FailedLaunch // It stands until capacity is judged.
	if p.ShortSince = shortSince(g, enforce); out.judged(intent.FieldSize) {
		out.add(enforce.awakeTagSteps(g, read, decided, out.stepsOn(intent.FieldSize), tagsAdded(g, held.steps)))
		out.add(checkCapacity(g, enforce, p.ShortSince, out.stepsOn(intent.FieldSize), &p.Launches))
		explainWakeUp(g, &out, &p.Launches)
	}
	slices.SortStableFunc(out.steps, func(a, b Step) int { return cmp.Compare(a.Operation(), b.Operation()) })
	if g.upgrading {
		out.unjudged = append(out.unjudged, filter(writtenFields(), func(f intent.Field) bool { return f != intent.FieldSize })...)
	}
	if len(out.stepsOn(intent.FieldSize)) == 0 {
		enforce.ConflictSince = time.Time{}
	}
	for _, memory := range []*Common{&apply.Common, &enforce.Common} {
		memory.reviewFailures(&out)
		memory.reviewContests(&out, g.Now)
	}
	flagDrift(g, &out)
	return out, &sized{read, decided}
}

func describeIntent(m intent.Merged) (out result) {
	for _, doc := range filter(m.Documents, (*intent.Document).Invalid) {
		out.Note("%s is invalid, so its version %d stays in force", doc.ID, doc.History.LastValidVersion)
	}
	if doc := m.Pause; doc != nil {
		why := doc.Spec.Note
		if why != "" {
			why = ": " + why
		}
		out.Note("paused until %s by %s%s", doc.Spec.PauseUntil.UTC().Format(time.RFC3339), doc.ID, why)
	}
	return out
}

// managed reports whether ngkeeper has any business with the nodegroup.
func (p *Plan) managed(g group) bool {
	return len(g.intent.Documents) > 0 || !p.Enforce.Memory.atRest()
}

// conclude fills in what people see.
func (p *Plan) conclude(g group, out result) {
	p.Steps, p.Findings, p.Values, p.unjudged = out.steps, out.Findings, out.Values, out.unjudged
	for _, doc := range g.intent.Documents {
		p.Documents = append(p.Documents, doc.ID)
	}
	changing := filter(out.steps, func(s Step) bool { return !s.Operation().Bookkeeping() })
	waiting := len(changing) > 0
	for _, n := range out.Notes {
		if p.managed(g) || !n.Waits {
			p.Notes, waiting = append(p.Notes, n.Text), waiting || n.Waits
		}
	}
	// A finding blocks if the nodegroup cannot reach its intent until a person acts. Trouble with confirming a
	// resize, or with the tag that records it, does not.
	blocks := func(f Finding) bool {
		switch f.Reason {
		case Unhealthy:
			return g.Nodegroup.Status == fleet.CreateFailed || g.Nodegroup.Status == fleet.DeleteFailed || g.ASG == nil
		case NameTaken:
			return false
		case Contested:
			return len(out.stepsOn(f.Field)) > 0
		}
		return f.Reason.NeedsPerson() && f.Key != describeUpdate && (f.Field != intent.FieldSleep || f.Reason == IntentConflict)
	}
	switch {
	case slices.ContainsFunc(out.Findings, func(f Finding) bool { return f.Reason == Unreadable && f.Key != describeUpdate }):
		p.State = Unknown
	case g.paused():
		p.State = Paused
	case slices.ContainsFunc(out.Findings, blocks):
		p.State = Blocked
	case !p.managed(g):
		p.State = Unmanaged
	case out.Flagged(Drifted), slices.ContainsFunc(changing, func(s Step) bool { return !s.Held() && s.isDrift() }):
		p.State = Differs
	case waiting:
		p.State = Waiting
	default:
		p.State = InSync
	}
}

// assignWork works out what the function has to do, given what it has stored.
func (p *Plan) assignWork(g group, function fleet.Function, stored Memory) {
	work, memory := p.Work(function), p.Memory(function)
	common := memory.Shared()
	if g.Nodegroup != nil {
		work.Vanished = markSeen(g, memory)
	}
	if common.Deleted && !stored.Shared().Deleted {
		common.DeletedAt = g.Now
	}
	work.Changed = differs(memory, stored) && g.remembers(stored.atRest(), common.Deleted)
	if work.Changed || ((common.Pending != nil || len(common.Unpublished) > 0) && !common.Deleted) {
		work.Urgency = Bookkeeping
	}
	for _, step := range p.Ready(function) {
		work.Urgency = max(work.Urgency, urgencyOf(step, common))
	}
}

func urgencyOf(step Step, memory *Common) Urgency {
	switch {
	case step.Operation().Bookkeeping():
		return Bookkeeping
	case memory.failed(step):
		return Retry
	case step.Wakes:
		return WakeUp
	case step.grows():
		return Growth
	case step.Operation() == Suspend:
		return Suspension
	}
	return Routine
}
