package intent

import (
	"encoding/json"
	"os"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
)

var format1Samples = []string{"testdata/format-1/every-field.yaml", "testdata/format-1/every-field.json"}

func TestFormat1SamplesKeepTheirMeaning(t *testing.T) {
	want := &Spec{
		Version:            new(1),
		Match:              &Match{Cluster: "prod-*", Nodegroup: "batch-*", Labels: map[string]string{"workload": "batch"}, Tags: map[string]string{"team": "data"}},
		Mode:               Report,
		PauseUntil:         new(time.Date(2027, 1, 31, 17, 0, 0, 0, time.UTC)),
		Note:               "Café batch <jobs> & more",
		SuspendedProcesses: []fleet.Process{fleet.AZRebalance, fleet.ReplaceUnhealthy},
		AcceptRisks:        []Risk{MixedCapacity, SuspendAnyProcess},
		Tags:               map[string]string{"cost-centre": "010", "kubernetes": "1.30", taintHint + "dedicated": "batch:NoSchedule"},
		OnDemand:           OnDemand{BaseCapacity: new(0), PercentAboveBase: new(25)},
		Size:               Size{Min: new(2), Max: new(40), Desired: new(4), Pinned: true, ShrinkFrom: new(ShrinkFrom(8)), Request: "2027-01-01"},
		Schedules: []Window{{
			Name: "night", Timezone: "Europe/Berlin", From: "0 20 * * MON-FRI", To: "0 7 * * MON-FRI",
			Size: WindowSize{Min: new(0), Max: new(10), Desired: new(0), ShrinkFrom: new(FromAnySize)},
		}},
	}
	for _, file := range format1Samples {
		got, problems := Parse(readTestFile(t, file))
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %v\n%s", file, problems, diff)
		}
	}
}

func TestTheSampleOfTimetablesKeepsItsMeaning(t *testing.T) {
	const want = `{"match":{"kind":"self-managed","cluster":"dev-*"},"awakeUntil":"2027-01-31T18:00:00Z","asleepUntil":"2027-02-01T06:00:00Z",` +
		`"acceptRisks":["replace-nodes"],"maxInstanceLifetime":"14d","size":{"min":0,"max":20},` +
		`"schedules":[{"name":"sale","timezone":"UTC","from":"2027-11-25 18:00","to":"2027-11-30 00:00","size":{"min":5}}],` +
		`"sleep":{"timezone":"Europe/Berlin","awake":["Mon-Fri 07:00-20:00","Sat 22:00-02:00"],"holidays":["2027-12-25","2027-12-31..2028-01-01"],"nodes":1}}`
	spec, problems := Parse(readTestFile(t, "testdata/format-1/timetables.yaml"))
	if got, err := json.Marshal(spec); err != nil || string(got) != want {
		t.Errorf("it reads as %s, with %v and %v", got, problems, err)
	}
}

func readTestFile(t testing.TB, file string) []byte {
	t.Helper()
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return text
}
