package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/ngkeeper/ngkeeper/shared/internal/cli/edit"
	"github.com/ngkeeper/ngkeeper/shared/internal/cli/intentdir"
	"github.com/ngkeeper/ngkeeper/shared/internal/cli/preview"
	"github.com/ngkeeper/ngkeeper/shared/internal/cli/render"
)

// review is what plan and push work out: one proposal for each directory of a tree.
type review struct {
	// path is "" for a plan of the saved intent.
	path      string
	tree      *intentdir.Tree
	proposals []*proposal
}

// proposal is some edits to one account's intent, and the plan that follows from them.
type proposal struct {
	*session
	dir     *intentdir.Dir
	targets []preview.Target
	prune   bool

	snapshot *preview.Snapshot
	edits    []edit.Edit
	// fleet is nil if the account could not be planned.
	fleet *preview.Fleet
	// leftInForce are the clusters that pruning does not reach, since they have no directory.
	leftInForce []string
	// failure is why the edits cannot be made, or were not.
	failure error
	saved   int
}

func (p *proposal) writes() []edit.Edit { return edit.InOrder(p.edits, p.fleet.Now) }

// review plans the directory or tree in args, or else the saved intent.
func (a *app) review(ctx context.Context, args []string, prune bool) (r *review, err error) {
	r = &review{tree: &intentdir.Tree{Dirs: []*intentdir.Dir{{}}}}
	if len(args) > 0 {
		r.path = args[0]
		if r.tree, err = intentdir.Read(r.path, a.offlinePrefix()); err != nil {
			return nil, err
		}
		if err := a.requireValid(r.tree, r.path); err != nil {
			return nil, err
		}
	} else if prune {
		return nil, errors.New("--prune needs a directory to compare with. Usage: ngkeeper plan DIR --prune")
	}
	for _, dir := range r.tree.Dirs {
		p := &proposal{dir: dir, prune: prune}
		for _, cluster := range dir.Clusters {
			p.targets = append(p.targets, preview.Target{Cluster: cluster})
		}
		if len(args) == 0 {
			p.targets = []preview.Target{preview.Everything}
		}
		p.failure = a.within(r.tree, dir, func() error { return a.propose(ctx, p) })
		if ctx.Err() != nil {
			return nil, ctx.Err()
		} else if p.fleet == nil && !r.tree.Parent {
			return nil, p.failure
		}
		r.proposals = append(r.proposals, p)
	}
	return r, nil
}

func (a *app) propose(ctx context.Context, p *proposal) (err error) {
	if p.session, err = a.connect(ctx); err != nil {
		return err
	}
	a.warnIfNoStack(p.session)
	if err := a.workOut(ctx, p, func(edit.Edit) bool { return false }); err != nil || !p.prune {
		return err
	}
	if p.leftInForce, err = edit.BeyondPruning(ctx, p.Account, p.snapshot, p.dir); err != nil {
		a.progress.Linef("Warning: clusters that have no directory were not checked for saved intent: %s", a.explain(err))
	}
	return nil
}

// workOut reads afresh, and gives the proposal its edits, less those that leaveOut picks, and its plan.
// If the edits are refused, it gives the plan and an error.
func (a *app) workOut(ctx context.Context, p *proposal, leaveOut func(edit.Edit) bool) (err error) {
	if p.snapshot, err = a.read(ctx, p.session, p.targets...); err != nil {
		return err
	}
	saved := p.snapshot.Intent
	edits, err := edit.ForFiles(ctx, p.Account, saved, p.dir.Files, a.meter(readingParameters))
	if err != nil {
		return err
	}
	if p.prune {
		pruned, err := edit.Prune(ctx, p.Account, saved, p.dir)
		if err != nil {
			return err
		}
		edits = append(edits, pruned...)
	}
	p.edits = slices.DeleteFunc(edits, leaveOut)
	p.fleet = p.snapshot.Plan(ctx, edit.Applied(saved, p.edits))
	edit.CountCovered(p.edits, p.fleet)

	// One file stops all of an account's push, since the others may make sense only with it.
	if at := slices.IndexFunc(p.edits, func(e edit.Edit) bool { return e.Action == edit.Refuse }); at >= 0 {
		return fmt.Errorf("the parameter of %s belongs to Terraform, so nothing is written. Make the change in Terraform, and delete the file", p.edits[at].ID)
	}
	if err := edit.CheckRoom(ctx, p.Account, p.snapshot, p.edits); err != nil {
		return err
	}
	if hazard := edit.Rehearse(ctx, p.snapshot, p.edits, p.fleet); hazard != nil {
		why := render.Hazard(hazard)
		e := &p.edits[slices.IndexFunc(p.edits, func(e edit.Edit) bool { return e.ID == hazard.After })]
		e.Action, e.Notes = edit.Refuse, append(e.Notes, why)
		return fmt.Errorf("%s is refused, so nothing is written. %s", e.ID, why)
	}
	return ctx.Err()
}

func (r *review) shown() render.Review {
	shown := render.Review{Tree: r.tree.Parent, Warnings: slices.Clone(r.tree.Warnings)}
	for _, p := range r.proposals {
		account := render.AccountPlan{Dir: p.dir, Edits: p.edits, Fleet: p.fleet}
		if p.failure != nil {
			account.Failure = p.failure.Error()
		}
		shown.Accounts = append(shown.Accounts, account)
		if r.path == "" {
			for _, doc := range p.snapshot.Intent.All() {
				shown.Warnings = append(shown.Warnings, intentdir.Warnings(string(doc.ID), doc.Text)...)
			}
		}
		for _, cluster := range p.leftInForce {
			dir := filepath.Join(p.dir.Path, cluster)
			shown.Warnings = append(shown.Warnings, intentdir.Problem{Path: dir, Message: fmt.Sprintf(
				"%s has saved intent and no directory, so --prune leaves it in force. If nobody needs it, add the empty file %s and push with --prune.", cluster, filepath.Join(dir, ".gitkeep"))})
		}
	}
	return shown
}

// failure is the error that ends the command, if any account has one.
func (r *review) failure() error {
	if !r.tree.Parent {
		return r.proposals[0].failure
	}
	var failed []string
	for _, p := range r.proposals {
		if p.failure != nil {
			failed = append(failed, p.dir.Path)
		}
	}
	return someFailed(r.tree, failed)
}
