package cli_test

import (
	"os"
	"regexp"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// repository is the root, from this package's directory, which the tests never leave.
const repository = "../../../"

var (
	workflowStep   = regexp.MustCompile(`(?m)^ *- run: ngkeeper ([^>\n]*)`)
	documentedFile = regexp.MustCompile("(?s)```yaml\n# (intent/\\S+)\n(.*?)```")
)

func readRepository(ts *testscript.TestScript, path string) string {
	content, err := os.ReadFile(repository + path)
	ts.Check(err)
	return string(content)
}

// workflow PATH runs a GitHub workflow's ngkeeper steps in order, and fails unless each succeeds.
func workflow(ts *testscript.TestScript, _ bool, args []string) {
	for _, step := range workflowStep.FindAllStringSubmatch(readRepository(ts, args[0]), -1) {
		words := strings.Fields(strings.Replace(step[1], " intent ", " "+ts.MkAbs("intent")+" ", 1))
		ts.Value(worldKey{}).(*world).ngkeeper(ts, 0, words)
	}
}

// examples PAGE writes each file of intent that the page shows.
func examples(ts *testscript.TestScript, _ bool, args []string) {
	for _, file := range documentedFile.FindAllStringSubmatch(readRepository(ts, args[0]), -1) {
		ts.Value(worldKey{}).(*world).file(ts, []string{file[1], strings.ReplaceAll(file[2], "\n", `\n`)})
	}
}
