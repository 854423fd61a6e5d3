package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
)

const (
	apply, enforce, drift = fleet.Apply, fleet.Enforce, fleet.Drift

	// wholeCoreMB is the memory at which Lambda gives a function one whole core. With less, it gets its share.
	wholeCoreMB = 1769
	// readsFor is how many seconds of an invocation may go on shared calls.
	readsFor = 45
)

// memoryMB is what the stack gives each function.
var memoryMB = map[fleet.Function]float64{apply: 512, enforce: 1024, drift: 1024}

// inLambda estimates the seconds that a run would take with the function's share of a core, if no work overlapped a wait.
func (i invocation) inLambda(function fleet.Function) float64 {
	return i.wall.Seconds() + i.cpu.Seconds()*(wholeCoreMB/memoryMB[function]-1)
}

// busyRun is one invocation of apply or enforce that has a write to make to every group.
type busyRun struct {
	invocation
	function fleet.Function
	writes   int
}

// measureBusyWriters gives the built apply and enforce the sweep's requests after an edit that concerns the whole fleet.
func measureBusyWriters(ctx context.Context, a *account) (runs []busyRun, err error) {
	if err := a.EditAll("suspendedProcesses: [AZRebalance]\ntags: {team: platform}\nsize: {min: 9}"); err != nil {
		return nil, err
	}
	a.TakeDeliveries()
	if _, err := a.sweep(ctx); err != nil {
		return nil, err
	}
	requests := a.TakeDeliveries()
	for _, function := range []fleet.Function{apply, enforce} {
		at := slices.IndexFunc(requests, func(d awssim.Delivery) bool { return d.Target == string(function) })
		if at < 0 {
			return nil, fmt.Errorf("the sweep asked nothing of %s after an edit that concerns every group", function)
		}
		run := busyRun{function: function}
		if run.invocation, err = a.invoke(ctx, function, requests[at].Payload); err != nil {
			return nil, err
		}
		if run.writes = a.TakeCalls().Written; run.writes == 0 {
			return nil, fmt.Errorf("%s wrote nothing after an edit that concerns every group", run.function)
		}
		runs = append(runs, run)
	}
	return runs, nil
}

func (r *results) memoryTable() table {
	t := table{{"Function", "Memory", "Work", "Time", "CPU time", "Peak memory", "Time in Lambda, at most"}}
	add := func(function fleet.Function, work string, i invocation) {
		t = append(t, []string{
			string(function), format("%.0f MB", memoryMB[function]), work, format("%.1f s", i.wall.Seconds()),
			format("%.2f s", i.cpu.Seconds()), format("%.0f MiB", i.peakMiB), format("%.1f s", i.inLambda(function)),
		})
	}
	for _, run := range r.busy {
		add(run.function, format("Writes to %d groups", run.writes), run.invocation)
	}
	add(drift, "The longest quiet sweep of 3,000 groups", r.at(3000).longestInLambda().invocation)
	for _, d := range r.documents {
		add(drift, format("A sweep of %d groups with %d documents", d.groups, d.documents), d.invocation)
	}
	return t
}
