package outside_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/ngkeeper/ngkeeper/shared/internal/e2e/outside"
	"github.com/ngkeeper/ngkeeper/shared/internal/e2e/template"
	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
)

const account = "123456789012"

func TestTheValidatorPassesTheTemplateAndFindsPlantedFaults(t *testing.T) {
	t.Parallel()
	outside.Need(t)
	faults := []struct{ right, wrong, named string }{
		{`"MemorySize":512`, `"MemorySize":64`, "64"},
		{`"BillingMode":`, `"BilingMode":`, "BilingMode"},
		{`"DependsOn":["`, `"DependsOn":["Missing`, "Missing"},
	}
	sound := string(template.Synthesized(t))
	faulty := sound
	for _, fault := range faults {
		faulty = strings.Replace(faulty, fault.right, fault.wrong, 1)
	}
	problems, err := outside.Validate(sound, faulty)
	if err != nil {
		t.Fatal(err)
	}
	for _, problem := range problems[0] {
		t.Error(problem)
	}
	for _, fault := range faults {
		if found := problems[1]; !strings.Contains(strings.Join(found, "\n"), fault.named) {
			t.Errorf("with %s, the validator found only %q", fault.wrong, found)
		}
	}
}

// This reaches the grants that no scenario can use, such as Lambda's own and those of the launch check.
func TestEachGrantNamesAnActionThatAWSHasAndAResourceThatItTakes(t *testing.T) {
	t.Parallel()
	outside.Need(t)
	stack := template.Load(t, template.Deployment{Region: "us-east-1", Account: account, Parameters: map[string]string{
		"OnDemand": "true", "NodeRoleArns": "arn:aws:iam::" + account + ":role/nodes", "KmsKeyArn": "arn:aws:kms:us-east-1:" + account + ":key/1",
	}})
	// In IAM a * also matches the empty account of these ARNs. The evaluator wants it empty.
	noAccount := strings.NewReplacer(":*:image/", "::image/", ":*:snapshot/", "::snapshot/")
	var granted []outside.Request
	for _, function := range stack.Functions {
		for _, statement := range function.Statements {
			for _, action := range statement.Action {
				for _, resource := range statement.Resource {
					granted = append(granted, outside.Request{Policy: function.Statements, Account: account, Action: action, Resource: noAccount.Replace(resource)})
				}
			}
		}
	}
	policy := stack.Functions[fleet.Enforce].Statements
	planted := []outside.Request{
		{Policy: policy, Account: account, Action: "eks:DescribeNodeGroups", Resource: "*"},
		{Policy: policy, Account: account, Action: "eks:UpdateNodegroupConfig", Resource: "arn:aws:eks:us-east-1:" + account + ":cluster/prod"},
	}
	requests := slices.Concat(granted, planted)
	verdicts, err := outside.Evaluate(requests...)
	if err != nil {
		t.Fatal(err)
	}
	for i, verdict := range verdicts {
		if isPlanted := i >= len(granted); isPlanted != (verdict.Invalid != "") {
			t.Errorf("%s on %s (planted: %t): %+v", requests[i].Action, requests[i].Resource, isPlanted, verdict)
		}
	}
}
