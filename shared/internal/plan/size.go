package plan

import (
	"slices"

	"github.com/ngkeeper/ngkeeper/shared/internal/intent"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan/sizes"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan/terms"
)

// planSize asks the package sizes, and takes over what it decides.
func (m *EnforceMemory) planSize(in sizes.Input) (sizes.Decision, result) {
	d := sizes.Decide(in)
	m.Memory = d.Memory
	out := result{Report: d.Report}
	if !d.Trusted {
		out.unjudged = []intent.Field{intent.FieldSize, intent.FieldSleep}
		return d, out
	}
	for field, value := range d.InPlace {
		m.setInPlace(field, value)
	}
	for _, r := range d.Resizes {
		step := Step{Action: operations[Resize].action, Changes: r.Changes, Hold: r.Hold, PutBack: r.PutBack, Move: r.Move}
		step.OnTime = step.OnTime && !m.failed(step)
		m.noteStopped(step)
		out.steps = append(out.steps, step)
	}
	m.holdIgnored(out.steps, in.Now)
	return d, out
}

// sizesInput gathers what sizes are decided from.
func sizesInput(g group, m *EnforceMemory, base int, stale bool) sizes.Input {
	in := sizes.Input{
		Now: g.Now, Key: g.Key, Nodegroup: g.Nodegroup, ASG: g.ASG, Intent: g.intent, Sources: g.sources, Decided: len(m.Decisions) > 0, TagsFull: countTags(g.ASG) >= intent.MaxTags,
		Brakes: g.brakes(), Contest: m.contest(intent.FieldSize), Base: base, Underway: sizes.Underway{Stale: stale}, Memory: m.Memory,
	}
	for _, predecessor := range g.predecessors() {
		if saved := predecessor.ForSuccessor(); saved != nil {
			in.Predecessors = append(in.Predecessors, saved)
		}
	}
	if m.Pending != nil {
		in.Underway.Write = m.Pending.UnderWay()
	}
	if g.resizing {
		in.Underway.Update = g.busy()
	}
	for _, doc := range g.intent.Documents {
		if undated(g.Input, doc) {
			put(&in.Underway.Undated, doc.ID, historyError(doc))
		}
	}
	return in
}

// Undated gives the documents whose history must be read to tell whether they consent to a shrink.
func Undated(in Input) []*intent.Document {
	return filter(in.Intent.InScope(in.Key), func(doc *intent.Document) bool { return undated(in, doc) && doc.Covers(in.Key, in.Nodegroup) })
}

func undated(in Input, doc *intent.Document) bool {
	if in.ASG == nil || doc.History != nil || in.Now.Sub(doc.Modified) >= intent.ConsentLasts {
		return false
	}
	// Saved sizes can be shrunk too.
	mayConsent := func(desired *int) bool { return desired != nil && doc.MayConsent(*desired, in.Now) }
	tag, _ := sizes.ReadTag(in.ASG)
	return mayConsent(&in.ASG.Sizes.Desired) || mayConsent(&tag.Desired) || (in.Enforce.Saved != nil && mayConsent(in.Enforce.Saved.Sizes.Desired))
}

// awakeTagSteps keeps the tag that holds the saved sizes.
func (m *EnforceMemory) awakeTagSteps(g group, in sizes.Input, d sizes.Decision, resizes []Step, tagsAdded int) (out result) {
	var ready *sizes.Move
	if at := slices.IndexFunc(resizes, func(s Step) bool { return !s.Held() }); at >= 0 {
		ready = &resizes[at].Move
	}
	write := d.Tag(in, ready)
	if write == nil {
		return out
	}
	live, present := g.ASG.Tags[intent.AwakeTag]
	if !present && countTags(g.ASG)+tagsAdded >= intent.MaxTags {
		out.Note("the group has no room for the tag %s, so only the table knows its own sizes", intent.AwakeTag)
		return out
	}
	out.steps = m.ownTagSteps(g, Change{Key: intent.AwakeTag, From: live.Value, To: write.Value, Document: write.Document}, write.Source)
	for i := range out.steps {
		out.steps[i].spent = write.Spent
	}
	return out
}

// ownTagSteps writes one of ngkeeper's own tags, or removes it if c.To is empty.
func (m *EnforceMemory) ownTagSteps(g group, c Change, from terms.Source) []Step {
	op := SetOwnTag
	if c.Field = intent.FieldSleep; c.To == "" {
		op = RemoveOwnTag
	}
	step := Step{Action: operations[op].action, Changes: []Change{c}}
	// Bookkeeping that has to wait is nothing to show, unless it has failed.
	if step.Hold = g.hold(step, &m.Common); from.Reported || (step.Held() && step.Hold.Reason != HeldAfterFailure) {
		return nil
	}
	return []Step{step}
}
