// Package sizes decides a nodegroup's min, desired and max. It works in steps: each takes values and returns values,
// and only the last makes the next memory.
package sizes

import (
	"maps"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
	"github.com/ngkeeper/ngkeeper/shared/internal/intent"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan/terms"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan/timetable"
)

// Input is what sizes are decided from. No step changes it.
type Input struct {
	Now       time.Time
	Key       fleet.Key
	Nodegroup *fleet.Nodegroup
	ASG       *fleet.ASG
	Intent    intent.Merged
	// Sources say who decides each field, and what limits them.
	Sources map[intent.Field]terms.Source
	// Decided means that some document sets a size, schedules or sleep.
	Decided bool
	// TagsFull means that the group has no room for another tag.
	TagsFull bool
	Brakes   terms.Brakes
	Contest  terms.Contest
	// Base is the on-demand base that max can count on: the live one, or a lower one that apply is about to write.
	Base     int
	Underway Underway
	Memory   Memory
	// Predecessors are what earlier nodegroups with the same base name left, the newest first: see Memory.ForSuccessor.
	Predecessors []*SavedSizes
}

// Decision is what should be done about the sizes.
type Decision struct {
	terms.Report
	// Trusted is false if the live sizes cannot be acted on yet. There are then no resizes.
	Trusted bool
	// Period is the one that the group follows. It is Own where sleep may not take the group down.
	Period timetable.Period
	// Away means that the timetable is in force, or that sizes are still to be given back.
	Away bool
	// Resizes has at most one without a Hold.
	Resizes []Resize
	// InPlace has, for each field whose Source.InPlace changes, the new value.
	InPlace map[intent.Field]string
	Memory  Memory

	period     period
	resolution resolution
	// due is when a wait for sleep ends, if there is one.
	due time.Time
}

// Decide runs the steps.
func Decide(in Input) Decision {
	trusted, report := settle(in)
	periods := periodsOf(in)
	found := recoverSaved(in, periods, trusted)
	stack := layersOf(in, periods, found, trusted)
	resolved := resolve(in, stack)
	var fitted goal
	if trusted {
		fitted = fit(in, resolved.enforced())
	}
	d := advance(in, trusted, stack, resolved, fitted)

	report.Add(stack.report)
	report.Add(describe(in, stack.period, resolved, trusted))
	report.Add(fitted.report)
	report.Add(noteWarmPool(in, d.Resizes))
	report.Add(checkWakeUp(in, stack.period, d.Memory.Saved, resolved))
	d.Report = report
	return d
}

func (in Input) live() fleet.Sizes { return in.ASG.Sizes }

// amount gives a size in words.
func (in Input) amount(size int) string { return in.ASG.Amount(size) }

// leastMax is the lowest max that the group's service accepts.
func (in Input) leastMax() int {
	if in.Nodegroup.SelfManaged {
		return 0
	}
	return 1
}

func (in Input) liveBase() int {
	if in.ASG.Distribution == nil {
		return 0
	}
	return in.ASG.Distribution.Base
}

func sizeOf(sizes fleet.Sizes, field intent.Field) int {
	switch field {
	case intent.FieldMin:
		return sizes.Min
	case intent.FieldMax:
		return sizes.Max
	}
	return sizes.Desired
}

// fields are the sizes, in the order in which people see them.
var fields = []intent.Field{intent.FieldMin, intent.FieldMax, intent.FieldDesired}

func sameBounds(a, b fleet.Sizes) bool { return a.Min == b.Min && a.Max == b.Max }

// with gives a copy of the map in which the key has the value.
func with[K comparable, V comparable](m map[K]V, key K, value V) map[K]V {
	if had, ok := m[key]; ok && had == value {
		return m
	}
	next := make(map[K]V, len(m)+1)
	maps.Copy(next, m)
	next[key] = value
	return next
}
