package edit

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/cli/intentdir"
	"github.com/ngkeeper/ngkeeper/shared/internal/cli/preview"
	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
	"github.com/ngkeeper/ngkeeper/shared/internal/intent"
)

// A name covers nodegroups of three shapes. No one glob covers them all and no others, so each shape in use gets a
// document. Most targets need one.
var shapes = []string{"", "-" + generatedSuffix, generatedSuffix}

var generatedSuffix = strings.Repeat("[0-9a-f]", 26)

// IsOwnPause reports whether the document is one that Pause writes.
func IsOwnPause(id intent.ID) bool { return strings.HasPrefix(id.Name(), intentdir.PausePrefix) }

// Pause gives the edits that pause a target, whose nodegroups are covered, in place of any earlier pause of it.
func Pause(saved intent.Set, target preview.Target, covered []fleet.Key, now, until time.Time, note string) (edits []Edit, err error) {
	ids := pauseIDs(target)
	matches := pauseMatches(target, covered)
	for i, match := range matches {
		text := fmt.Sprintf("# Written by ngkeeper pause. To end it, run: ngkeeper unpause %s\nmatch: %s\npauseUntil: %s\n", target, match, until.UTC().Format(time.RFC3339))
		if note != "" {
			// Go's escapes are also YAML's. Parameter Store refuses {{ and }}.
			text += "note: " + strings.ReplaceAll(strconv.Quote(strings.ToValidUTF8(note, "\ufffd")), "{{", `\x7b\x7b`) + "\n"
		}
		e := save(ids[i], text, saved.Get(ids[i]), now)
		if e.After.Invalid() {
			return nil, fmt.Errorf("the pause cannot be saved: %s", e.After.Problems[0].Message)
		}
		edits = append(edits, e)
	}
	// A new shape moves the others to later documents. Written first, those leave no nodegroup unpaused in between.
	slices.Reverse(edits)
	return append(edits, deletions(saved, ids[len(matches):])...), nil
}

// CutShort gives the saved pause that the edits would end before its time, or nil.
func CutShort(edits []Edit, until time.Time) *intent.Spec {
	if at := slices.IndexFunc(edits, func(e Edit) bool { return pauses(e.Before, until) }); at >= 0 {
		return edits[at].Before.Spec
	}
	return nil
}

// Unpause gives the edits that remove what Pause wrote for the same target.
func Unpause(saved intent.Set, target preview.Target) []Edit {
	return deletions(saved, pauseIDs(target))
}

func pauseIDs(target preview.Target) []intent.ID {
	id := intent.ID(target.Cluster + "/" + intentdir.PausePrefix)
	if target.Name == "" {
		return []intent.ID{id}
	}
	id += intent.ID("." + target.Name)
	return []intent.ID{id, id + ".2", id + ".3"}
}

func pauseMatches(target preview.Target, covered []fleet.Key) (matches []string) {
	if target.Name == "" {
		return []string{"{}"}
	}
	for _, shape := range shapes {
		if slices.ContainsFunc(covered, func(key fleet.Key) bool {
			matched, _ := path.Match(target.Name+shape, key.Name) // A target's name holds no glob character.
			return matched
		}) {
			matches = append(matches, fmt.Sprintf("{nodegroup: %q}", target.Name+shape))
		}
	}
	return matches
}

func deletions(saved intent.Set, ids []intent.ID) (edits []Edit) {
	for _, id := range ids {
		if doc := saved.Get(id); doc != nil {
			edits = append(edits, Edit{ID: id, Action: Delete, Before: doc})
		}
	}
	return edits
}

// HowToUnpause says how to end the pause that a document holds.
func HowToUnpause(id intent.ID) string {
	if !IsOwnPause(id) {
		return "take pauseUntil out of that document."
	}
	_, name, _ := strings.Cut(id.Name(), ".")
	name, _, _ = strings.Cut(name, ".")
	return "run: ngkeeper unpause " + preview.Target{Cluster: id.Cluster(), Name: name}.String()
}
