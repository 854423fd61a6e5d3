package store

import (
	"context"
	"encoding/json"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan"
)

// notesKept ends a note that no invocation came to take up.
const notesKept = 24 * time.Hour

// Priority orders work whose nodegroups have not been read yet. Its numbers are stored.
type Priority int

// The priorities, the lowest first.
const (
	// Deferred is bookkeeping, and work that has been failing.
	Deferred Priority = iota
	Routine
	// Reported is somebody's change, which may or may not call for a write.
	Reported
	// Urgent is a wake-up, growth or a suspension.
	Urgent
)

// PriorityOf is the priority of work that has been planned.
func PriorityOf(urgency plan.Urgency) Priority {
	switch {
	case urgency > plan.Routine:
		return Urgent
	case urgency == plan.Routine:
		return Routine
	}
	return Deferred
}

// Note tells the instance that holds a function's lease where else to look. One of Cluster, ASGs and Nodegroups is set.
type Note struct {
	Priority Priority `json:"priority"`
	// Cluster is a cluster whose intent was edited.
	Cluster    string      `json:"cluster,omitempty"`
	ASGs       []string    `json:"asgs,omitempty"`
	Nodegroups []fleet.Key `json:"nodegroups,omitempty"`
	// Trigger names the event, and Caller whoever made the change that it reported.
	Trigger string `json:"trigger"`
	Caller  string `json:"caller,omitempty"`
}

// LeftNote is a note in the table.
type LeftNote struct {
	Note
	Left time.Time `json:"left"`
	// ID changes when the same note is left again.
	ID string `json:"-"`
	at address
}

// The sort keys of notes start with one of these, so that a busy holder need not read the deferred ones.
const (
	promptNotes   = "prompt#"
	deferredNotes = "deferred#"
)

// LeaveNote stores a note, in place of an equal one.
func (s *Store) LeaveNote(ctx context.Context, note Note) error {
	prefix := promptNotes
	if note.Priority == Deferred {
		prefix = deferredNotes
	}
	data, _ := json.Marshal(note) // Plain data always marshals.
	at, now := address{partition(s.writer, "notes"), prefix + plan.Digest(string(data))}, s.clock.Now()
	return s.put(ctx, encode(at, LeftNote{Note: note, Left: now}, s.clock.Token(), now.Add(notesKept)), "", nil)
}

// Notes reads a function's notes, with or without the deferred ones. It skips any that it cannot use.
func (s *Store) Notes(ctx context.Context, function fleet.Function, deferredToo bool) (notes []LeftNote, err error) {
	pk, prefix := partition(function, "notes"), promptNotes
	if deferredToo {
		prefix = ""
	}
	err = query(ctx, s, pk, prefix, func(sk string, r Record[LeftNote]) {
		if r.Value.ID, r.Value.at = r.revision, (address{pk, sk}); r.Err == nil {
			notes = append(notes, r.Value)
		}
	})
	return notes, err
}

// DeleteNote deletes a note, unless it has been left again since it was read.
func (s *Store) DeleteNote(ctx context.Context, note LeftNote) error {
	return s.remove(ctx, note.at, note.ID)
}
