package plan

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/intent"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan/terms"
)

// What holds a removal back is also kept on the group, in the tag ngkeeper:held, so that it outlives the table.
// The tag's value is a stored format: one word for each hold, such as "sleep:inherited:2:9f2c.41be07.c3d1".

// The causes of a hold.
const (
	inherited = "inherited"
	contested = "contested"
)

// contestable are the top-level fields whose put-back can end nodes.
var contestable = []intent.Field{intent.FieldSize, intent.FieldOnDemand, intent.FieldLifetime}

// shortNames keep the tag within its 256 characters.
var shortNames = map[intent.Field]string{
	intent.FieldMax: "max", intent.FieldDesired: "desired", intent.FieldSchedules: "windows", intent.FieldSleep: "sleep",
	intent.FieldBase: "base", intent.FieldPercent: "percent", intent.FieldLifetime: "age", intent.FieldSize: "size", intent.FieldOnDemand: "share",
}

// hold is one field that may end no node, and digests of the intent that it is for.
type hold struct {
	field, cause string
	rank         intent.Rank
	// saved stands for when the documents were saved.
	documents, value, saved string
}

func (h hold) inherits(field intent.Field) bool {
	return h.field == shortNames[field] && h.cause == inherited
}

type holds []hold

func short(digits int, parts ...string) string { return Digest(parts...)[:digits] }

func inheritedHold(field intent.Field, winner intent.Source) hold {
	return hold{shortNames[field], inherited, winner.Rank, short(4, string(winner.Doc.ID)), valueDigest(field, winner)[:6], short(4, savedAt(winner.Doc))}
}

// contestedHold is for all parts of the field, since an edit to any of them ends the contest.
func contestedHold(g group, top intent.Field) hold {
	var documents, values, saved []string
	for _, f := range g.intent.Singles {
		if doc := f.Winner.Doc; doc != nil && f.Field.Top() == top {
			documents, values, saved = append(documents, string(doc.ID)), append(values, valueDigest(f.Field, f.Winner)), append(saved, savedAt(doc))
		}
	}
	return hold{shortNames[top], contested, 0, short(4, documents...), short(6, values...), short(4, saved...)}
}

func savedAt(doc *intent.Document) string { return strconv.FormatInt(doc.Modified.UnixMilli(), 10) }

func (all holds) String() string {
	words := make([]string, len(all))
	for i, h := range all {
		words[i] = fmt.Sprintf("%s:%s:%d:%s.%s.%s", h.field, h.cause, h.rank, h.documents, h.value, h.saved)
	}
	return strings.Join(words, " ")
}

var holdWord = regexp.MustCompile(`(\w+):(\w+):(\d+):(\w+)\.(\w+)\.(\w+)`)

func parseHolds(text string) (all holds) {
	for _, word := range holdWord.FindAllStringSubmatch(text, -1) {
		rank, _ := strconv.Atoi(word[3]) // One that is too large reads as the highest.
		all = append(all, hold{word[1], word[2], intent.Rank(rank), word[4], word[5], word[6]})
	}
	return all
}

// recordedHolds are those in the group's tag, in enforce's memory, and in its predecessors'.
func recordedHolds(g group, enforce *EnforceMemory) holds {
	text := g.ASG.Tags[intent.HeldTag].Value + " " + enforce.Held
	for _, predecessor := range g.predecessors() {
		text += " " + predecessor.Held
	}
	if strings.TrimSpace(text) == "" {
		return nil
	}
	return parseHolds(text)
}

// passOn reports whether a field of which nothing is remembered is inherited. It takes each hold for the last decision:
// only an edit of that document, or a document of higher rank, has released it since.
func (all holds) passOn(field intent.Field, winner intent.Source) bool {
	return slices.ContainsFunc(all, func(h hold) bool {
		if !h.inherits(field) {
			return false
		}
		if slices.ContainsFunc(winner.Highest, func(id intent.ID) bool { return short(4, string(id)) == h.documents }) {
			return strings.HasPrefix(valueDigest(field, winner), h.value)
		}
		return winner.Rank <= h.rank
	})
}

// stillHold reports whether the winner's value is recorded as inherited. Once that hold has been seen to end, a later
// save with the same value is an edit.
func (all holds) stillHold(field intent.Field, winner intent.Source, released bool) bool {
	if len(all) == 0 {
		return false
	}
	now := inheritedHold(field, winner)
	return slices.ContainsFunc(all, func(h hold) bool {
		if !released {
			h.saved = now.saved
		}
		return h == now
	})
}

// restoreStop stops a contest again that the table has forgotten.
func (m *Common) restoreStop(g group, top intent.Field, recorded holds) {
	if len(recorded) == 0 || m.Reverts[top].stopped() {
		return
	}
	now := contestedHold(g, top)
	if slices.ContainsFunc(recorded, func(h hold) bool {
		if len(m.Seen) == 0 {
			h.saved = now.saved // With no memory at all, a save that changed nothing is no sign of an edit.
		}
		return h == now
	}) {
		put(&m.Reverts, top, Reverts{PutBacks: []time.Time{g.Now}, Contested: true, Destructive: true})
	}
}

// canEndNodes reports whether the document's field could remove or replace a node, if nothing held it back.
func canEndNodes(field intent.Field, doc *intent.Document) bool {
	spec := doc.Spec
	windowsShrink := slices.ContainsFunc(spec.Schedules, func(w intent.Window) bool { return w.Size.ShrinkFrom != nil })
	switch field {
	case intent.FieldDesired:
		return spec.Size.Pinned || spec.Size.ShrinkFrom != nil
	case intent.FieldMax:
		return windowsShrink || spec.Size.ShrinkFrom != nil
	case intent.FieldSchedules:
		return windowsShrink
	case intent.FieldSleep:
		return !spec.Sleep.Never
	}
	return shortNames[field] != ""
}

// noRoomForHolds reports whether the group lacks the tag, and could not be given it.
func noRoomForHolds(g group) bool {
	_, present := g.ASG.Tags[intent.HeldTag]
	return !present && countTags(g.ASG) >= intent.MaxTags
}

// mayHaveLostHold is for a field of which nothing is remembered. On a group with no room for the tag, only a recent
// edit shows that someone chose it.
func mayHaveLostHold(g group, field intent.Field, doc *intent.Document) bool {
	return doc != nil && canEndNodes(field, doc) && g.Now.Sub(doc.Modified) >= intent.ConsentLasts && noRoomForHolds(g)
}

// currentHolds gives what is held now. Report mode writes nothing, so it only keeps the holds that were recorded.
func currentHolds(g group, apply *ApplyMemory, enforce *EnforceMemory) (all holds) {
	recorded := recordedHolds(g, enforce)
	keep := func(h hold, reported bool) {
		if at := slices.IndexFunc(recorded, func(r hold) bool { return r.field == h.field && r.cause == h.cause }); !reported {
			all = append(all, h)
		} else if at >= 0 {
			all = append(all, recorded[at])
		}
	}
	var stopped []intent.Field
	for _, f := range g.intent.Singles {
		switch from, top := g.sources[f.Field], f.Field.Top(); {
		case f.Winner.Conflict():
			keep(hold{field: shortNames[f.Field], cause: inherited}, true)
		case from.Doc == nil || !canEndNodes(f.Field, from.Doc):
		case from.Inherited != "":
			keep(inheritedHold(f.Field, f.Winner), from.Reported)
		case memoryOf(top, apply, enforce).Reverts[top].stopped() && !slices.Contains(stopped, top):
			stopped = append(stopped, top)
			keep(contestedHold(g, top), from.Reported)
		}
	}
	return all
}

// tagsAdded counts the tags that the steps of heldTagSteps add to the group.
func tagsAdded(g group, steps []Step) int {
	if _, present := g.ASG.Tags[intent.HeldTag]; present {
		return 0
	}
	return len(steps)
}

// heldTagSteps keeps the tag. A group that has nothing held has no tag, and costs no call.
func (m *EnforceMemory) heldTagSteps(g group, apply *ApplyMemory, resizing bool) (out result) {
	m.Held = currentHolds(g, apply, m).String()
	live, present := g.ASG.Tags[intent.HeldTag]
	switch {
	case m.Pending != nil, m.Held == live.Value && present == (m.Held != ""):
	case m.Held == "" && resizing: // Only one write can be pending, and the resize will still be under way.
	case m.Held != "" && noRoomForHolds(g):
		out.Note("the group has no room for the tag %s, so only the table knows what is held back", intent.HeldTag)
	default:
		out.steps = m.ownTagSteps(g, Change{Key: intent.HeldTag, From: live.Value, To: m.Held}, terms.Source{})
	}
	return out
}
