package plan

import (
	"cmp"
	"slices"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
	"github.com/ngkeeper/ngkeeper/shared/internal/intent"
)

// Terraform replaces a sleeping group with one born at the sleeping sizes. That group takes over the old one's record.

const (
	// bornLate allows for a replacement that was planned at night and made in the morning.
	bornLate = time.Hour
	// newFor is how long after its creation a group's predecessors are still looked for.
	newFor = 7 * day
)

// NeedsPredecessors reports whether Make could use the memories of the other nodegroups with the same base name.
func NeedsPredecessors(in Input) bool {
	m := in.Enforce.forNodegroup(in.Nodegroup)
	return in.ASG != nil && intent.BaseName(in.Key.Name) != in.Key.Name && in.Now.Sub(in.Nodegroup.Created) < newFor &&
		m.Away == nil && !m.SeenAwake && len(m.Spent) == 0
}

// legacy is the record that a newer group may take over. It is empty if there is nothing to give back,
// and nil if nothing is known of the group's own sizes.
func (m EnforceMemory) legacy(heir *fleet.Nodegroup) *Away {
	switch record, created := m.Away, heir.Created; {
	case !m.sameKind(heir):
		return nil
	case m.Predecessor != nil:
		return m.Predecessor
	case record != nil && record.WakePending && record.Saved.Desired != nil && (record.Due.IsZero() || created.Before(record.Due.Add(bornLate))):
		return record
	case record != nil && record.Born, !m.SeenAwake && len(m.Spent) == 0:
		return nil
	case len(m.Spent) > 0 && created.Before(m.Spent[len(m.Spent)-1].At.Add(bornLate)):
		last := m.Spent[len(m.Spent)-1]
		return &Away{Saved: fleet.SomeSizes{Min: &last.Tag.Min, Desired: &last.Tag.Desired, Max: &last.Tag.Max}, WakePending: true, Left: last.Left, Tag: last.Tag}
	}
	return &Away{}
}

// takeOver gives the predecessor's record if the group was born with the sizes that the predecessor was left with.
func (m *EnforceMemory) takeOver(g group, p period) (record *Away, hadPredecessor bool) {
	live, legacy := g.ASG.Sizes, m.Predecessor
	earlier := filter(g.Predecessors, func(other EnforceMemory) bool { return other.Created.Before(g.Nodegroup.Created) })
	if len(earlier) > 0 {
		newest := slices.MaxFunc(earlier, func(a, b EnforceMemory) int { return a.Created.Compare(b.Created) })
		legacy = cmp.Or(legacy, newest.legacy(g.Nodegroup))
	}
	if legacy == nil || !legacy.WakePending || len(m.Spent) > 0 {
		return nil, legacy != nil
	}
	if !sameBounds(live, legacy.Left) && (legacy.knowsLeft(g.selfManaged()) || !p.away()) {
		return nil, true
	}
	record = new(*legacy)
	record.Left, record.Tagged = live, false
	record.Tag = cmp.Or(record.Tag, tagOf(record.Saved, live))
	return record, true
}
