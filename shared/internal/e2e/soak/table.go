package main

import "time"

func (t *trial) loseTable() {
	t.fault("table lost", nil)
	t.judge.TableLost()
	t.WipeTable()
}

// backUp gives a function that puts the table back as it is now.
func (t *trial) backUp() (restore func()) {
	items, restored, at := t.Items(), t.judge.Backup(), t.Now()
	return func() {
		t.fault("table restored", nil)
		t.tell("  from %s", at.Format("Mon "+time.TimeOnly))
		restored()
		t.WipeTable()
		for _, item := range items {
			must(t.PutItem(item))
		}
	}
}

func (h *history) restoreTable() bool {
	if len(h.backups) > 0 {
		pick(h, h.backups...)()
	}
	return len(h.backups) > 0
}
