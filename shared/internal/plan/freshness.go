package plan

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
	"github.com/ngkeeper/ngkeeper/shared/internal/intent"
)

// goneDoubted is how long after a document's deletion a listing that still has it counts as stale.
const goneDoubted = 5 * time.Minute

// Gone is a deleted document: when its last version was saved, and when it was found missing.
type Gone struct {
	Saved  time.Time `json:"saved"`
	Missed time.Time `json:"missed"`
}

// unreadable returns why nothing may be decided from the input, or nil.
func unreadable(in Input) error {
	if in.Err != nil || in.Nodegroup == nil {
		return in.Err
	}
	for _, doc := range in.Intent.InScope(in.Key) {
		// Until the last valid version is known, it could cover any nodegroup in scope, and could be a pause.
		if doc.Invalid() && doc.History == nil {
			return historyError(doc)
		}
	}
	for _, memory := range []Common{in.Apply.Common, in.Enforce.Common} {
		if memory.ARN != in.Nodegroup.ARN {
			if memory.sameKind(in.Nodegroup) && memory.Created.After(in.Nodegroup.Created) {
				return staleRead("eks:DescribeNodegroup", "it gave a nodegroup that has since been replaced")
			}
			continue
		}
		for _, id := range slices.Sorted(maps.Keys(memory.Seen)) {
			if doc := in.Intent.Get(id); doc != nil && doc.Modified.Before(memory.Seen[id]) {
				return staleRead("ssm:GetParametersByPath", fmt.Sprintf("it gave an older %s than one already acted on", id))
			}
		}
		for _, id := range slices.Sorted(maps.Keys(memory.Gone)) {
			if doc, gone := in.Intent.Get(id), memory.Gone[id]; doc != nil && !doc.Modified.After(gone.Saved) && gone.recent(in.Now) {
				return staleRead("ssm:GetParametersByPath", fmt.Sprintf("it gave %s, which has been deleted", id))
			}
		}
	}
	return nil
}

func (g Gone) recent(now time.Time) bool { return now.Sub(g.Missed) < goneDoubted }

func historyError(doc *intent.Document) error {
	if doc.HistoryErr != nil {
		return doc.HistoryErr
	}
	return &fleet.Error{Class: fleet.Busy, Action: "ssm:GetParameterHistory", Message: fmt.Sprintf("the history of %s was not read", doc.ID)}
}

func staleRead(action, detail string) error {
	return &fleet.Error{Class: fleet.Busy, Action: action, Message: "stale read: " + detail}
}

// markSeen records the documents that memory now rests on, and returns those it rested on that are not listed.
func markSeen(g group, whole Memory) (vanished []intent.ID) {
	memory := whole.Shared()
	before := memory.Seen
	memory.Seen = nil
	for _, id := range slices.Sorted(maps.Keys(before)) {
		if g.Intent.Get(id) == nil {
			vanished = append(vanished, id)
			// Expired entries are dropped here, where there is a write to make anyway.
			maps.DeleteFunc(memory.Gone, func(_ intent.ID, gone Gone) bool { return !gone.recent(g.Now) })
			put(&memory.Gone, id, Gone{Saved: before[id], Missed: g.Now})
		}
	}
	// A pause is remembered even where there is nothing else, so that one listing without it does not end it.
	if len(before) == 0 && whole.empty() && !g.paused() {
		return nil
	}
	// Even a save of the same text counts: it may take back an edit that a stale read could still give.
	for _, doc := range g.intent.Documents {
		put(&memory.Seen, doc.ID, doc.Modified)
	}
	// A document that has stopped covering the nodegroup is still watched: a stale read could bring it back.
	for id := range before {
		if doc := g.Intent.Get(id); doc != nil {
			put(&memory.Seen, id, doc.Modified)
		}
	}
	return vanished
}
