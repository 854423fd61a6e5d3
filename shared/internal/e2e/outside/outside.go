// Package outside asks tools that others wrote for a second opinion on the stack. Make installs them, and they run
// as programs of their own: the IAM evaluator is under the AGPL, and is never linked or shipped.
package outside

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"testing"

	"github.com/ngkeeper/ngkeeper/shared/internal/e2e/template"
)

const modulesVariable = "NGKEEPER_TEST_NODE_MODULES"

var (
	//go:embed validate.js
	validateScript string
	//go:embed evaluate.js
	evaluateScript string

	errNotInstalled = errors.New(modulesVariable + " is not set. Run make test, which installs the tools")
)

// Wanted reports whether to ask the tools. In CI they are asked even if they are missing, which fails.
func Wanted() bool { return os.Getenv(modulesVariable) != "" || os.Getenv("CI") != "" }

// Need skips a test unless the tools are Wanted.
func Need(t testing.TB) {
	t.Helper()
	if !Wanted() {
		t.Skip(errNotInstalled)
	}
}

// Validate gives, for each template, the errors and warnings of AWS's cloudformation-validate.
func Validate(templates ...string) (problems [][]string, err error) {
	return ask[string, []string](validateScript, templates)
}

// Request is a call on one resource, and the policy of the role that makes it.
type Request struct {
	Policy                    []template.Statement
	Account, Action, Resource string
	Context                   template.Context
}

// Verdict is the evaluator's answer.
type Verdict struct {
	Allowed bool
	// Invalid says what AWS's own data finds wrong with the policy, the action or the kind of resource.
	Invalid string
}

// Evaluate gives the verdict of iam-simulate on each request.
func Evaluate(requests ...Request) ([]Verdict, error) {
	return ask[Request, Verdict](evaluateScript, requests)
}

// ask runs a script that reads a JSON list, and writes one of the same length.
func ask[Question, Answer any](script string, questions []Question) (answers []Answer, err error) {
	modules := os.Getenv(modulesVariable)
	if modules == "" {
		return nil, errNotInstalled
	}
	input, err := json.Marshal(questions)
	if err != nil {
		return nil, err
	}
	var stderr bytes.Buffer
	node := exec.Command("node", "-e", script)
	node.Env, node.Stdin, node.Stderr = []string{"NODE_PATH=" + modules}, bytes.NewReader(input), &stderr
	output, err := node.Output()
	if err != nil {
		return nil, fmt.Errorf("node: %w\n%s", err, &stderr)
	}
	if err := json.Unmarshal(output, &answers); err != nil {
		return nil, err
	}
	if len(answers) != len(questions) {
		return nil, fmt.Errorf("%d questions got %d answers", len(questions), len(answers))
	}
	return answers, nil
}
