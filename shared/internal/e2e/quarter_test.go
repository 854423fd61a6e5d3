package e2e_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/rig"
)

func TestAFleetSleepsAndWakesForAQuarterAndNobodyHearsOfIt(t *testing.T) {
	t.Parallel()
	berlin, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	w := newWorld(t, rig.Options{Sim: awssim.Options{CountsOnly: true}})
	random := rand.New(rand.NewPCG(1, 1))
	generation := func(n int) string { return fmt.Sprintf("dev-05/web-%026d", n) }
	const pinned, exempt, gpu, upgraded = "dev-01/web", "dev-02/web", "dev-03/web", "dev-04/web"
	replaced := generation(0)
	own := map[string]awssim.Sizes{pinned: sizes("3/3/3"), exempt: sizes("2/2/4"), gpu: sizes("0/0/5"), upgraded: sizes("1/3/10"), replaced: sizes("2/4/10")}
	for i := 6; i <= 12; i++ {
		own[fmt.Sprintf("dev-%02d/web", i)] = awssim.Sizes{Min: i % 3, Desired: 3, Max: i}
	}
	names := func() []string { return slices.Sorted(maps.Keys(own)) }
	for _, name := range names() {
		w.add(name, own[name].String())
	}
	w.intend("_all/dev-nights", `{match: {cluster: "dev-*"}, sleep: {timezone: Europe/Berlin, awake: Mon-Fri 07:00-20:00, holidays: [2026-04-03]}}`)
	w.intend(pinned, "size: {desired: 3, pinned: true}")
	w.intend(exempt, "sleep: never")
	w.run(settling)

	// at runs the functions from a time of day, and then holds each group to the sizes that are due.
	at := func(day time.Time, hour int, lasting time.Duration, awake bool) {
		w.Advance(time.Date(day.Year(), day.Month(), day.Day(), hour, 0, 0, 0, berlin).Sub(w.Now()))
		w.run(lasting)
		for name, size := range own {
			if !awake && name != exempt {
				size = sizes("0/0/1")
			}
			if got := w.asg(name).Sizes; got != size {
				t.Fatalf("at %s, %s is %s, want %s", w.Now().In(berlin), name, got, size)
			}
		}
	}
	const edge = 130 * time.Second
	first := time.Date(2026, 1, 5, 0, 0, 0, 0, berlin)
	for n := range 92 {
		day := first.AddDate(0, 0, n)
		if day.Weekday() == time.Saturday || day.Weekday() == time.Sunday || day.Format(time.DateOnly) == "2026-04-03" {
			at(day, 12, 0, false)
			continue
		}
		if n > 0 {
			at(day, 6, 0, false)
			at(day, 7, edge, true)
		}
		for _, name := range names() {
			if size := own[name]; name != pinned && random.IntN(3) == 0 {
				size.Desired = size.Min + random.IntN(size.Max-size.Min+1)
				w.autoscale(name, size.Desired)
				own[name] = size
			}
		}
		at(day, 19, 0, true)
		if n%28 == 2 {
			w.Advance(50 * time.Minute)
			w.must(w.Upgrade(operator, "dev-04", "web", awssim.UpgradeSpec{Duration: 25 * time.Minute}))
			at(day, 20, 20*time.Minute, false)
		} else {
			at(day, 20, edge, false)
		}
		if n%21 == 3 {
			w.must(w.CreateGroup(terraform, spec(generation(n), "0/0/1")))
			w.run(settling)
			w.must(w.DeleteGroup(terraform, "dev-05", keyOf(replaced).Name))
			own[generation(n)] = own[replaced]
			delete(own, replaced)
			replaced = generation(n)
			w.run(settling)
		}
	}
	w.expectNotified()
}
