package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ngkeeper/ngkeeper/shared/internal/cli/edit"
	"github.com/ngkeeper/ngkeeper/shared/internal/cli/preview"
	"github.com/ngkeeper/ngkeeper/shared/internal/cli/render"
	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
	"github.com/ngkeeper/ngkeeper/shared/internal/intent"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan"
)

func (a *app) pushCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "push DIR",
		Short: "Save a directory of intent to Parameter Store",
		Long: `Shows the plan, asks, and writes the parameters whose files changed. It writes
nothing if a file is invalid or differs from a parameter of Terraform's, if a read
failed, or if the functions, which act on each write as it lands, could take away
more than the plan shows. Run it again to finish a push that was cut short.

Exit codes: 0 saved or nothing to save, 1 error or declined.`,
		Example:           "  ngkeeper push intent\n  ngkeeper push intent --prune --yes",
		Args:              arguments(1, 1),
		ValidArgsFunction: completeDirectory,
	}
	output := addOutput(cmd)
	prune := cmd.Flags().Bool("prune", false, pruneUsage)
	yes := cmd.Flags().BoolP("yes", "y", false, "do not ask")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		p, err := a.propose(cmd.Context(), args, *prune)
		if err != nil {
			return err
		}
		if err := a.show(p, output.format); err != nil {
			return err
		}
		return a.push(cmd.Context(), p, *yes)
	}
	return cmd
}

func (a *app) push(ctx context.Context, p proposal, yes bool) error {
	writes := edit.InOrder(p.edits, p.fleet.Now)
	switch {
	case p.refusal != nil:
		return p.refusal
	case len(writes) == 0:
		a.progress.Linef("The saved intent already matches the files.")
		return nil
	case p.fleet.ReadFailed():
		return errors.New("a read failed, so the plan is not whole and nothing was written. Mend what the findings name, and push again")
	}
	if !yes {
		if err := a.confirm(ctx, p.session, "Write "+render.Count(len(writes), "parameter"), p.fleet); err != nil {
			return err
		}
		if err := a.checkStillAsShown(ctx, p); err != nil {
			return err
		}
	}
	for i, e := range writes {
		if err := edit.Write(ctx, p.Account, e); err != nil {
			a.progress.Linef("Stopped after %d of %s.", i, render.Count(len(writes), "parameter"))
			return fmt.Errorf("%s: %w", e.ID, err)
		}
		a.progress.Linef("[%d/%d] %sd %s", i+1, len(writes), e.Action, e.ID)
	}
	if clusters := clustersAtWork(p.fleet); len(clusters) > 0 && p.deployed {
		a.progress.Linef("The functions take it from here. To follow them: ngkeeper wait %s", strings.Join(clusters, " && ngkeeper wait "))
	}
	return nil
}

// checkStillAsShown plans again, since the question can stay open for hours, while groups grow and pauses end.
func (a *app) checkStillAsShown(ctx context.Context, shown proposal) error {
	agreed := map[intent.ID]bool{}
	for _, e := range shown.edits {
		agreed[e.ID] = e.Writes()
	}
	now, err := a.workOut(ctx, shown, func(e edit.Edit) bool { return !agreed[e.ID] })
	switch {
	case err != nil:
		return err
	case now.refusal != nil:
		return now.refusal
	case now.fleet.ReadFailed():
		return errors.New("a read failed while the plan was checked again, so nothing was written. Push again")
	}
	steps := map[fleet.Key][]plan.Step{}
	for _, g := range shown.fleet.Groups {
		steps[g.Key] = g.Steps
	}
	for _, g := range now.fleet.Groups {
		if step, found := preview.Unshown(g.Steps, steps[g.Key]); found {
			return fmt.Errorf("the plan changed while the question was open, so nothing was written. For %s it now has: %s. Push again", g.Key, render.Changes(step.Action, step.Changes))
		}
	}
	return nil
}

// clustersAtWork have a step that nothing holds.
func clustersAtWork(f *preview.Fleet) (clusters []string) {
	for _, g := range f.Groups {
		if slices.ContainsFunc(g.Steps, func(step plan.Step) bool { return step.Hold == "" }) {
			clusters = append(clusters, g.Key.Cluster)
		}
	}
	return slices.Compact(clusters)
}
