package cli

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ngkeeper/ngkeeper/shared/internal/cli/screen"
)

// format is a value of --output.
type format string

const (
	asText     format = "text"
	asJSON     format = "json"
	asMarkdown format = "markdown"
)

// output is the flag --output.
type output struct {
	format  format
	choices []string
}

func addOutput(cmd *cobra.Command, more ...format) *output {
	o := &output{format: asText}
	for _, choice := range append([]format{asText, asJSON}, more...) {
		o.choices = append(o.choices, string(choice))
	}
	cmd.Flags().VarP(o, "output", "o", "one of "+strings.Join(o.choices, ", "))
	_ = cmd.RegisterFlagCompletionFunc("output", cobra.FixedCompletions(o.choices, cobra.ShellCompDirectiveNoFileComp)) // The flag exists.
	return o
}

// result is something that can be printed in each format.
type result interface {
	Text(*screen.Screen)
	JSON(*screen.Screen)
	Markdown(*screen.Screen)
}

func (a *app) show(r result, chosen format) {
	map[format]func(*screen.Screen){asText: r.Text, asJSON: r.JSON, asMarkdown: r.Markdown}[chosen](a.out)
}

func (o *output) String() string { return string(o.format) }

func (o *output) Type() string { return "format" }

func (o *output) Set(value string) error {
	if !slices.Contains(o.choices, value) {
		return errors.New("use one of " + strings.Join(o.choices, ", "))
	}
	o.format = format(value)
	return nil
}
