package sizes

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
	"github.com/ngkeeper/ngkeeper/shared/internal/intent"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan/terms"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan/timetable"
)

// onlyReported refuses a sleep or a floor in report mode. It is shown, and leaves the layers beneath it in force.
const onlyReported = "only reported"

// winners holds nil for a size that nothing decides.
type winners struct {
	min, max, desired *layer
	// wake is the desired size that is given back.
	wake *layer
	// floorMin is a floor that the group is below, and that stands in for a higher min which does not fit under max.
	floorMin *layer
}

func (w *winners) slot(field intent.Field) **layer {
	switch field {
	case intent.FieldMin:
		return &w.min
	case intent.FieldMax:
		return &w.max
	}
	return &w.desired
}

func (w winners) list() []*layer {
	return slices.DeleteFunc([]*layer{w.min, w.max, w.desired, w.wake}, func(l *layer) bool { return l == nil })
}

// without leaves out the winners that drop picks.
func (w winners) without(drop func(*layer) bool) winners {
	for _, slot := range []**layer{&w.min, &w.max, &w.desired, &w.wake, &w.floorMin} {
		if *slot != nil && drop(*slot) {
			*slot = nil
		}
	}
	return w
}

func isReported(l *layer) bool { return l.source.Reported }

func isDone(l *layer) bool { return l.request.done }

// resolution says which layer decides each field.
type resolution struct {
	layers []layer
	// asked are the highest layers of a floor, sleep, a window or size, in whatever mode.
	asked winners
	// goal are those of them that are not in report mode, and for the rest the saved sizes.
	goal winners
	// aboveFloor are bounds in report mode that ask for more than the floor which decides.
	aboveFloor []*layer
}

// resolve picks the winners.
func resolve(in Input, s stack) resolution {
	r := resolution{layers: slices.Clone(s.layers)}
	var floor, saved winners
	for i := range r.layers {
		l, into := &r.layers[i], &r.asked
		switch l.origin {
		case FromFloor:
			into = &floor
		case FromSaved:
			into = &saved
		}
		if slot := into.slot(l.field); l.refused == "" && *slot == nil {
			*slot = l
		}
	}
	r.goal = r.asked.without(isReported)

	switch decided := r.goal.max; {
	case saved.max == nil:
	case decided == nil:
		r.goal.max = saved.max
		saved.max.value, saved.max.returning = max(saved.max.value, r.goal.min.or(in.leastMax())), s.saved.Due
	case !s.period.away() && decided.value >= saved.max.value:
		decided.returning = s.saved.Due
	}
	r.goal.min = cmp.Or(r.goal.min, saved.min)

	live := in.live()
	r.goal.min, r.goal.max = onFloor(live, floor.min, r.goal.min), onFloor(live, floor.max, r.goal.max)
	if floor.min.or(0) > live.Min && r.goal.min.value > r.goal.max.or(live.Max) {
		r.goal.floorMin = floor.min
	}
	if l := r.goal.desired; (l.isPinned() || l.isScheduled()) && l.value < floor.min.or(0) {
		l.value, l.liftedBy = floor.min.value, floor.min
	}
	for _, l := range r.goal.list() {
		if slot := r.asked.slot(l.field); l.origin == FromFloor {
			if (*slot).or(0) > l.value {
				r.aboveFloor = append(r.aboveFloor, *slot)
			}
			*slot = l
		}
	}

	// A window with a number of its own does not wake the group.
	switch {
	case !s.saved.OwesDesired() || s.period.Kind == timetable.Asleep:
	case s.period.away() && (!s.saved.wakesIn(s.period) || r.goal.desired.isScheduled()):
	default:
		r.goal.wake = wakeLayer(in, s.saved, saved.desired, r.goal)
		if !s.period.away() && !stillAsleep(live, r.goal) && !hasNoSize(in, s.saved, r.goal) {
			r.goal.wake = nil // It has its nodes back.
		}
	}
	return r
}

// wakeLayer gives the desired size to wake to: a pin, else the saved one, else the documents' desired, else min.
func wakeLayer(in Input, saved *SavedSizes, desired *layer, goal winners) *layer {
	if desired != nil && !goal.desired.isPinned() {
		return desired
	}
	least := goal.min.or(in.live().Min)
	if goal.min == nil || goal.min.isSaved() {
		least = min(least, goal.max.or(in.live().Max))
	}
	return new(savedLayer(in, saved, intent.FieldDesired, goal.desired.or(least)))
}

// stillAsleep reports whether the group has fewer nodes, or less room for them, than waking should leave it.
func stillAsleep(live fleet.Sizes, goal winners) bool {
	ceiling, floor := goal.max.or(live.Max), goal.min.or(0)
	if goal.min.isSaved() {
		floor = min(floor, ceiling)
	}
	return live.Max < ceiling || live.Desired < max(min(goal.wake.value, ceiling), floor)
}

// hasNoSize reports whether a group still has the sizes that it was found away with, and nothing says what it should wake to.
func hasNoSize(in Input, saved *SavedSizes, goal winners) bool {
	live := in.live()
	if !saved.CreatedAsleep || len(in.Intent.Documents) == 0 || live.Max != saved.LastSet.Max || goal.desired != nil || stillAsleep(live, goal) {
		return false
	}
	return live.Desired == 0 || (saved.IsAsleep() && live.Min == saved.LastSet.Min && goal.max == nil)
}

// enforced gives the winners that a resize may be made for.
func (r resolution) enforced() winners { return r.goal.without(isReported).without(isDone) }

// reported gives what report mode keeps from being written: for each field, the first layer that the group does not meet.
func (r resolution) reported(live fleet.Sizes) (changes []terms.Change) {
	layers := slices.Concat(r.asked.without(isDone).list(), r.goal.list(), r.aboveFloor)
	for i, l := range r.layers {
		if l.refused == onlyReported {
			layers = append(layers, &r.layers[i])
		}
	}
	for _, l := range layers {
		if c := l.change(live); isReported(l) && !l.met(live) && !slices.ContainsFunc(changes, c.SameValue) {
			changes = append(changes, c)
		}
	}
	return changes
}

// Standing says how one size that is asked for fares.
type Standing struct {
	Origin   Origin
	Field    intent.Field
	Value    int
	Document intent.ID
	// Why adds to Document, such as "window night" or "pinned".
	Why string
	// Decides means that the functions act on it. Outcome says so in words, or why they do not.
	Decides bool
	Outcome string
	// Consents means that it decides, and comes with a shrinkFrom that it has not used.
	Consents bool
}

// Standings lists every size that is asked for, the highest first.
func (d Decision) Standings() (all []Standing) {
	r := d.resolution
	for i := range r.layers {
		l := &r.layers[i]
		s := Standing{Origin: l.origin, Field: l.field, Value: l.asked, Document: l.document, Why: l.why, Outcome: l.refused}
		switch winner := *r.goal.slot(l.field); {
		case l.refused != "":
		case isReported(l):
			s.Outcome = onlyReported
		case l.liftedBy != nil:
			s.Outcome = fmt.Sprintf("raised to %d by the %s", l.value, l.liftedBy.why)
		case l.origin == FromFloor && l != winner && l != r.goal.floorMin && (winner == nil || winner.liftedBy != l):
			s.Outcome = "met without it"
		case l == winner && l.request.done:
			s.Decides, s.Outcome = true, "decides: a request, carried out"
		case l == winner, l == r.goal.wake, l.origin == FromFloor:
			s.Decides, s.Outcome = true, "decides"
		case !l.isSaved():
			s.Outcome = "set aside by the " + (*r.asked.slot(l.field)).why
		case winner != nil && (l.field != intent.FieldDesired || winner.pinned || winner.isScheduled()):
			s.Outcome = "loses: " + string(winner.document) + " decides it"
		default:
			s.Outcome = "given back"
		}
		s.Consents = s.Decides && l.consent.upTo != nil && !l.request.done
		all = append(all, s)
	}
	return all
}
