package intent

import (
	"strings"
	"testing"
)

func TestALifetimeIsReadOrRefusedWithItsCause(t *testing.T) {
	const risk = "acceptRisks: [replace-nodes]\nmaxInstanceLifetime: "
	for text, want := range map[string]string{
		risk + "14d": "14d", risk + "14 D": "14d", risk + "1209600s": "14d", risk + "36h": "36h", risk + "86401s": "86401s",
		risk + "1d": "1d", risk + "365d": "365d", risk + "0d": "0", "maxInstanceLifetime: 0": "0",
	} {
		if spec, problems := Parse([]byte(text)); spec == nil || spec.MaxInstanceLifetime.String() != want {
			t.Errorf("%q does not give %s: %v", text, want, problems)
		}
	}
	for text, want := range map[string]string{
		risk + "1209600": "no unit", risk + "23h": "1d to 365d", risk + "366d": "1d to 365d", risk + "999999999d": "1d to 365d",
		risk + "1m": "such as 14d", risk + "1.5d": "such as 14d", risk + "-1d": "such as 14d", risk + "[14d]": "such as 14d",
		"maxInstanceLifetime: 14d": "acceptRisks: [replace-nodes]",
	} {
		if _, problems := Parse([]byte(text)); len(problems) != 1 || !strings.Contains(problems[0].Message, want) {
			t.Errorf("%q gives %v, want %q", text, problems, want)
		}
	}
}
