package trigger_test

import (
	"strings"
	"testing"
	"unicode"

	"github.com/ngkeeper/ngkeeper/shared/internal/engine/trigger"
	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
)

func FuzzWhatIsAcceptedIsWellFormed(f *testing.F) {
	for _, payload := range samples(f) {
		f.Add(strings.Join(strings.Fields(payload), " "))
	}
	f.Fuzz(func(t *testing.T, payload string) {
		got, err := trigger.Parse([]byte(payload), prefix)
		if err != nil {
			if !oneLine(err.Error()) {
				t.Fatalf("the error is not one printable line: %q", err)
			}
			return
		}
		outcomes := 0
		for _, set := range []bool{len(got.Nodegroups) > 0, len(got.ASGs) > 0, got.Cluster != "", got.Sweep, got.Ignored != ""} {
			if set {
				outcomes++
			}
		}
		seen := map[string]bool{}
		names := got.Cluster == "" || eksAccepts(got.Cluster)
		for _, key := range got.Nodegroups {
			names = names && eksAccepts(key.Cluster) && eksAccepts(key.Name) && !seen[key.String()]
			seen[key.String()] = true
		}
		for _, asg := range got.ASGs {
			names = names && asg != "" && len(asg) <= 255 && oneLine(asg) && !seen[asg]
			seen[asg] = true
		}
		for rule, holds := range map[string]bool{
			"there is exactly one outcome":       outcomes == 1,
			"names are valid and unique":         names,
			"name and caller are one line":       got.Name != "" && oneLine(got.Name+got.Caller),
			"only a usable call has a caller":    got.Caller == "" || got.CloudTrail && got.Ignored == "" && !strings.HasPrefix(got.Name, "CreateNodegroup"),
			"only a request has an addressee":    got.Function == "" || got.Name == "Repair Requested" && len(got.Nodegroups) > 0,
			"the addressee is one of the two":    got.Function == "" || got.Function == fleet.Apply || got.Function == fleet.Enforce,
			"a call never starts a wider search": !got.CloudTrail || !got.Sweep && got.Cluster == "",
		} {
			if !holds {
				t.Errorf("not true that %s: %+v", rule, got)
			}
		}
	})
}

func oneLine(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) })
}

func eksAccepts(name string) bool {
	const alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_"
	return name != "" && len(name) <= 100 && name[0] != '-' && name[0] != '_' && strings.Trim(name, alphabet) == ""
}
