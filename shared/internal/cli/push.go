package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"github.com/ngkeeper/ngkeeper/shared/internal/cli/edit"
	"github.com/ngkeeper/ngkeeper/shared/internal/cli/preview"
	"github.com/ngkeeper/ngkeeper/shared/internal/cli/render"
	"github.com/ngkeeper/ngkeeper/shared/internal/cli/screen"
	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
	"github.com/ngkeeper/ngkeeper/shared/internal/intent"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan"
)

// mostNamed is how many things one line lists.
const mostNamed = 10

func (a *app) pushCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "push DIR",
		Short: "Save a directory of intent to Parameter Store",
		Long: `Shows the plan, asks, and writes the parameters whose files changed. It writes
nothing if a file is invalid or differs from a parameter of Terraform's, if a read
failed, or if the functions, which act on each write as it lands, could take away
more than the plan shows. Run it again to finish a push that was cut short. Given a
parent of accounts' directories, it asks once, and goes on past an account that fails.

Exit codes: 0 saved or nothing to save, 1 error, declined, or someone else changed
the intent meanwhile.`,
		Example:           "  ngkeeper push intent\n  ngkeeper push intent --prune --yes",
		Args:              arguments(1, 1),
		ValidArgsFunction: completeDirectory,
	}
	output := addOutput(cmd)
	prune := cmd.Flags().Bool("prune", false, pruneUsage)
	yes := cmd.Flags().BoolP("yes", "y", false, "do not ask")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		r, err := a.review(cmd.Context(), args, *prune)
		if err != nil {
			return err
		}
		if a.show(r.shown(), output.format); a.out.Err() != nil {
			a.progress.Linef("Nothing was written, since the plan could not be printed whole.")
			return a.out.Err()
		}
		return a.push(cmd.Context(), r, *yes)
	}
	return cmd
}

// push writes to each account that it can, after one question.
func (a *app) push(ctx context.Context, r *review, yes bool) error {
	var ready []*proposal
	for _, p := range r.proposals {
		switch {
		case p.failure != nil, len(p.writes()) == 0:
		case p.fleet.ReadFailed():
			p.failure = errors.New("a read failed, so the plan is not whole and nothing was written. Mend what the findings name, and push again")
		default:
			ready = append(ready, p)
		}
	}
	if len(ready) > 0 && !yes {
		if err := a.confirmPush(ctx, r, ready); err != nil {
			return err
		}
	}
	for _, p := range ready {
		if p.failure = ctx.Err(); p.failure == nil {
			p.failure = a.within(r.tree, p.dir, func() error { return a.save(ctx, p, !yes) })
		}
	}
	a.sumUp(r)
	return r.failure()
}

func (a *app) confirmPush(ctx context.Context, r *review, ready []*proposal) error {
	writes := 0
	var plans []*preview.Fleet
	for _, p := range ready {
		writes, plans = writes+len(p.writes()), append(plans, p.fleet)
	}
	deed := "Write " + render.Count(writes, "parameter")
	switch {
	case !r.tree.Parent:
		return a.confirm(ctx, ready[0].session, deed, ready[0].fleet)
	case !a.StdinIsTerminal:
		return errNoTerminal
	}
	a.progress.Blank()
	for _, p := range r.proposals {
		if p.failure != nil {
			a.progress.Linef("%s is left out: %s", p.dir.Path, p.failure)
		}
	}
	return a.agree(ctx, deed+" from "+render.Directories(len(ready)), plans...)
}

// save makes one account's writes, and says how far it got if it stops.
func (a *app) save(ctx context.Context, p *proposal, asked bool) error {
	if asked {
		if err := a.checkStillAsShown(ctx, *p); err != nil {
			return err
		}
	}
	writes := p.writes()
	err := edit.Push(ctx, p.Account, p.snapshot, writes, func(e edit.Edit) {
		p.saved++
		a.progress.Linef("[%d/%d] %sd %s", p.saved, len(writes), e.Action, e.ID)
	})
	if err == nil {
		a.tidy(ctx, p.session, edit.Applied(p.snapshot.Intent, writes))
		return nil
	}
	a.progress.Linef("Stopped after %d of %s.", p.saved, render.Count(len(writes), "parameter"))
	rest := writes[p.saved:]
	if errors.Is(err, edit.ErrUnanswered) {
		a.progress.Linef("Perhaps saved: %s. AWS did not answer.", rest[0].ID)
		rest = rest[1:]
	}
	if len(rest) > 0 {
		var names []string
		for _, e := range rest {
			names = append(names, string(e.ID))
		}
		a.progress.Linef("Not saved: %s. Push again to finish.", strings.Join(render.FirstOf(names, mostNamed), ", "))
	}
	return err
}

// sumUp says what became of each account, and what to run next.
func (a *app) sumUp(r *review) {
	var rows []screen.Row
	var atWork []string
	for _, p := range r.proposals {
		outcome := "saved " + render.Count(p.saved, "parameter")
		switch {
		case errors.Is(p.failure, context.Canceled):
			outcome += " before Ctrl-C"
		case p.failure != nil:
			outcome += ", and failed: " + p.failure.Error()
		case p.saved == 0:
			outcome = "already matches"
		case p.deployed:
			atWork = append(atWork, clustersAtWork(p.fleet)...)
		}
		rows = append(rows, screen.Cells(screen.Plain, p.dir.Path, outcome))
	}
	switch first := r.proposals[0]; {
	case r.tree.Parent:
		a.progress.Blank()
		a.progress.Table("", rows...)
	case first.failure != nil, first.saved > 0:
	case len(first.leftInForce) > 0:
		a.progress.Linef("Nothing was written. Saved intent that has no directory stays in force, as the warning says.")
	default:
		a.progress.Linef("The saved intent already matches the files.")
	}
	if len(atWork) > 0 {
		a.progress.Linef("The functions take it from here. To follow them: %s", r.waitCommand(atWork))
	}
}

// waitCommand is the shell command that waits for the clusters.
func (r *review) waitCommand(clusters []string) string {
	if r.tree.Parent || len(clusters) > mostNamed {
		clusters = []string{intent.AllClusters}
	}
	var commands []string
	for _, cluster := range clusters {
		words := []string{"ngkeeper", "wait", cluster}
		if r.tree.Dirs[0].Account != nil {
			words = append(words, "--dir", r.path)
		}
		commands = append(commands, shellquote.Join(words...))
	}
	return strings.Join(commands, " && ")
}

// checkStillAsShown plans again, since the question can stay open for hours, while groups grow and pauses end.
func (a *app) checkStillAsShown(ctx context.Context, shown proposal) error {
	agreed := map[intent.ID]bool{}
	for _, e := range shown.edits {
		agreed[e.ID] = e.Writes()
	}
	now := shown
	switch err := a.workOut(ctx, &now, func(e edit.Edit) bool { return !agreed[e.ID] }); {
	case err != nil:
		return err
	case now.fleet.ReadFailed():
		return errors.New("a read failed while the plan was checked again, so nothing was written. Push again")
	}
	steps := map[fleet.Key][]plan.Step{}
	for _, g := range shown.fleet.Groups {
		steps[g.Key] = g.Steps
	}
	for _, g := range now.fleet.Groups {
		if step, found := preview.Unshown(g.Steps, steps[g.Key]); found {
			return fmt.Errorf("the plan changed while the question was open, so nothing was written. For %s it now has: %s. Push again", g.Key, render.Changes(step.Operation(), step.Changes))
		}
	}
	return nil
}

// clustersAtWork have a step that nothing holds.
func clustersAtWork(f *preview.Fleet) (clusters []string) {
	for _, g := range f.Groups {
		if slices.ContainsFunc(g.Steps, func(step plan.Step) bool { return !step.Held() }) {
			clusters = append(clusters, g.Key.Cluster)
		}
	}
	return slices.Compact(clusters)
}
