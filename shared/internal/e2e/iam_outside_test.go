package e2e_test

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/ngkeeper/ngkeeper/shared/internal/e2e/outside"
	"github.com/ngkeeper/ngkeeper/shared/internal/e2e/template"
	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
)

// recorded gathers the calls of every scenario, for the outside evaluator.
var recorded callRecord

func TestMain(m *testing.M) {
	code := m.Run()
	if outside.Wanted() {
		if err := recorded.evaluate(); err != nil {
			fmt.Printf("--- FAIL: the outside IAM evaluator\n%v\n", err)
			code = 1
		} else if testing.Verbose() {
			fmt.Printf("the outside IAM evaluator agreed on %d requests\n", len(recorded.requests))
		}
	}
	os.Exit(code)
}

// callRecord holds distinct requests, each with the verdict that it should get.
type callRecord struct {
	mu       sync.Mutex
	seen     map[string]bool
	requests []outside.Request
	expected []expectation
}

type expectation struct {
	call    string
	allowed bool
}

// add expects the stack that the call ran under to allow it. In report mode, only a write to a nodegroup is denied.
func (r *callRecord) add(c *awssim.Call, own, reportMode *template.Stack) {
	r.expect(c, own, "as deployed", true)
	if reportMode != own {
		r.expect(c, reportMode, "in report mode", !writesToGroup(c))
	}
}

func (r *callRecord) expect(c *awssim.Call, stack *template.Stack, mode string, allowed bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.seen == nil {
		r.seen = map[string]bool{}
	}
	for _, resource := range c.Resources {
		context := resourceContext(c, resource)
		call := fmt.Sprintf("%s %s: %s on %s with %v", c.Caller, mode, c.Action(), resource.ARN, context)
		if key := fmt.Sprintf("%p %s", stack, call); !r.seen[key] {
			r.seen[key] = true
			r.expected = append(r.expected, expectation{call, allowed})
			r.requests = append(r.requests, outside.Request{
				Policy: stack.Functions[fleet.Function(c.Caller)].Statements, Account: awssim.Account,
				Action: c.Action(), Resource: resource.ARN, Context: context,
			})
		}
	}
}

func (r *callRecord) evaluate() error {
	if len(r.requests) == 0 {
		return nil
	}
	verdicts, err := outside.Evaluate(r.requests...)
	for i, verdict := range verdicts {
		if want := r.expected[i]; verdict != (outside.Verdict{Allowed: want.allowed}) {
			err = errors.Join(err, fmt.Errorf("%s: got %+v", want.call, verdict))
		}
	}
	return err
}

func TestTheOutsideEvaluatorFindsPlantedFaults(t *testing.T) {
	t.Parallel()
	outside.Need(t)
	w := tour(t)
	broken, leaking := deploy(t, w.Settings()), deploy(t, w.Settings())
	statements := broken.Functions[fleet.Apply].Statements
	suspend := slices.IndexFunc(statements, func(s template.Statement) bool { return s.Sid == "SuspendAndResume" })
	statements[suspend].Condition = map[string]map[string][]string{"Null": {"aws:ResourceTag/eks:cluster": {"false"}}}

	var record callRecord
	for _, c := range w.Calls() {
		if c.Caller != "cli" && writesToGroup(&c) {
			record.add(&c, broken, leaking)
		}
	}
	found := fmt.Sprint(record.evaluate())
	for call, wanted := range map[string]bool{
		"apply as deployed: autoscaling:SuspendProcesses":   true,
		"enforce in report mode: eks:UpdateNodegroupConfig": true,
		"enforce as deployed: eks:UpdateNodegroupConfig":    false,
	} {
		if strings.Contains(found, call) != wanted {
			t.Errorf("%s should be reported: %t. The evaluator said:\n%s", call, wanted, found)
		}
	}
}
