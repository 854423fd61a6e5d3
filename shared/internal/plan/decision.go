package plan

import (
	"fmt"
	"maps"
	"slices"

	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
	"github.com/ngkeeper/ngkeeper/shared/internal/intent"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan/sizes"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan/terms"
)

// Decision is who last decided a field.
type Decision struct {
	Documents []intent.ID `json:"documents"`
	Rank      intent.Rank `json:"rank"`
	// Value is a digest of the value and of the consent that came with it.
	Value string `json:"value"`
	// Inherited means that it won only because another document went away.
	Inherited bool `json:"inherited,omitempty"`
	// Unrecorded means that it is only taken to be inherited: see mayHaveLostHold.
	Unrecorded bool `json:"unrecorded,omitempty"`
	// Released means that a hold which is still recorded for the field has been seen to end.
	Released bool `json:"released,omitempty"`
	// InPlace is the wanted number, once it has been seen in place. Writing it again is putting it back.
	InPlace string `json:"held,omitempty"`
}

// decide records who decides each field, and gives the sources and the conflicts.
func decide(g group, apply *ApplyMemory, enforce *EnforceMemory) (sources map[intent.Field]terms.Source, conflicts []Finding) {
	m, recorded := g.intent, recordedHolds(g, enforce)
	for _, f := range m.Singles {
		memoryOf(f.Field, apply, enforce).decide(g, f.Field, f.Winner, recorded)
	}
	apply.holdForSkippedOverride(g)
	enforce.holdForSkippedOverride(g)
	for _, field := range contestable {
		memoryOf(field, apply, enforce).restoreStop(g, field, recorded)
	}
	sources = map[intent.Field]terms.Source{}
	for _, f := range m.Singles {
		if f.Winner.Conflict() {
			conflicts = append(conflicts, conflict(f.Field, "", f.Winner))
		} else if f.Winner.Doc != nil {
			sources[f.Field] = sourceOf(g, f, memoryOf(f.Field, apply, enforce))
		}
	}
	apply.decideTags(m.Tags)
	return sources, conflicts
}

// memoryOf is the memory of the function that writes the field.
func memoryOf(field intent.Field, apply *ApplyMemory, enforce *EnforceMemory) *Common {
	if slices.ContainsFunc(operations, func(o operation) bool { return o.field == field.Top() && o.function == fleet.Apply }) {
		return &apply.Common
	}
	return &enforce.Common
}

func sourceOf(g group, f intent.Single, memory *Common) terms.Source {
	from, decision := terms.SourceOf(f.Winner.Doc), memory.Decisions[f.Field]
	from.InPlace, from.Stopped = decision.InPlace, memory.Reverts[f.Field.Top()].stopped()
	if decision.Inherited {
		from.Inherited, from.Unrecorded = f.Field, decision.Unrecorded
	}
	if f.Field == intent.FieldSleep {
		from.InvalidExemption, from.Disputed = g.Intent.InvalidExemption(g.Key, g.Nodegroup), g.intent.Schedules.Conflict()
	}
	from.ForNodegroups = g.selfManaged() && meantForNodegroups(from.Doc, f.Field)
	return from
}

func (m *Common) decide(g group, field intent.Field, winner intent.Source, recorded holds) {
	before, known := m.Decisions[field]
	if !winner.Set() {
		if known {
			delete(m.Decisions, field)
			m.startAfresh(field)
		}
		return
	}

	now := Decision{Documents: winner.Highest, Rank: winner.Rank, Value: valueDigest(field, winner)}
	stayed := func(id intent.ID) bool { return slices.Contains(winner.Highest, id) }
	// A document that still sets the field has gone away too if a new match has cost it its rank.
	wentAway := func(id intent.ID) bool { return !stayed(id) }
	switch {
	case !known:
		now.Unrecorded = mayHaveLostHold(g, field, winner.Doc)
		now.Inherited = now.Unrecorded || recorded.passOn(field, winner)
	case now.Value == before.Value && slices.ContainsFunc(before.Documents, stayed):
		now.Inherited, now.Unrecorded, now.InPlace = before.Inherited, before.Unrecorded, before.InPlace
	default:
		now.Inherited = now.Rank <= before.Rank && slices.ContainsFunc(before.Documents, wentAway)
		m.startAfresh(field)
	}
	// The table may be a backup from before the hold.
	if doc := winner.Doc; doc != nil && (doc.RefusedBefore || recorded.stillHold(field, winner, before.Released)) {
		now.Inherited = true
	}
	now.Released = !now.Inherited && slices.ContainsFunc(recorded, func(h hold) bool { return h.inherits(field) })
	put(&m.Decisions, field, now)
}

// holdForSkippedOverride makes every value inherited if the upgrade has cut short an override that an earlier release
// acted on. What it said, such as a pause, may have been all that kept the nodes.
func (m *Common) holdForSkippedOverride(g group) {
	cut := filter(g.intent.Documents, func(doc *intent.Document) bool { return len(doc.Skipped)+len(doc.Overlong) > 0 })
	if len(cut) == 0 || m.LimitsOverrides {
		return
	}
	m.LimitsOverrides = true
	if slices.ContainsFunc(cut, func(doc *intent.Document) bool { return m.Seen[doc.ID].Equal(doc.Modified) }) {
		for field, decision := range m.Decisions {
			decision.Inherited = field != intent.FieldTags
			m.Decisions[field] = decision
		}
	}
}

func valueDigest(field intent.Field, winner intent.Source) string {
	var consent string // New consent counts as an edit of a size.
	if field.Top() == intent.FieldSize && winner.Doc != nil {
		size := winner.Doc.Spec.Size
		consent = sizes.ConsentText(size.ShrinkFrom) + " " + size.Request
	}
	return Digest(winner.Text, consent)
}

// decideTags keeps one decision for all tags, only to notice an edit. An inherited tag takes nothing away.
func (m *ApplyMemory) decideTags(tags map[string]intent.Choice[string]) {
	var parts []string
	for _, key := range slices.Sorted(maps.Keys(tags)) {
		parts = append(parts, key, tags[key].Text)
	}
	if value := Digest(parts...); value != m.Decisions[intent.FieldTags].Value {
		m.startAfresh(intent.FieldTags)
		put(&m.Decisions, intent.FieldTags, Decision{Value: value})
	}
	if len(tags) == 0 && len(m.Tags) == 0 {
		delete(m.Decisions, intent.FieldTags)
	}
}

// startAfresh forgets the trouble that an earlier intent for the field ran into.
func (m *Common) startAfresh(field intent.Field) {
	delete(m.Reverts, field.Top())
	maps.DeleteFunc(m.Failures, func(key failureKey, _ Failure) bool { return key.field() == field.Top() })
}

// noteNumber remembers that a wanted number is in place, and forgets an earlier one that is no longer wanted.
func (m *Common) noteNumber(c change) {
	if c.From == c.To {
		m.setInPlace(c.Field, c.To)
	} else if !c.putBack {
		m.setInPlace(c.Field, "")
	}
}

func (m *Common) setInPlace(field intent.Field, value string) {
	if decision, ok := m.Decisions[field]; ok {
		decision.InPlace = value
		m.Decisions[field] = decision
	}
}

func conflict(field intent.Field, key string, equals intent.Source) Finding {
	what, documents := string(field), joinNames(equals.Highest)
	if key != "" {
		what = fmt.Sprintf("the tag %q", key)
	}
	return Finding{
		Reason: IntentConflict, Field: field, Key: key, Document: equals.Highest[0], Cause: documents,
		Message: fmt.Sprintf("%s rank equally and disagree on %s, so it is left alone.", documents, what),
		Fix:     "Make them agree, narrow one's match, or set the field in a document named after the nodegroup.",
	}
}
