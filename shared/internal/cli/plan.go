package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/ngkeeper/ngkeeper/shared/internal/cli/edit"
	"github.com/ngkeeper/ngkeeper/shared/internal/cli/intentdir"
	"github.com/ngkeeper/ngkeeper/shared/internal/cli/preview"
	"github.com/ngkeeper/ngkeeper/shared/internal/cli/render"
)

const pruneUsage = "delete parameters with no file, in DIR's clusters; never a pause or Terraform's"

var errUnread = errors.New("some nodegroups could not be read, so this is not the whole picture. The findings say why")

func (a *app) planCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "plan [DIR]",
		Short: "Show what the functions will do",
		Long: `Shows the steps and findings for each nodegroup, and the document behind each.
It writes nothing. With DIR, it covers the clusters that DIR holds, and plans each
changed file as if it were saved now. A step that is held, as by a pause or report
mode, still counts as a step.

Exit codes: 0 success, 1 error, including anything unread. With
--detailed-exitcode, 2 if there are steps or parameters to write.`,
		Example:           "  ngkeeper plan\n  ngkeeper plan intent --prune -o markdown > plan.md",
		Args:              arguments(0, 1),
		ValidArgsFunction: completeDirectory,
	}
	output := addOutput(cmd, asMarkdown)
	prune := cmd.Flags().Bool("prune", false, pruneUsage)
	detailed := cmd.Flags().Bool("detailed-exitcode", false, "exit with 2 if there are steps or parameters to write")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		p, err := a.propose(cmd.Context(), args, *prune)
		if err != nil {
			return err
		}
		if err := a.show(p, output.format); err != nil {
			return err
		}
		switch {
		case p.refusal != nil:
			return p.refusal
		case !p.fleet.Complete():
			return errUnread
		case *detailed && (p.fleet.Steps() > 0 || slices.ContainsFunc(p.edits, edit.Edit.Writes)):
			return exitChanges
		}
		return nil
	}
	return cmd
}

// proposal is some edits to the intent, and the plan that follows from them.
type proposal struct {
	*session
	dir     *intentdir.Dir
	targets []preview.Target
	prune   bool

	edits []edit.Edit
	fleet *preview.Fleet
	// refusal is why none of the edits may be made, or nil.
	refusal error
}

// propose plans the directory in args, or else the saved intent.
func (a *app) propose(ctx context.Context, args []string, prune bool) (p proposal, err error) {
	p.dir, p.targets, p.prune = &intentdir.Dir{}, []preview.Target{preview.Everything}, prune
	if len(args) > 0 {
		if p.dir, err = a.readValid(args[0]); err != nil {
			return p, err
		}
		p.targets = nil
		for _, cluster := range p.dir.Clusters {
			p.targets = append(p.targets, preview.Target{Cluster: cluster})
		}
	} else if prune {
		return p, errors.New("--prune needs a directory to compare with. Usage: ngkeeper plan DIR --prune")
	}

	if p.session, err = a.connect(ctx); err != nil {
		return p, err
	}
	a.warnIfNoStack(p.session)
	return a.workOut(ctx, p, func(edit.Edit) bool { return false })
}

// workOut reads afresh, and gives the proposal its edits, less those that leaveOut picks, and its plan.
func (a *app) workOut(ctx context.Context, p proposal, leaveOut func(edit.Edit) bool) (proposal, error) {
	snapshot, err := a.read(ctx, p.session, p.targets...)
	if err != nil {
		return p, err
	}
	if p.edits, err = edit.ForFiles(ctx, p.Account, snapshot.Intent, p.dir.Files); err != nil {
		return p, err
	}
	if p.prune {
		pruned, err := edit.Prune(ctx, p.Account, snapshot.Intent, p.dir)
		if err != nil {
			return p, err
		}
		p.edits = append(p.edits, pruned...)
	}
	p.edits = slices.DeleteFunc(p.edits, leaveOut)
	p.fleet = snapshot.Plan(ctx, edit.Applied(snapshot.Intent, p.edits))

	// One file stops all of a push, since the others may make sense only with it.
	if at := slices.IndexFunc(p.edits, func(e edit.Edit) bool { return e.Action == edit.Refuse }); at >= 0 {
		p.refusal = fmt.Errorf("the parameter of %s belongs to Terraform, so nothing is written. Make the change in Terraform, and delete the file", p.edits[at].ID)
	} else if hazard := edit.Rehearse(ctx, snapshot, p.edits, p.fleet); hazard != nil {
		why := render.Hazard(hazard)
		e := &p.edits[slices.IndexFunc(p.edits, func(e edit.Edit) bool { return e.ID == hazard.After })]
		e.Action, e.Notes = edit.Refuse, append(e.Notes, why)
		p.refusal = fmt.Errorf("%s is refused, so nothing is written. %s", e.ID, why)
	}
	return p, ctx.Err()
}

func (a *app) readValid(path string) (*intentdir.Dir, error) {
	dir, err := intentdir.Read(path, a.offlinePrefix())
	if err != nil {
		return nil, err
	}
	a.warnOfSkipped(dir)
	for _, problem := range dir.Problems {
		a.progress.Linef("%s", problem)
	}
	if n := len(dir.Problems); n > 0 {
		return nil, fmt.Errorf("%s has %s, so nothing was planned or written", path, render.Count(n, "problem"))
	}
	return dir, nil
}

func (a *app) show(p proposal, format format) error {
	switch format {
	case asJSON:
		render.FleetJSON(a.out, p.edits, p.fleet)
	case asMarkdown:
		return render.PlanMarkdown(a.Stdout, p.edits, p.fleet)
	default:
		render.Plan(a.out, p.edits, p.fleet)
	}
	return a.out.Err()
}
