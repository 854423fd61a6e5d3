package render

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/ngkeeper/ngkeeper/shared/internal/cli/edit"
	"github.com/ngkeeper/ngkeeper/shared/internal/cli/intentdir"
	"github.com/ngkeeper/ngkeeper/shared/internal/cli/preview"
	"github.com/ngkeeper/ngkeeper/shared/internal/cli/screen"
	"github.com/ngkeeper/ngkeeper/shared/internal/intent"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan"
)

// Plan shows the edits to parameters, and what the functions would then do.
func Plan(out *screen.Screen, edits []edit.Edit, f *preview.Fleet) {
	planBody(out, edits, f)
	out.Styledf(screen.Bold, "%s", planSummary(edits, f))
}

var (
	indentedSign = regexp.MustCompile(`(?m)^( +)([-+~!]) `)
	backticks    = regexp.MustCompile("`+")
)

// PlanMarkdown is Plan for a pull request. All text that others wrote is inside one code block.
func PlanMarkdown(w io.Writer, edits []edit.Edit, f *preview.Fleet) error {
	var text strings.Builder
	planBody(screen.New(&text, false), edits, f)
	page := "### ngkeeper\n\n" + planSummary(edits, f) + "\n"
	if body := strings.TrimSpace(text.String()); body != "" {
		fence := "```"
		for _, run := range backticks.FindAllString(body, -1) {
			fence = max(fence, run+"`")
		}
		// A diff block colours the lines that have their sign in the first column.
		page += "\n" + fence + "diff\n" + indentedSign.ReplaceAllString(body, "$2$1 ") + "\n" + fence + "\n"
	}
	_, err := io.WriteString(w, page)
	return err
}

func planBody(out *screen.Screen, edits []edit.Edit, f *preview.Fleet) {
	if len(edits) > 0 {
		out.Styledf(screen.Bold, "Parameters")
		for _, e := range edits {
			showEdit(out, e)
		}
		out.Blank()
	}
	for _, g := range f.Groups {
		if len(g.Steps)+len(g.Findings)+len(g.Notes) == 0 {
			continue
		}
		heading(out, g)
		steps(out, g.Steps)
		// The steps say all that a Drifted finding does.
		findings(out, "  ", f.Now, slices.DeleteFunc(slices.Clone(g.Dated), func(f preview.Finding) bool { return f.Reason == plan.Drifted }))
		notes(out, g.Notes)
		out.Blank()
	}
	if len(f.Findings) > 0 {
		findings(out, "", f.Now, f.Findings)
		out.Blank()
	}
}

func showEdit(out *screen.Screen, e edit.Edit) {
	look := map[edit.Action]screen.Cell{
		edit.Create: {Text: "+", Style: screen.Green}, edit.Update: {Text: "~", Style: screen.Yellow}, edit.Delete: {Text: "-", Style: screen.Red},
		edit.Keep: {Text: " "}, edit.Refuse: {Text: "!", Style: screen.Red},
	}[e.Action]
	out.Styledf(look.Style, "  %s %s %s", look.Text, e.Action, e.ID)
	for _, note := range e.Notes {
		out.Linef("      %s", note)
	}
	// A deletion takes the parameter's history with it, so the plan may be the last copy of its text.
	if e.Action != edit.Update && e.Action != edit.Delete {
		return
	}
	lines := func(doc *intent.Document) []byte {
		if doc == nil {
			return nil
		}
		return []byte(strings.TrimSuffix(intentdir.Clean(doc.Text), "\n") + "\n")
	}
	_, hunks, _ := strings.Cut(string(diff.Diff("saved", lines(e.Before), "file", lines(e.After))), "\n@@")
	for line := range strings.SplitSeq(hunks, "\n") {
		if strings.HasPrefix(line, "-") || strings.HasPrefix(line, "+") {
			out.Styledf(screen.Faint, "      %s %s", line[:1], line[1:])
		}
	}
}

// Hazard says why a push is refused, and how to make it all the same.
func Hazard(h *edit.Hazard) string {
	return fmt.Sprintf("The functions act on each write as it lands, and after this one %s could get a step that the plan does not show: %s. Push it apart from %s, and read each plan.",
		h.Nodegroup, Changes(h.Step.Action, h.Step.Changes), list(h.Others))
}

func planSummary(edits []edit.Edit, f *preview.Fleet) string {
	var work []string
	if writes := len(edit.InOrder(edits, f.Now)); writes > 0 {
		work = append(work, Count(writes, "parameter")+" to write")
	}
	if n := f.Steps(); n > 0 {
		work = append(work, Count(n, "step"))
	}
	summary := "Plan: " + strings.Join(work, ", ") + "."
	switch {
	case len(work) > 0:
	case f.Complete():
		summary = "Nothing to write."
	default:
		summary = "No steps in what could be read."
	}
	now, held := f.Removes()
	if now > 0 {
		summary += fmt.Sprintf(" It removes %s.", plan.Nodes(now))
	}
	if held > 0 {
		summary += fmt.Sprintf(" Steps that are held would remove %s.", plan.Nodes(held))
	}
	if n := len(f.MayShrink()); n > 0 {
		summary += fmt.Sprintf(" %s may shrink later, which cannot be planned yet.", Count(n, "nodegroup"))
	}
	return summary + " " + tally(f)
}
