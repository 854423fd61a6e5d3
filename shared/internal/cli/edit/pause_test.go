package edit_test

import (
	"strings"
	"testing"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/cli/edit"
	"github.com/ngkeeper/ngkeeper/shared/internal/cli/preview"
	"github.com/ngkeeper/ngkeeper/shared/internal/intent"
)

var now = time.Date(2026, 1, 5, 12, 0, 0, 0, time.UTC)

func TestAPauseKeepsItsNoteAsText(t *testing.T) {
	for _, note := range []string{
		"x\nsize: {desired: 0, pinned: true}", `"; \ # {{{ssm:/a}}}`, "\x1b[2J\a\x00\x7f\u009b\u2028\u00a0\ufeff", "null", " 1.30 ", "é 日本 🙂",
	} {
		edits, err := edit.Pause(intent.Set{}, preview.Everything, nil, now, now.Add(time.Hour), note)
		if err != nil {
			t.Errorf("%q: %v", note, err)
			continue
		}
		if spec := edits[0].After.Spec; spec.Note != note || spec.Size != (intent.Size{}) {
			t.Errorf("%q was saved as:\n%s", note, edits[0].After.Text)
		}
	}
}

func TestAPauseThatTheFunctionsWouldRefuseIsNotSaved(t *testing.T) {
	if _, err := edit.Pause(intent.Set{}, preview.Everything, nil, now, now.Add(time.Hour), strings.Repeat("x", intent.MaxBytes)); err == nil {
		t.Error("a note that does not fit was accepted")
	}
}
