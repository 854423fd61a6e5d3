package cli

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/ngkeeper/ngkeeper/shared/internal/cli/render"
)

// span is a flag for a length of time above zero. Unlike Go's durations, it takes days.
type span time.Duration

func addSpan(cmd *cobra.Command, name string, value time.Duration, usage string) *time.Duration {
	cmd.Flags().Var((*span)(&value), name, usage)
	return &value
}

func (s *span) Type() string { return "duration" }

func (s *span) String() string {
	if *s == 0 {
		return ""
	}
	return render.Span(time.Duration(*s))
}

func (s *span) Set(text string) error {
	d, err := time.ParseDuration(text)
	if number, inDays := strings.CutSuffix(text, "d"); inDays {
		var days uint64
		days, err = strconv.ParseUint(number, 10, 16)
		d = time.Duration(days) * 24 * time.Hour
	}
	if err != nil || d <= 0 {
		return errors.New("give a time above zero with its unit, such as 90s, 30m, 2h or 3d")
	}
	*s = span(d)
	return nil
}
