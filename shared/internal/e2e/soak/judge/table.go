package judge

import (
	"maps"
	"slices"

	"github.com/ngkeeper/ngkeeper/shared/internal/e2e/soak/model"
)

// TableLost says that ngkeeper has forgotten all but what the groups' tags hold.
func (j *Judge) TableLost() {
	j.Disturb()
	for _, inv := range j.running {
		inv.lostTable = true
	}
	for _, r := range j.records {
		if r.forget(); r.owed != nil {
			r.owed.wiped = true
		}
	}
}

// forget lets ngkeeper know nothing that only its table holds.
func (r *record) forget() {
	r.known, r.bornAsleep = newKnowledge(), nil
	r.tagTrusted = r.mayBeAway() || r.spoiltTag != nil || len(r.saved) > 0
	for _, decided := range r.decided {
		decided[decision{}] = true
	}
	r.holds.unstored = true
	r.holds.forgetIfBothLost()
	r.loseRecord()
}

// Backup notes what ngkeeper may know now. restored says that the table has been put back to this moment, so that
// ngkeeper may know that again, and need know nothing.
func (j *Judge) Backup() (restored func()) {
	j.catchUp()
	then := map[*record]record{}
	for _, r := range j.records {
		was := *r
		was.declared, was.saved, was.set, was.timetables = maps.Clone(r.declared), maps.Clone(r.saved), maps.Clone(r.set), maps.Clone(r.timetables)
		was.mayHold, was.metAwake = maps.Clone(r.mayHold), maps.Clone(r.metAwake)
		was.repairs, was.dusk, was.decided = maps.Clone(r.repairs), slices.Clone(r.dusk), map[model.Field]decisions{}
		for field, decided := range r.decided {
			was.decided[field] = maps.Clone(decided)
		}
		then[r] = was
	}
	return func() {
		j.Disturb()
		for r, was := range then {
			maps.Copy(r.declared, was.declared)
			maps.Copy(r.timetables, was.timetables)
			r.resizing, r.maySleep, r.tagTrusted = r.resizing || was.resizing, r.maySleep || was.maySleep, r.tagTrusted || was.tagTrusted
			r.maySaveAll(was.saved)
			maps.Copy(r.mayHold, was.mayHold)
			for request, met := range was.metAwake {
				r.metAwake[request] = r.metAwake[request] || met
			}
			r.set.addAll(was.set)
			r.dusk = append(r.dusk, was.dusk...)
			for field, decided := range was.decided {
				maps.Copy(r.decided[field], decided)
			}
			for field, n := range was.repairs {
				r.repairs[field] = max(r.repairs[field], n)
			}
		}
		for _, line := range j.namesakes {
			for i, r := range line[1:] {
				if then[r].created.IsZero() { // The backup knows only its predecessor.
					r.mayTakeOver(line[i])
				}
			}
		}
		j.TableLost()
	}
}
