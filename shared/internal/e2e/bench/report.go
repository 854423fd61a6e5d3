package main

import (
	"slices"
	"strings"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/e2e/budget"
	"github.com/ngkeeper/ngkeeper/shared/internal/engine"
)

// results holds every measurement of one run.
type results struct {
	// quiet has a fleet for each of quietSizes.
	quiet            []quietFleet
	baseline         baselinePass
	first            []swept
	wake             time.Duration
	cold             coldStarts
	documentPerGroup []documentSweep
	documentLimit    documentSweep
}

func (r *results) at(groups int) quietFleet { return r.quiet[slices.Index(quietSizes, groups)] }

type target struct {
	measure, limit, result string
	holds                  bool
}

func (r *results) targets() []target {
	at30, at200, at300, at3000 := r.at(30), r.at(200), r.at(300), r.at(3000)
	meanCalls := max(at300.shared().mean()/300, at3000.shared().mean()/3000)
	mostCalls := max(at300.shared().max()/300, at3000.shared().max()/3000)
	longestFirst := each(r.first, func(s swept) float64 { return s.wall.Seconds() }).max()
	largestPeak := max(at3000.peakMiB(), r.first[len(r.first)-1].peakMiB)
	cpuGrowth, memoryGrowth := at3000.cpu().median()/at300.cpu().median(), at3000.peakMiB()/at300.peakMiB()
	coldWall, bareWall := r.cold.medians(func(i invocation) float64 { return i.wall.Seconds() * 1000 })
	coldCPU, bareCPU := r.cold.medians(func(i invocation) float64 { return i.cpu.Seconds() * 1000 })
	return []target{{
		"Shared calls per group in a quiet sweep, from 300 groups up",
		format("%.2f on average, %.2f in any one", budget.MeanCallsPerGroup, budget.MostCallsPerGroup),
		format("%.3f on average, %.3f in any one", meanCalls, mostCalls),
		meanCalls <= budget.MeanCallsPerGroup && mostCalls <= budget.MostCallsPerGroup,
	}, {
		"The longest quiet sweep of 3,000 groups", format("25 s, %d table writes", budget.MostTableWrites(3000)),
		format("%.1f s, %.0f table writes", at3000.wall().max(), at3000.writes().max()),
		at3000.wall().max() <= 25 && int(at3000.writes().max()) <= budget.MostTableWrites(3000),
	}, {
		"Reading 3,000 groups into an empty table", format("%d sweeps, each under %.0f s", budget.FirstSweeps, engine.Timeout.Seconds()),
		format("%d sweeps, the longest %.1f s", len(r.first), longestFirst),
		len(r.first) <= budget.FirstSweeps && longestFirst < engine.Timeout.Seconds(),
	}, {
		"drift's peak memory at 200 and 3,000 groups", "40 and 128 MiB", format("%.0f and %.0f MiB", at200.peakMiB(), largestPeak),
		at200.peakMiB() <= 40 && largestPeak <= 128,
	}, {
		"CPU time and memory, from 300 groups to 3,000", "10 times each", format("%.1f and %.1f times", cpuGrowth, memoryGrowth),
		cpuGrowth <= 10 && memoryGrowth <= 10,
	}, {
		"Calls for one edit to one group, among 30 and 3,000", "the same",
		format("%d and %d, of which %d and %d are shared", at30.edit.Total(), at3000.edit.Total(), at30.edit.Shared, at3000.edit.Shared),
		at30.edit == at3000.edit,
	}, {
		"300 groups waking at the same minute", format("%.0f minutes", budget.WakeWithin.Minutes()), format("%.1f minutes", r.wake.Minutes()),
		r.wake <= budget.WakeWithin,
	}, {
		"Cold start, against a function that only creates the clients", "1.5 times",
		format("%.2f times: %.1f ms against %.1f (CPU %.1f against %.1f)", coldWall/bareWall, coldWall, bareWall, coldCPU, bareCPU),
		coldWall <= 1.5*bareWall,
	}, {
		format("A quiet sweep of %d groups with %d documents", r.documentLimit.groups, r.documentLimit.documents), "all that is due is read",
		format("%.1f s, %.2f s of CPU", r.documentLimit.wall.Seconds(), r.documentLimit.cpu.Seconds()), r.documentLimit.fits(),
	}}
}

func targetTable(targets []target) table {
	t := table{{"Measure", "Limit", "Measured", "Holds"}}
	for _, target := range targets {
		t = append(t, []string{target.measure, target.limit, target.result, yesOrNo(target.holds)})
	}
	return t
}

func yesOrNo(yes bool) string {
	if yes {
		return "yes"
	}
	return "**no**"
}

func (r *results) sweepTable() table {
	t := table{{"Groups", "Shared calls", "Per group", "Table read units", "Table writes", "Time", "CPU time", "Peak memory"}}
	for _, q := range r.quiet {
		t = append(t, []string{
			count(q.groups), format("%.0f", q.shared().mean()), format("%.3f", q.shared().mean()/float64(q.groups)),
			count(q.billed.readUnits / len(q.sweeps)), format("%.0f", q.writes().max()),
			format("%.1f s", q.wall().median()), format("%.2f s", q.cpu().median()), format("%.0f MiB", q.peakMiB()),
		})
	}
	b := r.baseline
	return append(t, []string{
		"Baseline, " + count(b.groups), count(b.Shared), format("%.3f", float64(b.Shared)/float64(b.groups)), "", "",
		format("%.1f s", b.wall.Seconds()), format("%.2f s", b.cpu.Seconds()), format("%.0f MiB", b.peakMiB),
	})
}

func (r *results) documentTable() table {
	t := table{{"Groups and documents", "Shared calls", "Time", "CPU time", "Peak memory", "Fits"}}
	for _, d := range r.documentPerGroup {
		t = append(t, []string{
			count(d.groups), count(d.Shared), format("%.1f s", d.wall.Seconds()), format("%.2f s", d.cpu.Seconds()), format("%.0f MiB", d.peakMiB), yesOrNo(d.fits()),
		})
	}
	return t
}

// String gives the tables of docs/performance.md.
func (r *results) String() string {
	return strings.Join([]string{
		"## Targets\n", targetTable(r.targets()).String(), "## A quiet sweep\n", r.sweepTable().String(),
		"## One document per group\n", r.documentTable().String(), "## The monthly bill\n", billTable(r.quiet).String(),
	}, "\n")
}
