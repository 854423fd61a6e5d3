package plan_test

import (
	"slices"
	"testing"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/plan"
)

// deniedOnce tries enforce's first step, and has it denied.
func deniedOnce(b *bench) {
	p := b.plan()
	p.Enforce.Memory.Begin(p.Steps[0], "token", "test", b.Now)
	p.Enforce.Memory.End(plan.Result{Outcome: plan.Denied}, b.Now)
	b.Enforce = p.Enforce.Memory
}

func TestADeniedStepRestsOnlyAfterManyTries(t *testing.T) {
	denied := func(first event, times int, then ...event) []event {
		return slices.Concat([]event{first}, slices.Repeat([]event{deniedOnce}, times), then)
	}
	findings := []plan.Reason{plan.AccessDenied, plan.Drifted}
	check(t, []rule{
		{name: "nine tries", when: denied(size("min: 2"), 9), steps: []string{"2/4/10"}, findings: findings},
		{name: "ten", when: denied(size("min: 2"), 10), steps: []string{"2/4/10 (backs off)"}, findings: findings},
		{name: "and five minutes", when: denied(size("min: 2"), 10, after(5*time.Minute)), steps: []string{"2/4/10"}, findings: findings},
		{name: "a wake-up never rests", given: asleep, when: denied(dawn, 20), steps: []string{"1/4/10"}, findings: findings},
	})
}
