package sizes

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
	"github.com/ngkeeper/ngkeeper/shared/internal/intent"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan/terms"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan/timetable"
)

// advance turns the goal into resizes, and makes the next memory.
func advance(in Input, trusted bool, s stack, r resolution, g goal) Decision {
	next := in.Memory
	next.Saved, next.Spent, next.SeenAwake = s.saved, s.spent, s.seenAwake
	next.Requests, next.Consents, next.SleptAt, next.Reopened, next.Overruled = s.requests, s.consents, s.sleptAt, s.reopened, s.overruled
	if in.live() != (fleet.Sizes{}) {
		next.StoppedAt = time.Time{} // Even in an update: the group runs, so a later stop is a new one.
	}
	d := Decision{Trusted: trusted, Period: s.period.Period, period: s.period, due: s.due, resolution: r}
	if trusted {
		// The first sight is worth a write only if a document or a predecessor could later make it matter.
		matters := in.Memory.SeenAwake || in.Decided || len(in.predecessors()) > 0
		next.Predecessor, next.SeenAwake = nil, next.SeenAwake && matters
		next = givenBack(in, s.period, r.goal, next)
		next.StoppedAt = g.stoppedAt
		next.Requests = reached(in, r.enforced(), next.Requests)
		d.InPlace, d.Resizes = inPlace(in, r.asked), resizesOf(in, s.period, next.Saved, r, g)
	}
	d.Memory, d.Away = next, s.period.away() || next.Saved != nil
	return d
}

// givenBack forgets each saved size that the group has again. A bound that a document decides is kept until the
// group has it, since the document may be gone by then.
func givenBack(in Input, p period, goal winners, m Memory) Memory {
	if m.Saved == nil || p.Kind == timetable.Asleep {
		return m
	}
	saved, live := *m.Saved, in.live()
	final := func(l *layer) bool { return l != nil && l.liftedBy == nil && (l.isSaved() || !p.away()) }
	if l := goal.min; final(l) && min(l.value, max(goal.max.or(0), live.Max)) == live.Min {
		saved.Sizes.Min = nil
	}
	// The saved max is also forgotten if a document asks for a lower one.
	if l := goal.max; final(l) && (l.met(live) || (l.returning.IsZero() && l.value < live.Max)) {
		saved.Sizes.Max = nil
	}
	switch m.Saved = &saved; {
	case goal.wake != nil && (stillAsleep(live, goal) || hasNoSize(in, m.Saved, goal)):
	case p.away():
		m.Saved = saved.wokenByWindow()
	default:
		m = m.woken(live, in.Now)
	}
	return m
}

// reached remembers a request for which the group is large enough.
func reached(in Input, w winners, requests map[string]Request) map[string]Request {
	l, live := w.desired, in.live().Desired
	if l == nil || l.request.key == "" || (live < l.value && !l.request.reached) {
		return requests
	}
	return with(requests, l.request.key, Request{Value: l.request.value, ShrinkPending: max(live, w.wake.or(0)) > l.value && l.consent.upTo != nil})
}

// inPlace remembers each wanted size that the group has, and forgets an earlier one that is no longer wanted.
func inPlace(in Input, asked winners) map[intent.Field]string {
	live, values := in.live(), map[intent.Field]string{}
	if !asked.desired.isPinned() {
		values[intent.FieldDesired], asked.desired = "", nil // Only a pinned desired size is ever put back.
	}
	for _, l := range asked.list() {
		if l.met(live) {
			values[l.field] = strconv.Itoa(l.value)
		} else if !l.putsBack(live) {
			values[l.field] = ""
		}
	}
	return values
}

// resizesOf gives a resize for each stage, less what the stages before it change, and then what is only reported.
func resizesOf(in Input, p period, saved *SavedSizes, r resolution, g goal) (all []Resize) {
	var made []terms.Change
	for _, s := range g.stages {
		resize := resizeTo(in, s)
		resize.Changes = slices.DeleteFunc(resize.Changes, func(c terms.Change) bool { return slices.Contains(made, c) })
		if len(resize.Changes) == 0 {
			continue
		}
		resize.Saved = toSave(in, p, saved, r.asked, s)
		resize.Own = ownBounds(in.live(), s, resize.Saved == nil)
		resize = atEdge(in, p, saved, resize)
		resize.PutBack = resize.PutBack || s.hold.Reason == terms.HeldByContest
		all, made = append(all, resize), append(made, resize.Changes...)
	}
	if changes := r.reported(in.live()); len(changes) > 0 {
		all = append(all, Resize{Changes: changes, Hold: terms.ReportMode})
	}
	return all
}

// ownBounds gives the bounds that the stage moves for good: any outside the timetable, and otherwise those of a document's size.
func ownBounds(live fleet.Sizes, to stage, outsideTimetable bool) fleet.SomeSizes {
	own := func(field intent.Field) *int {
		if l := to.mover(live, field); l != nil && (outsideTimetable || (l.origin == FromSize && l.liftedBy == nil)) {
			return new(sizeOf(to.sizes, field))
		}
		return nil
	}
	return fleet.SomeSizes{Min: own(intent.FieldMin), Max: own(intent.FieldMax)}
}

// toSave gives the sizes to store with a resize that the timetable causes, or nil.
// Sizes are saved only with a resize. EKS refuses resizes during an upgrade, so they cannot include its extra nodes.
func toSave(in Input, p period, before *SavedSizes, asked winners, to stage) *SavedSizes {
	if !p.away() || (p.source.Reported && !p.Floor.Open()) {
		return nil
	}
	saved, live := *cmp.Or(before, &SavedSizes{}), in.live()
	removes := to.sizes.Desired < live.Desired && to.desiredBy.isScheduled()
	// A group that was first seen in a window has no sizes of its own. It still gets back the nodes that are removed,
	// and a bound that only a floor decides.
	unknown := saved.OwesDesired() && saved.Sizes.Desired == nil && p.Kind == timetable.InWindow
	takes := func(l *layer) bool { return l.isScheduled() && (!unknown || l.origin == FromFloor) }
	takesMin, takesMax := takes(asked.min) || takes(to.min), takes(asked.max)
	if unknown && !removes && !takesMin && !takesMax {
		return nil
	}
	if takesMin {
		saved.Sizes.Min = boundToSave(in, intent.FieldMin, in.Intent.Min.Value, saved.Sizes.Min, to)
	}
	if takesMax {
		saved.Sizes.Max = boundToSave(in, intent.FieldMax, in.Intent.Max.Value, saved.Sizes.Max, to)
	}
	if !saved.OwesDesired() || (saved.Sizes.Desired == nil && removes) {
		saved.Sizes.Desired, saved.CreatedAsleep = &live.Desired, false
		if !removes {
			saved.Sizes.Desired = new(min(live.Desired, to.sizes.Desired)) // What size removes does not come back.
		}
		saved.Tag = fleet.Sizes{}
	}
	// Someone else has grown the group past its saved size, or only a tag says that it was ever smaller.
	onlyTagged := before.OwesDesired() && before.SetFrom == (fleet.Sizes{})
	if was := saved.Sizes.Desired; was != nil && live.Desired > *was && (onlyTagged || (removes && saved.IsAsleep())) {
		saved.Sizes.Desired = &live.Desired
	}
	// A later resize can save a bound that the first did not.
	if saved.Tag == (fleet.Sizes{}) || (before != nil && saved.Sizes != before.Sizes) {
		tagged := saved // Even with no desired size of the group's own, its bounds must outlive the table.
		tagged.Sizes.Desired = cmp.Or(saved.Sizes.Desired, &live.Desired)
		whole, _ := tagged.Whole(live)
		whole.Max = max(whole.Max, in.leastMax()) // The console can set a max that EKS does not accept.
		saved.Tag = atLeast(saved.Tag, whole)
		saved.Tagged = in.hasTag(saved.Tag)
	}
	saved.Document, saved.Due, saved.Phase = p.source.Doc.ID, p.Until, max(saved.Phase, InWindow)
	saved.SetFrom, saved.LastSet = live, to.sizes
	if p.Kind == timetable.Asleep {
		saved.Phase = Asleep
	}
	return &saved
}

// boundToSave gives the value to save for a bound that the timetable takes. A document that asks for the live one may have
// raised it with a resize whose end was never seen.
func boundToSave(in Input, field intent.Field, asked int, saved *int, to stage) *int {
	live, from := sizeOf(in.live(), field), in.Sources[field]
	if saved == nil || (live > *saved && from.Doc != nil && !from.Reported && asked == live && sizeOf(to.sizes, field) != live) {
		return &live
	}
	return saved
}
