// Package sandbox serves the simulator and runs the three functions against it, in real time, for people to try things on.
package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/ngkeeper/ngkeeper/events"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/rig"
)

// Sandbox is a simulated account with a small fleet, the stack, and no intent.
type Sandbox struct {
	rig *rig.Rig
	// writes holds a line for each write to a nodegroup or a parameter. When it is full, lines are dropped.
	writes chan string
}

// New makes the account and sweeps it once.
func New(ctx context.Context) (*Sandbox, error) {
	s := &Sandbox{
		rig:    rig.New(rig.Options{Sim: awssim.Options{RealTime: true, CountsOnly: true}, Options: plan.Options{OnDemand: true}}),
		writes: make(chan string, 1000),
	}
	err := s.rig.PublishSettings()
	for _, group := range []awssim.GroupSpec{
		{Cluster: "prod", Name: "web", Sizes: awssim.Sizes{Min: 2, Desired: 3, Max: 10}},
		{Cluster: "prod", Name: "batch-2026010512000000000000000a", Sizes: awssim.Sizes{Min: 1, Desired: 8, Max: 20}, Spot: true, Labels: map[string]string{"team": "data"}},
		{Cluster: "prod", Name: "system", Sizes: awssim.Sizes{Min: 2, Desired: 2, Max: 2}, Suspended: []string{"AZRebalance"}},
		{Cluster: "dev", Name: "workers", Sizes: awssim.Sizes{Min: 1, Desired: 2, Max: 5}},
	} {
		group.Boot, group.Drain = 8*time.Second, 8*time.Second
		err = errors.Join(err, s.rig.AddGroup(group))
	}
	s.rig.After(s.noteWrite)
	s.rig.Sweep(ctx)
	return s, errors.Join(err, errors.Join(s.rig.TakeFailures()...))
}

// Serve answers on the listener until ctx ends. It tells of each write and each finding, on the caller's goroutine.
func (s *Sandbox) Serve(ctx context.Context, listener net.Listener, tell func(string)) error {
	server := &http.Server{Handler: s.rig.Sim, ReadHeaderTimeout: 10 * time.Second}
	defer server.Close()
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()

	for told := 0; ctx.Err() == nil; {
		s.rig.Run(ctx, 200*time.Millisecond)
		var lines []string
		for len(s.writes) > 0 {
			lines = append(lines, <-s.writes)
		}
		for _, event := range s.rig.Published()[told:] {
			if told++; event.DetailType == events.TypeDriftDetected || event.DetailType == events.TypeDriftResolved {
				lines = append(lines, findingLine(event))
			}
		}
		slices.SortStableFunc(lines, func(a, b string) int { return strings.Compare(a[:len(time.TimeOnly)], b[:len(time.TimeOnly)]) })
		for _, line := range lines {
			tell(line)
		}
		for _, err := range s.rig.TakeFailures() {
			if ctx.Err() == nil {
				tell(err.Error())
			}
		}
		if len(failed) > 0 {
			return <-failed
		}
	}
	return nil
}

func (s *Sandbox) noteWrite(c *awssim.Call) awssim.Fault {
	if !c.Write || c.Service == awssim.DynamoDB || c.Service == awssim.EventBridge {
		return awssim.Fault{}
	}
	what := strings.Trim(c.Cluster+"/"+c.Nodegroup, "/")
	if c.Service == awssim.SSM {
		_, what, _ = strings.Cut(c.Resources[0].ARN, ":parameter")
	}
	if !c.Done {
		what += " (refused)"
	}
	select {
	case s.writes <- line(c.Time, c.Caller, c.Action()+" "+what):
	default:
	}
	return awssim.Fault{}
}

func findingLine(event awssim.Event) string {
	var finding events.Finding
	if err := json.Unmarshal(event.Detail, &finding); err != nil {
		return line(event.Time, "drift", err.Error())
	}
	place := finding.Document
	if finding.Nodegroup != "" {
		place = finding.Cluster + "/" + finding.Nodegroup
	}
	return line(event.Time, "drift", event.DetailType+": "+finding.Reason+" "+place)
}

func line(at time.Time, who, what string) string {
	return at.UTC().Format(time.TimeOnly) + " " + who + ": " + what
}
