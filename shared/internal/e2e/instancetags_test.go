package e2e_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/plan"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/rig"
)

var withInstanceTags = rig.Options{Options: plan.Options{InstanceTags: true}}

// expectTagged checks how many of a group's instances have that value for the tag team.
func (w *world) expectTagged(name, value string, want int) {
	w.t.Helper()
	got := 0
	for _, tags := range w.InstanceTags(w.asg(name).Name) {
		if tags["team"] == value {
			got++
		}
	}
	if got != want {
		w.t.Fatalf("%d instances of %s have team=%s, want %d", got, name, value, want)
	}
}

func TestTheFirstNodesOfANewGroupAreTagged(t *testing.T) {
	scenarioWith(t, withInstanceTags, func(w *world) {
		w.intend("all", "{match: {}, tags: {team: data}}")
		w.must(w.CreateGroup(terraform, spec("web", "1/3/5", slowInstances(time.Hour, 0))))
		w.expectAfter(settling, "web tag team=data", "web tag 3 instances team=data")
		w.expectTagged("web", "data", 3)

		w.autoscale("web", 5)
		w.settle()
		w.expectTagged("web", "data", 5)

		w.intend("all", "{match: {}, tags: {}}")
		w.settle("web untag team=data")
		w.expectTagged("web", "data", 5)
		w.expectOpen()
	})
}

func TestWithTheOptionOffThePlanSaysThatNodesStayUntagged(t *testing.T) {
	t.Parallel()
	w := newWorld(t, rig.Options{})
	w.add("web", "1/3/5")
	w.intend("all", "{match: {}, tags: {team: data}}")
	w.expectWords(strings.Join(w.plan("web").Notes, "\n"), "running nodes stay without the new tags", "InstanceTags")
	w.settle("web tag team=data")
	w.expectTagged("web", "data", 0)
	w.expectWebState(plan.InSync)
}

func TestAnInstanceBornJustBeforeTheGroupsTagIsNotMissed(t *testing.T) {
	t.Parallel()
	w := newWorld(t, withInstanceTags)
	w.add("web", "1/3/50")
	w.spoil("CreateOrUpdateTags", once(func(*awssim.Call) awssim.Fault {
		w.autoscale("web", 45)
		return awssim.Fault{}
	}))
	w.intend("web", "tags: {team: data}")
	w.settle("web tag team=data", "web tag 20 instances team=data", "web tag 20 instances team=data", "web tag 5 instances team=data")
	w.expectTagged("web", "data", 45)
}

func TestAnInstanceThatHasJustGoneIsNoError(t *testing.T) {
	t.Parallel()
	w := newWorld(t, withInstanceTags)
	w.add("web", "1/3/5")
	w.spoil("TagResources", once(func(*awssim.Call) awssim.Fault {
		w.autoscale("web", 2)
		return awssim.Fault{}
	}))
	w.intend("web", "tags: {team: data}")
	w.settle("web tag team=data", "web tag 3 instances team=data", "web tag 2 instances team=data")
	w.expectTagged("web", "data", 2)
	w.expectNone(plan.UpdateFailed)
	w.expectWebState(plan.InSync)
}

func TestAFailureInsideASuccessIsNotTakenForDone(t *testing.T) {
	t.Parallel()
	w := newWorld(t, withInstanceTags)
	w.mayFail = true
	w.add("web", "1/3/5")
	w.spoil("TagResources", once(func(*awssim.Call) awssim.Fault { return awssim.Fault{FailEntries: []int{1}} }))
	w.intend("web", "tags: {team: data}")
	w.settle("web tag team=data", "web tag 3 instances team=data", "web tag 3 instances team=data")
	w.expectTagged("web", "data", 3)
}

func TestAFullInstanceIsNamedAndStopsNoOther(t *testing.T) {
	t.Parallel()
	w := newWorld(t, withInstanceTags)
	w.add("web", "1/25/25")
	full, filler := slices.Min(slices.Collect(maps.Keys(w.InstanceTags(w.asg("web").Name)))), map[string]string{}
	for i := range 45 {
		filler[fmt.Sprint("key", i)] = "value"
	}
	w.must(w.Do(operator, &awssim.TagResources{ARNs: []string{full}, Tags: filler}))
	w.intend("web", "tags: {team: data}")
	w.run(settling)
	w.expectTagged("web", "data", 24)
	_, id, _ := strings.Cut(full, "/")
	w.expectOne(plan.UpdateFailed, "TagLimitExceeded", id)
}

func TestOnlySelfManagedInstancesThatCarryTheOptInAreTagged(t *testing.T) {
	t.Parallel()
	w := newWorld(t, rig.Options{Options: plan.Options{SelfManaged: true, InstanceTags: true}})
	w.addPlain("ci", "1/3/5", func(s *awssim.GroupSpec) {
		s.ASGTags = map[string]awssim.Tag{"ngkeeper:cluster": {Value: cluster, Propagate: true}}
	})
	w.addPlain("unmarked", "1/3/5")
	w.intend("all", plainOnly+"tags: {team: ci}")
	w.settle("ci tag team=ci", "ci tag 3 instances team=ci", "unmarked tag team=ci")
	w.expectTagged("ci", "ci", 3)
	w.expectWords(strings.Join(w.plan("unmarked").Notes, "\n"), "the group does not propagate it")
}

// One group takes 20 calls, and all three take longer than a read stays fresh for.
func TestLargeGroupsThatShareTheRateLimitAreEachTaggedInOneGo(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		const groups, instances = 3, 400
		w := &world{Rig: rig.NewOverlapping(withInstanceTags), t: t}
		for i := range groups {
			w.add(fmt.Sprint("g", i), fmt.Sprintf("1/%d/%[1]d", instances))
		}
		w.intend("all", "{match: {}, tags: {team: data}}")
		lambda := w.StartLambda(t.Context(), time.Minute)
		time.Sleep(170 * time.Second)
		lambda.Stop()
		for i := range groups {
			w.expectTagged(fmt.Sprint("g", i), "data", instances)
		}
		calls := w.Counts()[awssim.CallKind{Caller: "apply", Service: awssim.Tagging, Operation: "TagResources", Write: true}]
		if failures := w.TakeFailures(); calls != groups*instances/20 || len(failures) > 0 {
			t.Errorf("it took %d calls, with the failures %v", calls, failures)
		}
	})
}
