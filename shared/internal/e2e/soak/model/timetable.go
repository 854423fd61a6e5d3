package model

import (
	"fmt"
	"slices"
	"time"
)

const day = 24 * time.Hour

// SleepWaits is how long a document must have stood before its sleep takes a node.
const SleepWaits = 3 * time.Minute

// Window is open between two times, counted from midnight UTC: every day, or once if it has a date.
type Window struct {
	Name     string
	Date     time.Time
	From, To time.Duration
	Size     Size
}

// MarshalJSON writes the two times as crons, or as dates.
func (w Window) MarshalJSON() ([]byte, error) {
	edge := func(d time.Duration) string {
		if !w.Date.IsZero() {
			return w.Date.Add(d).Format("2006-01-02 15:04")
		}
		return fmt.Sprintf("%d %d * * *", d%time.Hour/time.Minute, d/time.Hour)
	}
	return fmt.Appendf(nil, `{"name":%q,"timezone":"UTC","from":%q,"to":%q,"size":%s}`, w.Name, edge(w.From), edge(w.To), text(w.Size)), nil
}

// last is when one of the window's two times last came, or zero.
func (w Window) last(edge time.Duration, now time.Time) time.Time {
	if w.Date.IsZero() {
		return latest(edge, now)
	}
	return ifPast(w.Date.Add(edge), now)
}

// shrinks reports whether an awake override sets the window aside.
func (w Window) shrinks(own Size) bool {
	below := func(a, b *int) bool { return a != nil && b != nil && *a < *b }
	if own.Pinned && below(own.Desired, w.Size.Desired) {
		return false
	}
	lowers, raises := below(w.Size.Min, own.Min) || below(w.Size.Max, own.Max), below(own.Min, w.Size.Min) || below(own.Max, w.Size.Max)
	return w.Size.ShrinkFrom != nil || (lowers && !raises)
}

// Sleep is awake between two times of each day in UTC, starting on any day but a holiday.
type Sleep struct {
	// Never is never asleep, and Manual is awake only by an override.
	Never, Manual   bool
	WakesAt, EndsAt time.Duration
	// Except are working days after all. Yearly writes each date without its year.
	Holidays, Except []time.Time
	Yearly           bool
	Nodes            int
	// MaxWake is how long after it was saved an awake override holds at most. Zero is no limit.
	MaxWake time.Duration
}

// MarshalJSON writes the one range, or a word.
func (s Sleep) MarshalJSON() ([]byte, error) {
	if s.Never {
		return []byte(`"never"`), nil
	}
	clock := func(d time.Duration) string { return time.Time{}.Add(d).Format("15:04") }
	awake, layout, maxWake := "Mon-Sun "+clock(s.WakesAt)+"-"+clock(s.EndsAt), time.DateOnly, ""
	if s.Manual {
		awake = "manual"
	}
	if s.Yearly {
		layout = "Jan 2"
	}
	if s.MaxWake > 0 {
		maxWake = fmt.Sprint(s.MaxWake.Minutes(), "m")
	}
	spell := func(dates []time.Time) (texts []string) {
		for _, date := range dates {
			texts = append(texts, date.Format(layout))
		}
		return texts
	}
	return []byte(text(struct {
		Timezone string   `json:"timezone"`
		Awake    string   `json:"awake"`
		Holidays []string `json:"holidays,omitzero"`
		Except   []string `json:"except,omitzero"`
		Nodes    int      `json:"nodes,omitzero"`
		MaxWake  string   `json:"maxWake,omitzero"`
	}{"UTC", awake, spell(s.Holidays), spell(s.Except), s.Nodes, maxWake})), nil
}

// awakeUntil is the end of the latest range that has started, or zero if there is none.
func (s Sleep) awakeUntil(now time.Time) time.Time {
	if s.Manual {
		return time.Time{}
	}
	start := latest(s.WakesAt, now)
	for slices.ContainsFunc(s.Holidays, start.Truncate(day).Equal) && !slices.ContainsFunc(s.Except, start.Truncate(day).Equal) {
		start = start.Add(-day)
	}
	return start.Add((s.EndsAt - s.WakesAt + day) % day)
}

func latest(timeOfDay time.Duration, now time.Time) time.Time {
	return now.Add(-timeOfDay).Truncate(day).Add(timeOfDay)
}

func ifPast(t, now time.Time) time.Time {
	if t.After(now) {
		return time.Time{}
	}
	return t
}

func last(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }

// Sleeps gives the documents whose sleep the group has, or nil if it has none or is exempt.
func (in Intent) Sleeps() Intent {
	if docs := in.Winners(Sleeping); docs != nil && !docs[0].Sleep.Never {
		return docs
	}
	return nil
}

// maxWake is zero for a sleep that is only reported or comes from an invalid document, since those take nothing away.
func (in Intent) maxWake() time.Duration {
	for _, v := range in.Enforcers(Sleeping) {
		if !v.Invalid {
			return v.Sleep.MaxWake
		}
	}
	return 0
}

// overrides gives the ends of the two overrides, and when the asleep one was saved: first, if several end together.
func (in Intent) overrides() (awake, asleep, saved time.Time) {
	for _, v := range in {
		until := v.AwakeUntil
		if limit := in.maxWake(); limit > 0 && until.Sub(v.Saved) > limit {
			until = v.Saved.Add(limit)
		}
		awake = last(awake, until)
		if in.sendsToSleep(v) && (v.AsleepUntil.After(asleep) || (v.AsleepUntil.Equal(asleep) && v.Saved.Before(saved))) {
			asleep, saved = v.AsleepUntil, v.Saved
		}
	}
	return awake, asleep, saved
}

// openWindow is the document's first open window that no awake override sets aside, or nil.
func (in Intent) openWindow(v *Version, now time.Time) (window *Window, opened time.Time) {
	awake, _, _ := in.overrides()
	for i, w := range v.Windows {
		switch opened := w.last(w.From, now); {
		case !opened.After(w.last(w.To, now)):
		case !w.shrinks(v.Size):
			return &v.Windows[i], opened
		case !awake.After(now):
			return &v.Windows[i], last(opened, awake)
		}
	}
	return nil, time.Time{}
}

// InWindow reports whether a window is open, in any mode.
func (in Intent) InWindow(now time.Time) bool {
	return slices.ContainsFunc(in.Winners(Schedules), func(v *Version) bool {
		window, _ := in.openWindow(v, now)
		return window != nil
	})
}

// InEnforcedWindow reports whether a window is open that may be written.
func (in Intent) InEnforcedWindow(now time.Time) bool {
	return in.Enforcers(Schedules) != nil && in.InWindow(now)
}

// Asleep reports whether sleep is in force, in any mode, and when the stretch began.
func (in Intent) Asleep(now time.Time) (since time.Time, asleep bool) {
	docs := in.Sleeps()
	awakeUntil, asleepUntil, saved := in.overrides()
	switch {
	case docs == nil, awakeUntil.After(now), in.InFloor(false, now):
		return time.Time{}, false
	case asleepUntil.After(now):
		return last(saved, awakeUntil, in.floorEnded(now)), true
	case in.InEnforcedWindow(now):
		return time.Time{}, false
	}
	since = last(docs[0].Sleep.awakeUntil(now), awakeUntil, asleepUntil, in.floorEnded(now))
	for _, v := range in.Winners(Schedules) {
		for _, w := range v.Windows {
			since = last(since, w.last(w.To, now))
		}
	}
	return since, !since.After(now)
}

// SentToSleep reports whether an asleep override holds.
func (in Intent) SentToSleep(now time.Time) bool {
	_, until, _ := in.overrides()
	return until.After(now)
}

// SentToSleepAfter reports whether the asleep override that holds, or one that ends with it, was saved after that time.
func (in Intent) SentToSleepAfter(at, now time.Time) bool {
	_, until, _ := in.overrides()
	return until.After(now) && slices.ContainsFunc(in, func(v *Version) bool {
		return in.sendsToSleep(v) && v.AsleepUntil.Equal(until) && v.Saved.After(at)
	})
}

func (in Intent) sendsToSleep(v *Version) bool {
	return !v.AsleepUntil.IsZero() && !v.Invalid && !v.Reports() && in.Sleeps() != nil
}

// Away reports whether a window or sleep is in force, in any mode.
func (in Intent) Away(now time.Time) bool {
	_, asleep := in.Asleep(now)
	return asleep || in.InWindow(now)
}

// InForce names what decides the group's sizes at that time. It changes at each edge that matters to the group.
func (in Intent) InForce(now time.Time) string {
	since, asleep := in.Asleep(now)
	if !asleep {
		since = time.Time{}
	}
	name := fmt.Sprint(in.Paused(now), asleep, since.Unix(), in.InFloor(false, now), in.Floor(Min, now), in.Floor(Max, now))
	for _, v := range in.Winners(Schedules) {
		if window, _ := in.openWindow(v, now); window != nil {
			name += window.Name
		}
	}
	return name
}

// edges are times at which the document may come to mean something else. Some have passed.
func (d *Document) edges(now time.Time) []time.Time {
	edges := []time.Time{d.PauseUntil, d.AwakeUntil, d.AsleepUntil}
	for _, w := range slices.Concat(d.Windows, d.Floors) {
		if w.Date.IsZero() {
			edges = append(edges, latest(w.From, now).Add(day), latest(w.To, now).Add(day))
		} else {
			edges = append(edges, w.Date.Add(w.From), w.Date.Add(w.To))
		}
	}
	if s := d.Sleep; s != nil && !s.Never && !s.Manual {
		edges = append(edges, latest(s.WakesAt, now).Add(day), latest(s.EndsAt, now).Add(day))
	}
	return edges
}
