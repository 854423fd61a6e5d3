package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/ngkeeper/ngkeeper/shared/internal/cli/edit"
	"github.com/ngkeeper/ngkeeper/shared/internal/cli/preview"
	"github.com/ngkeeper/ngkeeper/shared/internal/cli/render"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan/timetable"
)

func (a *app) sleepCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sleep TARGET",
		Short: "Put nodegroups to sleep now",
		Long: `Takes down the target's groups that have a sleep, until the first of them is next due
to wake, unless --for or --until says otherwise. It shows the nodes that go, and asks.
It replaces an earlier wake or sleep of the same target, but any other wake beats it.
To end it sooner, run ngkeeper wake TARGET --cancel.

Exit codes: 0 saved, 1 error, declined, or no group would go to sleep.`,
		Example:           "  ngkeeper sleep dev\n  ngkeeper sleep dev/gpu --until 2027-01-04 --yes",
		Args:              arguments(1, 1),
		ValidArgsFunction: a.completeTarget,
	}
	flags := addOverrideFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		o, err := a.startOverride(cmd.Context(), args)
		if err != nil {
			return err
		}
		return a.sleep(cmd.Context(), o, flags)
	}
	return cmd
}

func (a *app) sleep(ctx context.Context, o overriding, flags overrideFlags) error {
	groups := groupsWhere(o.saved, func(g preview.Group) bool { return g.Schedule.Sleeps() })
	switch {
	case o.saved.ReadFailed():
		a.showSteps(o.saved)
		return errors.New("a read failed, so it is not known which nodes would go, and nothing was written")
	case len(groups) == 0:
		return fmt.Errorf("nothing in %s has a sleep, and only a document can consent to that. Add one, such as sleep: {timezone: UTC, awake: Mon-Fri 07:00-20:00}", o.target)
	}
	end, err := nextWakeUp(groups, o.Now())
	if flags.hasEnd() {
		end, err = flags.end(groups, o.Now())
	}
	if err != nil {
		return err
	}
	override := edit.Override{Asleep: true, Until: end, Note: *flags.note}
	f, err := o.try(ctx, override)
	if err != nil {
		return err
	}
	a.showSteps(f)
	sleepers := groupsWhere(f, func(g preview.Group) bool { return goesToSleep(g, f) })
	var wakes []string
	for _, id := range overridesIn(f) {
		if doc := o.snapshot.Intent.Get(id); doc != nil && doc.Spec.AwakeUntil != nil && !edit.IsOverrideOf(id, o.target) {
			wakes = append(wakes, fmt.Sprintf("%s keeps nodegroups awake. To end that, %s", id, edit.HowToCancel(id)))
		}
	}
	switch {
	case len(sleepers) == 0 && len(wakes) > 0:
		return errors.New("nothing was written, since " + wakes[0])
	case len(sleepers) == 0:
		return fmt.Errorf("nothing was written, since no nodegroup would go to sleep now. For the reason, see above, or ngkeeper schedule %s", o.target.Quoted())
	}
	for _, wake := range wakes {
		a.progress.Linef("%s", wake)
	}
	until := render.LocalTime(end, groups[0].Schedule.Zone())
	if !*flags.yes {
		if err := a.confirm(ctx, o.session, "Put "+render.Count(len(sleepers), "nodegroup")+" to sleep until "+until, f); err != nil {
			return err
		}
		if !end.After(o.Now()) {
			return fmt.Errorf("%s passed while the question was open, so nothing was written", until)
		}
	}
	if err := a.saveOverride(ctx, o, override); err != nil {
		return err
	}
	a.out.Linef("%s: %s put to sleep until %s. To end that sooner, run: ngkeeper wake %s --cancel", o.target, render.Count(len(sleepers), "nodegroup"), until, o.target.Quoted())
	return nil
}

// goesToSleep reports whether the group is down already, or will be taken down with no further edit.
func goesToSleep(g preview.Group, f *preview.Fleet) bool {
	period := g.InForce
	if period.Kind != timetable.Asleep || period.Document.ReportOnly() || g.ASG == nil {
		return false
	}
	removes := slices.ContainsFunc(g.Steps, func(s plan.Step) bool {
		return s.Removes() > 0 && s.Hold.Reason != plan.HeldByPause && s.Hold.Reason != plan.HeldInReportMode
	})
	return removes || g.ASG.Sizes.Desired <= period.Nodes || slices.Contains(f.MayShrink(), g.Key)
}

// nextWakeUp is the soonest end of a scheduled stretch of sleep that has begun, or begins within a week.
func nextWakeUp(groups []preview.Group, now time.Time) (time.Time, error) {
	var ends []time.Time
	for _, g := range groups {
		periods := g.Schedule.Scheduled().Between(now, now.AddDate(0, 0, 7))
		at := slices.IndexFunc(periods, func(p timetable.Period) bool { return p.Kind == timetable.Asleep })
		if at < 0 {
			return time.Time{}, fmt.Errorf("%s is not due to sleep this week, so it has no wake-up to sleep until. Add --for or --until", g.Key)
		}
		ends = append(ends, periods[at].Until)
	}
	return slices.MinFunc(ends, time.Time.Compare), nil
}
