package schema_test

import (
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ngkeeper/ngkeeper/shared/internal/intent"
)

var knownFields = regexp.MustCompile(`(?m)^ +"([\w.]*)" += (\[.*\])$`)

func TestTerraformKnowsTheKeysInTheTableOfSettings(t *testing.T) {
	want, got := map[string][]string{}, map[string][]string{}
	for _, key := range intent.Keys() {
		dot := strings.LastIndex(key.Path, ".")
		parent := key.Path[:max(dot, 0)]
		want[parent] = append(want[parent], key.Path[dot+1:])
		slices.Sort(want[parent])
	}
	for _, line := range knownFields.FindAllStringSubmatch(string(must(os.ReadFile(repository+"/infra/terraform/internal/fields/main.tf"))), -1) {
		var keys []string
		if err := json.Unmarshal([]byte(line[2]), &keys); err != nil {
			t.Fatal(err)
		}
		got[line[1]] = slices.Sorted(slices.Values(keys))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("local.known in infra/terraform/internal/fields/main.tf (-want +got):\n%s", diff)
	}
}
