package e2e_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/plan"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/rig"
)

func TestNoListOfProcessesIsEverEmpty(t *testing.T) {
	scenario(t, func(w *world) {
		w.add("web", "1/2/5")
		w.intend("web", "suspendedProcesses: []")
		w.settle()
		w.intend("web", `suspendedProcesses: [""]`)
		w.settle()
		w.expectOpen(plan.IntentInvalid)
		w.intend("web", "suspendedProcesses: []")
		w.settle()
		w.intend("web", "note: typo\nsuspendedProcesses: [AZRebalence]")
		w.settle()
		w.expectWords(w.openFindings()[0].Message, "prod/web:2:", "AZRebalance")
	})
}

func TestOnlyAnEditResumesAndOnlyWhatWasDeclared(t *testing.T) {
	scenario(t, func(w *world) {
		for _, name := range []string{"dropped", "unset", "deleted", "overridden"} {
			w.add(name, "1/2/5", suspended("AZRebalance"))
		}
		w.add("foreign", "1/2/5", suspended("AZRebalance", "Launch"))
		w.intend("dropped", suspendRebalance)
		w.intend("unset", suspendRebalance)
		w.intend("deleted", suspendRebalance)
		w.intend("lower", "match: {nodegroup: overridden}\n"+suspendRebalance)
		w.settle() // What is in place is adopted without a write.

		w.intend("dropped", "suspendedProcesses: []")
		w.intend("unset", "note: nothing")
		w.withdraw("deleted")
		w.intend("overridden", "suspendedProcesses: []")
		w.intend("foreign", "suspendedProcesses: []")
		w.settle("dropped resume AZRebalance", "overridden resume AZRebalance")
		w.intend("unset", "suspendedProcesses: []")
		w.settle() // It was forgotten with the field.
	})
}

func TestAnInheritedListResumesNothing(t *testing.T) {
	scenario(t, func(w *world) {
		w.add("web", "1/2/5")
		w.intend("_all/default", "{match: {}, suspendedProcesses: []}")
		w.intend("web", suspendRebalance)
		w.settle("web suspend AZRebalance")
		w.withdraw("web")
		w.settle()
		w.expectNotified()
	})
}

func TestAForeignSuspensionIsShownAndLeft(t *testing.T) {
	scenario(t, func(w *world) {
		w.add("web", "1/2/5")
		w.intend("web", suspendRebalance)
		w.must(w.Suspend(operator, cluster, "web", "Launch"))
		w.settle("web suspend AZRebalance")
		w.expectOne(plan.ForeignSuspension, "Launch")
		w.expectNotified()
		w.expectAfter(10 * time.Minute)
		w.expectNotified(plan.ForeignSuspension)
		w.must(w.Resume(operator, cluster, "web", "Launch"))
		w.settle()
		w.expectOpen()
	})
}

func TestABadDocumentKeepsItsLastValidVersionAndStopsNoOther(t *testing.T) {
	scenario(t, func(w *world) {
		w.add("web", "1/2/5")
		w.add("api", "1/2/5")
		w.intend("web", "size: {min: 2}\n"+suspendRebalance)
		w.settle("web suspend AZRebalance", "web resize 2/2/5")
		w.intend("web", "suspendedProcesses: []\nsize:\n  mni: 1")
		w.intend("api", suspendRebalance)
		w.must(w.Resume(operator, cluster, "web", "AZRebalance"))
		w.settle("web suspend AZRebalance", "api suspend AZRebalance")
		w.expectOne(plan.IntentInvalid, "prod/web:3:", "mni", "min", "version 1 stays in force")
		w.expectNotified(plan.IntentInvalid)
		w.Redeploy(plan.Options{})
		w.settle()
		reads := 0
		for _, c := range w.Calls() {
			if c.Operation == "GetParameterHistory" && c.Caller != "cli" {
				reads++
			}
		}
		if reads != 1 {
			w.t.Errorf("the history of one modification was read %d times", reads)
		}
		w.intend("web", "size: {min: 2}\n"+suspendRebalance)
		w.settle()
		w.expectOpen()
	})
}

func TestALastValidVersionShrinksNothing(t *testing.T) {
	scenario(t, func(w *world) {
		w.add("web", "1/2/5")
		w.intend("web", "size: {desired: 2, pinned: true}")
		w.settle()
		w.intend("web", "size: {desired: 4.5, pinned: true}")
		w.autoscale("web", 4)
		w.settle()
		w.expectOpen(plan.IntentInvalid, plan.ShrinkBlocked)
	})
}

func TestABadDocumentGivesItsLineCauseAndFix(t *testing.T) {
	t.Parallel()
	night := func(zone, from string) string {
		return fmt.Sprintf("size: {min: 1}\nschedules:\n- name: night\n  timezone: %s\n  from: %q\n  to: \"0 7 * * *\"\n  size: {min: 0}", zone, from)
	}
	for text, words := range map[string][]string{
		"size:\n  max: 0":                       {":2:", "at least 1", "min: 0, desired: 0"},
		night("UTC", "0 20 30 2 *"):             {":5:", "never"},
		night("Europe/Berlim", "0 20 * * *"):    {":4:", "Europe/Berlim", "IANA"},
		"note: x\npauseUntil: 2026-02-01 10:00": {":2:", "zone", "Z"},
		"tags:\n  a: b\n  aws:owner: me":        {":3:", "aws:"},
		"tags:\n  k8s.io/cluster-autoscaler/node-template/taint/gpu: true:NO_SCHEDULE": {":2:", "true:NoSchedule"},
	} {
		w := newWorld(t, rig.Options{})
		w.add("web", "1/2/5")
		w.intend("web", text)
		w.expectAfter(time.Minute)
		w.expectOne(plan.IntentInvalid, words...)
	}
}

func TestADocumentThatCoversNothingNamesTheNearestGroup(t *testing.T) {
	scenario(t, func(w *world) {
		w.add("batch"+firstSuffix, "1/2/5")
		w.intend("bacth", suspendRebalance)
		w.settle()
		w.expectOne(plan.IntentUnmatched, "nearest name is batch")
		w.withdraw("bacth")
		w.settle()
		w.expectOpen()
	})
}

func TestATieIsLeftAloneAndTheRestApplied(t *testing.T) {
	scenario(t, func(w *world) {
		w.add("web", "1/2/5", func(s *awssim.GroupSpec) {
			s.Labels, s.Tags = map[string]string{"team": "data"}, map[string]string{"env": "prod"}
		})
		w.intend("a", "{match: {labels: {team: data}}, size: {min: 2, max: 9}}")
		w.Advance(time.Second)
		w.intend("b", "{match: {tags: {env: prod}}, size: {min: 3}}")
		w.settle("web resize 1/2/9")
		w.expectOne(plan.IntentConflict, "prod/a", "prod/b")
		w.intend("b", "{match: {tags: {env: prod}}, size: {min: 2}}")
		w.settle("web resize 2/2/9")
		w.expectOpen()
	})
}

func TestReportModeOnlyFlags(t *testing.T) {
	scenarioWith(t, rig.Options{Options: plan.Options{ReportOnly: true}}, func(w *world) {
		w.add("web", "1/1/5")
		w.add("api", "1/1/5")
		w.intend("web", "mode: enforce\nsize: {desired: 2}\n"+suspendRebalance)
		w.intend("api", "mode: report\nsize: {min: 2}")
		w.settle()
		w.expectOpen(plan.Drifted, plan.Drifted, plan.Drifted)
		w.Redeploy(plan.Options{})
		w.settle("web suspend AZRebalance", "web resize 1/2/5")
		w.expectOpen(plan.Drifted)
	})
}

func TestAnotherPrefixAndASecureStringWork(t *testing.T) {
	scenarioWith(t, rig.Options{Sim: awssim.Options{Prefix: "/platform/nodes"}}, func(w *world) {
		w.add("web", "1/1/5")
		w.must(w.Do(operator, &awssim.PutParameter{Name: w.parameter("web"), Type: "SecureString", Value: suspendRebalance}))
		w.must(w.PutParameter(operator, "/platform/nodes-old/prod/web", "size: {min: 4}"))
		w.settle("web suspend AZRebalance")
		w.expectOpen()
	})
}
