package judge

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/e2e/soak/model"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
)

// This file is the lower half of promise 8: the least that a group must get back. wake.go says what it may.

// overdueAfter is how late a wake-up may be with no finding, with a minute for the sweep.
const overdueAfter = 11 * time.Minute

// WakeHeld is among the reasons that Outcome gives while a group that should be awake is still owed a size.
const WakeHeld = "a wake-up is held"

// debt is what a group had when a window or sleep took it away.
type debt struct {
	// sizes loses each size once the group has it again.
	sizes map[model.Field]int
	// left is what ngkeeper last sent, and since is when it first did.
	left  awssim.Sizes
	since time.Time
	// intent took the group away. It is nil once a read has shown another.
	intent model.Intent
	// asleep says that sleep took the group down, and that no window has woken it or given it a number.
	asleep bool
	// exact says that nothing gives ngkeeper a reason to leave a bound higher than it was.
	exact bool
	// hadZeroMax says that the max which is owed stands for one of 0.
	hadZeroMax bool
	// tableLost says that only the tag is sure to hold the debt, until enforce has read that again.
	tableLost bool
	// wiped says that the table has been lost since. A group that opts out then has no finding.
	wiped bool
	// unclaimed says that it is a predecessor's, and that enforce may not have seen this group yet.
	unclaimed bool
	// heldSince is when the group was first found unwoken with everything at rest.
	heldSince time.Time
}

func (d *debt) String() string { return fmt.Sprint(d.sizes) }

// lower gives up what is owed above that size. ngkeeper may still give back the higher one.
func (d *debt) lower(field model.Field, to int) {
	if d != nil && d.sizes[field] > to {
		d.sizes[field], d.exact = to, d.exact && field == model.Desired
	}
}

// duskSize is a size that enforce read while a window or sleep was in force, and may have saved before it was stopped.
type duskSize struct {
	read  *reading
	field model.Field
	size  int
}

// mayHaveSavedDusk takes in a read that may be the one behind the first resize of a window or of sleep.
func (v *view) mayHaveSavedDusk() {
	for _, field := range sizeFields {
		if !v.owes(field) && (field == model.Desired || v.schedules(field, v.now) || v.schedules(field, v.now.Add(readLasts))) {
			v.dusk = append(v.dusk, duskSize{v.read, field, sizeOf(v.read.Sizes, field)})
		}
	}
	// Nodes that the same resize removes for a document's own size do not come back.
	for _, w := range slices.Concat(v.intent.Wants(model.Desired, v.now), v.intent.Wants(model.Max, v.now)) {
		if !w.InWindow() && w.Value < v.read.Desired && w.Consents(v.read.Desired, v.now) && !v.owes(model.Desired) && !v.night(v.intent, v.listed, v.now).holds() {
			v.dusk = append(v.dusk, duskSize{v.read, model.Desired, w.Value})
			v.maySave(model.Desired, w.Value)
		}
	}
}

// schedules reports whether sleep, a window or a floor asks for the bound.
func (v *view) schedules(bound model.Field, now time.Time) bool {
	return v.night(v.intent, v.listed, now).enforced || v.intent.Floor(bound, now) > 0 || slices.ContainsFunc(v.intent.Wants(bound, now), model.Want.InWindow)
}

func (r *record) owes(field model.Field) bool {
	if r.owed == nil {
		return false
	}
	_, owes := r.owed.sizes[field]
	return owes
}

// atDusk gives what the field was at the read behind this call, and at any earlier try that was cut short.
func (v *view) atDusk(field model.Field) []int {
	sizes := []int{sizeOf(v.read.Sizes, field)}
	for _, d := range v.dusk {
		if d.field == field {
			sizes = append(sizes, d.size)
		}
	}
	return sizes
}

// taken gives the sizes that the call takes from the group for a time.
func (v *view) taken() (fields []model.Field) {
	live := v.read.Sizes
	switch {
	case v.onlySleep && !v.known.seenAwake && v.after.Desired == live.Desired && v.after.Max == live.Max:
		return []model.Field{model.Min} // It may have been created asleep, and then has no size to get back.
	case v.onlySleep:
		return sizeFields
	}
	var byWindow []model.Field
	for _, field := range sizeFields {
		switch to := sizeOf(v.after, field); {
		case to == sizeOf(live, field) || v.toSleep:
		case slices.ContainsFunc(v.asking(field, to), model.Want.InWindow):
			byWindow = append(byWindow, field)
		case field != model.Desired && to > sizeOf(live, field) && to == v.intent.Floor(field, v.now) && v.intent.Enforcers(field) == nil:
			fields = append(fields, field)
		}
	}
	switch {
	case byWindow == nil:
	case v.known.seenAwake:
		return append(slices.Concat(fields, byWindow), model.Desired)
	case v.after.Desired < live.Desired: // The other sizes of a group that is first seen in a window may be the window's.
		return append(fields, model.Desired)
	}
	return fields
}

// noteTakenDown takes in a size call that AWS accepted.
func (v *view) noteTakenDown(lostTable bool) {
	taken := v.taken()
	for _, field := range sizeFields {
		if v.enforcedAway(v.now) && !v.owes(field) { // A replacement gets the sizes that were saved last.
			v.lastNight.lower(field, slices.Min(v.atDusk(field)))
		}
	}
	if v.owed == nil && taken != nil {
		v.owed = &debt{sizes: map[model.Field]int{}, since: v.now, intent: v.intent, exact: !v.tagTrusted && !v.tookOver}
	}
	if v.owed == nil {
		return
	}
	for _, field := range taken {
		if sizes := v.atDusk(field); !v.owes(field) {
			v.owed.sizes[field], v.owed.exact = slices.Min(sizes), v.owed.exact && slices.Min(sizes) == slices.Max(sizes)
			if field == model.Max { // The console can set a max that EKS does not accept.
				v.owed.sizes[field], v.owed.hadZeroMax = max(v.owed.sizes[field], v.leastMax()), slices.Min(sizes) == 0
			}
		}
	}
	v.owed.left, v.owed.asleep = v.after, v.owed.asleep || v.onlySleep
	if v.onlySleep {
		v.lastNight = &debt{sizes: maps.Clone(v.owed.sizes), left: v.after}
	}
	if lostTable {
		v.loseRecord()
	}
}

// loseRecord says that the table may no longer hold what the group is owed.
func (r *record) loseRecord() {
	if r.lastNight = nil; r.owed != nil {
		r.owed.tableLost, r.owed.exact = true, false
		r.forgiveIfBothLost()
	}
}

// forgiveIfBothLost lowers the debt to what the tag still holds, if the table and the tag are spoilt at the same time.
func (r *record) forgiveIfBothLost() {
	switch {
	case r.owed == nil || !r.owed.tableLost || r.spoiltTag == nil:
	case *r.spoiltTag == awssim.Sizes{}:
		r.owed = nil
	default:
		for _, field := range sizeFields {
			r.owed.lower(field, sizeOf(*r.spoiltTag, field))
		}
	}
}

// enforced gives the first want for the field that may be written.
func enforced(intent model.Intent, field model.Field, now time.Time) (_ model.Want, found bool) {
	for _, w := range intent.Wants(field, now) {
		if !w.Reports {
			return w, true
		}
	}
	return model.Want{}, false
}

// inPlaceOfOwed gives the want that decides a size which is owed. One that may remove no node keeps none from coming back.
func (r *record) inPlaceOfOwed(intent model.Intent, field model.Field, now time.Time) (_ model.Want, found bool) {
	w, found := enforced(intent, field, now)
	if found && field != model.Min && !w.InWindow() && w.Value < r.owed.sizes[model.Desired] {
		return w, slices.ContainsFunc(intent.Winners(field), func(doc *model.Version) bool { return r.mayTakeAway(doc, field) })
	}
	return w, found
}

// paid reports whether a group of those sizes has the field back, or has what a document decides in its place.
func (r *record) paid(field model.Field, live awssim.Sizes, intent model.Intent, now time.Time) bool {
	d := r.owed
	ceiling := max(live.Max, d.sizes[model.Max])
	if w, decided := r.inPlaceOfOwed(intent, model.Max, now); decided {
		ceiling = w.Value
	}
	due, has := min(d.sizes[field], ceiling), sizeOf(live, field)
	w, decided := r.inPlaceOfOwed(intent, field, now)
	switch {
	case field == model.Max && has == 0 && d.hadZeroMax:
		return true
	case decided && (field != model.Desired || w.Pinned):
		return has >= min(due, w.Value)
	case field == model.Desired || !d.exact || has <= intent.Floor(field, now) || has != sizeOf(d.left, field) || has <= d.sizes[field]:
		return has >= due
	case field == model.Max: // A max that a window raised waits for the autoscaler, and yields to min.
		floor, _ := enforced(intent, model.Min, now)
		return max(live.Desired, floor.Value) > due
	}
	return false
}

// unpaid gives the sizes that the group has yet to get back.
func (r *record) unpaid(live awssim.Sizes, intent model.Intent, now time.Time) (fields []model.Field) {
	for _, field := range sizeFields {
		if r.owes(field) && !r.paid(field, live, intent, now) {
			fields = append(fields, field)
		}
	}
	return fields
}

// noteSizes forgets each size that the group has again, unless sleep or a window still keeps it away.
func (v *view) noteSizes(live awssim.Sizes, now time.Time) {
	d := v.owed
	if d == nil || v.night(v.intent, v.listed, now).holds() {
		return
	}
	unpaid, inWindow := v.unpaid(live, v.intent, now), v.intent.InEnforcedWindow(now)
	setByWindow := func(field model.Field) bool {
		return inWindow && slices.ContainsFunc(v.intent.Wants(field, now), model.Want.InWindow)
	}
	d.asleep = d.asleep && slices.Contains(unpaid, model.Desired) && !setByWindow(model.Desired)
	maps.DeleteFunc(d.sizes, func(field model.Field, size int) bool {
		underFloor := field != model.Desired && v.intent.Floor(field, now) >= max(size+1, sizeOf(live, field))
		if field != model.Desired && d.tableLost { // The tag only raises a bound.
			return !slices.Contains(unpaid, field) && (sizeOf(live, field) >= size || !setByWindow(field))
		}
		return !slices.Contains(unpaid, field) && !underFloor && !setByWindow(field) && (field != model.Desired || !inWindow)
	})
	if len(d.sizes) == 0 {
		v.owed = nil
	}
}

// reviewDebt takes in what a read of a settled group has shown enforce.
func (v *view) reviewDebt() {
	d, live := v.owed, v.read.Sizes
	if d != nil && (live.Min != d.left.Min || live.Max != d.left.Max) {
		if d.exact = false; d.unclaimed {
			v.owed = nil // Nothing shows any more that it was born at its predecessor's sleeping sizes.
		}
	}
	if d != nil && !slices.Equal(d.intent, v.intent) {
		d.intent = nil
	}
	v.mayHaveLowered()
	v.noteSizes(live, v.now)
	v.noteSizes(live, v.now.Add(readLasts))
}

// noteLanded takes in the true sizes of each group whose resize has ended. A call that was accepted may have failed or
// been ignored, so only this, or a read, pays a debt.
func (j *Judge) noteLanded() {
	j.landing = slices.DeleteFunc(j.landing, func(v *view) bool {
		if g, exists := j.sim.Group(v.Cluster, v.Name); exists && g.Status == "UPDATING" && !g.Upgrading {
			return false
		}
		if asg, exists := j.sim.ASG(v.asg()); exists && !v.toSleep {
			v.noteSizes(asg.Sizes, v.now)
			v.noteSizes(asg.Sizes, v.read.at)
		}
		return true
	})
}

// checkWoken requires the group to have its own sizes back, or findings that say why not and that it is late.
func (e *ending) checkWoken() {
	d := e.owed
	if d == nil {
		return
	}
	unpaid := e.unpaid(e.ASG.Sizes, e.intent, e.now)
	how, bounded := fmt.Sprintf("has not woken to %s", d), e.has("BoundsConflict", model.Max)
	ceiling := d.sizes[model.Max]
	if w, decided := enforced(e.intent, model.Max, e.now); decided {
		ceiling = w.Value
	}
	// Only a max that cannot be had keeps a group from its sizes.
	maxRefused := bounded && ceiling < max(e.MaxUnavailable, e.ASG.OnDemandBase)
	bounded = maxRefused && ceiling > e.ASG.Sizes.Max
	if e.intent.Away(e.now) {
		numbered := slices.ContainsFunc(e.intent.Wants(model.Desired, e.now), model.Want.InWindow)
		if d.asleep && !d.tableLost && e.intent.InEnforcedWindow(e.now) && !numbered && slices.Contains(unpaid, model.Desired) {
			e.differs(model.Sleeping, how+" in a window", bounded)
			e.require(e.has("WakeOverdue", "") || !e.overdue(d), Misreport, "%s in a window, and is not called overdue", how)
		}
		return
	}
	for _, field := range unpaid {
		if _, decided := enforced(e.intent, field, e.now); !decided || field == model.Desired {
			e.differs(model.Sleeping, how, bounded || (maxRefused && field == model.Max))
		}
	}
	if slices.Contains(unpaid, model.Desired) {
		e.require(e.has("WakeOverdue", "") || !e.overdue(d), Misreport, "%s, and is not called overdue", how)
	}
}

// overdue reports whether the group has been found unwoken for long enough to need a finding. If not, it asks for
// another look.
func (e *ending) overdue(d *debt) bool {
	if d.heldSince.IsZero() || !e.Retried || !e.library.NextEdge(d.heldSince).After(e.now) {
		d.heldSince = e.now
	}
	e.wakeHeld = true
	return e.now.Sub(d.heldSince) >= overdueAfter
}

// AnyDown reports whether a group is owed its own sizes, and a window or sleep is still in force for it.
func (j *Judge) AnyDown() bool {
	return slices.ContainsFunc(j.Groups(), func(g awssim.Group) bool {
		r := j.record(g.ARN)
		return (r.owed != nil || r.bornAsleep != nil) && j.intentOf(g).Away(j.sim.Now())
	})
}
