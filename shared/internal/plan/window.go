package plan

import (
	"cmp"
	"slices"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/intent"
)

// Edge is a window's opening or closing.
type Edge struct {
	Window string
	Opens  bool
	At     time.Time
}

// openWindow is the window in force.
type openWindow struct {
	intent.Window
	intent.WindowState
}

// windowAt gives the first window that is open, or nil, and the next edge of any.
func windowAt(g group) (open *openWindow, next *Edge) {
	if g.intent.Schedules.Doc == nil {
		return nil, nil
	}
	for _, window := range g.intent.Schedules.Value {
		state := window.At(g.Now)
		if !state.Next.IsZero() && (next == nil || state.Next.Before(next.At)) {
			next = &Edge{Window: window.Name, Opens: !state.Open, At: state.Next}
		}
		if state.Open && open == nil {
			open = &openWindow{window, state}
		}
	}
	return open, next
}

// windowTargets puts the window's sizes in place of its document's own.
func windowTargets(g group, window *openWindow, all targets, memory *EnforceMemory) targets {
	from, size := g.sources[intent.FieldSchedules], window.Size
	of := func(field intent.Field, value int, own *target) *target {
		from := from
		if own != nil {
			from.inPlace = own.source.inPlace
			if own.Document == from.doc.ID {
				from.inherited = cmp.Or(from.inherited, own.source.inherited)
			}
		}
		t := newTarget(g, field, value, from, "window "+window.Name)
		t.consent = consent{upTo: size.ShrinkFrom, given: window.Opened, window: true}
		return t
	}
	decides := func(choice intent.Choice[int]) bool {
		return choice.Doc != nil && slices.Contains(choice.Highest, from.doc.ID)
	}

	if size.Min != nil && decides(g.intent.Min) {
		all.min = of(intent.FieldMin, *size.Min, all.min)
	}
	if size.Max != nil && decides(g.intent.Max) {
		all.max = of(intent.FieldMax, *size.Max, all.max)
	}
	if size.Desired == nil {
		return all
	}
	t := of(intent.FieldDesired, *size.Desired, nil)
	t.makeRequest(string(from.doc.ID)+"#"+window.Name, window.Opened.Format(time.RFC3339), g.ASG.Sizes.Desired)
	if (all.desired.isPinned() && !decides(g.intent.Desired)) || g.intent.Desired.Conflict() {
		memory.Overruled = t.requestValue
		return all
	}
	if memory.Overruled == t.requestValue {
		t.source.inherited = cmp.Or(t.source.inherited, intent.FieldDesired)
	}
	all.desired = t
	return all
}

// looksAsleep reports whether the live sizes are those that one of the windows would have left.
func looksAsleep(g group) bool {
	live, own := g.ASG.Sizes, g.intent.Schedules.Doc.Spec.Size
	moved := func(window, own *int, live int) bool { return window != nil && *window != *own && *window == live }
	return slices.ContainsFunc(g.intent.Schedules.Value, func(w intent.Window) bool {
		return moved(w.Size.Min, own.Min, live.Min) || moved(w.Size.Max, own.Max, live.Max) ||
			(w.Size.Desired != nil && w.Size.ShrinkFrom != nil && live.Desired <= *w.Size.Desired)
	})
}
