//go:build bench

package main

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/e2e/budget"
	"github.com/ngkeeper/ngkeeper/shared/internal/engine"
	"github.com/ngkeeper/ngkeeper/shared/internal/intent"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
)

// loadRow is a target that was measured with overlapping instances.
type loadRow struct {
	target
	burst budget.Burst
}

// loadCase measures some rows on a fleet of its own.
type loadCase struct {
	name    string
	groups  int
	opts    budget.Options
	measure func(t *testing.T, f *budget.Fleet) []loadRow
}

var loadCases = []loadCase{
	{"night of 300", 300, budget.Options{}, night("", budget.WakeWithin)},
	{"night of 3000", 3000, budget.Options{}, night("", budget.WakeAllWithin)},
	{"night among many documents", 300, budget.Options{OneDocument: true}, func(t *testing.T, f *budget.Fleet) []loadRow {
		check(t, f.AddUnderAll(299))
		return night(", with 300 documents under `_all`", budget.WakeWithin)(t, f)[1:]
	}},
	{"night at the limit on documents", 300, budget.Options{}, func(t *testing.T, f *budget.Fleet) []loadRow {
		check(t, f.AddDocuments(intent.MaxDocuments))
		return night(format(", with %d documents", intent.MaxDocuments), budget.WakeAllWithin/2)(t, f)
	}},
	{"denied", 360, budget.Options{}, sleepBesideDenied},
	{"pause", 300, budget.Options{}, pauseMidSleep},
	{"edit", 30, budget.Options{}, edit(false, budget.EditCalls)},
	{"edit with echoes", 30, budget.Options{}, edit(true, budget.EditCallsWithEchoes)},
	{"push", 30, budget.Options{DocumentPerGroup: true}, push(false, 30*budget.EditCalls)},
	{"push with echoes", 30, budget.Options{DocumentPerGroup: true}, push(true, 30*budget.EditCallsWithEchoes)},
	{"mass resize", 300, budget.Options{OneDocument: true}, massResize},
}

// TestLoad is the half of the benchmark that runs on a fake clock, which only a test can have.
func TestLoad(t *testing.T) {
	rows := make([][]loadRow, len(loadCases))
	t.Cleanup(func() { fmt.Printf("## Under load\n\n%s\n", loadTable(rows)) })
	for i, c := range loadCases {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) {
				c.opts.Overlapping = true
				f, err := budget.Settled(t.Context(), c.groups, c.opts)
				check(t, err)
				rows[i] = c.measure(t, f)
				for _, row := range rows[i] {
					if !row.met() {
						t.Errorf("%s: %s, with %d failed invocations. %v", row.measure, row.result, row.burst.Failed, row.burst.OverRate())
					}
				}
			})
		})
	}
}

func (r loadRow) met() bool { return r.holds && r.burst.OverRate() == nil && r.burst.Failed == 0 }

func loadTable(cases [][]loadRow) table {
	heading := []string{"Measure", "Limit", "Measured"}
	for _, limit := range budget.PeakLimits {
		heading = append(heading, format("%s peak (limit %.0f)", limit.Name, limit.PerSecond))
	}
	t := table{append(heading, "Holds")}
	for _, rows := range cases {
		for _, r := range rows {
			cells := []string{r.measure, r.limit, r.result}
			for _, limit := range budget.PeakLimits {
				cells = append(cells, format("%.0f", r.burst.Peak(limit.Service)))
			}
			t = append(t, append(cells, yesOrNo(r.met())))
		}
	}
	return t
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func span(d time.Duration) string {
	if d < 2*time.Minute {
		return format("%.0f s", d.Seconds())
	}
	return format("%.1f min", d.Minutes())
}

func timed(measure string, limit time.Duration, b budget.Burst) loadRow {
	return loadRow{target{measure, span(limit), span(b.Took), b.Took <= limit}, b}
}

func night(with string, limit time.Duration) func(*testing.T, *budget.Fleet) []loadRow {
	return func(t *testing.T, f *budget.Fleet) []loadRow {
		down, err := f.GoToSleep(t.Context())
		check(t, err)
		up, err := f.Wake(t.Context())
		check(t, err)
		woke := timed(format("%d groups waking%s", f.Size(), with), limit, up)
		if overdue := up.Found[plan.WakeOverdue]; overdue > 0 {
			woke.result, woke.holds = format("%s, %d `WakeOverdue`", woke.result, overdue), false
		}
		return []loadRow{timed(format("%d groups going to sleep%s", f.Size(), with), intent.ConsentLasts, down), woke}
	}
}

func sleepBesideDenied(t *testing.T, f *budget.Fleet) []loadRow {
	_, err := f.DenyGrowth(t.Context(), 60, 3*time.Minute)
	check(t, err)
	b, err := f.GoToSleep(t.Context())
	check(t, err)
	return []loadRow{timed(format("%d groups going to sleep, while 60 others are denied their growth", f.Size()-60), 2*engine.Timeout, b)}
}

func pauseMidSleep(t *testing.T, f *budget.Fleet) []loadRow {
	b, late, err := f.PauseMidSleep(t.Context())
	check(t, err)
	return []loadRow{{target{
		"From a pause until the last shrink of a mass sleep", span(budget.PauseWithin), span(max(late, 0)), late <= budget.PauseWithin && b.Resized < f.Size(),
	}, b}}
}

func counted(measure string, echoes bool, limit, calls int, b budget.Burst) []loadRow {
	if echoes {
		measure += ", with the echoes"
	}
	return []loadRow{{target{measure, count(limit), count(calls), calls <= limit}, b}}
}

func edit(echoes bool, limit int) func(*testing.T, *budget.Fleet) []loadRow {
	return func(t *testing.T, f *budget.Fleet) []loadRow {
		f.EnableTrail(echoes)
		b, err := f.Edit(t.Context())
		check(t, err)
		return counted("Shared calls for one edit to one group", echoes, limit, len(b.WritersCalls(2*awssim.UpdateTime)), b)
	}
}

func push(echoes bool, limit int) func(*testing.T, *budget.Fleet) []loadRow {
	return func(t *testing.T, f *budget.Fleet) []loadRow {
		f.EnableTrail(echoes)
		b, err := f.Push(t.Context(), t.TempDir())
		check(t, err)
		return counted("Shared calls for a push of 30 documents", echoes, limit, len(b.WritersCalls(2*awssim.UpdateTime)), b)
	}
}

func massResize(t *testing.T, f *budget.Fleet) []loadRow {
	f.EnableTrail(false)
	check(t, f.AddUnderAll(39))
	b, err := f.ResizeAll(t.Context())
	check(t, err)
	each := float64(len(b.WritersCalls(0))) / float64(f.Size())
	return []loadRow{{target{
		format("Shared calls for each of %d groups in a resize, with 40 documents under `_all`", f.Size()),
		count(budget.ResizeCalls), format("%.1f", each), each <= budget.ResizeCalls,
	}, b}}
}
