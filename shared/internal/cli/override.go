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
	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
	"github.com/ngkeeper/ngkeeper/shared/internal/intent"
)

// longestOverride catches a mistyped year.
const longestOverride = 366 * 24 * time.Hour

// overrideFlags are what wake and sleep have in common.
type overrideFlags struct {
	length *time.Duration
	until  *moment
	note   *string
	yes    *bool
}

func addOverrideFlags(cmd *cobra.Command) overrideFlags {
	return overrideFlags{
		length: addSpan(cmd, "for", 0, "how long, such as 30m, 2h or 3d"),
		until:  addMoment(cmd, "until", `the end, such as 22:00 or "2027-01-31 22:00", in the timetable's zone`),
		note:   cmd.Flags().String("note", "", "why, for whoever runs status"),
		yes:    cmd.Flags().BoolP("yes", "y", false, "do not ask before nodes are removed"),
	}
}

func (o overrideFlags) hasEnd() bool { return *o.length > 0 || o.until.given() }

// end gives the time that --for or --until names, for these groups.
func (o overrideFlags) end(groups []preview.Group, now time.Time) (time.Time, error) {
	end := now.Add(*o.length).Truncate(time.Second)
	if o.until.given() {
		if *o.length > 0 {
			return end, errors.New("--for and --until both give the end. Keep one")
		}
		zone := groups[0].Schedule.Zone()
		end = o.until.in(zone, now)
		for _, g := range groups {
			if other := g.Schedule.Zone(); !o.until.in(other, now).Equal(end) {
				return end, fmt.Errorf("--until %s is ambiguous, since the timetables are in %s and %s. Use --for, or add the zone, as in %s", o.until, zone, other, end.Format(time.RFC3339))
			}
		}
	}
	switch shown := end.In(groups[0].Schedule.Zone()).Format("2006-01-02 15:04 MST"); {
	case !end.After(now):
		return end, fmt.Errorf("the end, %s, has passed. Give a later one", shown)
	case end.Sub(now) > longestOverride:
		return end, fmt.Errorf("the end, %s, is more than a year away. Give an earlier one, or change the documents", shown)
	}
	return end, nil
}

// overriding is one run of wake or sleep.
type overriding struct {
	*session
	target   preview.Target
	snapshot *preview.Snapshot
	// saved is the plan under the intent as it is.
	saved *preview.Fleet
}

func (a *app) startOverride(ctx context.Context, args []string) (o overriding, err error) {
	if o.session, o.target, o.snapshot, err = a.readTarget(ctx, args); err != nil {
		return o, err
	}
	o.saved = o.snapshot.Plan(ctx, o.snapshot.Intent)
	return o, o.saved.Require(o.target)
}

// edits saves the override in place of the target's earlier one.
func (o overriding) edits(override edit.Override) ([]edit.Edit, error) {
	var covered []fleet.Key
	for _, g := range o.saved.Groups {
		covered = append(covered, g.Key)
	}
	return override.Edits(o.snapshot.Intent, o.target, covered, o.Now())
}

// try plans the target under the override.
func (o overriding) try(ctx context.Context, override edit.Override) (*preview.Fleet, error) {
	edits, err := o.edits(override)
	if err != nil {
		return nil, err
	}
	return o.snapshot.Plan(ctx, edit.Applied(o.snapshot.Intent, edits)), nil
}

func (a *app) saveOverride(ctx context.Context, o overriding, override edit.Override) error {
	edits, err := o.edits(override)
	if err != nil {
		return err
	}
	return a.writeAndTidy(ctx, o.session, o.snapshot.Intent, edits)
}

func groupsWhere(f *preview.Fleet, keep func(preview.Group) bool) []preview.Group {
	return slices.DeleteFunc(slices.Clone(f.Groups), func(g preview.Group) bool { return !keep(g) })
}

// overridesIn names the overrides that decide something for a group of the plan.
func overridesIn(f *preview.Fleet) (ids []intent.ID) {
	for _, g := range f.Groups {
		if doc := g.InForce.Override; doc != nil {
			ids = append(ids, doc.ID)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// showSteps shows the plan if it has anything to do or to explain.
func (a *app) showSteps(f *preview.Fleet) {
	if slices.ContainsFunc(f.Groups, func(g preview.Group) bool { return len(g.Steps)+len(g.Findings)+len(g.Notes) > 0 }) {
		render.Plan(a.out, nil, f)
	}
}
