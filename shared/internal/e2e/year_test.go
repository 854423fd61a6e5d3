package e2e_test

import (
	"cmp"
	"testing"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/rig"
)

// edge is a time of day at which a group should take a size. The expected times owe nothing to the cron library.
type edge struct {
	hour, minute int
	// state is the group's sizes from then on, or "" for those it had by day.
	state string
}

// on gives the first moment of a day at which the zone's clocks show the edge's time or later.
func (e edge) on(day time.Time) time.Time {
	at := day
	for at.Hour()*60+at.Minute() < e.hour*60+e.minute {
		at = at.Add(30 * time.Minute)
	}
	return at
}

func TestAGroupSleepsAndWakesEveryTimeForAYear(t *testing.T) {
	t.Parallel()
	const asleep, dozing = "0/0/10", "1/1/10"
	for name, c := range map[string]struct {
		zone, windows string
		edges         []edge
		weekdays      bool
	}{
		// Berlin both skips and repeats 02:00 to 03:00. New York skips that hour, and repeats the one before.
		"Berlin, closing in the skipped and repeated hour": {
			zone: "Europe/Berlin", windows: window("night", "Europe/Berlin", "0 20 * * *", "30 2 * * *", toZero),
			edges: []edge{{2, 30, ""}, {20, 0, asleep}},
		},
		"New York, adjoining windows that open in the repeated and the skipped hour": {
			zone: "America/New_York",
			windows: window("doze", "America/New_York", "30 1 * * *", "30 2 * * *", "{desired: 1, shrinkFrom: any}") +
				window("night", "America/New_York", "30 2 * * *", "0 7 * * *", toZero),
			edges: []edge{{1, 30, dozing}, {2, 30, asleep}, {7, 0, ""}},
		},
		"Berlin, across weekends": {
			zone: "Europe/Berlin", windows: window("night", "Europe/Berlin", "0 20 * * MON-FRI", "0 7 * * MON-FRI", toZero),
			edges: []edge{{7, 0, ""}, {20, 0, asleep}}, weekdays: true,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			zone, err := time.LoadLocation(c.zone)
			if err != nil {
				t.Fatal(err)
			}
			w := newWorld(t, rig.Options{Sim: awssim.Options{CountsOnly: true}})
			w.add("dev", "1/4/10")
			w.intend("dev", dayTime+"schedules:\n"+c.windows)
			w.expectAfter(settling)
			start, byDay, edges := w.Now(), sizes("1/4/10"), 0
			for day := time.Date(2026, 1, 5, 0, 0, 0, 0, zone); day.Before(start.AddDate(1, 0, 0)); day = day.AddDate(0, 0, 1) {
				for _, e := range c.edges {
					if e.on(day).Before(start) || (c.weekdays && (day.Weekday() == time.Saturday || day.Weekday() == time.Sunday)) {
						continue
					}
					// One sweep comes just before the edge, and must do nothing.
					w.Advance(e.on(day).Sub(w.Now()) - 30*time.Second)
					w.Sweep(t.Context())
					w.expectAfter(0)
					w.Advance(30 * time.Second)
					w.Sweep(t.Context())
					w.expectAfter(awssim.UpdateTime+time.Second, "dev resize "+cmp.Or(e.state, byDay.String()))
					if edges++; e.state == "" {
						byDay.Desired = 2 + edges%7
						w.autoscale("dev", byDay.Desired)
					}
				}
			}
			if edges < 500 {
				t.Errorf("only %d edges were tried", edges)
			}
			w.expectNotified()
		})
	}
}
