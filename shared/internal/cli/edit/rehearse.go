package edit

import (
	"context"
	"slices"

	"github.com/ngkeeper/ngkeeper/shared/internal/cli/preview"
	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
	"github.com/ngkeeper/ngkeeper/shared/internal/intent"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan"
)

// Hazard is a step that a push could lead to, that takes something away, and that its plan does not show.
type Hazard struct {
	// After is the write that could bring it about, and Others are the rest of those that bear on the nodegroup.
	After     intent.ID
	Others    []intent.ID
	Nodegroup fleet.Key
	Step      plan.Step
}

// Rehearse plans each nodegroup after each write, since no order of writes is safe for all edits. shown is the plan
// for the edits made at once. It gives nil if there is no hazard.
func Rehearse(ctx context.Context, snapshot *preview.Snapshot, edits []Edit, shown *preview.Fleet) *Hazard {
	all := InOrder(edits, shown.Now)
	for _, g := range shown.Groups {
		if g.Err != nil {
			continue
		}
		var writes []Edit
		for _, e := range all {
			if covers(e.Before, g) || covers(e.After, g) {
				writes = append(writes, e)
			}
		}
		if len(writes) < 2 {
			continue
		}
		stages := make([]intent.Set, len(writes)+1)
		for i := range stages {
			stages[i] = Applied(snapshot.Intent, writes[:i])
		}
		steps := snapshot.Replay(ctx, g.Key, stages)
		// What the saved intent is about to do anyway must not stop a push that calls it off.
		midway, atEnd := slices.Concat(g.Steps, steps[0]), slices.Concat(g.Steps, slices.DeleteFunc(steps[0], plan.Step.Held))
		for i, e := range writes {
			possible, expected := steps[i+1], atEnd
			if i < len(writes)-1 {
				// A push that is cut short stays at this stage, and a pause ends by itself. Report mode does not.
				possible, expected = slices.DeleteFunc(possible, onlyReported), midway
			}
			if step, found := preview.Unshown(possible, expected); found {
				hazard := &Hazard{After: e.ID, Nodegroup: g.Key, Step: step}
				for _, other := range slices.Concat(writes[:i], writes[i+1:]) {
					hazard.Others = append(hazard.Others, other.ID)
				}
				return hazard
			}
		}
	}
	return nil
}

func covers(doc *intent.Document, g preview.Group) bool {
	return doc != nil && doc.Covers(g.Key, g.Nodegroup)
}

func onlyReported(step plan.Step) bool { return step.Hold.Reason == plan.HeldInReportMode }
