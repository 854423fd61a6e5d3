// Package observe reads intent, live state and memory into the planner's input, for the functions and the command line alike.
package observe

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/aws/awsio"
	"github.com/ngkeeper/ngkeeper/shared/internal/aws/store"
	"github.com/ngkeeper/ngkeeper/shared/internal/engine/clock"
	"github.com/ngkeeper/ngkeeper/shared/internal/engine/settings"
	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
	"github.com/ngkeeper/ngkeeper/shared/internal/intent"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan"
)

// VanishedAfter is how long a document must stay missing to count as deleted: a read just after a save can omit it.
const VanishedAfter = 5 * time.Second

// Reader reads. It is safe for concurrent use, but each Group and intent.Set that it gives is for one goroutine.
type Reader struct {
	aws      *awsio.Client
	store    *store.Store
	clock    clock.Clock
	settings settings.Settings

	// summaries holds a store.Summary by intent.ID, so that one modification's history is read once.
	summaries sync.Map
}

// NewReader reads from these services, as the stack's settings say.
func NewReader(aws *awsio.Client, table *store.Store, clock clock.Clock, stack settings.Settings) *Reader {
	return &Reader{aws: aws, store: table, clock: clock, settings: stack}
}

// Group is what has been read about one nodegroup.
type Group struct {
	Key     fleet.Key
	Records store.Group
	// Err is a read that failed.
	Err error
	// Nodegroup is what drift remembers until Fresh says that EKS has answered. It is nil if there is none.
	Nodegroup *fleet.Nodegroup
	Fresh     bool
	// ASGs are those that carry the nodegroup's tags.
	ASGs   []*fleet.ASG
	Update *fleet.Update

	listed bool
}

// ASG is the group that both EKS and its own tags tie to the nodegroup, or nil.
func (g *Group) ASG() *fleet.ASG {
	at := slices.IndexFunc(g.ASGs, func(asg *fleet.ASG) bool { return g.Nodegroup != nil && asg.Name == g.Nodegroup.ASGName })
	if at < 0 {
		return nil
	}
	return g.ASGs[at]
}

// Look is a fresh read of one nodegroup and of the intent that could cover it.
type Look struct {
	Group
	Intent intent.Set
	// Read is when the live sizes were asked for.
	Read time.Time
}

// Look reads everything about one nodegroup, for one of the two functions that write.
// Memory comes first, so that nothing read is older than it, and the live sizes last, so that they are the freshest.
func (r *Reader) Look(ctx context.Context, key fleet.Key, function fleet.Function) *Look {
	look := &Look{Group: Group{Key: key}}
	if look.Records, look.Err = r.store.Memories(ctx, key); look.Err != nil {
		return look
	}
	if look.Intent, look.Err = r.Intent(ctx, key.Cluster); look.Err != nil {
		return look
	}
	r.readInvalid(ctx, look.Intent.InScope(key))
	if function == fleet.Enforce {
		r.ReadUpdate(ctx, &look.Group)
	}
	if r.describe(ctx, &look.Group); look.Err == nil {
		look.Read = r.clock.Now()
		r.readASG(ctx, &look.Group)
	}
	return look
}

// Intent lists the documents that could cover a cluster's nodegroups, or every document if cluster is "".
func (r *Reader) Intent(ctx context.Context, cluster string) (intent.Set, error) {
	paths := []string{cluster}
	if cluster != "" {
		paths = append(paths, intent.AllClusters)
	}
	set := intent.Set{}
	for _, path := range paths {
		if err := r.addDocuments(ctx, set, path); err != nil {
			return nil, err
		}
	}
	return set, nil
}

func (r *Reader) addDocuments(ctx context.Context, set intent.Set, cluster string) error {
	docs, err := r.aws.Documents(ctx, r.settings.Prefix, cluster)
	for _, doc := range docs {
		set.Put(doc)
	}
	return err
}

// ReadUpdate asks EKS about enforce's pending update, if there is one. Call it before Refresh.
func (r *Reader) ReadUpdate(ctx context.Context, g *Group) {
	memory := g.Records.Enforce.Value
	if g.Err == nil && memory.Pending != nil && memory.Pending.UpdateID != "" {
		g.Update, g.Err = r.aws.Update(ctx, g.Key, memory.Pending.UpdateID)
	}
}

// Refresh describes a surveyed nodegroup. It reads the Auto Scaling group that it names if the listing lacked it, or
// may show the surge of an upgrade that has ended since.
func (r *Reader) Refresh(ctx context.Context, g *Group) {
	wasUpdating := g.updating()
	if r.describe(ctx, g); g.Err == nil && (g.ASG() == nil || (wasUpdating && !g.updating())) {
		r.readASG(ctx, g)
	}
}

func (g *Group) updating() bool { return g.Nodegroup != nil && g.Nodegroup.Status == fleet.Updating }

// put adds an Auto Scaling group, in place of an earlier read of it.
func (g *Group) put(asg *fleet.ASG) {
	g.ASGs = append(slices.DeleteFunc(g.ASGs, func(earlier *fleet.ASG) bool { return earlier.Name == asg.Name }), asg)
}

func (r *Reader) describe(ctx context.Context, g *Group) {
	if g.Err != nil {
		return
	}
	nodegroup, err := r.aws.Nodegroup(ctx, g.Key)
	if g.Err = err; err == nil {
		g.Nodegroup, g.Fresh = nodegroup, true
	}
}

func (r *Reader) readASG(ctx context.Context, g *Group) {
	if g.Nodegroup == nil || g.Nodegroup.ASGName == "" {
		return
	}
	var found []*fleet.ASG
	found, g.Err = r.aws.ASGs(ctx, g.Nodegroup.ASGName)
	for _, asg := range found {
		if asg.Owner == g.Key {
			g.put(asg)
		}
	}
}

// Input gathers what was read, after reading the history of any document whose history could decide something.
func (r *Reader) Input(ctx context.Context, g *Group, docs intent.Set) plan.Input {
	in := plan.Input{
		Options: r.settings.Options, Key: g.Key, Err: cmp.Or(g.Err, g.Records.Apply.Err, g.Records.Enforce.Err),
		Nodegroup: g.Nodegroup, ASG: g.ASG(), Update: g.Update, Intent: docs,
		Apply: g.Records.Apply.Value, Enforce: g.Records.Enforce.Value,
	}
	if in.Err == nil && in.Nodegroup != nil {
		in.StatusSince = g.statusSince()
		r.readInvalid(ctx, docs.InScope(g.Key))
		in.Now = r.clock.Now()
		for _, doc := range plan.Undated(in) {
			r.readHistory(ctx, doc)
		}
	}
	in.Now = r.clock.Now()
	return in
}

// statusSince is when drift first saw the nodegroup's present status, or zero.
func (g *Group) statusSince() time.Time {
	watch := g.Records.Watch.Value
	if was := watch.Nodegroup; was != nil && was.ARN == g.Nodegroup.ARN && was.Status == g.Nodegroup.Status {
		return watch.StatusSince
	}
	return time.Time{}
}
