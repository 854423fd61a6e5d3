package render

import (
	"github.com/ngkeeper/ngkeeper/shared/internal/cli/intentdir"
	"github.com/ngkeeper/ngkeeper/shared/internal/cli/screen"
)

// Validation is what validate found.
type Validation struct {
	// Documents counts the valid ones.
	Documents          int
	Problems, Warnings []intentdir.Problem
}

// Text starts each line with file:line:, which editors can follow.
func (v Validation) Text(out *screen.Screen) {
	for _, problem := range v.Problems {
		out.Linef("%s", problem)
	}
	for _, warning := range v.Warnings {
		warning.Message = "Warning: " + warning.Message
		out.Styledf(screen.Yellow, "%s", warning)
	}
	if len(v.Problems) == 0 {
		out.Linef("%s", v.summary())
	}
}

// Markdown is for a pull request.
func (v Validation) Markdown(out *screen.Screen) {
	problems := each(v.Problems, func(problem intentdir.Problem) entry {
		return entry{weight: stopsThePush, show: func(out *screen.Screen) { out.Linef("- %s", problem) }}
	})
	out.Markdown(markdown(v.summary(), append(problems, warningEntries(v.Warnings)...)))
}

// JSON is for scripts.
func (v Validation) JSON(out *screen.Screen) {
	out.JSON(struct {
		Valid          bool                `json:"valid"`
		ValidDocuments int                 `json:"validDocuments"`
		Problems       []intentdir.Problem `json:"problems"`
		Warnings       []intentdir.Problem `json:"warnings"`
	}{len(v.Problems) == 0, v.Documents, notNil(v.Problems), notNil(v.Warnings)})
}

func (v Validation) summary() string {
	summary := Count(v.Documents, "document") + ", no problems"
	if len(v.Problems) > 0 {
		summary = Count(v.Documents, "valid document") + ", " + Count(len(v.Problems), "problem")
	}
	if len(v.Warnings) > 0 {
		summary += ", " + Count(len(v.Warnings), "warning")
	}
	return summary + "."
}
