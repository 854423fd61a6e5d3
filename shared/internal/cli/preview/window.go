package preview

import (
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/intent"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan"
)

// noteNewWindows tells of the windows that docs adds to the saved intent and that may remove nodes, since they have no
// step until they open.
func (g *Group) noteNewWindows(saved, docs intent.Set, now time.Time) {
	if g.ASG == nil {
		return
	}
	known, _ := g.enforcedWindows(saved, now)
	windows, document := g.enforcedWindows(docs, now)
	live := g.ASG.Sizes.Desired
	for _, window := range windows {
		fewest := live
		for _, size := range []*int{window.Size.Desired, window.Size.Max} {
			if size != nil {
				fewest = min(fewest, *size)
			}
		}
		isNew := !slices.ContainsFunc(known, func(other intent.Window) bool { return reflect.DeepEqual(other, window) })
		if isNew && fewest < live && window.Size.ShrinkFrom != nil {
			g.newWindowShrinks = true
			g.Notes = append(g.Notes, fmt.Sprintf("the window %s of %s may take it from %s to %d", window.Name, document, plan.Nodes(live), fewest))
		}
	}
}

func (g *Group) enforcedWindows(docs intent.Set, now time.Time) ([]intent.Window, intent.ID) {
	schedules := docs.Merge(g.Key, g.Nodegroup, now).Schedules
	if schedules.Doc == nil || schedules.Doc.ReportOnly() {
		return nil, ""
	}
	return schedules.Value, schedules.Doc.ID
}
