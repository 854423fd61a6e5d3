package sizes

import (
	"cmp"
	"encoding/json"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
	"github.com/ngkeeper/ngkeeper/shared/internal/intent"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan/timetable"
)

// Phase is where a group stands between leaving its own sizes and having them again.
type Phase int

// The phases.
const (
	// BoundsOwed means that desired is back, and that a bound must wait, as max does for the autoscaler.
	BoundsOwed Phase = iota
	// InWindow means that a window has moved the group, and that desired is still to be given back.
	InWindow
	// Asleep means that sleep has taken the group down, and that it has not been woken since.
	Asleep
)

// SavedSizes are the sizes that a group had before a window or sleep moved it.
type SavedSizes struct {
	Phase    Phase
	Document intent.ID
	// Sizes are those that are still to be given back. There are none for a group that was first seen away.
	Sizes fleet.SomeSizes
	// Due is when the group gets them back, or should have.
	Due time.Time
	// CreatedAsleep means that no sizes of the group's own are known, and that none may ever have been.
	CreatedAsleep bool
	// LastSet are the sizes that ngkeeper last left the group with, and SetFrom those that it found. If the call was
	// lost, the group still has the latter.
	LastSet, SetFrom fleet.Sizes
	// Tag is the copy for the group's tag. Tagged means that it has been written.
	Tag    fleet.Sizes
	Tagged bool
}

// OwesDesired reports whether the group has yet to get its nodes back. s may be nil.
func (s *SavedSizes) OwesDesired() bool { return s != nil && s.Phase != BoundsOwed }

// IsAsleep reports whether sleep has taken the group down. s may be nil.
func (s *SavedSizes) IsAsleep() bool { return s != nil && s.Phase == Asleep }

// wakesIn reports whether desired is given back although the group is still away. A window or a floor wakes a group
// that is asleep, and a floor that outlasts a window does not keep the nodes that the window took.
func (s *SavedSizes) wakesIn(p period) bool {
	return s.IsAsleep() || (p.Kind == timetable.Own && s.Sizes.Desired != nil && s.LastSet.Desired < *s.Sizes.Desired)
}

// Whole fills in, from the live sizes, the bounds that were not saved. ok is false if no desired size was.
func (s SavedSizes) Whole(live fleet.Sizes) (whole fleet.Sizes, ok bool) {
	if s.Sizes.Desired == nil {
		return whole, false
	}
	whole = fleet.Sizes{Min: *cmp.Or(s.Sizes.Min, &live.Min), Max: *cmp.Or(s.Sizes.Max, &live.Max)}
	whole.Desired = max(*s.Sizes.Desired, whole.Min)
	whole.Max = max(whole.Max, whole.Desired) // A document may leave room for more nodes than the saved max does.
	return whole, true
}

// onlyInTag gives the tag's bounds that are not saved, and that the group is below.
func (s SavedSizes) onlyInTag(live fleet.Sizes) (bounds fleet.SomeSizes) {
	if s.Sizes.Min == nil && live.Min < s.Tag.Min {
		bounds.Min = &s.Tag.Min
	}
	if s.Sizes.Max == nil && live.Max < s.Tag.Max {
		bounds.Max = &s.Tag.Max
	}
	return bounds
}

// Untouched reports whether the group is still as ngkeeper left it. Desired counts only if the bounds were not moved.
func (s SavedSizes) Untouched(live fleet.Sizes) bool {
	return sameBounds(live, s.LastSet) && (!sameBounds(s.LastSet, s.Tag) || live.Desired == s.LastSet.Desired)
}

// knowsLastSet is false for the oldest stored records, which have no tag either.
func (s SavedSizes) knowsLastSet(selfManaged bool) bool {
	return selfManaged || s.LastSet != (fleet.Sizes{}) || s.Tag != (fleet.Sizes{})
}

func (s SavedSizes) wokenByWindow() *SavedSizes {
	s.Phase = min(s.Phase, InWindow)
	return &s
}

// storedSizes is the stored format of SavedSizes.
type storedSizes struct {
	Document intent.ID       `json:"document"`
	Saved    fleet.SomeSizes `json:"saved"`
	Owed     bool            `json:"owed,omitempty"`
	Due      time.Time       `json:"due"`
	Asleep   bool            `json:"asleep,omitempty"`
	Born     bool            `json:"born,omitempty"`
	Left     fleet.Sizes     `json:"left,omitzero"`
	Found    fleet.Sizes     `json:"found,omitzero"`
	Tag      fleet.Sizes     `json:"tag,omitzero"`
	Tagged   bool            `json:"tagged,omitempty"`
}

// MarshalJSON writes the stored format.
func (s SavedSizes) MarshalJSON() ([]byte, error) {
	return json.Marshal(storedSizes{s.Document, s.Sizes, s.OwesDesired(), s.Due, s.IsAsleep(), s.CreatedAsleep, s.LastSet, s.SetFrom, s.Tag, s.Tagged})
}

// UnmarshalJSON reads the stored format.
func (s *SavedSizes) UnmarshalJSON(data []byte) error {
	var stored storedSizes
	err := json.Unmarshal(data, &stored)
	*s = SavedSizes{BoundsOwed, stored.Document, stored.Saved, stored.Due, stored.Born, stored.Left, stored.Found, stored.Tag, stored.Tagged}
	if stored.Asleep {
		s.Phase = Asleep
	} else if stored.Owed {
		s.Phase = InWindow
	}
	return err
}
