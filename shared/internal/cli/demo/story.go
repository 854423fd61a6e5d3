package demo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/ngkeeper/ngkeeper/events"
	"github.com/ngkeeper/ngkeeper/shared/internal/cli/render"
	"github.com/ngkeeper/ngkeeper/shared/internal/cli/screen"
	"github.com/ngkeeper/ngkeeper/shared/internal/engine/observe"
	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/rig"
)

// story is one nodegroup in an account of its own. It prints what the simulator and the table say, never what it expects.
type story struct {
	*rig.Rig
	ctx           context.Context
	out           *screen.Screen
	cluster, name string
	// clock gives the time that a row starts with.
	clock func(time.Time) string
	rows  []screen.Row
	// told counts the entries of the history that are in rows.
	told int
	err  error
}

func newStory(ctx context.Context, out *screen.Screen) *story {
	r := rig.New(rig.Options{Options: plan.Options{OnDemand: true}})
	start := r.Now()
	return &story{Rig: r, ctx: ctx, out: out, cluster: "prod", clock: func(at time.Time) string {
		since := at.Sub(start)
		return fmt.Sprintf("%2d:%02d", since/time.Minute, since%time.Minute/time.Second)
	}}
}

func (s *story) begin(name, title string) {
	s.name = name
	s.out.Blank()
	s.out.Styledf(screen.Bold, "%s", title)
}

func (s *story) spec(least, desired, most int) awssim.GroupSpec {
	return awssim.GroupSpec{Cluster: s.cluster, Name: s.name, Sizes: awssim.Sizes{Min: least, Desired: desired, Max: most}}
}

func (s *story) must(err error) { s.err = cmp.Or(s.err, err) }

func (s *story) say(at time.Time, style screen.Style, who, what string) {
	s.rows = append(s.rows, append(screen.Cells(screen.Faint, s.clock(at)), screen.Cells(style, fmt.Sprintf("%-9s", who), what)...))
}

func (s *story) play(who, what string, err error) {
	s.must(err)
	s.say(s.Now(), screen.Plain, who, what)
}

func (s *story) save(lines ...string) {
	s.play("intent", lines[0], s.PutParameter("person", s.Settings().Prefix+"/"+s.cluster+"/"+s.name, strings.Join(lines, "\n")))
	if len(lines) > 1 {
		s.rows = append(s.rows, screen.Cells(screen.Plain, "", "", strings.Join(lines[1:], ", ")))
	}
}

// resizeInTerraform sends new bounds with the desired size as it is, as Terraform's provider does.
func (s *story) resizeInTerraform(least, most int) {
	group, _ := s.Group(s.cluster, s.name)
	sizes := awssim.Sizes{Min: least, Desired: group.ASG.Sizes.Desired, Max: most}
	s.attempt("terraform", sizes, s.UpdateGroup("terraform", s.cluster, s.name, sizes))
}

func (s *story) attempt(who string, sizes awssim.Sizes, err error) {
	answer := "is accepted"
	if refusal, ok := errors.AsType[*awssim.Error](err); ok {
		answer, err = "fails: "+refusal.Message, nil
	}
	s.must(err)
	s.say(s.Now(), screen.Red, who, sizes.String()+" "+answer)
}

// pass lets the functions run, and tells what they wrote.
func (s *story) pass(d time.Duration) {
	s.Run(s.ctx, d)
	s.must(errors.Join(s.TakeFailures()...))
	entries, err := s.Reader("demo").Store.History(s.ctx, s.cluster, s.name)
	if s.must(err); err != nil {
		return
	}
	for _, entry := range entries[s.told:] {
		what := render.Changes(entry.Operation(), entry.Changes)
		switch {
		case entry.Outcome != plan.Applied:
			what += ": " + string(entry.Outcome)
		case entry.Trigger == events.TypeRepairRequested:
			what += ", asked by the drift sweep"
		case len(entry.Changes) > 1:
			what += ", in one call"
		case !strings.Contains(entry.Trigger, s.Settings().Prefix):
			what += ", on " + entry.Trigger
		}
		s.say(entry.At, screen.Green, string(entry.Operation().Function()), what)
	}
	s.told = len(entries)
}

func (s *story) tally() {
	findings := 0
	for _, event := range s.Published() {
		if event.DetailType == events.TypeDriftDetected {
			findings++
		}
	}
	s.say(s.Now(), screen.Green, string(fleet.Drift), fmt.Sprintf("has raised %s and asked for %s", render.Count(findings, "finding"), render.Count(s.told, "write")))
}

// end prints the story, with the nodegroup's true state and the planner's word for it.
func (s *story) end() {
	reader := s.Reader("demo")
	look := reader.Look(s.ctx, fleet.Enforce, &observe.Listings{}, fleet.Key{Cluster: s.cluster, Name: s.name})[0]
	p := plan.Make(reader.Input(s.ctx, &look.Group, look.Intent))
	if s.must(p.Err); s.err != nil {
		return
	}
	group, managed := s.Group(s.cluster, s.name)
	if !managed {
		group.ASG, _ = s.ASG(s.name)
	}
	state := fmt.Sprintf("%s is %s: %s, %d in service", look.Key, p.State, group.ASG.Sizes, group.ASG.InService)
	if len(group.ASG.Suspended) > 0 {
		state += ", " + strings.Join(group.ASG.Suspended, ", ") + " suspended"
	}
	s.say(s.Now(), screen.Bold, "result", state)
	s.out.Table(" ", s.rows...)
}
