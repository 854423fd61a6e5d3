package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/ngkeeper/ngkeeper/shared/internal/cli/edit"
	"github.com/ngkeeper/ngkeeper/shared/internal/cli/preview"
	"github.com/ngkeeper/ngkeeper/shared/internal/cli/render"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan"
)

func (a *app) wakeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "wake TARGET --for DURATION",
		Short: "Keep nodegroups awake for a while",
		Long: `Sets aside sleep, and any window that shrinks, until the given time. The groups get
back the sizes that they had, and follow their timetables again afterwards. It saves
<cluster>/_sleep-override or <cluster>/_sleep-override.<name>, in place of an earlier
wake or sleep of the same target. --cancel ends either, and asks if nodes would go.

Exit codes: 0 saved or nothing to cancel, 1 error, declined, nothing there ever
sleeps, or a pause or report mode holds a wake-up.`,
		Example:           "  ngkeeper wake dev --for 2h\n  ngkeeper wake dev/web --until 23:30 --note \"release\"\n  ngkeeper wake dev --cancel",
		Args:              arguments(1, 1),
		ValidArgsFunction: a.completeTarget,
	}
	flags := addOverrideFlags(cmd)
	cancel := cmd.Flags().Bool("cancel", false, "end this target's wake or sleep now")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case *cancel && flags.hasEnd():
			return errors.New("--cancel ends it now, so it takes no --for or --until")
		case !*cancel && !flags.hasEnd():
			return errors.New("waking needs an end. Add --for, such as --for 2h, or --until, such as --until 23:30")
		}
		o, err := a.startOverride(cmd.Context(), args)
		switch {
		case err != nil:
			return err
		case *cancel:
			return a.cancelOverride(cmd.Context(), o, *flags.yes)
		}
		return a.wake(cmd.Context(), o, flags)
	}
	return cmd
}

func wakeable(g preview.Group) bool { return g.Schedule.Wakeable() }

func (a *app) wake(ctx context.Context, o overriding, flags overrideFlags) error {
	groups := groupsWhere(o.saved, wakeable)
	switch {
	case len(groups) > 0:
	case o.saved.ReadFailed() && len(o.saved.Groups) > 0:
		groups = o.saved.Groups // What could not be read may be asleep, and waking takes nothing away.
	case o.saved.ReadFailed():
		a.showSteps(o.saved)
		return errUnread
	default:
		return fmt.Errorf("nothing in %s has a sleep or a window that shrinks, so there is nothing to wake. See ngkeeper schedule %s", o.target, o.target.Quoted())
	}
	end, err := flags.end(groups, o.Now())
	if err != nil {
		return err
	}
	override := edit.Override{Until: end, Note: *flags.note}
	f, err := o.try(ctx, override)
	if err != nil {
		return err
	}
	if err := a.saveOverride(ctx, o, override); err != nil {
		return err
	}
	a.showSteps(f)
	if earlier, had := edit.OverrideOf(o.snapshot.Intent, o.target, end); had && !earlier.Asleep {
		a.progress.Linef("This cuts short a wake that was to last until %s.", render.LocalTime(earlier.Until, groups[0].Schedule.Zone()))
	}
	if held := groupsWhere(f, wakeUpHeld); len(held) > 0 {
		return fmt.Errorf("the wake is saved, but a pause or report mode holds the wake-up of %s, as shown above", render.Count(len(held), "nodegroup"))
	}
	a.out.Linef("%s is kept awake until %s. To end that sooner, run: ngkeeper wake %s --cancel", o.target, render.LocalTime(end, groups[0].Schedule.Zone()), o.target.Quoted())
	if f.ReadFailed() {
		return errUnread
	}
	return nil
}

func wakeUpHeld(g preview.Group) bool {
	return slices.ContainsFunc(g.Steps, func(s plan.Step) bool {
		return s.Wakes && (s.Hold.Reason == plan.HeldByPause || s.Hold.Reason == plan.HeldInReportMode)
	})
}

// cancelOverride moves the override's end to now. Deleting it would not do, since its end dates the consent of a
// window that it set aside.
func (a *app) cancelOverride(ctx context.Context, o overriding, yes bool) error {
	override, holds := edit.OverrideOf(o.snapshot.Intent, o.target, o.Now())
	if !holds {
		if others := overridesIn(o.saved); len(others) > 0 {
			return fmt.Errorf("%s has no wake or sleep of its own, so nothing was cancelled. To end %s, %s", o.target, others[0], edit.HowToCancel(others[0]))
		}
		a.out.Linef("%s has no wake or sleep to cancel.", o.target)
		return nil
	}
	override.Until = o.Now()
	f, err := o.try(ctx, override)
	if err != nil {
		return err
	}
	a.showSteps(f)
	if mayRemoveNodes(f) && !yes {
		if err := a.confirm(ctx, o.session, "Cancel it", f); err != nil {
			return err
		}
	}
	override.Until = o.Now() // The question can stay open for longer than consent lasts.
	if err := a.saveOverride(ctx, o, override); err != nil {
		return err
	}
	for _, id := range overridesIn(f) {
		a.progress.Linef("%s still holds. To end that, %s", id, edit.HowToCancel(id))
	}
	a.out.Linef("The override of %s is cancelled.", o.target)
	return nil
}
