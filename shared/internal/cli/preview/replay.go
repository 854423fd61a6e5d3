package preview

import (
	"context"
	"slices"

	"github.com/ngkeeper/ngkeeper/shared/internal/engine/observe"
	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
	"github.com/ngkeeper/ngkeeper/shared/internal/intent"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan"
)

// Replay gives the steps that one of the snapshot's nodegroups could get at each stage, as its intent goes through them.
// What the functions remember of one stage bears on the next, and they may miss a stage, so each is planned both ways.
func (s *Snapshot) Replay(ctx context.Context, key fleet.Key, stages []intent.Set) [][]plan.Step {
	at, _ := slices.BinarySearchFunc(s.groups, key, func(g *observe.Group, key fleet.Key) int { return g.Key.Compare(key) })
	g := s.groups[at]
	apply, enforce := g.Records.Apply.Value, g.Records.Enforce.Value
	steps := make([][]plan.Step, len(stages))
	for i, docs := range stages {
		in := s.acct.Input(ctx, g, docs)
		direct := plan.Make(in)
		in.Apply, in.Enforce = apply, enforce
		inTurn := plan.Make(in)
		steps[i] = slices.Concat(direct.Steps, inTurn.Steps)
		apply, enforce = inTurn.Apply.Memory, inTurn.Enforce.Memory
	}
	return steps
}

// Unshown finds a step that removes or replaces nodes, resumes a process or deletes a tag, and goes beyond those shown.
func Unshown(steps, shown []plan.Step) (step plan.Step, found bool) {
	for _, step := range steps {
		if step.Effect().TakesAway() && !slices.ContainsFunc(shown, func(other plan.Step) bool { return within(step, other) }) {
			return step, true
		}
	}
	return plan.Step{}, false
}

func within(step, other plan.Step) bool {
	switch {
	case step.Operation() != other.Operation(), !step.Held() && other.Held():
		return false
	case step.Operation() == plan.Resize:
		return step.Removes() <= other.Removes()
	}
	return !slices.ContainsFunc(step.Changes, func(c plan.Change) bool {
		return !slices.ContainsFunc(other.Changes, func(o plan.Change) bool { return c.Field == o.Field && c.Key == o.Key && c.To == o.To })
	})
}
