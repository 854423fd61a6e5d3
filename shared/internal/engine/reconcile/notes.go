package reconcile

import (
	"context"
	"slices"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/aws/awsio"
	"github.com/ngkeeper/ngkeeper/shared/internal/aws/store"
	"github.com/ngkeeper/ngkeeper/shared/internal/engine/trigger"
	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
)

const (
	// deferredLasts is how long a deferred note is worth a look. By then the sweep has asked for whatever is left to do.
	deferredLasts = 3 * time.Minute
	// deletedAtOnce bounds the notes that are deleted between two rounds, so that a backlog holds up no new work.
	deletedAtOnce = 200
)

// notesFor says where an event points, with one note for each priority.
func notesFor(t trigger.Trigger) (notes []store.Note) {
	note := store.Note{Priority: store.Reported, Cluster: t.Cluster, ASGs: t.ASGs, Nodegroups: t.Nodegroups, Trigger: t.Name, Caller: t.Caller}
	if t.Echo {
		note.Priority = store.Deferred
	}
	if t.Function == "" {
		return []store.Note{note}
	}
	add := func(priority store.Priority, keys []fleet.Key) {
		if note.Priority, note.Nodegroups = priority, keys; len(keys) > 0 {
			notes = append(notes, note)
		}
	}
	firstDeferred := len(t.Nodegroups) - t.Deferred
	add(store.Urgent, t.Nodegroups[:t.Urgent])
	add(store.Routine, t.Nodegroups[t.Urgent:firstDeferred])
	add(store.Deferred, t.Nodegroups[firstDeferred:])
	return notes
}

// takeNotes adds the notes that other instances have left to the queue. The deferred ones can be thousands, so they
// are read only when nothing else is left to do.
func (r *run) takeNotes(ctx context.Context) {
	for _, note := range r.newNotes(ctx, r.queue.empty()) {
		r.taken[note.ID] = true
		if note.Priority == store.Deferred && r.Now().Sub(note.Left) > deferredLasts {
			r.queue.add(&task{stored: &note}) // It names nothing, so it is only deleted.
			continue
		}
		r.queue.add(&task{Note: note.Note, stored: &note})
		r.listings.DropAll() // The note may be about an edit that came after them.
	}
}

func (r *run) newNotes(ctx context.Context, deferredToo bool) []store.LeftNote {
	if r.notesFail {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, awsio.AttemptTimeout)
	defer cancel()
	notes, err := r.Store.Notes(ctx, r.function, deferredToo)
	r.notesFail = err != nil
	r.triage(ctx, "reading the notes", err)
	return slices.DeleteFunc(notes, func(note store.LeftNote) bool { return r.taken[note.ID] })
}

// deleteFinished deletes notes only once their work is done, so that they outlive an instance that is killed.
func (r *run) deleteFinished(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, awsio.AttemptTimeout)
	defer cancel()
	finished := r.queue.takeFinished(deletedAtOnce)
	errs := make([]error, len(finished))
	r.Each(len(finished), func(i int) {
		if note := finished[i].stored; note != nil {
			errs[i] = r.Store.DeleteNote(ctx, *note)
		}
	})
	r.triage(ctx, "deleting a note", errs...)
}

// leaveUnfinished leaves notes of what there was no time for. A job that has been put last is left to the sweep,
// since the note would give it back its priority.
func (r *run) leaveUnfinished(ctx context.Context) {
	for _, t := range r.queue.tasks {
		rest := t.Note
		rest.Nodegroups = slices.DeleteFunc(slices.Clone(t.Nodegroups), func(key fleet.Key) bool {
			return !r.queue.has(key) || r.queue.jobs[key].priority < t.Priority
		})
		if t.stored != nil && len(rest.Nodegroups) == len(t.Nodegroups) {
			continue
		}
		err := r.Store.LeaveNote(ctx, rest)
		if err == nil && t.stored != nil {
			err = r.Store.DeleteNote(ctx, *t.stored)
		}
		r.triage(ctx, "leaving a note", err)
	}
	r.queue = queue{}
}
