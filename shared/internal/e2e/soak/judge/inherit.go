package judge

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/e2e/soak/model"
)

// rankedFields are, for each function, the fields whose values can be inherited.
var rankedFields = map[string][]model.Field{
	"apply":   {model.Processes, model.Base, model.Percent},
	"enforce": {model.Desired, model.Max, model.Schedules, model.Sleeping},
}

// decision is who decided a field at some look. The zero value is nobody.
type decision struct {
	// documents are the IDs of the highest, with spaces between them.
	documents string
	rank      int
	// value is empty in a conflict, and consent where several documents agree.
	value, consent string
	inherited      bool
}

// decisions are those that ngkeeper may have stored last. Faults leave several.
type decisions map[decision]bool

// then gives the decision that follows d, and whether someone has surely changed the field's intent in between.
// A value is inherited from when a document at least as high goes away, until the field is edited.
func (d decision) then(intent model.Intent, field model.Field) (next decision, changed bool) {
	highest := intent.Highest(field)
	if len(highest) == 0 {
		return decision{}, d != decision{}
	}
	var ids []string
	for _, doc := range highest {
		ids = append(ids, doc.ID)
	}
	next = decision{documents: strings.Join(ids, " "), rank: highest[0].Rank(field)}
	if !intent.Conflict(field) {
		next.value = highest[0].Value(field)
	}
	if len(highest) == 1 && slices.Contains(sizeFields, field) {
		next.consent = highest[0].Consent()
	}
	before := strings.Fields(d.documents)
	stayed := slices.DeleteFunc(slices.Clone(before), func(id string) bool { return !slices.Contains(ids, id) })
	differ := func(a, b string) bool { return a != "" && b != "" && a != b }
	changed = len(stayed) == 0 || differ(d.value, next.value) || differ(d.consent, next.consent)
	same := len(stayed) > 0 && next.value != "" && d.value == next.value && d.consent == next.consent && next.consent != ""
	next.inherited = (d.inherited && !changed) || (!same && len(stayed) < len(before) && next.rank >= d.rank)
	return next, changed
}

// nextDecisions gives the decisions that one more look may store.
func (r *record) nextDecisions(intent model.Intent, field model.Field) (next decisions, changed bool) {
	if r.decided[field] == nil {
		r.decided[field] = decisions{{}: true}
	}
	next, changed = decisions{}, true
	for d := range r.decided[field] {
		then, differs := d.then(intent, field)
		next[then], changed = true, changed && differs
	}
	for held := range r.mayHold {
		if held.field == field && r.decided[field][decision{}] { // The tag stands in for a decision that is forgotten.
			then, _ := held.then(intent, field)
			next[then] = true
		}
	}
	return next, changed
}

// mayHaveDecided takes in a read that the function may have stored.
func (v *view) mayHaveDecided(function string) {
	if v.labels != nil && !maps.Equal(v.labels, v.Labels) {
		// Whoever changed the labels chose the documents that match them.
		chosen := func(c claim, _ time.Time) bool {
			doc := model.Intent(v.listed).Get(c.document)
			return doc != nil && doc.Document != nil && doc.Match != nil && doc.Match.Labels != nil
		}
		maps.DeleteFunc(v.known.outranked, chosen)
		maps.DeleteFunc(v.holds.inherited, chosen)
	}
	v.labels = v.Labels
	for _, field := range rankedFields[function] {
		next, _ := v.nextDecisions(v.intent, field)
		maps.Copy(v.decided[field], next)
		if winners := v.intent.Winners(field); len(winners) > 1 {
			for _, doc := range winners {
				delete(v.known.outranked, claim{doc.ID, field}) // The other was edited to agree.
			}
		}
	}
}

// hasDecided takes in a read that the function has stored.
func (v *view) hasDecided(function string) {
	for _, field := range rankedFields[function] {
		var changed bool
		if v.decided[field], changed = v.nextDecisions(v.intent, field); changed {
			delete(v.repairs, top(field))
		}
		for _, doc := range v.intent.Setters(field) {
			if !slices.Contains(v.intent.Winners(field), doc) {
				v.known.outranked[claim{doc.ID, field}] = doc.Edited[field]
			}
		}
	}
}

// inherited reports whether the document decides the field only because another went away.
func (r *record) inherited(doc *model.Version, field model.Field) bool {
	c, edited := claim{doc.ID, field}, doc.Edited[field]
	return r.known.outranked[c].Equal(edited) || r.holds.inherited[c].Equal(edited)
}

// mayBeInherited reports whether ngkeeper may have seen the field pass from another document, and no edit since.
func (r *record) mayBeInherited(intent model.Intent, field model.Field) bool {
	next, _ := r.nextDecisions(intent, field)
	for d := range next {
		if d.inherited {
			return true
		}
	}
	return false
}

// restrained reports whether the documents that decide the field may be barred from taking anything away.
func (r *record) restrained(intent model.Intent, field model.Field) bool {
	return r.mayBeInherited(intent, field) ||
		slices.ContainsFunc(intent.Winners(field), func(doc *model.Version) bool { return doc.Invalid || r.meantForNodegroups(doc, field) })
}

// mayTakeAway reports whether the document's value for the field may shrink, resume or replace.
func (r *record) mayTakeAway(doc *model.Version, field model.Field) bool {
	return !doc.Invalid && !r.inherited(doc, field) && !r.meantForNodegroups(doc, field)
}
