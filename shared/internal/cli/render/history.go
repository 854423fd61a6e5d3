package render

import (
	"strconv"

	"github.com/ngkeeper/ngkeeper/shared/internal/aws/store"
	"github.com/ngkeeper/ngkeeper/shared/internal/cli/screen"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan"
)

// History shows one line for each value that a write changed.
func History(out *screen.Screen, entries []store.Entry) {
	rows := []screen.Row{screen.Cells(screen.Bold, "TIME", "NODEGROUP", "CHANGE", "DOCUMENT", "OUTCOME", "EVENT")}
	for _, entry := range entries {
		style := screen.Plain
		if entry.Outcome == plan.Failed || entry.Outcome == plan.Uncertain {
			style = screen.Red
		}
		at, key, outcome, event := Time(entry.At), entry.Key.String(), string(entry.Outcome), entry.Trigger
		for _, change := range entry.Changes {
			rows = append(rows, screen.Cells(style, at, key, Change(entry.Operation(), change), source(change.Document, change.Why), outcome, event))
			at, key, outcome, event = "", "", "", ""
		}
		if desired := entry.Sent.Desired; desired != nil && entry.After.Desired == entry.Before.Desired {
			rows = append(rows, screen.Cells(style, "", "", "desired "+strconv.Itoa(*desired)+", sent as it was read"))
		}
		if entry.Code+entry.Message != "" {
			rows = append(rows, screen.Cells(style, "", "", entry.Code+": "+entry.Message))
		}
	}
	out.Table("", rows...)
}
