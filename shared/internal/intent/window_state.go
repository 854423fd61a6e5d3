package intent

import (
	"sync"
	"sync/atomic"
	"time"
)

// WindowState is where a window stands at one instant. Its times are in UTC, and zero where there is no such edge.
type WindowState struct {
	// Open is Opened.After(Closed).
	Open bool
	// Opened is the latest from that is not after now. While the window is open, firings that are less than an hour
	// apart count as one, at the first of them.
	Opened time.Time
	// Closed is the latest to that is not after now.
	Closed time.Time
	// Ended is when a closed window was last open. It is before Closed if to has fired again since.
	Ended time.Time
	// Next is the next to if the window is open, and otherwise the next from.
	Next time.Time
}

// At gives the window's state. An edge in an hour that the clocks skip fires at the jump, and one in an hour that
// they repeat fires on the first pass. A window that Parse would refuse is never open.
func (w Window) At(now time.Time) WindowState {
	c := w.compiled()
	if c == nil {
		return WindowState{}
	}
	wall := wallReached(now, c.zone)
	if c.from.cron == nil {
		return c.datedState(wall)
	}
	for i := range c.recent {
		if span := c.recent[i].Load(); span != nil && !wall.Before(span.start) && wall.Before(span.end) {
			return span.state
		}
	}
	span := c.spanAround(wall)
	c.recent[c.stored.Add(1)%uint32(len(c.recent))].Store(span)
	return span.state
}

type compiledWindow struct {
	zone     *time.Location
	from, to edge
	// recent saves searching the crons again for every group of a sweep, each of which also looks a few edges ahead.
	recent [4]atomic.Pointer[wallSpan]
	stored atomic.Uint32
}

// wallSpan runs from one firing up to the next, in wall-clock readings.
type wallSpan struct {
	start, end time.Time
	state      WindowState
}

func (c *compiledWindow) datedState(wall time.Time) WindowState {
	opens, closes := firstReaching(c.from.date, c.zone), firstReaching(c.to.date, c.zone)
	switch {
	case wall.Before(c.from.date):
		return WindowState{Next: opens}
	case wall.Before(c.to.date):
		return WindowState{Open: true, Opened: opens, Next: closes}
	}
	return WindowState{Opened: opens, Closed: closes, Ended: closes}
}

func (c *compiledWindow) spanAround(wall time.Time) *wallSpan {
	from, to := c.from.cron, c.to.cron
	opened, closed := from.latest(wall), to.latest(wall)
	opens, closes := from.after(wall), to.after(wall)
	span := &wallSpan{start: closed, end: opens}
	if closes.Before(opens) {
		span.end = closes
	}
	instant := func(wall time.Time) time.Time { return firstReaching(wall, c.zone) }
	if !opened.After(closed) {
		span.state = WindowState{Opened: instant(opened), Closed: instant(closed), Ended: instant(c.firstClosing(opened)), Next: instant(opens)}
		return span
	}
	span.start = opened
	span.state = WindowState{Open: true, Opened: instant(from.firstOfRun(opened, closed)), Closed: instant(closed), Next: instant(closes)}
	if span.state.Closed.Equal(span.state.Opened) {
		// Both edges fired at one jump. Keep them in their wall-clock order.
		span.state.Closed = span.state.Closed.Add(-time.Second)
	}
	return span
}

// firstClosing gives the first to after the window last opened. A from that fires together with a to opens nothing.
func (c *compiledWindow) firstClosing(fired time.Time) time.Time {
	const lookBack = 1000
	for range lookBack {
		if !c.to.cron.latest(fired).Equal(fired) {
			break
		}
		fired = c.from.cron.latest(fired.Add(-time.Minute))
	}
	return c.to.cron.after(fired)
}

// compiledWindows is kept outside Window so that a Window stays plain data, which survives JSON and compares by value.
var compiledWindows sync.Map // [3]string{timezone, from, to} -> *compiledWindow

func (w Window) compiled() *compiledWindow {
	key := [3]string{w.Timezone, w.From, w.To}
	if c, ok := compiledWindows.Load(key); ok {
		return c.(*compiledWindow)
	}
	zone, known := loadZone(w.Timezone)
	from, fromFault := parseEdge(w.From)
	to, toFault := parseEdge(w.To)
	if !known || fromFault != "" || toFault != "" || (from.cron == nil) != (to.cron == nil) {
		return nil
	}
	c := &compiledWindow{zone: zone, from: from, to: to}
	compiledWindows.Store(key, c)
	return c
}
