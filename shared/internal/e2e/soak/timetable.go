package main

import (
	"cmp"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/e2e/soak/judge"
	"github.com/ngkeeper/ngkeeper/shared/internal/e2e/soak/model"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
)

const halfHour, day = 30 * time.Minute, 24 * time.Hour

// soon is a time of day from just gone to an hour ahead. It can lie outside today.
func (h *history) soon() time.Duration {
	return h.Now().Sub(h.Now().Truncate(day)).Truncate(halfHour) + time.Duration(h.IntN(4)-1)*halfHour
}

func editWindows(h *history, doc *model.Document) {
	if doc.Windows != nil && h.chance(0.4) {
		doc.Windows = pick(h, nil, []model.Window{}, doc.Windows[min(1, len(doc.Windows)):])
		return
	}
	doc.Size.Min, doc.Size.Max = cmp.Or(doc.Size.Min, h.perhaps(0.9, 0, 3)), cmp.Or(doc.Size.Max, h.perhaps(0.6, 4, 10))
	from := h.soon()
	doc.Windows = nil
	for _, name := range []string{"night", "later"}[:pick(h, 1, 1, 2)] {
		to := from + time.Duration(1+h.IntN(4))*halfHour
		size := model.Size{Min: h.perhaps(0.9, 0, 0), Desired: h.perhaps(0.9, 0, 1), Max: h.perhaps(0.2, 1, 3), ShrinkFrom: h.ceiling(0.9)}
		if h.chance(0.3) {
			size = model.Size{Min: h.perhaps(0.5, 2, 5), Desired: h.perhaps(0.5, 4, 8), Max: h.perhaps(0.7, 8, 12)}
		}
		window := model.Window{Name: name, From: (from + day) % day, To: (to + day) % day, Size: size}
		if h.chance(0.25) {
			window.Date, window.From, window.To = h.Now().Truncate(day), from, to
		}
		doc.Windows = append(doc.Windows, window)
		from = to + pick(h, -halfHour, 0, 0, halfHour)
	}
}

func editFloors(h *history, doc *model.Document) {
	if doc.Floors != nil && h.chance(0.4) {
		doc.Floors = pick(h, nil, []model.Window{}, doc.Floors[min(1, len(doc.Floors)):])
		return
	}
	doc.Floors = nil
	for _, name := range []string{"sale", "launch"}[:pick(h, 1, 1, 2)] {
		from := h.soon()
		to := from + pick[time.Duration](h, 1, 2, 4, 20)*halfHour
		size := pick(h, model.Size{Min: h.perhaps(1, 0, 9)}, model.Size{Max: h.perhaps(1, 3, 14)}, model.Size{Min: h.perhaps(1, 2, 6), Max: h.perhaps(1, 6, 14)})
		floor := model.Window{Name: name, From: (from + day) % day, To: (to + day) % day, Size: size}
		if h.chance(0.4) {
			floor.Date, floor.From, floor.To = h.Now().Truncate(day), from, to+pick(h, 0, day)
		}
		doc.Floors = append(doc.Floors, floor)
	}
}

func editSleep(h *history, doc *model.Document) {
	if doc.Sleep != nil && h.chance(0.3) {
		doc.Sleep = pick(h, nil, &model.Sleep{Never: true})
		return
	}
	from, today := h.soon(), h.Now().Truncate(day)
	doc.Sleep = pick(h, &model.Sleep{Never: true}, nil, nil, nil, nil, nil, nil)
	if doc.Sleep == nil {
		doc.Sleep = &model.Sleep{
			EndsAt: (from + day) % day, WakesAt: (from + pick[time.Duration](h, 1, 2, 4, 20)*halfHour + day) % day, Nodes: pick(h, 0, 0, 0, 1, 2),
			Holidays: pick(h, nil, nil, nil, []time.Time{today}, []time.Time{today.Add(-day), today.Add(day)}),
			MaxWake:  pick(h, 0, 0, 0, 20*time.Minute, 3*time.Hour),
		}
		switch s := doc.Sleep; {
		case h.chance(0.1):
			doc.Sleep = &model.Sleep{Manual: true, Nodes: s.Nodes, MaxWake: s.MaxWake}
		case s.Holidays != nil:
			s.Yearly, s.Except = h.chance(0.4), pick(h, nil, nil, s.Holidays[len(s.Holidays)-1:])
		}
	}
}

func editOverride(h *history, doc *model.Document) {
	until := h.Now().Truncate(time.Minute).Add(pick(h, -10*time.Minute, 5*time.Minute, 40*time.Minute, 2*time.Hour, 30*time.Hour))
	if doc.AwakeUntil, doc.AsleepUntil = until, (time.Time{}); h.chance(0.4) {
		doc.AwakeUntil, doc.AsleepUntil = time.Time{}, until
	}
}

// override saves a document as the commands wake and sleep do.
func (h *history) override() bool {
	if h.theme.timetable {
		doc := model.Document{Match: &model.Match{}}
		editOverride(h, &doc)
		h.put("prod/override", doc)
	}
	return h.theme.timetable
}

// meddleWithTag removes the tag that holds the group's own sizes, garbles it, or forges one.
func (h *history) meddleWithTag(g awssim.Group) (string, error) {
	return h.setAwakeTag(g, pick(h, "", "", "yes", "2/6", "9/4/1", " 1/2/3", h.sizes(1).String()))
}

// setAwakeTag gives that tag a value, or removes it, as someone else.
func (t *trial) setAwakeTag(g awssim.Group, value string) (string, error) {
	t.judge.TagMeddled(g.ARN, value)
	if value == "" {
		return "removed", t.UntagASG("console", g.Cluster, g.Name, judge.AwakeTag)
	}
	t.lastForgery = t.Now()
	return value, t.TagASG("console", g.Cluster, g.Name, judge.AwakeTag, awssim.Tag{Value: value})
}

// nextEdge is when the intent next changes by itself, or a group becomes old enough to sleep. It is at most a day away.
func (t *trial) nextEdge() time.Time {
	edge := t.library.NextEdge(t.Now())
	for _, born := range t.births {
		if grown := born.Add(judge.YoungFor); grown.After(t.Now()) && grown.Before(edge) {
			edge = grown
		}
	}
	return edge
}

// untilMorning moves on to when the groups that are down should have woken, and reports whether there were any.
func (t *trial) untilMorning() bool {
	const mostEdges = 8
	if !t.judge.AnyDown() {
		return false
	}
	for edges := 0; edges < mostEdges && t.judge.AnyDown(); edges++ {
		t.Advance(t.nextEdge().Sub(t.Now()))
	}
	return true
}
