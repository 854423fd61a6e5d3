package sizes

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
	"github.com/ngkeeper/ngkeeper/shared/internal/intent"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan/terms"
)

// A group that is away carries its saved sizes in a tag, so that it can wake without the table.

const (
	// removalShows is how long a tag that was removed may still appear in reads.
	removalShows = 5 * time.Minute
	// spentTrusted is how long a spent tag stays spent even on a group that is back at its sleeping desired size.
	spentTrusted = time.Hour
)

// ReadTag reads the group's saved sizes. ok is false if it has no such tag, or one that is not exactly min/desired/max.
func ReadTag(asg *fleet.ASG) (sizes fleet.Sizes, ok bool) {
	text, present := asg.Tags[intent.AwakeTag]
	if !present {
		return sizes, false
	}
	_, err := fmt.Sscanf(text.Value, "%d/%d/%d", &sizes.Min, &sizes.Desired, &sizes.Max)
	most := intent.MaxNodes
	if asg.Unit != fleet.Nodes {
		most = math.MaxInt32
	}
	valid := 0 <= sizes.Min && sizes.Min <= sizes.Desired && sizes.Desired <= sizes.Max && 1 <= sizes.Max && sizes.Max <= most
	return sizes, err == nil && valid && sizes.String() == text.Value
}

func (in Input) hasTag(sizes fleet.Sizes) bool {
	return in.ASG.Tags[intent.AwakeTag].Value == sizes.String()
}

// SpentTag is a value of the tag that wakes nothing: its sizes have been given back, or the group never left them.
type SpentTag struct {
	Tag fleet.Sizes `json:"tag"`
	// LastSet are the sizes that the group had while it was away, and BoundsMoved means that its own bounds are others.
	LastSet     fleet.Sizes `json:"left"`
	BoundsMoved bool        `json:"boundsMoved,omitempty"`
	// SetFrom are the sizes that it had before those, and Awake those that it was last known to have as its own.
	SetFrom fleet.Sizes `json:"found,omitzero"`
	Awake   fleet.Sizes `json:"awake,omitzero"`
	At      time.Time   `json:"at"`
	Removed bool        `json:"removed,omitempty"`
}

// holds reports whether the tag is still spent. Most nights have the same tag, so a restored table may remember
// tonight's as spent.
func (s SpentTag) holds(in Input, p period) bool {
	if s.Removed {
		return in.Now.Sub(s.At) < removalShows
	}
	return !s.looksAwayAgain(in) && !s.missedAnEdge(in, p)
}

// looksAwayAgain reports whether the group is back at the sizes that it had while away, or at sleeping ones.
func (s SpentTag) looksAwayAgain(in Input) bool {
	live := in.live()
	if !sameBounds(live, s.LastSet) { // Sleep may keep another number of nodes by now.
		return in.Intent.Sleep.Doc != nil && live == sleepingSizes(in, in.Intent.Sleep.Value.Nodes) && live.Max < s.Tag.Max
	}
	return s.BoundsMoved || (live.Desired <= s.LastSet.Desired && s.LastSet.Desired < s.Tag.Desired && in.Now.Sub(s.At) >= spentTrusted)
}

// missedAnEdge reports whether the timetable has turned since, and the group has become smaller than the tag.
func (s SpentTag) missedAnEdge(in Input, p period) bool {
	live := in.live()
	lowered := live.Min < min(s.Tag.Min, s.Awake.Min) || live.Max < min(s.Tag.Max, s.Awake.Max)
	return p.Since.After(s.At) && ((lowered && !in.Memory.Saved.OwesDesired()) || (live.Desired < s.Tag.Desired && !p.away()))
}

// spend keeps the two newest: the tag on the group, and one that could not be written over it.
func spend(spent []SpentTag, tag SpentTag) []SpentTag {
	others := slices.DeleteFunc(slices.Clone(spent), func(s SpentTag) bool { return s.Tag == tag.Tag })
	if others = others[max(0, len(others)-1):]; len(others) > 0 && !others[0].Removed {
		others[0].At = tag.At // The table has not missed this wake-up.
	}
	return append(others, tag)
}

// withAwake notes the sizes that the group has while awake. Only other bounds are a sign that it is away again.
func (s SpentTag) withAwake(own fleet.Sizes) SpentTag {
	s.Awake, s.BoundsMoved = own, !sameBounds(s.LastSet, own)
	return s
}

func awakeAt(spent []SpentTag, own fleet.Sizes) []SpentTag {
	spent = slices.Clone(spent)
	for i, s := range spent {
		spent[i] = s.withAwake(own)
	}
	return spent
}

// TagWrite puts the tag on the group, or takes it off.
type TagWrite struct {
	// Value is empty to take it off.
	Value    string
	Document intent.ID
	Source   terms.Source
	// Spent is to be remembered from this write until the resize that follows it is accepted.
	Spent []SpentTag
}

// Tag gives the write that the tag needs, or nil. ready is the resize that goes ahead now, if one does.
func (d Decision) Tag(in Input, ready *Move) *TagWrite {
	saved, spent := d.Memory.Saved, []SpentTag(nil)
	if ready != nil && ready.Saved != nil && (saved == nil || saved.Sizes.Desired == nil || saved.Tag != ready.Saved.Tag) {
		// Until EKS accepts the resize, the tag may hold an upgrade's extra nodes, and is no sign that the group went down.
		spent = slices.DeleteFunc(slices.Clone(d.Memory.Spent), func(s SpentTag) bool { return !in.hasTag(s.Tag) })
		spent = append(spent, SpentTag{Tag: ready.Saved.Tag, LastSet: ready.After, At: in.Now}.withAwake(ready.Before))
	}
	if ready != nil && ready.Saved != nil {
		saved = ready.Saved
	}
	_, present := in.ASG.Tags[intent.AwakeTag]
	switch {
	case saved == nil && ready != nil:
		return nil // Only one write can be pending, and the resize will still be under way.
	case saved == nil && present && !slices.ContainsFunc(d.Memory.Spent, func(s SpentTag) bool { return s.Removed && in.hasTag(s.Tag) }):
		return &TagWrite{Source: terms.SourceOf(cmp.Or(in.Intent.Sleep.Doc, in.Intent.Schedules.Doc))}
	case !saved.OwesDesired() || !d.period.away() || saved.Tag == (fleet.Sizes{}) || in.hasTag(saved.Tag):
		return nil
	}
	return &TagWrite{Value: saved.Tag.String(), Document: saved.Document, Source: d.period.source, Spent: spent}
}
