package reconcile

import (
	"cmp"
	"context"
	"slices"

	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan"
)

// targets gives the nodegroups that the event may concern.
func (r *run) targets(ctx context.Context) ([]fleet.Key, error) {
	switch t := r.trigger; {
	case t.Cluster != "":
		return r.concernedByEdit(ctx, t.Cluster)
	case len(t.ASGs) > 0:
		return r.owners(ctx, t.ASGs)
	default:
		return t.Nodegroups, nil
	}
}

func (r *run) owners(ctx context.Context, names []string) (keys []fleet.Key, err error) {
	asgs, err := r.AWS.ASGs(ctx, names...)
	for _, asg := range asgs {
		if asg.Owner != (fleet.Key{}) && !slices.Contains(keys, asg.Owner) {
			keys = append(keys, asg.Owner)
		}
	}
	return keys, err
}

// concernedByEdit plans a cluster on what drift remembers, so that only nodegroups that may have work are read one by one.
func (r *run) concernedByEdit(ctx context.Context, cluster string) (keys []fleet.Key, err error) {
	survey, err := r.Survey(ctx, cluster)
	if err != nil {
		return nil, err
	}
	if survey.Err != nil {
		return nil, survey.Err
	}
	urgencies := map[fleet.Key]plan.Urgency{}
	for _, g := range survey.Sorted() {
		if g.Remembered() {
			p := plan.Make(r.Input(ctx, g, survey.Intent))
			urgencies[g.Key] = p.Work(r.function).Urgency
			// A step may be held only because of something that has passed since.
			hasStep := slices.ContainsFunc(p.Steps, func(s plan.Step) bool { return s.Operation().Function() == r.function })
			if urgencies[g.Key] == plan.Nothing && !hasStep && p.Err == nil {
				continue
			}
		}
		keys = append(keys, g.Key)
	}
	slices.SortStableFunc(keys, func(a, b fleet.Key) int { return cmp.Compare(urgencies[b], urgencies[a]) })
	return keys, nil
}
