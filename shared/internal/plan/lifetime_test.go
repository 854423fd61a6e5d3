package plan_test

import (
	"testing"

	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan"
)

func lifetime(value string) string {
	return "acceptRisks: [replace-nodes]\nmaxInstanceLifetime: " + value
}

func TestLifetime(t *testing.T) {
	own := func(value string) event { return saved("web", lifetime(value)) }
	inherits := func(value, from string) []event { return []event{own(from), saved("all", byDefault+lifetime(value))} }
	gone, cleared := []event{deleted("web")}, func(b *bench) { b.ASG.MaxLifetime = 0 }
	check(t, []rule{
		{name: "is set", when: []event{own("336h")}, steps: []string{"maxInstanceLifetime -> 14d"}, findings: drifted},
		{name: "none is a value", given: []event{own("14d")}, when: []event{own("0")}, steps: []string{"maxInstanceLifetime -> 0"}, findings: drifted},
		{name: "left out, it is left alone", given: []event{own("14d")}, when: []event{saved("web", "{}")}, state: plan.InSync},
		{name: "an inherited one is not shortened", given: inherits("7d", "14d"), when: gone, findings: shrinkBlocked},
		{name: "nor set", given: inherits("7d", "0"), when: gone, findings: shrinkBlocked},
		{name: "but it is lengthened", given: inherits("30d", "14d"), when: gone, steps: []string{"maxInstanceLifetime -> 30d"}, findings: drifted},
		{name: "equals must agree", when: []event{saved("a", byDefault+lifetime("7d")), saved("b", byDefault+lifetime("8d"))}, findings: []plan.Reason{plan.IntentConflict}},
		{
			name: "it waits for an upgrade", when: []event{own("14d"), func(b *bench) { b.Nodegroup.Status = fleet.Updating }},
			steps: []string{"maxInstanceLifetime -> 14d (waits)"}, state: plan.Waiting,
		},
		{
			name: "a contest stops it", given: []event{own("14d"), cleared, cleared, cleared}, when: []event{cleared},
			steps: []string{"maxInstanceLifetime -> 14d (contested)"}, findings: []plan.Reason{plan.Contested, plan.Drifted},
		},
	})
}
