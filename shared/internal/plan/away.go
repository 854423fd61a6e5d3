package plan

import (
	"fmt"
	"strconv"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
	"github.com/ngkeeper/ngkeeper/shared/internal/intent"
)

// wakeDue is how long a wake-up may take before a person is told.
const wakeDue = 10 * time.Minute

// Away is the record of a group that is away from its own sizes.
type Away struct {
	Document intent.ID `json:"document"`
	// Saved holds the sizes that are still to be given back. It is empty for a group that was first seen asleep.
	Saved fleet.SomeSizes `json:"saved"`
	// WakePending means that desired has yet to be given back.
	WakePending bool `json:"owed,omitempty"`
	// Due is when the window closes, or closed.
	Due time.Time `json:"due"`
}

// phase is where a group stands between leaving its own sizes and having them again.
type phase int

const (
	atOwnSizes phase = iota
	inWindow
	// waking means that the window has closed and desired is still to be given back.
	waking
	// restoringBounds means that desired is back and a bound is not, as when max waits for the autoscaler.
	restoringBounds
)

func phaseOf(away *Away, window *openWindow) phase {
	switch {
	case away == nil:
		return atOwnSizes
	case window != nil:
		return inWindow
	case away.WakePending:
		return waking
	}
	return restoringBounds
}

// giveBack gives the targets that take the group back to its own sizes. It keeps the record's due time up to date, and
// forgets the bounds that a document decides.
func (m *EnforceMemory) giveBack(g group, window *openWindow, decided targets) (back targets) {
	phase := phaseOf(m.Away, window)
	if phase == atOwnSizes {
		return back
	}
	away := *m.Away
	m.Away = &away
	if phase == inWindow {
		away.Due = window.Next
		return back
	}
	if g.Now.Before(away.Due) {
		away.Due = g.Now // The window was removed, or its document deleted.
	}

	of := func(field intent.Field, value int) *target {
		t := newTarget(g, field, value, source{doc: g.intent.Document(away.Document)}, "window closed")
		t.Document, t.givenBack = away.Document, true
		return t
	}
	if decided.max != nil {
		away.Saved.Max = nil
	} else if saved := away.Saved.Max; saved != nil {
		back.max = of(intent.FieldMax, max(*saved, decided.min.or(1)))
	}
	if decided.min != nil {
		away.Saved.Min = nil
	} else if saved := away.Saved.Min; saved != nil {
		back.min = of(intent.FieldMin, *saved)
	}
	if phase == waking {
		live := g.ASG.Sizes
		desired := decided.desired.or(decided.min.or(min(back.min.or(live.Min), decided.max.or(back.max.or(live.Max)))))
		if away.Saved.Desired != nil && !decided.desired.isPinned() {
			desired = *away.Saved.Desired
		}
		back.wake = of(intent.FieldDesired, desired)
		back.wake.met = desired <= live.Desired
	}
	return back
}

// stillAsleep reports whether the group has fewer nodes than waking should leave it.
func stillAsleep(live fleet.Sizes, all targets) bool {
	ceiling, floor := all.max.or(live.Max), all.min.or(0)
	if all.min != nil && all.min.givenBack {
		floor = min(floor, ceiling)
	}
	pinnedAtZero := all.desired.isPinned() && all.desired.value == 0
	return live.Desired < max(min(all.wake.value, ceiling), floor) || (live.Desired == 0 && !pinnedAtZero)
}

// track keeps the record true to a settled live size.
func (m *EnforceMemory) track(g group, window *openWindow, all targets) {
	live := g.ASG.Sizes
	switch phase := phaseOf(m.Away, window); {
	case phase == waking || phase == restoringBounds:
		away := m.Away // giveBack has made this a copy of its own.
		if away.Saved.Min != nil && min(*away.Saved.Min, max(all.max.or(0), live.Max)) == live.Min {
			away.Saved.Min = nil
		}
		if away.Saved.Max != nil && all.max.value == live.Max {
			away.Saved.Max = nil
		}
		if phase == restoringBounds || !stillAsleep(live, all) {
			m.woken()
		}
	case phase == inWindow, m.SeenAwake, len(m.Decisions) == 0:
	case window != nil && g.sources[intent.FieldSchedules].enforced() && (g.Nodegroup.Created.After(window.Opened) || looksAsleep(g)):
		// A new group, or a lost table: the sizes are the window's, so there is nothing to save.
		m.Away = &Away{Document: g.intent.Schedules.Doc.ID, WakePending: true, Due: window.Next}
	default:
		m.SeenAwake = true
	}
	m.SeenAwake = m.SeenAwake && len(m.Decisions) > 0
}

// woken notes that desired has been given back. A saved bound may still be waiting.
func (m *EnforceMemory) woken() {
	m.SeenAwake = true
	if m.Away == nil {
		return
	}
	away := *m.Away
	away.WakePending, away.Saved.Desired = false, nil
	if m.Away = &away; away.Saved == (fleet.SomeSizes{}) {
		m.Away = nil
	}
}

// toSave is the record to store with a resize that is made in the window, or nil.
// Sizes are saved only with a resize. EKS refuses resizes during an upgrade, so they cannot include its extra nodes.
func toSave(g group, before *Away, window *openWindow, all targets) *Away {
	if window == nil || !g.sources[intent.FieldSchedules].enforced() {
		return nil
	}
	away, live := Away{}, g.ASG.Sizes
	if before != nil {
		away = *before
	}
	if away.WakePending && away.Saved.Desired == nil {
		return nil // It was first seen asleep, so none of its sizes are its own.
	}
	if !away.WakePending {
		away.Saved.Desired = &live.Desired
	}
	if all.min != nil && all.min.consent.window && away.Saved.Min == nil {
		away.Saved.Min = &live.Min
	}
	if all.max != nil && all.max.consent.window && away.Saved.Max == nil {
		away.Saved.Max = &live.Max
	}
	away.Document, away.WakePending, away.Due = g.intent.Schedules.Doc.ID, true, window.Next
	return &away
}

func checkOverdue(g group, away *Away, all targets) (out result) {
	live := g.ASG.Sizes
	if all.wake == nil || away == nil || !away.WakePending || !stillAsleep(live, all) {
		return out
	}
	finding := Finding{Reason: WakeOverdue, Field: intent.FieldSchedules, Document: away.Document, Wanted: all.wake.To, Live: strconv.Itoa(live.Desired)}
	switch {
	case max(all.wake.value, all.min.or(0), all.desired.or(0)) == 0:
		finding.Message = "The window has closed, and there is no size above zero to wake the group to."
		finding.Fix = "Set size.desired or size.min above zero, or scale the group up by hand."
	case g.Now.Sub(away.Due) >= wakeDue:
		finding.Message = fmt.Sprintf("The window closed at %s, and the group still has %s.", clockTime(away.Due), Nodes(live.Desired))
		finding.Fix = "Run ngkeeper status on the nodegroup to see what holds it: a pause, an update, a failure or a bound."
	default:
		return out
	}
	out.flag(finding)
	return out
}
