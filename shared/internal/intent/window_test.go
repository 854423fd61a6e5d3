package intent

import (
	"slices"
	"testing"
	"time"
)

// edgeRule is a cron and its meaning, written without the library.
type edgeRule struct {
	cron  string
	fires func(wall time.Time) bool
}

func dailyAt(cron string, hour, minute int, days ...time.Weekday) edgeRule {
	return edgeRule{cron, func(wall time.Time) bool {
		return wall.Minute() == minute && wall.Hour() == hour && (days == nil || slices.Contains(days, wall.Weekday()))
	}}
}

// TestWindowFollowsTheWallClockForAYear walks a clock minute by minute, firing each reading the first time that it
// is reached or passed.
func TestWindowFollowsTheWallClockForAYear(t *testing.T) {
	weekdays := []time.Weekday{1, 2, 3, 4, 5}
	windows := map[string][2]edgeRule{
		"weeknights":            {dailyAt("0 20 * * MON-FRI", 20, 0, weekdays...), dailyAt("0 7 * * 1-5", 7, 0, weekdays...)},
		"weekend":               {dailyAt("0 18 * * thu", 18, 0, 4), dailyAt("59 23 ? * 7", 23, 59, 0)},
		"opens in a change":     {dailyAt("30 2 * * *", 2, 30), dailyAt("0 7 * * *", 7, 0)},
		"closes in a change":    {dailyAt("0 20 * * *", 20, 0), dailyAt("0 2 * * *", 2, 0)},
		"spans the repeat":      {dailyAt("30 1 * * *", 1, 30), dailyAt("0 3 * * *", 3, 0)},
		"open within a change":  {dailyAt("15 2 * * *", 2, 15), dailyAt("45 2 * * *", 2, 45)},
		"shut within a change":  {dailyAt("45 2 * * *", 2, 45), dailyAt("15 2 * * *", 2, 15)},
		"opens as a jump lands": {dailyAt("0 3 * * *", 3, 0), dailyAt("30 2 * * *", 2, 30)},
		"month ends": {
			{"0 0 31 * *", func(w time.Time) bool { return w.Minute() == 0 && w.Hour() == 0 && w.Day() == 31 }},
			{"*/30 23 30 */2 *", func(w time.Time) bool {
				return w.Minute()%30 == 0 && w.Hour() == 23 && w.Day() == 30 && w.Month()%2 == 1
			}},
		},
	}
	for _, zone := range []string{"Europe/Berlin", "America/New_York", "Australia/Lord_Howe"} {
		for name, edges := range windows {
			t.Run(zone+"/"+name, func(t *testing.T) { walkAYear(t, zone, edges[0], edges[1]) })
		}
	}
}

func walkAYear(t *testing.T, zoneName string, from, to edgeRule) {
	zone, err := time.LoadLocation(zoneName)
	if err != nil {
		t.Fatal(err)
	}
	window := Window{Timezone: zoneName, From: from.cron, To: to.cron}
	reading := func(now time.Time) time.Time {
		_, offset := now.In(zone).Zone()
		return now.Add(time.Duration(offset) * time.Second)
	}
	var want WindowState
	var promised time.Time
	check := func(now time.Time) {
		got := window.At(now)
		if got.Open != want.Open || !got.Opened.Equal(want.Opened) || !got.Closed.Equal(want.Closed) || !got.Next.After(now) {
			t.Fatalf("at %v:\n got %+v\nwant %+v", now, got, want)
		}
		if promised.After(now) && !got.Next.Equal(promised) {
			t.Fatalf("at %v the next edge moved from %v to %v", now, promised, got.Next)
		}
		promised = got.Next
	}
	start, end := time.Date(2027, 10, 1, 0, 0, 0, 0, time.UTC), time.Date(2029, 1, 2, 0, 0, 0, 0, time.UTC)
	reached := reading(start)
	for minute, now := 0, start; now.Before(end); minute, now = minute+1, now.Add(time.Minute) {
		wall, wasOpen, opens, closes := reading(now), want.Open, false, false
		for reached.Before(wall) {
			reached = reached.Add(time.Minute)
			if from.fires(reached) {
				want.Open, want.Opened, opens = true, now, true
			}
			if to.fires(reached) {
				want.Open, want.Closed, closes = false, now, true
			}
		}
		if opens && closes && want.Open {
			want.Closed = now.Add(-time.Second)
		}
		if due := wasOpen && closes || !wasOpen && opens; !promised.IsZero() && due != now.Equal(promised) {
			t.Fatalf("at %v: an edge is due: %v, but Next was %v", now, due, promised)
		}
		warm := !want.Opened.IsZero() && !want.Closed.IsZero()
		if warm && (opens || closes || reached.After(wall) || minute%397 == 0) {
			check(now)
			check(now.Add(time.Minute - time.Nanosecond))
		}
	}
	if promised.IsZero() {
		t.Fatal("nothing was checked")
	}
}

func TestWindowFindsALeapDayEightYearsAway(t *testing.T) {
	w := Window{Timezone: "UTC", From: "0 0 29 2 *", To: "0 0 1 3 *"}
	for _, year := range []int{2103, 2097} {
		got := w.At(time.Date(year, 6, 1, 0, 0, 0, 0, time.UTC))
		if got.Open || got.Opened.Format(time.DateOnly) != "2096-02-29" || got.Next.Format(time.DateOnly) != "2104-02-29" {
			t.Errorf("in %d: %+v", year, got)
		}
	}
}

func TestWindowAnswersInUTCWhateverZoneNowIsIn(t *testing.T) {
	w := Window{Timezone: "Europe/Berlin", From: "0 20 * * *", To: "0 7 * * *"}
	got := w.At(time.Date(2027, 1, 5, 8, 0, 0, 0, time.FixedZone("", 9*3600)))
	utc := func(day, hour int) time.Time { return time.Date(2027, 1, day, hour, 0, 0, 0, time.UTC) }
	if want := (WindowState{Open: true, Opened: utc(4, 19), Closed: utc(4, 6), Next: utc(5, 6)}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func BenchmarkWindowAt(b *testing.B) {
	w := Window{Timezone: "Europe/Berlin", From: "0 20 * * MON-FRI", To: "0 7 * * MON-FRI"}
	now := time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)
	for i := 0; b.Loop(); i++ {
		w.At(now.Add(time.Duration(i%500_000) * time.Minute))
	}
}

func TestFiringsLessThanAnHourApartAreOneOpening(t *testing.T) {
	at := func(hour, minute int) time.Time { return time.Date(2027, 1, 5, hour, minute, 0, 0, time.UTC) }
	for from, want := range map[string]time.Time{
		"* 20 * * *":       at(20, 0),
		"*/20 * * * *":     at(7, 20),
		"0,30 18-21 * * *": at(18, 0),
		"0,30 18,21 * * *": at(21, 0),
		"0 18-23 * * *":    at(21, 0),
	} {
		if got := (Window{Timezone: "UTC", From: from, To: "0 7 * * *"}).At(at(21, 45)); !got.Open || !got.Opened.Equal(want) {
			t.Errorf("%s: got %+v, want it opened at %v", from, got, want)
		}
	}
}

func TestDatedWindowHappensOnce(t *testing.T) {
	w := Window{Timezone: "Europe/Berlin", From: "2027-10-30 18:00", To: "2027-10-31 18:00"}
	opens, closes := time.Date(2027, 10, 30, 16, 0, 0, 0, time.UTC), time.Date(2027, 10, 31, 17, 0, 0, 0, time.UTC)
	for now, want := range map[time.Time]WindowState{
		opens.Add(-time.Second): {Next: opens},
		opens:                   {Open: true, Opened: opens, Next: closes},
		closes:                  {Opened: opens, Closed: closes, Ended: closes},
		opens.AddDate(1, 0, 0):  {Opened: opens, Closed: closes, Ended: closes},
	} {
		if got := w.At(now); got != want {
			t.Errorf("at %v: got %+v, want %+v", now, got, want)
		}
	}
}
