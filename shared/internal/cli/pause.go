package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/ngkeeper/ngkeeper/shared/internal/cli/edit"
	"github.com/ngkeeper/ngkeeper/shared/internal/cli/preview"
	"github.com/ngkeeper/ngkeeper/shared/internal/cli/render"
	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
	"github.com/ngkeeper/ngkeeper/shared/internal/intent"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan"
)

func (a *app) pauseCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "pause TARGET --for DURATION",
		Short: "Stop ngkeeper's writes to some nodegroups for a while",
		Long: `Saves a pause in a document of its own, <cluster>/_pause or <cluster>/_pause.<name>,
which push leaves alone. It replaces an earlier pause of the same target. It does
not stop an update that EKS has accepted, the autoscaler or Terraform.

Exit codes: 0 paused, 1 error or nothing matches.`,
		Example:           `  ngkeeper pause prod/batch --for 2h --note "database failover"` + "\n  ngkeeper pause _all --for 30m",
		Args:              arguments(1, 1),
		ValidArgsFunction: a.completeTarget,
	}
	length := addSpan(cmd, "for", 0, "how long, such as 30m, 2h or 3d (required)")
	note := cmd.Flags().String("note", "", "why, for whoever runs status")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *length == 0 {
			return errors.New("a pause needs an end. Add --for, such as --for 2h")
		}
		return a.pause(cmd.Context(), args, *length, *note)
	}
	return cmd
}

// pause reads as little as it can, since it is for times when things are broken.
func (a *app) pause(ctx context.Context, args []string, length time.Duration, note string) error {
	s, target, err := a.connectTo(ctx, args)
	if err != nil {
		return err
	}
	a.warnIfNoStack(s)
	var covered []fleet.Key
	if target != preview.Everything {
		if covered, err = preview.Nodegroups(ctx, s.Account, target); err != nil {
			return err
		}
	}
	saved, err := s.Intent(ctx, target.Cluster)
	if err != nil {
		return err
	}
	now := a.Runtime.Now()
	edits, err := edit.Pause(saved, target, covered, now, now.Add(length), note)
	if err != nil {
		return err
	}
	if err := s.writeAll(ctx, edits); err != nil {
		return err
	}
	if earlier := edit.CutShort(edits, now.Add(length)); earlier != nil {
		a.progress.Linef("This cuts short a pause that was to last until %s: %s", render.Time(*earlier.PauseUntil), cmp.Or(earlier.Note, "it had no note"))
	}
	a.out.Linef("%s is paused until %s. To end it sooner, run: ngkeeper unpause %s", target, render.Time(now.Add(length)), target.Quoted())
	a.tidy(ctx, s, edit.Applied(saved, edits))
	return nil
}

func (a *app) unpauseCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "unpause TARGET",
		Short: "End a pause that ngkeeper pause made",
		Long: `Deletes what pause wrote for the same target. It shows the steps that then go
ahead, and asks first if they could remove nodes. It names any other document that
still pauses the target.

Exit codes: 0 removed or not paused, 1 error, declined or paused only by others.`,
		Example:           "  ngkeeper unpause prod/batch",
		Args:              arguments(1, 1),
		ValidArgsFunction: a.completeTarget,
	}
	yes := cmd.Flags().BoolP("yes", "y", false, "do not ask")
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return a.unpause(cmd.Context(), args, *yes) }
	return cmd
}

func (a *app) unpause(ctx context.Context, args []string, yes bool) error {
	s, target, err := a.connectTo(ctx, args)
	if err != nil {
		return err
	}
	snapshot, err := a.read(ctx, s, target)
	if err != nil {
		return err
	}
	edits := edit.Unpause(snapshot.Intent, target)
	docs := edit.Applied(snapshot.Intent, edits)
	f := snapshot.Plan(ctx, docs)
	risky := mayRemoveNodes(f)
	if len(edits) > 0 && (risky || f.Steps() > 0) {
		render.Plan(a.out, nil, f)
	}
	if len(edits) > 0 && risky && !yes {
		if err := a.confirm(ctx, s, "End the pause", f); err != nil {
			return err
		}
	}
	if err := a.writeAndTidy(ctx, s, snapshot.Intent, edits); err != nil {
		return err
	}
	var others []intent.ID
	for _, g := range f.Groups {
		if g.State == plan.Paused {
			others = append(others, docs.Merge(g.Key, g.Nodegroup, f.Now).Pause.ID)
		}
	}
	slices.Sort(others)
	for _, id := range slices.Compact(others) {
		a.progress.Linef("Still paused by %s. To end that, %s", id, edit.HowToUnpause(id))
	}

	switch {
	case len(edits) > 0:
		a.out.Linef("The pause of %s is removed.", target)
	case len(others) > 0:
		return fmt.Errorf("%s has no pause of its own, so nothing was removed", target)
	case f.Require(target) != nil:
		return f.Require(target)
	default:
		a.out.Linef("%s has no pause to remove.", target)
	}
	return nil
}

// mayRemoveNodes reports whether carrying out the plan is worth a question.
func mayRemoveNodes(f *preview.Fleet) bool {
	removes, _ := f.Removes()
	return removes > 0 || len(f.MayShrink()) > 0 || f.ReadFailed()
}

func (s *session) writeAll(ctx context.Context, edits []edit.Edit) error {
	for _, e := range edits {
		if err := edit.Write(ctx, s.Account, e); err != nil {
			return fmt.Errorf("%s: %w", e.ID, err)
		}
	}
	return nil
}
