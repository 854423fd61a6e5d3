package cli_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// keeps FILE fails unless the JSON on standard output has each key in the file, with the same type.
func keeps(ts *testscript.TestScript, _ bool, args []string) {
	var printed any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &printed))
	keys := map[string]bool{}
	addKeys(keys, "", printed)
	wanted := strings.Split(strings.TrimSpace(ts.ReadFile(args[0])), "\n")
	if lost := slices.DeleteFunc(wanted, func(key string) bool { return keys[key] }); len(lost) > 0 {
		ts.Fatalf("these keys are gone:\n%s\n\nfrom:\n%s", strings.Join(lost, "\n"), strings.Join(slices.Sorted(maps.Keys(keys)), "\n"))
	}
}

func addKeys(keys map[string]bool, path string, value any) {
	switch value := value.(type) {
	case map[string]any:
		for key, child := range value {
			addKeys(keys, path+"."+key, child)
		}
	case []any:
		keys[path+" list"] = true
		for _, item := range value {
			addKeys(keys, path+"[]", item)
		}
	default:
		keys[fmt.Sprintf("%s %T", path, value)] = true
	}
}
