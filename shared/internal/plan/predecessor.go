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

// predecessor is enforce's memory of the newest earlier nodegroup with the same base name, or nil. It passes over one
// that has nothing to hand on, as when it was itself replaced before it was ready.
func (g group) predecessor() *EnforceMemory {
	earlier := filter(g.Predecessors, func(other EnforceMemory) bool {
		blank := other.NeverSeen() && other.Predecessor == nil && other.Held == ""
		return other.Created.Before(g.Nodegroup.Created) && !blank
	})
	if len(earlier) == 0 {
		return nil
	}
	newest := slices.MaxFunc(earlier, func(a, b EnforceMemory) int { return a.Created.Compare(b.Created) })
	if !newest.sameKind(g.Nodegroup) {
		return nil
	}
	return &newest
}
