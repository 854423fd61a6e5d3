package sizes

import (
	"slices"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/intent"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan/timetable"
)

// NewFor is how long after its creation a group may still turn out to be a replacement.
const NewFor = 7 * 24 * time.Hour

// firstSight gives the saved sizes of a group that has no record and has never been seen at its own sizes, or nil
// if the live sizes are its own.
func firstSight(in Input, p period) *SavedSizes {
	live, first := in.live(), len(in.predecessors()) == 0
	createdAway := in.Nodegroup.Created.After(p.Since)
	switch {
	case p.Kind == timetable.InWindow && (createdAway || looksLikeWindow(in, p.Document)):
		return &SavedSizes{Phase: InWindow, Document: p.Document.ID, CreatedAsleep: createdAway && first, LastSet: live}
	case first && foundAsleep(in, p):
		return &SavedSizes{Phase: Asleep, Document: in.Intent.Sleep.Doc.ID, CreatedAsleep: true, LastSet: live}
	}
	return nil
}

// sleeps reports whether the group has a sleep that is enforced.
func sleeps(in Input) bool {
	from := in.Sources[intent.FieldSleep]
	return from.Doc != nil && !from.Reported && !in.Intent.Sleep.Value.Never
}

// foundAsleep reports whether the group has sleeping sizes that may not be its own. Terraform may have copied them
// from a sleeping group, in a plan that was applied at any hour. Or they were saved in a table that is lost.
func foundAsleep(in Input, p period) bool {
	nodes, created := in.Intent.Sleep.Value.Nodes, in.Nodegroup.Created
	if !sleeps(in) || in.live() != sleepingSizes(in, nodes) {
		return false
	}
	doc := in.Intent.Sleep.Doc
	// Only a first version shows that the sleep is newer than the group.
	copied := (doc.Version > 1 || created.After(doc.Modified)) && in.Now.Sub(created) < NewFor
	lost := in.TagsFull && in.Now.Sub(doc.Modified) >= intent.ConsentLasts
	return (p.Kind == timetable.Asleep && created.After(p.Since)) || ((copied || lost) && in.live().Desired == nodes)
}

// looksLikeWindow reports whether the live sizes are those that one of the document's windows would have left.
func looksLikeWindow(in Input, doc *intent.Document) bool {
	live, own := in.live(), doc.Spec.Size
	moved := func(window, own *int, live int) bool { return window != nil && *window != *own && *window == live }
	return slices.ContainsFunc(doc.Spec.Schedules, func(w intent.Window) bool {
		return moved(w.Size.Min, own.Min, live.Min) || moved(w.Size.Max, own.Max, live.Max) ||
			(w.Size.Desired != nil && w.Size.ShrinkFrom != nil && live.Desired <= *w.Size.Desired)
	})
}
