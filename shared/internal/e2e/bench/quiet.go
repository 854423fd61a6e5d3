package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/e2e/budget"
)

// quietSweeps is how many are measured on each fleet. The tests count the calls of a whole rotation.
const quietSweeps = 5

// quietFleet is what was measured on a fleet that needs no repair.
type quietFleet struct {
	groups int
	// sweeps are in a row, by one instance.
	sweeps []swept
	// billed is what those sweeps used, all together.
	billed metered
	edit   budget.Calls
}

func (q quietFleet) wall() series {
	return each(q.sweeps, func(s swept) float64 { return s.wall.Seconds() })
}
func (q quietFleet) cpu() series {
	return each(q.sweeps, func(s swept) float64 { return s.cpu.Seconds() })
}
func (q quietFleet) shared() series {
	return each(q.sweeps, func(s swept) float64 { return float64(s.Shared) })
}
func (q quietFleet) writes() series {
	return each(q.sweeps, func(s swept) float64 { return float64(s.TableWrites) })
}
func (q quietFleet) inLambda() series {
	return each(q.sweeps, func(s swept) float64 { return s.inLambda(drift) })
}
func (q quietFleet) longestInLambda() swept {
	return q.sweeps[slices.Index(q.inLambda(), q.inLambda().max())]
}
func (q quietFleet) peakMiB() float64 { return q.sweeps[len(q.sweeps)-1].peakMiB }

// measureQuiet sweeps a settled fleet a few times, with the autoscaler at work, and then edits one group.
func measureQuiet(ctx context.Context, a *account) (q quietFleet, err error) {
	q.groups = a.Size()
	meter := startMeter(a.Sim)
	for i := range quietSweeps {
		if err := a.MoveDesired(i); err != nil {
			return q, err
		}
		s, err := a.sweep(ctx)
		if err != nil {
			return q, err
		}
		if s.InSync != q.groups || s.Published > 0 {
			return q, fmt.Errorf("a sweep of %d groups was not quiet: %+v", q.groups, s)
		}
		q.sweeps = append(q.sweeps, s)
	}
	if q.billed, err = meter.stop(a.stopFunctions()); err != nil {
		return q, err
	}
	q.edit, err = a.EditOneGroup(func() error { return a.deliver(ctx) })
	return q, err
}

// baselinePass is one pass of baseline/describe.
type baselinePass struct {
	invocation
	budget.Calls
	groups int
}

func measureBaseline(ctx context.Context, a *account) (baselinePass, error) {
	// It does not fit in drift's minute.
	in, err := a.start(ctx, "describe", a.server.URL, 5*time.Minute)
	if err != nil {
		return baselinePass{}, err
	}
	defer in.stop()
	a.TakeCalls()
	cost, err := in.invoke(ctx, a.ScheduledEvent())
	return baselinePass{cost, a.TakeCalls(), a.Size()}, err
}
