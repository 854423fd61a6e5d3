package sizes

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
	"github.com/ngkeeper/ngkeeper/shared/internal/intent"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan/terms"
)

// goal is the valid sizes that come closest to the winners.
type goal struct {
	// stages has the sizes that can be had now, if they differ from the live ones, and then those that must wait.
	stages []stage
	report terms.Report
	// stoppedAt is as in Memory.
	stoppedAt time.Time
}

// stage is one set of valid sizes, and the winners that it is for.
type stage struct {
	winners
	sizes fleet.Sizes
	// desiredBy is the layer that moves desired, and desiredWhy how.
	desiredBy  *layer
	desiredWhy string
	hold       terms.Hold
}

// mover is the layer that moves the field, or nil if the stage leaves it as it is.
func (s stage) mover(live fleet.Sizes, field intent.Field) *layer {
	switch {
	case sizeOf(s.sizes, field) == sizeOf(live, field):
		return nil
	case field == intent.FieldDesired:
		return s.desiredBy
	}
	return *s.slot(field)
}

func (s stage) putsBack(live fleet.Sizes) bool {
	return slices.ContainsFunc(fields, func(field intent.Field) bool {
		by := s.mover(live, field)
		return by != nil && by.putsBack(live)
	})
}

// wakes reports whether the live or the planned desired size reaches the saved one.
func (s stage) wakes(live fleet.Sizes) bool {
	return s.wake != nil && max(live.Desired, s.sizes.Desired) >= min(s.wake.value, s.sizes.Max)
}

// fit gives the goal.
func fit(in Input, w winners) goal {
	stop, stands := respectStop(in, w)
	if stands {
		return stop
	}
	g := fitAroundContest(in, w)
	if in.live() == (fleet.Sizes{}) {
		g.stoppedAt = cmp.Or(in.Memory.StoppedAt, stop.stoppedAt)
	}
	return g
}

// fitAroundContest puts what a contest holds after what it does not.
func fitAroundContest(in Input, w winners) goal {
	live, whole := in.live(), fitAroundBase(in, w)
	for _, s := range whole.stages {
		if hold := in.Contest.Hold(in.Now, s.sizes.Desired < live.Desired, s.wakes(live)); s.putsBack(live) && hold.Holds() {
			rest := fitAroundBase(in, w.without(func(l *layer) bool { return l.putsBack(live) }))
			for _, s := range whole.stages {
				s.hold = hold
				rest.stages = append(rest.stages, s)
			}
			return goal{stages: rest.stages, report: whole.report}
		}
	}
	return whole
}

// fitAroundBase holds a max that is below the live on-demand base. What adds nodes goes ahead without that max.
func fitAroundBase(in Input, w winners) goal {
	w, stopped := respectReservation(in, w)
	live, whole := in.live(), fitSizes(in, w)
	if len(whole.stages) > 0 && whole.stages[0].sizes.Max < min(in.liveBase(), live.Max) {
		whole.stages[0].hold = terms.Hold{Reason: terms.HeldWaiting, Text: "waits for apply to lower the on-demand base"}
		whole.report.Wait("max waits for apply to lower the on-demand base")
		w.max = nil
		growth := slices.DeleteFunc(fitSizes(in, w).stages, func(s stage) bool { return s.sizes.Desired <= live.Desired })
		whole.stages = append(growth, whole.stages...)
	}
	whole.report.Add(stopped)
	return whole
}

// fitting works out one stage. A size that cannot be had gets a finding, and is never rounded to one that can.
type fitting struct {
	stage
	in     Input
	live   fleet.Sizes
	report terms.Report
}

func fitSizes(in Input, w winners) goal {
	f := fitting{stage: stage{winners: w, sizes: in.live()}, in: in, live: in.live()}
	f.fitMax()
	f.fitMin()
	f.fitDesired()
	if f.wake != nil && !f.wakes(f.live) {
		f.moveDesired(min(f.wake.value, f.sizes.Max), f.wake, f.wake.why)
	}
	if f.sizes.Desired > f.sizes.Max {
		if f.mayShrink(f.max) {
			f.moveDesired(f.max.value, f.max, "follows max")
		} else {
			f.sizes.Max = f.live.Max
			f.fitMin()
		}
	}
	if f.sizes.Desired < f.sizes.Min {
		f.moveDesired(f.sizes.Min, f.min, "follows min")
	}
	if f.sizes == f.live {
		return goal{report: f.report}
	}
	return goal{stages: []stage{f.stage}, report: f.report}
}

func (f *fitting) fitMax() {
	switch l, floor, unavailable := f.max, f.min, f.in.Nodegroup.MaxUnavailable; {
	case l == nil || l.value == f.live.Max:
	case floor != nil && !floor.isSaved() && floor.value > l.value && l.value < f.live.Max:
		f.conflict(l, fmt.Sprintf("below the min of %d that %s sets", floor.value, floor.document), "Make the two documents agree.")
		f.min = f.floorMin
	case floor == nil && f.live.Min > l.value:
		f.conflict(l, fmt.Sprintf("below the group's min of %d", f.live.Min), f.advise(intent.FieldMin, l, "at most"))
	case unavailable > l.value:
		f.conflict(l, fmt.Sprintf("below the group's maxUnavailable of %d", unavailable),
			fmt.Sprintf("Lower maxUnavailable in the nodegroup's update configuration, or set size.max to %d or more.", unavailable))
	case f.in.Base > l.value:
		f.conflict(l, fmt.Sprintf("below the group's on-demand base of %d", f.in.liveBase()), f.advise(intent.FieldBase, l, "at most"))
	default:
		f.sizes.Max = l.value
	}
}

func (f *fitting) fitMin() {
	switch l := f.min; {
	case l == nil:
	case l.isSaved():
		f.sizes.Min = min(l.value, f.sizes.Max)
	case l.value > f.sizes.Max:
		f.aboveMax(l)
		if f.floorMin != nil && f.floorMin.value <= f.sizes.Max {
			f.min, f.sizes.Min = f.floorMin, f.floorMin.value
		}
	default:
		f.sizes.Min = l.value
	}
}

func (f *fitting) fitDesired() {
	switch l := f.desired; {
	case l == nil:
	case l.value > f.live.Desired && !l.request.reached:
		if l.value > f.sizes.Max {
			f.aboveMax(l)
		} else {
			f.moveDesired(l.value, l, l.why)
		}
	case l.value < f.live.Desired && (l.pinned || l.consent.upTo != nil):
		if l.value < f.sizes.Min {
			f.conflict(l, fmt.Sprintf("below min, which is %d", f.sizes.Min), f.advise(intent.FieldMin, l, "at most"))
		} else if f.mayShrink(l) {
			f.moveDesired(l.value, l, l.why)
		}
	}
}

func (f *fitting) moveDesired(to int, by *layer, why string) {
	f.sizes.Desired, f.desiredBy, f.desiredWhy = to, by, why
}

// maxReturnsWithin is how long a max that is given back waits for the autoscaler before a person is told.
const maxReturnsWithin = 24 * time.Hour

// mayShrink asks the gate, and tells people if it refuses.
func (f *fitting) mayShrink(l *layer) bool {
	refused := refuseShrink(f.in, l, f.live.Desired)
	switch excess := f.in.amount(f.live.Desired - l.value); {
	case refused == nil:
		return true
	case l.returning.IsZero():
		f.block(terms.ShrinkBlocked, l, fmt.Sprintf("%s of %d would remove %s, and %s.", l.field, l.value, excess, refused.why), refused.fix)
	case f.in.Now.Sub(l.returning) < maxReturnsWithin:
		f.report.Wait("max goes back to %d once the autoscaler has removed %s", l.value, excess)
	default:
		f.block(terms.ShrinkBlocked, l, fmt.Sprintf("size.max has waited since %s to go back to %d, which would remove %s.", terms.ClockTime(l.returning), l.value, excess),
			"Nothing, if the nodes are needed: max goes back once the group is small enough. Or raise size.max in "+string(l.document)+".")
	}
	return false
}

func (f *fitting) aboveMax(l *layer) {
	where := fmt.Sprintf("above max, which is %d", f.sizes.Max)
	if f.sizes.Max != f.live.Max && f.max.isSaved() {
		where = fmt.Sprintf("above the max of %d that the group had before its window or sleep", f.sizes.Max)
	}
	f.conflict(l, where, f.advise(intent.FieldMax, l, "at least"))
}

// advise says how to make room for the layer, in the document that decides the field in its way.
func (f *fitting) advise(field intent.Field, l *layer, limit string) string {
	value := fmt.Sprintf("%s %d", limit, l.value)
	if l.value == 0 {
		value = "0"
	}
	if doc := f.in.Sources[field].Doc; doc != nil && doc.ID != l.document {
		return fmt.Sprintf("Set %s to %s in %s, which decides it.", field, value, doc.ID)
	}
	return fmt.Sprintf("Set %s to %s in %s.", field, value, l.document)
}

func (f *fitting) conflict(l *layer, where, fix string) {
	f.block(terms.BoundsConflict, l, fmt.Sprintf("%s of %d would be %s.", l.field, l.value, where), fix)
}

func (f *fitting) block(reason terms.Reason, l *layer, message, fix string) {
	f.report.FlagOnce(l.finding(f.live, reason, message, fix))
}
