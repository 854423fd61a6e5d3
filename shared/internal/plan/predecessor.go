package plan

import (
	"slices"

	"github.com/ngkeeper/ngkeeper/shared/internal/intent"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan/sizes"
)

// NeedsPredecessors reports whether Make could use the memories of the other nodegroups with the same base name.
func NeedsPredecessors(in Input) bool {
	return in.ASG != nil && intent.BaseName(in.Key.Name) != in.Key.Name && in.Now.Sub(in.Nodegroup.Created) < sizes.NewFor &&
		in.Enforce.forNodegroup(in.Nodegroup).NeverSeen()
}

// predecessors are enforce's memories of the earlier namesakes that the group may replace, the newest first. Groups
// of one base name can run side by side, so only one that went as a newer one came is ruled out.
func (g group) predecessors() []EnforceMemory {
	created := g.Nodegroup.Created
	earlier := filter(g.Predecessors, func(other EnforceMemory) bool {
		blank := other.NeverSeen() && other.Predecessor == nil && other.Held == "" // It was replaced before it was ready.
		return other.Created.Before(created) && !blank
	})
	if len(earlier) == 0 {
		return nil
	}
	slices.SortStableFunc(earlier, func(a, b EnforceMemory) int { return b.Created.Compare(a.Created) })
	newest := earlier[0]
	halfway := newest.Created.Add(created.Sub(newest.Created) / 2)
	return filter(earlier, func(other EnforceMemory) bool {
		replaced := other.ARN != newest.ARN && other.Deleted && other.DeletedAt.Before(halfway)
		return !replaced && other.sameKind(g.Nodegroup)
	})
}
