package plan_test

import (
	"testing"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan"
)

const (
	everything = "suspendedProcesses: [AZRebalance]\ntags: {team: data}\nacceptRisks: [mixed-capacity]\nonDemand: {baseCapacity: 1}\nsize: {min: 2}\n"
	nothing    = "suspendedProcesses: []\ntags: {}\nacceptRisks: [mixed-capacity]\nonDemand: {baseCapacity: 0}\nsize: {desired: 2, pinned: true}\n"
	inReport   = "mode: report\n"
	byDefault  = "match: {}\n"
	pause      = "{match: {}, pauseUntil: 2026-01-09T00:00:00Z}"
)

var (
	drifted    = []plan.Reason{plan.Drifted}
	allDrifted = []plan.Reason{plan.Drifted, plan.Drifted, plan.Drifted, plan.Drifted}
)

func everyStep(hold string) []string {
	return []string{"AZRebalance -> suspended" + hold, "team -> data" + hold, "2/4/10" + hold, "baseCapacity -> 1" + hold}
}

func TestThePolicyTreatsEverySettingAlike(t *testing.T) {
	check(t, []rule{
		{name: "no document, no business", state: plan.Unmanaged},
		{name: "what differs is written", when: []event{saved("web", everything)}, steps: everyStep(""), findings: allDrifted, state: plan.Differs},
		{name: "and then nothing is", given: []event{saved("web", everything)}, state: plan.InSync},
		{name: "a pause holds it", when: []event{saved("web", everything), saved("pause", pause)}, steps: everyStep(" (paused)"), findings: allDrifted, state: plan.Paused},
		{
			name: "so does a stack in report mode", when: []event{saved("web", everything), func(b *bench) { b.Options.ReportOnly = true }},
			steps: everyStep(" (reported)"), findings: allDrifted,
		},
		{
			name: "so does a document in report mode", when: []event{saved("web", inReport+everything)},
			steps:    []string{"AZRebalance -> suspended (reported)", "team -> data (reported)", "min -> 2 (reported)", "baseCapacity -> 1 (reported)"},
			findings: allDrifted,
		},
		{
			name: "an upgrade is waited for", when: []event{saved("web", everything), func(b *bench) { b.Nodegroup.Status = fleet.Updating }},
			steps: []string{"AZRebalance -> suspended (waits)", "team -> data (waits)", "baseCapacity -> 1 (waits)"}, state: plan.Waiting,
		},
		{
			name: "an edit takes away", given: []event{saved("web", everything)}, when: []event{saved("web", nothing)},
			steps: []string{"AZRebalance -> running", "team ->", "2/2/10", "baseCapacity -> 0"}, findings: allDrifted,
		},
		{name: "a deletion takes nothing away", given: []event{saved("web", everything)}, when: []event{deleted("web")}, state: plan.Unmanaged},
		{
			name: "nor does a last valid version", given: []event{saved("web", everything)}, when: []event{saved("web", nothing), saved("web", "{")},
			findings: []plan.Reason{plan.ShrinkBlocked, plan.ShrinkBlocked}, says: []string{"AZRebalance stays suspended", `tag "team" stays "data"`},
		},
		{
			name:  "nor does an inherited value",
			given: []event{saved("web", everything), saved("own", "{match: {nodegroup: web}, size: {desired: 4}}"), saved("_all/default", byDefault+nothing)},
			when:  []event{deleted("web"), deleted("own")}, findings: []plan.Reason{plan.ShrinkBlocked, plan.ShrinkBlocked, plan.ForeignSuspension},
			says: []string{"only because another document went away"},
		},
		{
			name: "equals that disagree decide nothing", when: []event{saved("a", byDefault+"size: {min: 2}"), saved("b", byDefault+"size: {min: 3}")},
			findings: []plan.Reason{plan.IntentConflict},
		},
		{
			name: "an option that is off is named", when: []event{saved("web", "{acceptRisks: [mixed-capacity], onDemand: {baseCapacity: 1}}"), func(b *bench) { b.Options.OnDemand = false }},
			findings: []plan.Reason{plan.AccessDenied}, says: []string{"NGKEEPER_ON_DEMAND"},
		},
	})
}

func TestEachStepBacksOffByItself(t *testing.T) {
	failed := []plan.Reason{plan.UpdateFailed, plan.Drifted}
	check(t, []rule{
		{name: "two calls for many tags", given: []event{refusing, saved("web", manyTags(26))}, steps: []string{"t10 -> x and 24 more (backs off)", "t35 -> x (backs off)"}, findings: failed},
		{name: "a renamed tag", given: []event{saved("web", "tags: {a: x}"), refusing, saved("web", "tags: {b: x}")}, steps: []string{"a -> (backs off)", "b -> x (backs off)"}, findings: failed},
		{
			name: "the pause grows", given: []event{refusing, saved("web", manyTags(26)), after(2 * time.Minute)}, when: []event{after(3 * time.Minute)},
			steps: []string{"t10 -> x and 24 more (backs off)", "t35 -> x (backs off)"}, findings: failed,
		},
		{name: "an edit is tried at once", given: []event{refusing, saved("web", "tags: {a: x}")}, when: []event{saved("web", "tags: {a: z}")}, steps: []string{"a -> z"}, findings: drifted},
	})
}

func TestProcessesAndTags(t *testing.T) {
	const rebalance = "suspendedProcesses: [AZRebalance]"
	check(t, []rule{
		{
			name: "a tag that is not propagated is called that", when: []event{tagged("team", "data"), saved("web", "tags: {team: data}")},
			steps: []string{"team -> data"}, findings: drifted, says: []string{`the group has tag "team" "data" (not yet propagated`},
		},
		{
			name: "a process is resumed once", given: []event{saved("web", rebalance), saved("web", "suspendedProcesses: []")},
			when: []event{func(b *bench) { b.ASG.Suspended = []fleet.Process{fleet.AZRebalance} }}, findings: []plan.Reason{plan.ForeignSuspension},
		},
		{
			name:  "AZRebalance is put back even in a contest",
			given: []event{saved("web", rebalance), resumed(fleet.AZRebalance), resumed(fleet.AZRebalance), resumed(fleet.AZRebalance)}, when: []event{resumed(fleet.AZRebalance)},
			steps: []string{"AZRebalance -> suspended"}, findings: []plan.Reason{plan.Contested, plan.Drifted},
		},
		{
			name:  "a tag is not",
			given: []event{saved("web", "tags: {a: x}"), tagged("a", "z"), tagged("a", "z"), tagged("a", "z")}, when: []event{tagged("a", "z")},
			steps: []string{"a -> x (contested)"}, findings: []plan.Reason{plan.Contested, plan.Drifted},
		},
		{name: "no key is added past the limit", when: []event{tagged("theirs", "x"), saved("web", manyTags(50))}, findings: []plan.Reason{plan.BoundsConflict}},
	})
}
