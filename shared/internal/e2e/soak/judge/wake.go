package judge

import (
	"fmt"
	"slices"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/e2e/soak/model"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
)

// This file holds ngkeeper to promise 8: what it took down wakes to what it had.

// maxReturnsWithin is how long a max that is given back may wait for the autoscaler with no finding.
const maxReturnsWithin = 24 * time.Hour

var sizeFields = []model.Field{model.Min, model.Desired, model.Max}

func sizeOf(sizes awssim.Sizes, field model.Field) int {
	return map[model.Field]int{model.Min: sizes.Min, model.Desired: sizes.Desired, model.Max: sizes.Max}[field]
}

// debt is the least that a group must get back. A bound of zero is not owed.
type debt struct {
	awssim.Sizes
	// left is what ngkeeper last sent.
	left awssim.Sizes
	// tableLost says that only the tag is sure to hold it.
	tableLost bool
}

func (r *record) maySave(field model.Field, size int) {
	for _, sizes := range []map[model.Field][]int{r.saved, r.everSaved} {
		if !slices.Contains(sizes[field], size) {
			sizes[field] = append(sizes[field], size)
		}
	}
	r.backAt = time.Time{}
}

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

// givesBack reports whether the call gives back a bound that nothing enforces. It yields to the other, to keep the call valid.
func (v *view) givesBack(field model.Field) bool {
	return v.intent.Enforcers(field) == nil && slices.ContainsFunc(v.saved[field], func(saved int) bool {
		if field == model.Min {
			return v.after.Min == min(saved, v.after.Max)
		}
		return v.after.Max == max(saved, v.after.Min, v.leastMax())
	})
}

// mayHaveSaved takes in the sizes that a read may have given enforce to keep, and what it may have let enforce forget.
func (v *view) mayHaveSaved() {
	live, known := v.read.Sizes, v.known
	tag, tagged := v.read.awakeTag()
	away := v.intent.Away(v.now) || v.intent.Away(v.now.Add(readLasts))
	for _, field := range sizeFields {
		if away {
			v.maySave(field, sizeOf(live, field))
		}
		if tagged && (field != model.Max || tag.Max > live.Max) { // The tag can only grow a group.
			v.maySave(field, sizeOf(tag, field))
		}
	}
	v.maySleep = v.maySleep || v.intent.Sleeps() != nil
	if !v.employs("enforce") {
		known.awake = nil
	} else if known.awake != nil && v.owed == nil {
		if known.awake = new(min(*known.awake, live.Desired)); tagged {
			known.awake = new(min(*known.awake, tag.Desired))
		}
	}
	if v.owed != nil && !tagged && v.tagMeddled && live != v.owed.left {
		v.forgive() // To ngkeeper, its record may look like an old backup.
	}
	if v.owed != nil && tagged && slices.Contains(v.othersTags, tag) {
		v.forgive() // It was forged while the group went down, and a readable tag beats the table.
	}
	v.noteWoken(live)
}

func (r *record) forgive() { r.known.awake, r.owed = nil, nil }

// noteTakenDown takes in a size call that went through.
func (v *view) noteTakenDown(lostTable bool) {
	least := func(field model.Field) int {
		return slices.Min(append(slices.Clone(v.saved[field]), sizeOf(v.read.Sizes, field)))
	}
	byWindow := slices.ContainsFunc(v.consents, func(w model.Want) bool { return w.Window != nil })
	switch {
	case v.owed != nil || lostTable:
	case v.toSleep && v.after.Desired < v.read.Desired:
		v.owed = &debt{Sizes: awssim.Sizes{Min: least(model.Min), Desired: least(model.Desired), Max: least(model.Max)}}
	case byWindow && v.known.awake != nil:
		v.owed = &debt{Sizes: awssim.Sizes{Desired: *v.known.awake}}
	}
	if v.owed != nil {
		v.owed.left = v.after
	}
}

// noteWoken forgets what the group has got back, and a bound that a document has decided instead.
func (v *view) noteWoken(sizes awssim.Sizes) {
	if v.owed == nil || v.night(v.intent, v.listed, v.now).holds() && v.night(v.intent, v.listed, v.now.Add(readLasts)).holds() {
		return
	}
	if v.intent.Enforcers(model.Min) != nil || sizes.Min >= v.owed.Min {
		v.owed.Min = 0
	}
	if v.intent.Enforcers(model.Max) != nil || sizes.Max >= v.owed.Max {
		v.owed.Max = 0
	}
	if v.intent.InEnforcedWindow(v.now) {
		return
	}
	if sizes.Desired >= v.owed.Desired {
		v.owed.Desired = 0 // From here on it is the autoscaler's, even if a bound is still to come.
	}
	if !v.owed.unpaid(v.intent, sizes, v.now) {
		v.forgive()
	}
}

// unpaid reports whether a group of those sizes has yet to get its own back.
func (d *debt) unpaid(intent model.Intent, live awssim.Sizes, now time.Time) bool {
	floor, ceiling := d.Min, max(live.Max, d.Max)
	if intent.Enforcers(model.Min) != nil {
		floor = 0
	}
	for _, w := range intent.Wants(model.Max, now) {
		if intent.Enforcers(model.Max) != nil {
			ceiling = min(live.Max, w.Value)
		}
	}
	pinned := slices.ContainsFunc(intent.Wants(model.Desired, now), func(w model.Want) bool { return w.Pinned && !w.Reports })
	return live.Max < ceiling || live.Min < min(floor, ceiling) || (live.Desired < min(d.Desired, ceiling) && !pinned)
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
		docs := v.intent.Enforcers(bound)
		if docs == nil {
			continue
		}
		if bound == model.Min || *docs[0].Size.Max == live.Max {
			delete(v.saved, bound)
		}
		if v.saved[model.Desired] == nil {
			v.known.awake = &live.Desired
		}
	}
}

// maxMayWait reports whether a max may still be on its way back from a window, with no finding yet.
func (e *ending) maxMayWait() bool {
	return len(e.saved[model.Max]) > 0 && (e.backAt.IsZero() || e.now.Sub(e.backAt) < maxReturnsWithin+time.Hour)
}

func (e *ending) checkWoken() {
	if e.owed != nil && !e.intent.Away(e.now) && e.owed.unpaid(e.intent, e.ASG.Sizes, e.now) {
		e.differs(model.Desired, fmt.Sprintf("has not woken to %s", e.owed.Sizes), e.has("BoundsConflict", model.Max) && e.has("WakeOverdue", ""))
	}
}

// succeed gives a new group what ngkeeper may take over from earlier ones of its name, and what it must.
func (j *Judge) succeed(v *view) {
	name := v.Cluster + "/" + model.BaseName(v.Name)
	for _, earlier := range j.namesakes[name] {
		for field, sizes := range earlier.everSaved {
			for _, size := range sizes {
				v.maySave(field, size)
			}
		}
		v.maySleep = v.maySleep || earlier.maySleep
	}
	if all := j.namesakes[name]; len(all) > 0 {
		if owed := all[len(all)-1].owed; owed != nil && !owed.tableLost && owed.left == v.read.Sizes && v.intent.Away(v.now) {
			v.owed, v.untagged, v.tagMeddled = new(*owed), true, true
		}
	}
	j.namesakes[name] = append(j.namesakes[name], v.record)
}

// AnyDown reports whether a group is owed its own sizes, and a window or sleep is still in force for it.
func (j *Judge) AnyDown() bool {
	return slices.ContainsFunc(j.Groups(), func(g awssim.Group) bool {
		return j.record(g.ARN).owed != nil && j.intentOf(g).Away(j.sim.Now())
	})
}
