package intent

import (
	"strings"
	"testing"
)

func TestEachLikelyMistakeGivesOneWarningAndStaysValid(t *testing.T) {
	for _, c := range []refusal{
		{withWindow("min: 1", "size: {min: 0, desired: 0}"), 7, "has no shrinkFrom, so it removes no node"},
		{withWindow("min: 3", "size: {min: 1, desired: 1}"), 7, "sleep is simpler"},
		{withWindow("desired: 0, shrinkFrom: any", "size: {desired: 2}"), 1, "only in working hours, use sleep"},
		{withWindow("", "from: 0 21 ? * 2-6"), 5, "mean TUE-SAT here, but MON-FRI in EventBridge"},
		{withWindow("", "to: 0 7 ? * 2"), 6, `such as "0 7 * * MON"`},
		{withWindow("", "from: '* 20 * * *'"), 5, "more than once an hour"},
		{withWindow("", "from: 0,30 20 * * *"), 5, "more than once an hour"},
		{withAwake("Mon-Fri 9:00-5:00"), 3, `For the afternoon, write "Mon-Fri 09:00-17:00"`},
		{"mode: report\nasleepUntil: 2027-01-31T18:00:00Z", 2, "no effect in report mode"},
		{"tags:\n  team:", 2, "the tag is not written"},
		{"tags:\n  team: |\n    data\n", 2, `"data\n", which holds a line break`},
		{`tags: {"ngkeeper:awake": 1/1/1}`, 1, "skipped"},
		{`tags: {"ngkeeper:cluster": dev}`, 1, "skipped"},
		{"tags: {" + hintPrefix + "resources/ephemeral-storage: 100GB}", 1, "such as 100Gi"},
		{"tags: {" + hintPrefix + "labels/x: y}", 1, `Write "` + hintPrefix + `label/x"`},
		{"tags: {" + hintPrefix + "autoscaling-options/scaledownunneededtime: '10'}", 1, "such as 10m"},
		{"tags: {" + hintPrefix + "autoscaling-options/scale-down-unneeded-time: 10m}", 1, `autoscaling-options/scaledownunneededtime"`},
		{"tags: {" + hintPrefix + "autoscaling-options/scaledownutilizationthreshold: 50%}", 1, "such as 0.5"},
		{"tags: {" + autoscalerPrefix + "autoscaling-options/scaledownunneededtime: 10m}", 1, `Write "` + hintPrefix},
	} {
		if got := Warnings([]byte(c.text)); len(got) != 1 || got[0].Line != c.line || !strings.Contains(got[0].Message, c.says) {
			t.Errorf("%q\n got %v\nwant line %d: %s", c.text, got, c.line, c.says)
		}
	}
}

func TestSoundDocumentsHaveNoWarnings(t *testing.T) {
	for _, text := range []string{
		string(readTestFile(t, format1Samples[0])),
		withWindow("min: 1", "from: 0 20 * * 1-5", "to: 0 7 ? * MON-FRI", "size: {min: 0, desired: 0, shrinkFrom: any}"),
		withWindow("desired: 0, pinned: true", "size: {desired: 2}"),
		withAwake("[Mon-Fri 22:00-6:00, Sat 09:00-05:00]"),
		"size: {min: 0, desired: 0}",
		"tags: {a: null, b: '', " + hintPrefix + "resources/nvidia.com/gpu: 1, " + hintPrefix + "resources/cpu: 3500m, " +
			hintPrefix + "label/example.com/x: y, " + hintPrefix + "autoscaling-options/scaledownunreadytime: 20m0s}",
	} {
		mustParse(t, text)
		if got := Warnings([]byte(text)); got != nil {
			t.Errorf("%q: %v", text, got)
		}
	}
}
