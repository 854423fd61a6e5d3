//go:build interop

package interop_test

import (
	"encoding/json"
	"errors"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/intent"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/rig"
)

const (
	cluster   = "prod"
	terraform = "terraform"
)

// world is the simulator on a loopback port, with ngkeeper's functions running in it.
type world struct {
	*rig.Rig
	t   *testing.T
	url string

	clock sync.Mutex // the provider waits for several nodegroups at once
}

func newWorld(t *testing.T, readings awssim.Readings) *world {
	w := &world{Rig: rig.New(rig.Options{Sim: awssim.Options{Readings: readings}}), t: t}
	server := httptest.NewServer(w.Sim)
	w.url = server.URL
	w.Before(w.serveProvider)
	t.Cleanup(func() {
		server.Close()
		equal(t, "unsupported requests", w.Unsupported(), nil)
		check(t, errors.Join(w.TakeFailures()...))
	})
	return w
}

func (w *world) pass(d time.Duration) {
	w.clock.Lock()
	defer w.clock.Unlock()
	w.Run(w.t.Context(), d)
}

// settle gives ngkeeper time to act, then checks that it has gone quiet.
func (w *world) settle() {
	w.t.Helper()
	w.pass(4 * time.Minute)
	mark := w.CallCount()
	w.pass(2 * time.Minute)
	equal(w.t, "writes after settling", w.groupWrites(mark, "apply", "enforce"), nil)
}

// serveProvider makes the cluster when its first nodegroup needs it, and lets the time pass that the provider would wait.
func (w *world) serveProvider(c *awssim.Call) awssim.Fault {
	if c.Caller != terraform {
		return awssim.Fault{}
	}
	switch c.Operation {
	case "CreateNodegroup":
		w.AddCluster(c.Cluster)
	case "DescribeUpdate":
		w.pass(awssim.UpdateTime)
	case "DescribeNodegroup":
		if group, _ := w.Group(c.Cluster, c.Nodegroup); w.startedByProvider(group) {
			w.pass(max(awssim.CreateTime, awssim.DeleteTime))
		}
	}
	return awssim.Fault{}
}

func (w *world) startedByProvider(group awssim.Group) bool {
	return (group.Status == "CREATING" || group.Status == "DELETING") && slices.ContainsFunc(w.Calls(), func(c awssim.Call) bool {
		return c.Caller == terraform && c.Write && c.Nodegroup == group.Name
	})
}

// group is the one nodegroup that has this name before its suffix.
func (w *world) group(name string) awssim.Group {
	w.t.Helper()
	found := slices.DeleteFunc(w.Groups(), func(g awssim.Group) bool { return intent.BaseName(g.Name) != name })
	if len(found) != 1 {
		w.t.Fatalf("%d nodegroups are named %s, not one", len(found), name)
	}
	return found[0]
}

func (w *world) autoscale(name string, desired int) {
	w.t.Helper()
	check(w.t, w.Autoscale(cluster, w.group(name).Name, desired))
}

// hasSizes checks every nodegroup's live min/desired/max.
func (w *world) hasSizes(want map[string]string) {
	w.t.Helper()
	live := map[string]string{}
	for _, g := range w.Groups() {
		live[intent.BaseName(g.Name)] += g.ASG.Sizes.String()
	}
	equal(w.t, "live sizes", live, want)
}

// groupWrites lists what the callers have sent to EKS and Auto Scaling since the log had mark calls.
func (w *world) groupWrites(mark int, callers ...string) (writes []string) {
	for _, c := range w.CallsSince(mark) {
		if c.Write && (c.Service == awssim.EKS || c.Service == awssim.AutoScaling) && slices.Contains(callers, c.Caller) {
			writes = append(writes, c.Operation+" "+intent.BaseName(c.Nodegroup))
		}
	}
	slices.Sort(writes)
	return writes
}

func sizes(low, desired, high int) awssim.Sizes {
	return awssim.Sizes{Min: low, Desired: desired, Max: high}
}

// findings lists the nodegroup and field of each finding that was published with this reason.
func (w *world) findings(reason string) (found []string) {
	for _, event := range w.Published() {
		var finding struct{ Reason, Nodegroup, Field string }
		check(w.t, json.Unmarshal(event.Detail, &finding))
		if event.DetailType == "Drift Detected" && finding.Reason == reason {
			found = append(found, intent.BaseName(finding.Nodegroup)+" "+finding.Field)
		}
	}
	return found
}
