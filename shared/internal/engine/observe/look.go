package observe

import (
	"context"
	"slices"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/aws/awsio"
	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
)

// updatesTake bounds the time spent asking how updates ended. That only confirms, and must not hold up the writes.
const updatesTake = 5 * time.Second

// Look is a fresh read of one nodegroup, with the intent that could cover it.
type Look struct {
	Group
	Listed
	// Read is when the live sizes were asked for.
	Read time.Time
}

// Look reads everything about some nodegroups, for one of the two functions that write. They share the listings of
// intent and one call to Auto Scaling. Memory is read first, and the live sizes last, so that they are the freshest.
func (r *Reader) Look(ctx context.Context, function fleet.Function, listings *Listings, keys ...fleet.Key) []*Look {
	looks := make([]*Look, len(keys))
	r.clock.Each(len(keys), func(i int) {
		looks[i] = &Look{Group: Group{Key: keys[i]}}
		looks[i].Records, looks[i].Err = r.store.Memories(ctx, keys[i])
	})
	if function == fleet.Enforce {
		briefly := awsio.Until(ctx, r.clock.Now().Add(updatesTake))
		r.clock.Each(len(looks), func(i int) { r.ReadUpdate(briefly, &looks[i].Group) })
	}
	r.addIntent(ctx, listings, looks)
	r.clock.Each(len(looks), func(i int) { r.describe(ctx, &looks[i].Group) })

	read, groups := r.clock.Now(), make([]*Group, len(looks))
	for i, look := range looks {
		look.Read, groups[i] = read, &look.Group
	}
	r.ReadASGs(ctx, groups...)
	return looks
}

func (r *Reader) addIntent(ctx context.Context, listings *Listings, looks []*Look) {
	looks = slices.DeleteFunc(slices.Clone(looks), func(look *Look) bool { return look.Err != nil })
	var clusters []string
	for _, look := range looks {
		clusters = append(clusters, look.Key.Cluster)
	}
	r.List(ctx, listings, clusters...)
	for _, look := range looks {
		if look.Listed, look.Err = listings.For(look.Key.Cluster); look.Err == nil {
			r.readInvalid(ctx, look.Intent.InScope(look.Key))
		}
	}
}
