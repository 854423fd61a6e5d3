package cli

import (
	"github.com/spf13/cobra"

	"github.com/ngkeeper/ngkeeper/shared/internal/intent/schema"
)

func (a *app) schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "schema",
		Short: "Print a JSON Schema of intent, for editors",
		Long: `The schema covers keys, types, names and ranges. Rules that span fields are checked
only by validate. Saved as a dotfile it can live in DIR, where a YAML file can name it:

  # yaml-language-server: $schema=../.schema.json`,
		Example: "  ngkeeper schema > intent/.schema.json",
		Args:    arguments(0, 0),
		RunE: func(*cobra.Command, []string) error {
			text, err := schema.JSON()
			if err == nil {
				_, err = a.Stdout.Write(text)
			}
			return err
		},
	}
}
