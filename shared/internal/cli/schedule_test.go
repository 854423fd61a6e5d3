package cli_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/cli"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/rig"
)

// drawnPeriod is a period as schedule prints it.
type drawnPeriod struct {
	State string
	From  time.Time
	Nodes int
	Size  struct{ Min int }
}

// min tells the periods of a random timetable apart, since each kind has its own.
func (p drawnPeriod) min() int {
	return map[string]int{"awake": 2, "asleep": p.Nodes, "window": p.Size.Min}[p.State]
}

// randomTimetable has every edge on a half-hour, within the days from start.
func randomTimetable(random *rand.Rand, start time.Time, days int) (document, override string) {
	zone := []string{"Europe/Berlin", "Europe/London", "America/New_York", "Asia/Kolkata"}[random.IntN(4)]
	clock := func(slot int) string { return fmt.Sprintf("%02d:%02d", slot%48/2, slot%2*30) }
	day := func(n int) string { return start.AddDate(0, 0, n).Format(time.DateOnly) }
	var ranges []string
	for range 1 + random.IntN(2) {
		first, opens := random.IntN(7), random.IntN(48)
		ranges = append(ranges, fmt.Sprintf("%s-%s %s-%s", time.Weekday(first), time.Weekday((first+3+random.IntN(4))%7), clock(opens), clock(opens+2+random.IntN(30))))
	}
	document = fmt.Sprintf("size: {min: 2, max: 10}\nsleep: {timezone: %s, awake: [%s], holidays: %s, nodes: %d}\nschedules:\n",
		zone, strings.Join(ranges, ", "), day(random.IntN(2*days)), random.IntN(2))
	if first := 1 + random.IntN(days-1); random.IntN(2) == 0 {
		document += fmt.Sprintf("- {name: sale, timezone: %s, from: %s %s, to: %s %s, size: {min: 6}}\n", zone, day(first), clock(random.IntN(48)), day(first+1), clock(random.IntN(48)))
	}
	if hour := random.IntN(24); random.IntN(2) == 0 {
		document += fmt.Sprintf("- {name: batch, timezone: %s, from: 30 %d * * *, to: 0 %d * * *, size: {min: 3}}\n", zone, hour, (hour+2+random.IntN(5))%24)
	}
	end := start.Add(time.Duration(2+random.IntN(48)) * 30 * time.Minute).Format(time.RFC3339)
	return document, []string{"{}", "awakeUntil: " + end, "asleepUntil: " + end}[random.IntN(3)]
}

// TestScheduleAndTheFunctionsAgreeEdgeForEdge gives each cluster a random timetable, and runs the functions at
// every half-hour of a long weekend on which Europe's clocks change, and from a minute before each edge that was drawn.
func TestScheduleAndTheFunctionsAgreeEdgeForEdge(t *testing.T) {
	const clusters, days, step = 10, 4, 30 * time.Minute
	r, start := rig.New(rig.Options{}), time.Date(2026, 3, 27, 0, 0, 0, 0, time.UTC)
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	check(r.PublishSettings())
	for seed := range clusters {
		check(r.AddGroup(awssim.GroupSpec{Cluster: fmt.Sprint("c", seed), Name: "web", Sizes: awssim.Sizes{Min: 2, Desired: 4, Max: 10}}))
	}
	r.Advance(start.Sub(r.Now()))
	documents := map[string]string{}
	for seed := range uint64(clusters) {
		cluster := fmt.Sprint("c", seed)
		document, override := randomTimetable(rand.New(rand.NewPCG(seed, 0)), start, days)
		documents[cluster] = document + override
		check(r.PutParameter("person", prefix+cluster+"/web", document))
		check(r.PutParameter("person", prefix+cluster+"/override", strings.TrimSuffix("match: {}\n"+override, "{}")))
	}
	r.Run(t.Context(), 5*time.Minute)

	var stdout, stderr strings.Builder
	if code := cli.Run(t.Context(), cli.Process{
		Args: []string{"schedule", "--for", fmt.Sprint(days+1, "d"), "-o", "json"}, Getenv: func(string) string { return "" },
		Stdout: &stdout, Stderr: &stderr, Runtime: r.Runtime, AWS: new(r.Config(caller)),
	}); code != 0 {
		t.Fatal(&stderr)
	}
	var drawn struct {
		Timetables []struct {
			Nodegroups []string
			Periods    []drawnPeriod
		}
	}
	check(json.Unmarshal([]byte(stdout.String()), &drawn))
	if len(drawn.Timetables) != clusters {
		t.Fatalf("schedule drew %d timetables:\n%s", len(drawn.Timetables), &stdout)
	}

	edges, anyEdge := 0, map[int64]bool{}
	for _, table := range drawn.Timetables {
		for _, p := range table.Periods {
			anyEdge[p.From.Unix()] = true
		}
	}
	for now := start.Add(step); now.Before(start.AddDate(0, 0, days)); now = now.Add(step) {
		mark := r.CallCount()
		if anyEdge[now.Unix()] {
			r.Advance(now.Add(-time.Minute).Sub(r.Now()))
			r.Run(t.Context(), 2*time.Minute)
		} else {
			r.Advance(now.Sub(r.Now()))
			r.Sweep(t.Context())
		}
		resized := map[string][]time.Time{}
		for _, c := range r.CallsSince(mark) {
			if c.Operation == "UpdateNodegroupConfig" {
				resized[c.Cluster] = append(resized[c.Cluster], c.Time)
			}
		}
		for _, table := range drawn.Timetables {
			cluster, _, _ := strings.Cut(table.Nodegroups[0], "/")
			begun := slices.DeleteFunc(slices.Clone(table.Periods), func(p drawnPeriod) bool { return p.From.After(now) })
			period, calls := begun[len(begun)-1], resized[cluster]
			wantCalls := 0
			if period.From.Equal(now) {
				wantCalls, edges = 1, edges+1
			}
			group, _ := r.Group(cluster, "web")
			sizes := group.ASG.Sizes
			rightSize := map[string]bool{"awake": sizes.Desired >= 4, "asleep": sizes.Desired == period.Nodes, "window": sizes.Desired >= period.min()}[period.State]
			if len(calls) != wantCalls || (wantCalls == 1 && calls[0].Before(now)) || sizes.Min != period.min() || !rightSize {
				t.Fatalf("%s at %v: schedule drew %+v, but the group is %s after resizes at %v. Its intent:\n%s", cluster, now, period, sizes, calls, documents[cluster])
			}
		}
	}
	if edges < 5*clusters {
		t.Errorf("only %d edges were compared", edges)
	}
	t.Logf("compared %d edges", edges)
}
