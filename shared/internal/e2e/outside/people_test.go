package outside_test

import (
	"strings"
	"testing"

	"github.com/ngkeeper/ngkeeper/shared/internal/e2e/outside"
	"github.com/ngkeeper/ngkeeper/shared/internal/e2e/template"
)

// PushPolicy holds all of ReadPolicy.
func TestThePolicyForPeopleAllowsEachActionOnAResourceThatItTakes(t *testing.T) {
	t.Parallel()
	outside.Need(t)
	holders, err := template.Load(t, template.Deployment{Region: "us-east-1", Account: account}).Holders()
	if err != nil {
		t.Fatal(err)
	}
	policy := holders.Functions[template.PushPolicy].Statements
	example := strings.NewReplacer("nodegroup/*", "nodegroup/prod/web/1", "/*", "/prod", "-*", "-Sweep")
	var requests []outside.Request
	for _, statement := range policy {
		for _, action := range statement.Action {
			for _, resource := range statement.Resource {
				requests = append(requests, outside.Request{Policy: policy, Account: account, Action: action, Resource: example.Replace(resource)})
			}
		}
	}
	verdicts, err := outside.Evaluate(requests...)
	if err != nil {
		t.Fatal(err)
	}
	allowed := map[string]bool{}
	for i, verdict := range verdicts {
		allowed[requests[i].Action] = allowed[requests[i].Action] || verdict.Allowed
	}
	for action, ok := range allowed {
		if !ok {
			t.Errorf("%s is allowed on no resource that it takes", action)
		}
	}
}
