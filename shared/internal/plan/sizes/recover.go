package sizes

import (
	"cmp"
	"slices"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
	"github.com/ngkeeper/ngkeeper/shared/internal/intent"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan/timetable"
)

// recovered is what is known of the group's own sizes. Its fields are as in Memory.
type recovered struct {
	saved     *SavedSizes
	spent     []SpentTag
	sleptAt   time.Time
	seenAwake bool
}

// recoverSaved finds the saved sizes: in the table, in the tag, or with a predecessor. It never drops or lowers any.
func recoverSaved(in Input, all periods, trusted bool) recovered {
	found := recovered{in.Memory.Saved, in.Memory.Spent, in.Memory.SleptAt, in.Memory.SeenAwake}
	if !trusted {
		return found
	}
	followed, _ := all.followed(nil)
	if in.Memory.NeverSeen() {
		found.saved = takenOver(in, followed)
	}
	found = reconcileTagAndRecord(in, all[0], found)
	switch {
	case found.saved != nil:
		return found.revised(in, raisedByOthers(in, all[0], *found.saved))
	case !found.seenAwake:
		found.saved = firstSight(in, followed)
		found.seenAwake = found.saved == nil
	}
	return found
}

// revised puts other saved sizes in place. If the group's tag does not hold them, it is spent until it is rewritten.
func (r recovered) revised(in Input, saved SavedSizes) recovered {
	if tag, readable := ReadTag(in.ASG); readable && saved.OwesDesired() && saved.Tag != tag && (r.saved == nil || r.saved.Tag != saved.Tag || r.saved.Tagged) {
		saved.Tagged = false
		r.spent = []SpentTag{{Tag: tag, LastSet: saved.LastSet, BoundsMoved: !sameBounds(saved.LastSet, saved.Tag), At: in.Now}}
	}
	r.saved = &saved
	return r
}

// reconcileTagAndRecord joins the two copies. Either may be old or forged, so they can only raise each other.
func reconcileTagAndRecord(in Input, p period, found recovered) recovered {
	record, live := found.saved, in.live()
	tag, readable := ReadTag(in.ASG)
	readable = readable && !saysNothing(in, p, record, tag)
	spent := slices.ContainsFunc(found.spent, func(s SpentTag) bool {
		// A record whose own tag is still to be written is newer than the tag that it replaces.
		return s.Tag == tag && (s.holds(in, p) || (record.OwesDesired() && !record.Tagged && !s.Removed))
	})
	switch {
	case readable && record.OwesDesired() && record.Tag == tag:
		saved := *record
		restored := predatesSleep(in, saved)
		if saved.Tagged = true; restored || lacksBound(in, saved) {
			saved.Sizes = higher(saved.Sizes, savedInTag(in, p, tag).Sizes)
		}
		// Sleep leaves no min above the nodes that it keeps.
		if restored && live.Min <= in.Intent.Sleep.Value.Nodes {
			saved.LastSet = live
		}
		found.saved, found.spent = &saved, nil
	case readable && !spent:
		saved := savedInTag(in, p, tag)
		// A group that has left the tag's sizes may have been taken down tonight, and is not taken down twice.
		left := live != tag && !slices.ContainsFunc(found.spent, func(s SpentTag) bool { return s.Tag == tag && !s.Removed && !s.looksAwayAgain(in) })
		if saved.IsAsleep() && left && (found.sleptAt.IsZero() || found.sleptAt.Before(p.Since)) {
			found.sleptAt = in.Now
		}
		if record != nil {
			record = new(raisedByOthers(in, p, *record)) // The tag does not know which bounds ngkeeper set.
		}
		found.saved, found.spent = nil, nil
		found = found.revised(in, joined(saved, record))
		if was := in.Memory.Saved; was.OwesDesired() && was.Tagged && was.Tag != found.saved.Tag && found.spent != nil {
			// The read may be stale, and the record's own tag still on the group.
			own := found.spent[0]
			own.Tag = was.Tag
			found.spent = []SpentTag{own, found.spent[0]}
		}
	case record.OwesDesired() && record.Tag == (fleet.Sizes{}):
		saved := *record
		if !saved.knowsLastSet(in.Nodegroup.SelfManaged) {
			saved.LastSet = live
		}
		saved.Tag, _ = saved.Whole(live) // The oldest stored records have no tag.
		found.saved = &saved
	}
	return found
}

// saysNothing reports whether the tag would only pass off the sizes of a group that was created asleep as its own.
func saysNothing(in Input, p period, record *SavedSizes, tag fleet.Sizes) bool {
	if record == nil {
		return in.Memory.NeverSeen() && tag == in.live() && foundAsleep(in, p)
	}
	return record.IsAsleep() && record.CreatedAsleep && atLeast(tag, in.live()) == in.live()
}

// joined gives the higher of each size that the tag and the record have. The record may be nil.
func joined(tagged SavedSizes, record *SavedSizes) SavedSizes {
	if record == nil {
		return tagged
	}
	saved := tagged
	if record.OwesDesired() && record.Sizes.Desired != nil {
		saved = *record
		saved.Phase = max(saved.Phase, tagged.Phase)
	}
	saved.Sizes = higher(record.Sizes, tagged.Sizes)
	owedBounds := fleet.Sizes{Min: *cmp.Or(saved.Sizes.Min, new(0)), Max: *cmp.Or(saved.Sizes.Max, new(0))}
	saved.Tag = atLeast(atLeast(tagged.Tag, saved.Tag), owedBounds)
	return saved
}

func higher(a, b fleet.SomeSizes) fleet.SomeSizes {
	of := func(a, b *int) *int {
		if a == nil || (b != nil && *b > *a) {
			return b
		}
		return a
	}
	return fleet.SomeSizes{Min: of(a.Min, b.Min), Desired: of(a.Desired, b.Desired), Max: of(a.Max, b.Max)}
}

// atLeast gives the lowest valid sizes that are below neither.
func atLeast(a, b fleet.Sizes) fleet.Sizes {
	least := max(a.Min, b.Min)
	desired := max(a.Desired, b.Desired, least)
	return fleet.Sizes{Min: least, Desired: desired, Max: max(a.Max, b.Max, desired)}
}

// raisedByOthers saves a bound that someone else has set above the saved one, so that waking does not lower it.
func raisedByOthers(in Input, p period, saved SavedSizes) SavedSizes {
	if !saved.knowsLastSet(in.Nodegroup.SelfManaged) {
		return saved
	}
	// A backup of the table may predate the floor that is open.
	ownMin := []int{saved.LastSet.Min, saved.SetFrom.Min, p.Floor.Min.Nodes}
	ownMax := []int{saved.LastSet.Max, saved.SetFrom.Max, max(p.Floor.Min.Nodes, p.Floor.Max.Nodes)}
	live, raised := in.live(), fleet.Sizes{}
	if was := saved.Sizes.Min; was != nil && live.Min > *was && !slices.Contains(ownMin, live.Min) {
		saved.Sizes.Min, raised.Min = &live.Min, live.Min
	}
	if was := saved.Sizes.Max; was != nil && live.Max > *was && !slices.Contains(ownMax, live.Max) {
		saved.Sizes.Max, raised.Max = &live.Max, live.Max
	}
	if saved.OwesDesired() && saved.Tag != (fleet.Sizes{}) {
		saved.Tag = atLeast(saved.Tag, raised)
	}
	return saved
}

// predatesSleep reports whether sleep has lowered a bound since the record was stored, which makes the table a backup.
func predatesSleep(in Input, s SavedSizes) bool {
	return hasSleepingBounds(in) && (in.live().Max < s.LastSet.Max || (s.IsAsleep() && lacksBound(in, s)))
}

// lacksBound reports whether sleep or a window has put the group below a bound that only its tag has.
func lacksBound(in Input, s SavedSizes) bool {
	lacks := s.onlyInTag(in.live())
	return (lacks.Min != nil && (s.IsAsleep() || scheduledMin(in))) || (lacks.Max != nil && (s.IsAsleep() || scheduledMax(in)))
}

// savedInTag trusts the tag only to grow the group, since anyone who may tag the group could have written it.
func savedInTag(in Input, p period, tag fleet.Sizes) SavedSizes {
	live := in.live()
	saved := SavedSizes{Phase: InWindow, LastSet: live, Tag: tag, Tagged: true}
	if live.Desired > tag.Desired && (p.Kind == timetable.Asleep || p.Window.Size.ShrinkFrom != nil) {
		saved.Tag = atLeast(tag, live) // The nodes that may be about to go must come back too.
	}
	if saved.Sizes.Desired = new(saved.Tag.Desired); tag.Max > live.Max {
		saved.Sizes.Max = &tag.Max
	}
	// Min goes down only from where the timetable puts it. Sleep raises it to the nodes that it keeps.
	if tag.Min > live.Min || scheduledMin(in) || (hasSleepingBounds(in) && tag.Max >= live.Max && tag.Desired >= live.Desired) {
		saved.Sizes.Min = new(saved.Tag.Min)
	}
	if doc := cmp.Or(p.source.Doc, in.Intent.Sleep.Doc, in.Intent.Schedules.Doc); doc != nil {
		saved.Document = doc.ID
	}
	if p.Kind == timetable.Asleep || (p.Kind == timetable.Own && in.Intent.Sleep.Doc != nil) {
		saved.Phase = Asleep
	}
	if in.Brakes.ReportOnly {
		saved.Due = p.Since // Such a stack does not store this, so it cannot date it from when it was first seen.
	}
	return saved
}

// scheduledMin reports whether the live min is that of one of the group's windows or floors.
func scheduledMin(in Input) bool {
	isLive := func(least *int) bool { return least != nil && *least == in.live().Min }
	return slices.ContainsFunc(in.Intent.Schedules.Value, func(w intent.Window) bool { return isLive(w.Size.Min) }) ||
		slices.ContainsFunc(in.Intent.Floors, func(f intent.DocumentFloor) bool { return isLive(f.Size.Min) })
}

// scheduledMax reports whether the live max is that of one of the group's windows.
func scheduledMax(in Input) bool {
	return slices.ContainsFunc(in.Intent.Schedules.Value, func(w intent.Window) bool { return w.Size.Max != nil && *w.Size.Max == in.live().Max })
}
