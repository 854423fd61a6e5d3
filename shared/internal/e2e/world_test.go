package e2e_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/rig"
)

const (
	cluster   = "prod"
	operator  = "operator"
	terraform = "terraform"
	// settling covers the slowest event, a sweep, an update and the sweeps that follow it up.
	settling = 5 * time.Minute
	// rotation is the longest that a sweep may go on remembered facts.
	rotation = 16 * time.Minute
)

// world is one run of a scenario. Its methods take a nodegroup or document as "name", in prod, or as "cluster/name".
type world struct {
	*rig.Rig
	t        *testing.T
	delivery rig.Delivery
	// written holds the functions' calls that write to a nodegroup, since they were last checked.
	written []string
	// mayFail lets invocations fail, for a scenario that denies or breaks calls.
	mayFail bool
	iam     *iam
}

// scenario runs a test under each delivery of events and each reading of AWS, and ends it with a pass that must write nothing.
func scenario(t *testing.T, run func(w *world)) { scenarioWith(t, rig.Options{}, run) }

func scenarioWith(t *testing.T, opts rig.Options, run func(w *world)) {
	t.Parallel()
	for name, delivery := range map[string]rig.Delivery{"once": rig.Once, "lost": rig.AWSEventsLost, "twice": rig.Twice} {
		for reading, readings := range []awssim.Readings{awssim.FirstReadings(), awssim.SecondReadings()} {
			t.Run(fmt.Sprintf("events %s, reading %d", name, reading+1), func(t *testing.T) {
				opts.Delivery, opts.Sim.Readings = delivery, readings
				w := newWorld(t, opts)
				run(w)
				w.expectSilence()
			})
		}
	}
}

// newWorld checks every call that a function makes against the synthesized policies.
func newWorld(t *testing.T, opts rig.Options) *world {
	w := &world{Rig: rig.New(opts), t: t, delivery: opts.Delivery}
	w.iam = newIAM(t, w.Settings)
	w.After(func(c *awssim.Call) awssim.Fault {
		w.iam.check(c)
		if writesToGroup(c) && !keepsAwakeTag(c) && !w.ignoredByEKS(c, opts.Sim.Readings) {
			w.written = append(w.written, w.describeWrite(c))
		}
		return awssim.Fault{}
	})
	t.Cleanup(func() {
		if calls := w.Unsupported(); len(calls) > 0 {
			t.Errorf("calls that the simulator does not model: %v", calls)
		}
		if failures := w.TakeFailures(); len(failures) > 0 && !w.mayFail {
			t.Errorf("%d invocations failed, the first with: %v", len(failures), failures[0])
		}
	})
	return w
}

func writesToGroup(c *awssim.Call) bool {
	return c.Write && (c.Service == awssim.EKS || c.Service == awssim.AutoScaling || c.Service == awssim.Tagging || c.Service == "ec2")
}

// keepsAwakeTag picks enforce's bookkeeping, which scenarios check by the tag that results.
func keepsAwakeTag(c *awssim.Call) bool {
	return c.Caller == string(fleet.Enforce) && (c.Operation == "CreateOrUpdateTags" || c.Operation == "DeleteTags")
}

// ignoredByEKS picks a resize that repeats EKS's stale copy, under the reading in which that changes nothing.
func (w *world) ignoredByEKS(c *awssim.Call, readings awssim.Readings) bool {
	group, _ := w.Group(c.Cluster, c.Nodegroup)
	return c.Service == awssim.EKS && readings.UpdateEqualToCopyIgnored && strings.HasSuffix(w.describeWrite(c), " resize "+group.Copy.String())
}

func keyOf(name string) fleet.Key {
	if own, group, ok := strings.Cut(name, "/"); ok {
		return fleet.Key{Cluster: own, Name: group}
	}
	return fleet.Key{Cluster: cluster, Name: name}
}

func nameOf(key fleet.Key) string { return strings.TrimPrefix(key.String(), cluster+"/") }

func sizes(text string) awssim.Sizes {
	var n [3]int
	for i, part := range strings.Split(text, "/") {
		n[i], _ = strconv.Atoi(part)
	}
	return awssim.Sizes{Min: n[0], Desired: n[1], Max: n[2]}
}

func spec(name, size string, changes ...func(*awssim.GroupSpec)) awssim.GroupSpec {
	key := keyOf(name)
	s := awssim.GroupSpec{Cluster: key.Cluster, Name: key.Name, Sizes: sizes(size)}
	for _, change := range changes {
		change(&s)
	}
	return s
}

func suspended(processes ...string) func(*awssim.GroupSpec) {
	return func(s *awssim.GroupSpec) { s.Suspended = processes }
}

func spotWithBase(base int) func(*awssim.GroupSpec) {
	return func(s *awssim.GroupSpec) { s.Spot, s.OnDemandBase = true, base }
}

var withOnDemand = rig.Options{Options: plan.Options{OnDemand: true}}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) add(name, size string, changes ...func(*awssim.GroupSpec)) {
	w.t.Helper()
	w.must(w.AddGroup(spec(name, size, changes...)))
}

func (w *world) parameter(document string) string {
	return w.Settings().Prefix + "/" + keyOf(document).String()
}

func (w *world) intend(document, text string) {
	w.t.Helper()
	w.must(w.PutParameter(operator, w.parameter(document), text))
}

func (w *world) withdraw(document string) {
	w.t.Helper()
	w.must(w.DeleteParameter(operator, w.parameter(document)))
}

func (w *world) autoscale(name string, desired int) {
	w.t.Helper()
	w.must(w.Autoscale(keyOf(name).Cluster, keyOf(name).Name, desired))
}

func (w *world) resizeByHand(name, size string) {
	w.t.Helper()
	w.must(w.ResizeASG(operator, cluster, name, sizes(size)))
}

func (w *world) asg(name string) awssim.ASG {
	w.t.Helper()
	group, ok := w.Group(keyOf(name).Cluster, keyOf(name).Name)
	if !ok {
		group.ASG, ok = w.ASG(keyOf(name).Name)
	}
	if !ok {
		w.t.Fatalf("%s does not exist", name)
	}
	return group.ASG
}

func (w *world) run(d time.Duration) { w.Run(w.t.Context(), d) }

// skipTo moves the clock, with no sweep on the way, to a time such as "2026-01-05 20:00" UTC.
func (w *world) skipTo(clock string) {
	w.t.Helper()
	at, err := time.Parse("2006-01-02 15:04", clock)
	w.must(err)
	if at.Before(w.Now()) {
		w.t.Fatalf("it is %s already, so %s has passed", w.Now(), clock)
	}
	w.Advance(at.Sub(w.Now()))
}

// spoil gives the fault to each call of the operation, until the function that it returns is called.
func (w *world) spoil(operation string, fault func(*awssim.Call) awssim.Fault) (mend func()) {
	return w.Before(func(c *awssim.Call) awssim.Fault {
		if c.Operation != operation {
			return awssim.Fault{}
		}
		return fault(c)
	})
}

func denied(c *awssim.Call) awssim.Fault    { return awssim.Fault{Err: awssim.AccessDenied(c)} }
func throttled(c *awssim.Call) awssim.Fault { return awssim.Fault{Err: awssim.Throttled(c)} }

// once limits a fault to the first call.
func once(fault func(*awssim.Call) awssim.Fault) func(*awssim.Call) awssim.Fault {
	done := false
	return func(c *awssim.Call) awssim.Fault {
		if done {
			return awssim.Fault{}
		}
		done = true
		return fault(c)
	}
}

// sent gives the calls of one operation that were made so far.
func sent[T awssim.Request](w *world) (requests []T) {
	for _, c := range w.Calls() {
		if request, ok := c.Input.(T); ok {
			requests = append(requests, request)
		}
	}
	return requests
}
