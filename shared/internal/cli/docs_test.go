package cli

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"
)

const (
	referencePage   = "../../../docs/cli.md"
	referenceMarker = "<!-- The rest is generated from the help: go test ./shared/internal/cli -update -->\n"
)

// Update is shared with the script tests.
var Update = flag.Bool("update", false, "rewrite docs/cli.md, and the files that scripts compare with")

func TestTheReferenceIsTheHelp(t *testing.T) {
	page, err := os.ReadFile(referencePage)
	if err != nil {
		t.Fatal(err)
	}
	guide, _, found := strings.Cut(string(page), referenceMarker)
	if !found {
		t.Fatalf("%s lacks the line %s", referencePage, referenceMarker)
	}
	want := guide + referenceMarker + reference((&app{}).root())
	if *Update {
		if err := os.WriteFile(referencePage, []byte(want), 0o666); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(string(page), want); diff != "" {
		t.Errorf("docs/cli.md is stale. Run this test with -update.\n%s", diff)
	}
}

func reference(root *cobra.Command) string {
	var page strings.Builder
	fmt.Fprintf(&page, "\n## Reference\n\nEvery command takes these flags:\n\n```text\n%s```\n", root.PersistentFlags().FlagUsages())
	for _, cmd := range root.Commands() {
		if cmd.Name() == "help" {
			continue
		}
		fmt.Fprintf(&page, "\n### %s\n\n%s.\n\n```text\n%s %s\n", cmd.Name(), cmd.Short, root.Name(), cmd.Use)
		for _, part := range []string{cmd.Long, cmd.LocalFlags().FlagUsages(), "Examples:\n" + cmd.Example} {
			if part != "" {
				fmt.Fprintf(&page, "\n%s\n", strings.TrimSuffix(part, "\n"))
			}
		}
		page.WriteString("```\n")
	}
	return page.String()
}
