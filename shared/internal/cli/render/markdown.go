package render

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ngkeeper/ngkeeper/shared/internal/cli/intentdir"
	"github.com/ngkeeper/ngkeeper/shared/internal/cli/screen"
)

const (
	// mostBytes leaves room in a GitHub comment, which holds 65,536 characters, for a pipeline's own lines.
	mostBytes = 60_000
	// mostLinesInOrder is as much as a reviewer will read to the end.
	mostLinesInOrder = 100
)

// entry is a part of a plan that stands by itself.
type entry struct {
	// account is set in the plan for a tree.
	account *intentdir.Dir
	weight  weight
	show    func(*screen.Screen)
}

// weight is how much a reviewer needs to see an entry, the most first.
type weight int

const (
	stopsThePush weight = iota
	removesNodes
	sumsUp
	takesAway
	needsALook
	routine
	// layout is a heading or a gap, which makes sense only in the entries' own order.
	layout
)

// showAll names the account wherever it changes.
func showAll(out *screen.Screen, entries []entry) {
	for i := range entries {
		showAt(out, entries, i)
	}
}

func showAt(out *screen.Screen, entries []entry, i int) {
	if account := entries[i].account; account != nil && (i == 0 || entries[i-1].account != account) {
		AccountHeading(out, account, true)
	}
	entries[i].show(out)
}

var (
	indentedSign = regexp.MustCompile(`(?m)^( +)([-+~!]) `)
	backticks    = regexp.MustCompile("`+")
)

// markdown gives a page that fits a comment. All text that others wrote is inside one code block.
func markdown(summary string, entries []entry) string {
	page := "### ngkeeper\n\n" + summary + "\n"
	body, fence, shown := fit(entries)
	if shown < len(entries) || strings.Count(body, "\n") > mostLinesInOrder {
		entries = slices.DeleteFunc(slices.Clone(entries), func(e entry) bool { return e.weight == layout })
		slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(a.weight, b.weight) })
		body, fence, shown = fit(entries)
		page += "\nThis is long, so whatever fails or takes something away comes first.\n"
	}
	if rest := entries[shown:]; len(rest) > 0 {
		risky := slices.DeleteFunc(slices.Clone(rest), func(e entry) bool { return e.weight > takesAway || e.weight == sumsUp })
		page += fmt.Sprintf("\n**%d of %d items do not fit here, %d of them of that kind.** The text output has them all.\n", len(rest), len(entries), len(risky))
	}
	if body = strings.TrimRight(body, "\n"); body != "" {
		// A diff block colours the lines that have their sign in the first column.
		page += "\n" + fence + "diff\n" + indentedSign.ReplaceAllString(body, "$2$1 ") + "\n" + fence + "\n"
	}
	return page
}

// fit shows as many entries as there is room for, and gives a fence that none of them can close.
func fit(entries []entry) (body, fence string, shown int) {
	var all strings.Builder
	for fence = "```"; shown < len(entries); shown++ {
		var one strings.Builder
		showAt(screen.New(&one, false), entries, shown)
		longer := fence
		for _, run := range backticks.FindAllString(one.String(), -1) {
			longer = max(longer, run+"`")
		}
		if all.Len()+one.Len()+2*len(longer) > mostBytes {
			break
		}
		all.WriteString(one.String())
		fence = longer
	}
	return all.String(), fence, shown
}
