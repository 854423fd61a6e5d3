package cli

import (
	"cmp"
	"math"

	"github.com/spf13/cobra"

	"github.com/ngkeeper/ngkeeper/shared/internal/cli/intentdir"
	"github.com/ngkeeper/ngkeeper/shared/internal/cli/render"
	"github.com/ngkeeper/ngkeeper/shared/internal/engine/settings"
)

func (a *app) validateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "validate DIR|FILE...",
		Short: "Check intent files, offline",
		Long: `Prints every problem as file:line: cause and fix, including Parameter Store's
limits on names and size. It needs no credentials. Only with DIR is the layout
checked too.

Exit codes: 0 all valid, 1 otherwise.`,
		Example: "  ngkeeper validate intent\n  ngkeeper validate intent/prod/web.yaml",
		Args:    arguments(1, math.MaxInt),
	}
	output := addOutput(cmd)
	cmd.RunE = func(_ *cobra.Command, paths []string) error { return a.validate(paths, output.format) }
	return cmd
}

func (a *app) validate(paths []string, format format) error {
	result := struct {
		Valid          bool                `json:"valid"`
		ValidDocuments int                 `json:"validDocuments"`
		Problems       []intentdir.Problem `json:"problems"`
	}{Problems: []intentdir.Problem{}}
	for _, path := range paths {
		dir, err := intentdir.Check(path, a.offlinePrefix())
		if err != nil {
			return err
		}
		a.warnOfSkipped(dir)
		result.ValidDocuments, result.Problems = result.ValidDocuments+len(dir.Files), append(result.Problems, dir.Problems...)
	}
	result.Valid = len(result.Problems) == 0
	switch {
	case format == asJSON:
		a.out.JSON(result)
	case result.Valid:
		a.out.Linef("%s, no problems.", render.Count(result.ValidDocuments, "document"))
	default:
		for _, problem := range result.Problems {
			a.out.Linef("%s", problem)
		}
	}
	return failIf(!result.Valid)
}

func (a *app) offlinePrefix() string {
	return cmp.Or(a.setting(settings.PrefixName), settings.DefaultPrefix)
}

func (a *app) warnOfSkipped(dir *intentdir.Dir) {
	for _, path := range dir.Skipped {
		a.progress.Linef("Warning: %s is skipped, since its name does not end in .yaml, .yml or .json.", path)
	}
}

func failIf(failed bool) error {
	if failed {
		return exitFailed
	}
	return nil
}
