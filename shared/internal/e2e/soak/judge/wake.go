package judge

import (
	"slices"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/e2e/soak/model"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
)

// This file is the upper half of promise 8: what a group may be given back. debt.go says what it must.

// maxReturnsWithin is how long a max that is given back may wait for the autoscaler with no finding.
const maxReturnsWithin = 24 * time.Hour

var sizeFields = []model.Field{model.Min, model.Desired, model.Max}

func sizeOf(sizes awssim.Sizes, field model.Field) int {
	switch field {
	case model.Min:
		return sizes.Min
	case model.Max:
		return sizes.Max
	}
	return sizes.Desired
}

// candidates holds the values that each size may have.
type candidates map[model.Field][]int

func (c candidates) add(field model.Field, size int) {
	if !slices.Contains(c[field], size) {
		c[field] = append(slices.Clip(c[field]), size)
	}
}

func (c candidates) addAll(other candidates) {
	for field, sizes := range other {
		for _, size := range sizes {
			c.add(field, size)
		}
	}
}

func (r *record) maySave(field model.Field, size int) { r.maySaveAll(candidates{field: {size}}) }

func (r *record) maySaveAll(sizes candidates) {
	r.saved.addAll(sizes)
	if r.everSaved.addAll(sizes); len(sizes) > 0 {
		r.backAt = time.Time{}
	}
}

// mayBeAway reports whether ngkeeper may hold sizes that it has yet to give back.
func (r *record) mayBeAway() bool { return r.owed != nil || len(r.dusk) > 0 || r.tagTrusted }

// wakeSizes are the desired sizes that may still be given back.
func (v *view) wakeSizes() []int {
	sizes := slices.Clone(v.saved[model.Desired])
	for _, w := range slices.Concat(v.intent.Wants(model.Desired, v.now), v.intent.Wants(model.Min, v.now)) {
		if len(sizes) > 0 && !w.Reports {
			sizes = append(sizes, w.Value)
		}
	}
	return sizes
}

// wakes reports whether the call gives desired back. A window does that only for a group that sleep took down.
func (v *view) wakes() bool {
	return (v.maySleep || !v.intent.InEnforcedWindow(v.now)) && slices.ContainsFunc(v.wakeSizes(), func(n int) bool { return v.after.Desired == min(n, v.after.Max) })
}

// giveBack judges a bound that nothing enforces. It yields to the other, to keep the call valid.
func (v *view) giveBack(field model.Field) *Violation {
	live, to := sizeOf(v.read.Sizes, field), sizeOf(v.after, field)
	from := slices.DeleteFunc(slices.Clone(v.saved[field]), func(saved int) bool {
		if saved = max(saved, v.intent.Floor(field, v.now)); field == model.Min {
			return to != min(saved, v.after.Max)
		}
		return to != max(saved, v.after.Min, v.leastMax())
	})
	switch {
	case (v.intent.Enforcers(field) != nil && !v.mayNotCap(v.intent, field)) || len(from) == 0:
		return broke(Unmanaged, "no document enforces %s %d", field, to)
	case slices.Max(from) < live && to < live && !slices.Contains(v.set[field], live) && (field != model.Min || !v.minLooksScheduled()):
		return broke(NotWoken, "waking lowers a %s that someone else has raised", field)
	}
	return nil
}

// mayNotCap reports whether the documents' max or pin may be barred from removing nodes, and lies below a size that may be owed.
func (r *record) mayNotCap(intent model.Intent, field model.Field) bool {
	return field != model.Min && r.restrained(intent, field) && slices.ContainsFunc(intent.OwnWants(field), func(w model.Want) bool {
		return (field == model.Max || w.Pinned) && w.Value < slices.Max(append(slices.Clip(r.saved[model.Desired]), 0))
	})
}

// minLooksScheduled reports whether the live min is one that sleep, a window or a floor would have set, and ngkeeper may
// have only the tag to go by. A group that is deeper asleep than ngkeeper left it looks the same after a restore.
func (v *view) minLooksScheduled() bool {
	live := v.read.Sizes
	if live.Max == v.sleepingSizes(night{nodes: live.Min}).Max {
		return v.tagTrusted || live.Max < slices.Max(append(slices.Clip(v.set[model.Max]), 0))
	}
	sets := func(w model.Window) bool { return w.Size.Min != nil && *w.Size.Min == live.Min }
	return v.tagTrusted && slices.ContainsFunc(v.intent, func(doc *model.Version) bool {
		return slices.ContainsFunc(slices.Concat(doc.Windows, doc.Floors), sets)
	})
}

// mayHaveSaved takes in the sizes that a read may have given enforce to keep, and what it may have let enforce forget.
func (v *view) mayHaveSaved() {
	live, soon := v.read.Sizes, v.now.Add(readLasts)
	tag, tagged := v.read.awakeTag()
	away := v.intent.Away(v.now) || v.intent.Away(soon) || v.nearFloor()
	if !v.known.seenAwake && v.now.Sub(v.created) < newFor {
		v.mayBeBornAsleep()
	}
	for _, field := range sizeFields {
		if away || (field != model.Desired && v.mayBeAway() && (len(v.saved[field]) == 0 || sizeOf(live, field) > slices.Min(v.saved[field]))) {
			v.maySave(field, sizeOf(live, field))
		}
		if tagged && v.tagTrusted && v.owed == nil { // A forged tag by day passes for the last night's.
			v.lastNight.lower(field, sizeOf(tag, field))
		}
		if tagged && (field != model.Max || tag.Max > live.Max) { // The tag can only grow a group.
			v.maySave(field, sizeOf(tag, field))
		}
	}
	if tagged && away && !v.owes(model.Min) && v.minLooksScheduled() {
		v.dusk = append(v.dusk, duskSize{field: model.Min, size: tag.Min})
	}
	for _, bound := range []model.Field{model.Min, model.Max} {
		if least := v.intent.Floor(bound, v.now); least > 0 && least == sizeOf(live, bound) { // It passes for the floor's.
			v.set.add(bound, least)
		}
	}
	if v.enforcedAway(v.now) || v.enforcedAway(soon) {
		v.mayHaveSavedDusk()
	}
	for _, doc := range slices.Concat(v.intent.Winners(model.Sleeping), v.intent.Winners(model.Schedules)) {
		v.timetables[doc.ID] = true
	}
	for _, doc := range v.intent {
		v.timetables[doc.ID] = v.timetables[doc.ID] || doc.Floors != nil
	}
	v.maySleep = v.maySleep || v.intent.Sleeps() != nil
	v.known.seenAwake = v.known.seenAwake && v.employs("enforce")
	if born := v.bornAsleep; born != nil && (born.left != live || !slices.Equal(born.intent, v.intent)) {
		v.bornAsleep = nil
	}
	v.reviewDebt()
}

// mayHaveSet takes in a resize that enforce may have stored, and never sent. It cannot tell that from one that landed.
func (v *view) mayHaveSet() {
	for _, bound := range []model.Field{model.Min, model.Max} {
		for _, w := range v.intent.Wants(bound, v.now) {
			v.set.add(bound, w.Value)
		}
		if v.intent.InFloor(false, v.now) {
			v.set.add(bound, v.intent.Floor(bound, v.now))
		}
		if n := v.night(v.intent, v.listed, v.now); n.enforced {
			v.set.add(bound, sizeOf(v.sleepingSizes(n), bound))
		}
	}
}

func (v *view) enforcedAway(now time.Time) bool {
	return v.night(v.intent, v.listed, now).enforced || v.intent.InEnforcedWindow(now) || v.intent.InFloor(false, now)
}

// nearFloor reports whether a floor is open at the read, or by the time of a write.
func (v *view) nearFloor() bool {
	return v.intent.InFloor(false, v.now) || v.intent.InFloor(false, v.now.Add(readLasts))
}

// lowers reports whether a document's own size consents to take a group down from that many nodes.
func (v *view) lowers(w model.Want, from int) bool {
	used := v.known.spent[consentOf(w)] || (w.Field == model.Desired && v.known.shrunk[w.Occasion()])
	return !w.Pinned && w.Value < from && w.Consents(from, v.now) && v.mayTakeAway(w.From, w.Field) && !used
}

// mayHaveLowered takes in a consented shrink of a group that is away, which lowers the size that it wakes to.
func (v *view) mayHaveLowered() {
	for _, w := range slices.Concat(v.intent.OwnWants(model.Desired), v.intent.OwnWants(model.Max)) {
		if !slices.ContainsFunc(v.saved[model.Desired], func(saved int) bool { return v.lowers(w, saved) }) {
			continue
		}
		to, fields := awssim.Sizes{Desired: w.Value}, []model.Field{model.Desired}
		if floors := v.intent.OwnWants(model.Min); len(floors) > 0 && !floors[0].Reports {
			to.Min, fields = floors[0].Value, append(fields, model.Min) // The saved min must make room.
		}
		for _, field := range fields {
			v.maySave(field, sizeOf(to, field))
			for _, d := range []*debt{v.owed, v.lastNight} {
				if d != nil && (v.lowers(w, d.sizes[field]) || (field == model.Min && slices.Max(v.saved[field]) > w.Value)) {
					d.lower(field, sizeOf(to, field))
				}
			}
			if len(v.dusk) > 0 {
				v.dusk = append(v.dusk, duskSize{field: field, size: sizeOf(to, field)})
			}
		}
	}
}

// hasLowered takes in a sleeping group to which enforce had nothing to write.
func (v *view) hasLowered() {
	wants := v.intent.OwnWants(model.Desired)
	if len(wants) != 1 || !v.owes(model.Desired) || !v.owed.asleep || v.tagTrusted || v.spoiltTag != nil || v.intent.Paused(v.now) {
		return
	}
	w := wants[0]
	if v.metAwake[w.Request()] {
		return // If ngkeeper missed the edit in between, these are the same values, which renew nothing.
	}
	floors := slices.Clone(v.saved[model.Min])
	for _, floor := range v.intent.OwnWants(model.Min) {
		floors = append(floors, floor.Value)
	}
	inTheNight := w.Consented.After(v.owed.since) && !w.Consented.Equal(w.From.Revived) && v.night(v.intent, v.listed, v.now).holds()
	if inTheNight && v.lowers(w, slices.Max(append(v.wakeSizes(), 0))) && w.Value >= slices.Max(append(floors, 0)) && !v.mayBeInherited(v.intent, model.Desired) {
		v.known.lowered = w.Occasion()
	}
}

// wakesAboveAShrink reports whether the call brings back nodes that a consented shrink gave up in the night.
func (v *view) wakesAboveAShrink() bool {
	return slices.ContainsFunc(v.intent.OwnWants(model.Desired), func(w model.Want) bool {
		return w.Occasion() == v.known.lowered && v.after.Desired > w.Value
	})
}

// hasWoken takes in a settled group, outside any window and sleep, to which enforce had nothing to write.
func (v *view) hasWoken() {
	live := v.read.Sizes
	if v.backAt.IsZero() {
		v.backAt = v.now
	}
	if live.Desired >= slices.Max(append(v.wakeSizes(), 1)) && (len(v.saved[model.Max]) == 0 || live.Max >= slices.Max(v.saved[model.Max]) || v.intent.Enforcers(model.Max) != nil) {
		delete(v.saved, model.Desired)
	}
	for _, bound := range []model.Field{model.Min, model.Max} {
		if docs := v.intent.Enforcers(bound); docs != nil && *docs[0].Number(bound) == sizeOf(live, bound) && !v.mayNotCap(v.intent, bound) {
			delete(v.saved, bound)
		}
	}
	v.known.seenAwake = v.employs("enforce") && v.bornAsleep == nil
	if _, tagged := v.read.awakeTag(); v.owed == nil && !tagged && !v.intent.Paused(v.now) {
		// A max that is given back waits for the autoscaler, and either bound for the group or EKS's copy to be still.
		waiting := slices.DeleteFunc(slices.Clone(v.dusk), func(d duskSize) bool {
			has := sizeOf(live, d.field)
			stillSet := d.field != model.Desired && d.size < has && slices.Contains(v.set[d.field], has)
			return !stillSet && (d.field != model.Max || d.size >= live.Desired)
		})
		v.forgetDusk()
		v.dusk = waiting
	}
}

func (r *record) forgetDusk() {
	if len(r.dusk) > 0 {
		r.dusk, r.duskBefore = nil, r.dusk
	}
}

// gaveAllBack takes in that ngkeeper has removed its tag, and so has nothing left to give back.
func (r *record) gaveAllBack() {
	r.forgetDusk()
	r.saved, r.set, r.timetables = candidates{}, candidates{}, map[string]bool{}
	r.maySleep, r.tagTrusted, r.spoiltTag, r.known.lowered = false, false, nil, ""
	r.tookOver, r.bornStopped = false, false
}

// maxMayWait reports whether a max may still be on its way back from a window, with no finding yet.
func (e *ending) maxMayWait() bool {
	return len(e.saved[model.Max]) > 0 && (e.backAt.IsZero() || e.now.Sub(e.backAt) < maxReturnsWithin+time.Hour)
}
