// Package export drafts intent for a fleet as it stands.
package export

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/ngkeeper/ngkeeper/shared/internal/cli/edit"
	"github.com/ngkeeper/ngkeeper/shared/internal/cli/intentdir"
	"github.com/ngkeeper/ngkeeper/shared/internal/cli/preview"
	"github.com/ngkeeper/ngkeeper/shared/internal/engine/account"
	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
	"github.com/ngkeeper/ngkeeper/shared/internal/intent"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan"
)

// Draft is the document for one name, which all generations of a nodegroup share.
type Draft struct {
	ID intent.ID
	// Text is empty if there is to be no file.
	Text string
	// Omitted says why the sizes are left out, or why there is no file.
	Omitted string
}

// Drafts gives documents that would change no nodegroup if they were pushed now. before is the snapshot's own plan.
func Drafts(ctx context.Context, acct *account.Account, snapshot *preview.Snapshot, before *preview.Fleet) ([]Draft, error) {
	generations := map[intent.ID][]preview.Group{}
	for _, g := range before.Groups {
		if g.Nodegroup != nil && g.Nodegroup.OptedOut {
			continue
		}
		if g.Nodegroup == nil || !slices.Contains([]fleet.Status{fleet.Deleting, fleet.DeleteFailed, fleet.CreateFailed}, g.Nodegroup.Status) {
			generations[idOf(g.Key)] = append(generations[idOf(g.Key)], g)
		}
	}
	var drafts []Draft
	var files []intentdir.File
	for _, id := range slices.Sorted(maps.Keys(generations)) {
		d := draft(id, generations[id], snapshot.Intent.Get(id))
		if drafts = append(drafts, d); d.Text != "" {
			files = append(files, intentdir.File{ID: id, Text: d.Text})
		}
	}

	// The planner has the last word: a named document outranks others, and could undo what they ask for.
	edits, err := edit.ForFiles(ctx, acct, snapshot.Intent, files, func(int) {})
	if err != nil {
		return nil, err
	}
	dropped := map[intent.ID]string{}
	for i, g := range snapshot.Plan(ctx, edit.Applied(snapshot.Intent, edits)).Groups {
		switch was := before.Groups[i].Plan; {
		case addsWork(was, g.Plan):
			dropped[idOf(g.Key)] = "a document would clash with the intent that covers it now"
		case overrides(was, g.Plan):
			dropped[idOf(g.Key)] = "a document would override intent that it has not reached"
		}
	}
	for _, e := range edits {
		if e.Action == edit.Refuse {
			dropped[e.ID] = "Terraform manages its document"
		}
	}
	for i, d := range drafts {
		if why := dropped[d.ID]; why != "" {
			drafts[i] = Draft{ID: d.ID, Omitted: why}
		}
	}
	return drafts, nil
}

func idOf(key fleet.Key) intent.ID { return intent.ID(key.Cluster + "/" + intent.BaseName(key.Name)) }

func draft(id intent.ID, generations []preview.Group, saved *intent.Document) Draft {
	switch {
	case !fleet.ValidName(strings.ReplaceAll(id.Name(), ".", "-")):
		return Draft{ID: id, Omitted: "a document cannot be named after it: cover it with match"}
	case slices.ContainsFunc(generations, func(g preview.Group) bool { return g.State == plan.Unknown }):
		return Draft{ID: id, Omitted: "it could not be read"}
	case saved != nil && holdsMore(saved):
		return Draft{ID: id, Omitted: "its saved document holds more than export writes, and a push would drop that"}
	}
	d := Draft{ID: id, Omitted: whyNoSizes(generations)}
	if !slices.ContainsFunc(generations, func(g preview.Group) bool {
		return g.ASG == nil || !slices.Contains(g.ASG.Suspended, fleet.AZRebalance)
	}) {
		d.Text = "suspendedProcesses: [AZRebalance]\n"
	}
	if d.Omitted == "" {
		sizes := generations[0].ASG.Sizes
		d.Text += fmt.Sprintf("size:\n  min: %d\n  max: %d\n", sizes.Min, sizes.Max)
	} else if saved != nil && saved.Spec.Size != (intent.Size{}) {
		d.Text = "" // A push would drop the saved sizes.
	}
	return d
}

func holdsMore(doc *intent.Document) bool {
	if doc.Invalid() {
		return true
	}
	rest := *doc.Spec
	rest.Version, rest.Size.Min, rest.Size.Max = nil, nil, nil
	if slices.Equal(rest.SuspendedProcesses, []fleet.Process{fleet.AZRebalance}) {
		rest.SuspendedProcesses = nil
	}
	return !reflect.DeepEqual(rest, intent.Spec{})
}

func whyNoSizes(generations []preview.Group) string {
	for _, g := range generations {
		switch first := generations[0].ASG; {
		case g.Nodegroup.Status.Passing():
			return "it is " + string(g.Nodegroup.Status)
		case g.ASG == nil:
			return "it has no Auto Scaling group"
		case g.Enforce.Memory.Pending != nil:
			return "it is being resized"
		case g.Asleep, g.ASG.Sizes.Max == 0:
			return "it is asleep"
		case g.NextEdge != nil:
			return "it has a schedule, which named bounds would override"
		case g.ASG.Sizes.Min != first.Sizes.Min || g.ASG.Sizes.Max != first.Sizes.Max:
			return "its generations have different bounds"
		}
	}
	return ""
}

// overrides reports whether after lacks a value that before wants: the live one has taken its place.
func overrides(before, after plan.Plan) bool {
	return slices.ContainsFunc(before.Values, func(was plan.Value) bool {
		return !slices.ContainsFunc(after.Values, func(v plan.Value) bool { return v.Field == was.Field && v.Key == was.Key && v.Wanted == was.Wanted })
	})
}

// addsWork reports whether after has a change, or a finding for a person, that before lacks.
func addsWork(before, after plan.Plan) bool {
	known := map[plan.Change]bool{}
	for _, step := range before.Steps {
		for _, change := range step.Changes {
			known[change] = true
		}
	}
	for _, step := range after.Steps {
		if slices.ContainsFunc(step.Changes, func(change plan.Change) bool { return !known[change] }) {
			return true
		}
	}
	return slices.ContainsFunc(after.Findings, func(f plan.Finding) bool {
		// Poor health is there either way, but is reported only once a document covers the nodegroup.
		aboutIntent := f.Reason.NeedsPerson() && f.Field != ""
		return aboutIntent && !slices.ContainsFunc(before.Findings, func(was plan.Finding) bool { return was.Identity() == f.Identity() })
	})
}
