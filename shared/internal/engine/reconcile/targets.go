package reconcile

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/ngkeeper/ngkeeper/shared/internal/aws/awsio"
	"github.com/ngkeeper/ngkeeper/shared/internal/aws/store"
	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
	"github.com/ngkeeper/ngkeeper/shared/internal/intent"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan"
)

// findNodegroups makes jobs of a round's worth of the tasks that name a cluster or Auto Scaling groups.
func (r *run) findNodegroups(ctx context.Context) {
	var clusters []string
	var aboutASGs []*task
	edits := map[string][]*task{}
	for _, t := range r.queue.tasks {
		switch {
		case t.found:
		case t.Cluster == "":
			aboutASGs = append(aboutASGs, t)
		case edits[t.Cluster] == nil:
			clusters = append(clusters, t.Cluster)
			fallthrough
		default:
			edits[t.Cluster] = append(edits[t.Cluster], t)
		}
	}
	for _, cluster := range clusters[:min(len(clusters), roundClusters)] {
		r.markFound(ctx, edits[cluster], r.addEdited(ctx, cluster, edits[cluster]))
	}
	slices.SortStableFunc(aboutASGs, func(a, b *task) int { return cmp.Compare(b.Priority, a.Priority) })
	if aboutASGs = aboutASGs[:min(len(aboutASGs), roundSizes[r.function])]; len(aboutASGs) > 0 {
		r.markFound(ctx, aboutASGs, r.addOwners(ctx, aboutASGs))
	}
}

// markFound gives up on tasks whose nodegroups could not be found, unless time ran out: the sweep does their work.
func (r *run) markFound(ctx context.Context, tasks []*task, err error) {
	r.triage(ctx, "finding the nodegroups", err)
	if errors.Is(err, awsio.ErrOutOfTime) {
		r.timeIsUp = true
		return
	}
	for _, t := range tasks {
		t.found = true
	}
}

func (r *run) addOwners(ctx context.Context, tasks []*task) error {
	var names []string
	for _, t := range tasks {
		names = append(names, t.ASGs...)
	}
	slices.Sort(names)
	asgs, err := r.AWS.ASGs(ctx, slices.Compact(names)...)
	for _, t := range tasks {
		for _, asg := range asgs {
			if key := cmp.Or(asg.Owner, r.SelfManagedKey(asg)); key != (fleet.Key{}) && slices.Contains(t.ASGs, asg.Name) {
				r.queue.addJob(t, key, t.Priority)
			}
		}
	}
	return err
}

// addEdited plans a cluster on what drift remembers, so that only nodegroups that may have work are read afresh.
func (r *run) addEdited(ctx context.Context, cluster string, edits []*task) error {
	survey, err := r.SurveyWith(ctx, &r.listings, cluster)
	if err != nil {
		return err
	}
	type concerned struct {
		key      fleet.Key
		urgency  plan.Urgency
		priority store.Priority
		edit     *task
	}
	var all []concerned
	for _, g := range survey.Sorted() {
		c := concerned{key: g.Key, priority: store.Reported}
		documents := []intent.ID{intent.ID(g.Key.String())}
		if g.Remembered() {
			p := plan.Make(r.Input(ctx, g, survey.Intent))
			if !r.mayHaveWork(&p) {
				continue
			}
			c.urgency, documents = p.Work(r.function).Urgency, p.Documents
			c.priority = max(c.priority, store.PriorityOf(c.urgency))
		}
		c.edit = editOf(documents, edits)
		all = append(all, c)
	}
	slices.SortStableFunc(all, func(a, b concerned) int { return cmp.Compare(b.urgency, a.urgency) })
	for _, c := range all {
		r.queue.addJob(c.edit, c.key, c.priority)
	}
	return nil
}

// mayHaveWork reports whether an edit can have given the function something to do. An update that is only waiting to
// be confirmed does not count, or each document of a push would have all the earlier ones' nodegroups read again.
func (r *run) mayHaveWork(p *plan.Plan) bool {
	// A step may be held only because of something that has passed since.
	hasStep := slices.ContainsFunc(p.Steps, func(s plan.Step) bool { return s.Operation().Function() == r.function })
	return hasStep || p.Work(r.function).Changed || p.Err != nil
}

// editOf picks the edit that a nodegroup's history will name: that of its highest document, if there is one.
func editOf(documents []intent.ID, edits []*task) *task {
	for _, id := range documents {
		if at := slices.IndexFunc(edits, func(t *task) bool { return strings.HasSuffix(t.Trigger, "/"+string(id)) }); at >= 0 {
			return edits[at]
		}
	}
	return edits[0]
}
