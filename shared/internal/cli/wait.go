package cli

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/ngkeeper/ngkeeper/shared/internal/cli/await"
	"github.com/ngkeeper/ngkeeper/shared/internal/cli/render"
)

func (a *app) waitCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "wait TARGET",
		Short: "Wait until the saved intent is carried out",
		Long: `Ends when no step is left and, where the intent sets a size, exactly the desired
number of instances is healthy and in service. That does not show that they joined
the cluster. It fails early on what needs a person, on a step that a pause or report
mode holds, and when no nodegroup or no intent matches.

Exit codes: 0 done, 1 failed or timed out.`,
		Example:           "  ngkeeper wait prod/batch\n  ngkeeper wait prod --timeout 30m\n  ngkeeper wait _all --dir intent",
		Args:              arguments(1, 1),
		ValidArgsFunction: a.completeTarget,
	}
	output := addOutput(cmd)
	timeout := addSpan(cmd, "timeout", 15*time.Minute, "how long to wait")
	var start time.Time // One timeout covers all accounts.
	cmd.PreRun = func(*cobra.Command, []string) { start = a.Runtime.Now() }
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		s, target, err := a.connectTo(cmd.Context(), args)
		if err != nil {
			return err
		}
		a.warnIfNoStack(s)
		f, err := await.Until(cmd.Context(), s.Account, target, start, *timeout, await.Progress{
			Waiting: func(line string) { a.progress.Linef("[%s] %s", render.Span(a.Runtime.Now().Sub(start)), line) },
			Reading: func() func(int) { return a.meter(readingNodegroups) },
		})
		switch {
		case err != nil:
			return err
		case output.format == asJSON:
			render.FleetJSON(a.out, nil, f)
		default:
			render.Status(a.out, f)
			for _, g := range f.Groups {
				for _, note := range g.Notes {
					a.progress.Linef("Note for %s: %s", g.Key, note)
				}
			}
		}
		return nil
	}
	return cmd
}
