package judge

import (
	"maps"
	"slices"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/e2e/soak/model"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
)

// newFor is how long a group at sleeping sizes may be taken for one that was created at them.
const newFor = 7 * 24 * time.Hour

// succeed gives a new group what ngkeeper may take over from earlier ones of its name, and what it must.
func (j *Judge) succeed(v *view) {
	name, live := v.Cluster+"/"+model.BaseName(v.Name), v.read.Sizes
	earlier := j.namesakes[name]
	j.namesakes[name] = append(earlier, v.record)
	for _, r := range earlier {
		v.mayTakeOver(r)
		v.bornStopped = v.bornStopped || (live == awssim.Sizes{} && len(r.everSaved[model.Desired]) > 0)
		if slices.Contains(r.everSet[model.Min], live.Min) || slices.Contains(r.everSet[model.Max], live.Max) || len(r.dusk) > 0 {
			v.dusk = slices.Concat(v.dusk, r.dusk, r.duskBefore)
			v.set.addAll(r.everSet)
			v.everSet.addAll(r.everSet)
		}
	}
	v.mayBeBornAsleep()
	if len(earlier) == 0 {
		if n := v.night(v.intent, v.listed, v.now); n.enforced && v.created.After(n.since) && live == v.sleepingSizes(n) && !j.stack.ReportOnly {
			v.bornAsleep = &debt{left: live, intent: v.intent}
		}
		return
	}
	last := earlier[len(earlier)-1]
	for _, r := range earlier {
		if r.group.Name == v.Name && v.Name != model.BaseName(v.Name) { // It is this one that it replaces, whatever else runs.
			last = r
		}
	}
	replaces := last.created.Before(v.created) && (v.Name == last.group.Name || v.Name != model.BaseName(v.Name))
	if replaces && !last.holds.unstored {
		v.holds = holds{inherited: maps.Clone(last.holds.inherited), contested: last.holds.contested, untagged: true}
	}
	// Once the predecessor has woken, only a sleep that is enforced makes these sizes sleeping ones.
	sleeping := (v.intent.Sleeps() != nil && v.intent.Enforcers(model.Sleeping) != nil) || (last.owed != nil && last.owed.left == live && v.employs("enforce"))
	if night := last.lastNight; night != nil && night.left == live && replaces && sleeping {
		v.lastNight = &debt{sizes: maps.Clone(night.sizes), left: live}
		for _, d := range slices.Concat(last.dusk, last.duskBefore) { // A later night may have been saved, and never begun.
			v.lastNight.lower(d.field, d.size)
		}
		v.owed = &debt{sizes: maps.Clone(v.lastNight.sizes), left: live, since: v.now, unclaimed: true}
		v.spoiltTag = &awssim.Sizes{}
	}
}

// mayBeBornAsleep takes in a group whose own sizes ngkeeper need not know, if it has those that sleep would give it.
func (v *view) mayBeBornAsleep() {
	live := v.read.Sizes
	if docs := v.intent.Sleeps(); docs != nil && live == v.sleepingSizes(night{nodes: docs[0].Sleep.Nodes}) {
		v.maySave(model.Desired, live.Desired) // With no earlier size on record, it wakes to what the documents ask for.
		if v.tookOver {
			v.set.add(model.Min, live.Min) // It passes for sleep's, so the predecessor's may be lower.
		}
	}
}

func (r *record) mayTakeOver(earlier *record) {
	r.maySaveAll(earlier.everSaved)
	for _, least := range earlier.everSaved[model.Min] {
		r.maySave(model.Desired, least) // A min that someone raised lifts the saved desired.
	}
	r.maySleep, r.tookOver = r.maySleep || earlier.maySleep, r.tookOver || len(earlier.everSaved) > 0
	maps.Copy(r.timetables, earlier.timetables)
	maps.Copy(r.mayHold, earlier.mayHold)
	for field, n := range earlier.repairs {
		r.repairs[field] = max(r.repairs[field], n)
	}
}

// checkBornAsleep requires a finding for a group that was made at sleeping sizes, and that nothing gives others.
func (e *ending) checkBornAsleep() {
	d := e.bornAsleep
	if d == nil || d.left != e.ASG.Sizes || !slices.Equal(d.intent, e.intent) || e.intent.Away(e.now) {
		return
	}
	sized := func(field model.Field) bool { return len(e.intent.Setters(field)) > 0 }
	if !slices.ContainsFunc(sizeFields, sized) && !sized(model.Schedules) {
		e.require(e.has("WakeOverdue", "") || !e.overdue(d), Misreport, "was created asleep, is still at those sizes, and is not called overdue")
	}
}
