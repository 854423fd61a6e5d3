package judge

import (
	"maps"
)

// TableLost says that ngkeeper has forgotten all but what the groups' tags hold.
func (j *Judge) TableLost() {
	j.Disturb()
	for _, inv := range j.running {
		inv.lostTable = true
	}
	for _, r := range j.records {
		r.forget()
	}
}

func (r *record) forget() {
	r.known, r.tagTrusted = newKnowledge(), true
	if r.untagged {
		r.forgive()
	} else if r.owed != nil {
		r.owed.tableLost = true
	}
}

// Backup notes what ngkeeper may know now. restored says that the table has been put back to this moment, so that
// ngkeeper may know that again, and need know nothing.
func (j *Judge) Backup() (restored func()) {
	j.catchUp()
	then := map[*record]record{}
	for _, r := range j.records {
		then[r] = record{declared: maps.Clone(r.declared), saved: maps.Clone(r.saved), resizing: r.resizing}
	}
	return func() {
		j.TableLost()
		for r, was := range then {
			maps.Copy(r.declared, was.declared)
			r.resizing = r.resizing || was.resizing
			for _, field := range sizeFields {
				for _, size := range was.saved[field] {
					r.maySave(field, size)
				}
			}
		}
	}
}
