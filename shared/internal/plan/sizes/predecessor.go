package sizes

import (
	"cmp"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan/timetable"
)

// Terraform replaces a sleeping group with one that is created at the sleeping sizes. That group takes over the old
// one's saved sizes.

// createdLate is how long after its predecessor's wake-up a replacement can be made with no further sign that it is one.
const createdLate = time.Hour

// ForSuccessor gives the saved sizes that a replacement may take over. They are empty if there is nothing to give
// back, and nil if nothing is known of the group's own sizes.
func (m Memory) ForSuccessor() *SavedSizes {
	switch saved := m.Saved; {
	case m.Predecessor != nil:
		return m.Predecessor
	case saved.OwesDesired() && saved.Sizes.Desired != nil:
		return saved
	case saved != nil && saved.CreatedAsleep, !m.SeenAwake && len(m.Spent) == 0:
		return nil
	case len(m.Spent) > 0:
		last := m.Spent[len(m.Spent)-1]
		if !last.BoundsMoved { // The tag may be forged, and the group's own bounds are those that it was left with.
			last.Tag = atLeast(last.Tag, fleet.Sizes{Min: last.LastSet.Min, Max: last.LastSet.Max})
		}
		sizes := fleet.SomeSizes{Min: &last.Tag.Min, Desired: &last.Tag.Desired, Max: &last.Tag.Max}
		return &SavedSizes{Phase: InWindow, Sizes: sizes, Due: last.At, LastSet: last.LastSet, SetFrom: last.SetFrom, Tag: last.Tag}
	}
	return &SavedSizes{}
}

// NeverSeen reports whether nothing is known of the group's own sizes, so that a predecessor's could count.
func (m Memory) NeverSeen() bool { return m.Saved == nil && !m.SeenAwake && len(m.Spent) == 0 }

func (in Input) predecessors() []*SavedSizes {
	if in.Memory.Predecessor != nil {
		return []*SavedSizes{in.Memory.Predecessor}
	}
	return in.Predecessors
}

// takenOver gives the saved sizes that a group which has never been seen gets from its predecessor, or nil. If it may
// replace any of several, it gets the highest.
func takenOver(in Input, p period) (taken *SavedSizes) {
	for _, predecessor := range in.predecessors() {
		if takesOver(in, p, predecessor) {
			taken = new(joined(handedOn(in, p, *predecessor), taken))
		}
	}
	return taken
}

// handedOn makes a predecessor's saved sizes this group's.
func handedOn(in Input, p period, saved SavedSizes) SavedSizes {
	live := in.live()
	whole, _ := saved.Whole(live)
	saved.LastSet, saved.Due, saved.Tag, saved.Tagged = live, time.Time{}, cmp.Or(saved.Tag, whole), false
	saved.Sizes = higher(saved.Sizes, saved.onlyInTag(live)) // The predecessor may have had a bound back that this group lacks.
	if saved.SetFrom = (fleet.Sizes{}); p.Kind != timetable.InWindow && sleeps(in) {
		saved.Phase = Asleep
	}
	return saved
}

// takesOver reports whether the group was created with the sizes that its predecessor had while it was away.
func takesOver(in Input, p period, predecessor *SavedSizes) bool {
	if !predecessor.OwesDesired() {
		return false
	}
	live, was := in.live(), *predecessor
	// Its last resize may have been lost, or may have come after the replacement was planned.
	if live == was.SetFrom && live != (fleet.Sizes{}) && !sameBounds(live, was.Tag) {
		was.LastSet = live
	}
	switch {
	case sleeps(in) && live == sleepingSizes(in, in.Intent.Sleep.Value.Nodes):
		return true
	case !was.knowsLastSet(in.Nodegroup.SelfManaged):
		return p.away()
	case was.Due.IsZero() || in.Nodegroup.Created.Before(was.Due.Add(createdLate)):
		return sameBounds(live, was.LastSet)
	}
	// The apply that makes the replacement may also delete the timetable.
	slept := was.IsAsleep() || in.Nodegroup.Created.Sub(was.Due) < NewFor
	return was.Untouched(live) && (slept || !timetable.Of(in.Intent).Empty())
}
