package sizes

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/intent"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan/terms"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan/timetable"
)

// stack is every layer that asks for a size, and what was learnt in making them.
type stack struct {
	// layers has the highest first.
	layers []layer
	// period is the one in force: the one beneath sleep, if sleep may not take the group down.
	period period
	recovered
	// due is when a wait for sleep ends, if there is one.
	due    time.Time
	report terms.Report

	// These are as in Memory.
	requests  map[string]Request
	consents  map[string]Consent
	reopened  *Reopening
	overruled string
}

// layersOf gives the layers of floors, sleep, a window, the documents' size and the saved sizes.
func layersOf(in Input, all periods, found recovered, trusted bool) stack {
	s := stack{recovered: found, requests: standingRequests(in), reopened: in.Memory.Reopened, overruled: in.Memory.Overruled}
	var own []layer
	own, s.consents = ownLayers(in, s.requests)

	p, reported := all.followed(found.saved)
	if reported.Kind == timetable.Asleep {
		s.layers = refuseAll(sleepLayers(in, reported), onlyReported)
	}
	if p.Kind == timetable.Asleep {
		night := sleepOf(in, p, found, trusted)
		if s.layers, s.due, s.report = append(s.layers, night.layers...), night.due, night.report; night.inForce {
			s.sleptAt, own = night.sleptAt, refuseAll(own, "set aside while asleep")
			s.requests = withoutInterrupted(in, found.saved, s.requests)
		} else {
			// An asleep override that may not take the group down does not close its window either.
			p, reported = all.withoutSleep().followed(found.saved)
		}
	}
	if p.Kind != timetable.Asleep {
		s.sleptAt, s.reopened = time.Time{}, nil
		if at := slices.IndexFunc([]period{p, reported}, func(p period) bool { return p.Kind == timetable.InWindow }); at >= 0 {
			open := windowOf(in, []period{p, reported}[at], s.requests)
			s.layers, s.reopened, s.overruled = append(s.layers, open.layers...), open.reopened, open.overruled
		}
	}
	if saved, shrunk := lowered(in, s.saved, own); shrunk && trusted {
		s.recovered = s.revised(in, saved)
	}
	own, capping := withoutUnchosenCaps(in, s.saved, own)
	if trusted {
		s.report.Add(capping)
	}
	s.period, s.saved = p, dated(in, p, s.saved)
	s.layers = slices.Concat(floorLayers(in, p), s.layers, own, savedLayers(in, p, s.saved))
	return s
}

func refuseAll(layers []layer, why string) []layer {
	refused := slices.Clone(layers)
	for i := range refused {
		refused[i].refused = why
	}
	return refused
}

// ownLayers gives what the documents' size asks for, and the consents to remember.
func ownLayers(in Input, requests map[string]Request) (own []layer, consents map[string]Consent) {
	consents = withoutWithdrawn(in, in.Memory.Consents, func(doc *intent.Document, _ string) bool { return doc.Spec.Size.ShrinkFrom == nil })
	for i, value := range []int{in.Intent.Min.Value, in.Intent.Max.Value, in.Intent.Desired.Value} {
		from := in.Sources[fields[i]]
		if from.Doc == nil {
			continue
		}
		l, size := newLayer(FromSize, fields[i], value, from, ""), from.Doc.Spec.Size
		if l.field != intent.FieldMin && size.ShrinkFrom != nil {
			l.consent, consents = datedConsent(l, consents)
		}
		switch {
		case l.field != intent.FieldDesired:
		case size.Pinned:
			l.pinned, l.why = true, "pinned"
		default:
			l.request = requestOf(l, string(l.document), size.Request, requests)
		}
		own = append(own, l)
	}
	return own, consents
}

// lowered carries out, on the saved sizes, a request to shrink that the group would otherwise wake past.
func lowered(in Input, record *SavedSizes, own []layer) (saved SavedSizes, shrunk bool) {
	at := slices.IndexFunc(own, func(l layer) bool { return l.request.key != "" && !l.request.done })
	if at < 0 || !record.OwesDesired() || record.Sizes.Desired == nil {
		return saved, false
	}
	l, saved := &own[at], *record
	least := *cmp.Or(saved.Sizes.Min, new(in.live().Min))
	if first := &own[0]; first.field == intent.FieldMin && !isReported(first) {
		least = first.value
	}
	from := *saved.Sizes.Desired
	if l.value >= from || l.value < least || in.Brakes.HoldAt(in.Now, l.source).Holds() || refuseShrink(in, l, from) != nil {
		return saved, false
	}
	saved.Sizes.Desired, saved.Tag.Desired = &l.value, l.value
	if saved.Tag.Min > l.value {
		saved.Sizes.Min, saved.Tag.Min = &least, least
	}
	return saved, true
}

// withoutUnchosenCaps refuses a max or a pin that may remove no node, where it would keep some from coming back.
func withoutUnchosenCaps(in Input, saved *SavedSizes, own []layer) (rest []layer, report terms.Report) {
	if !saved.OwesDesired() || saved.Sizes.Desired == nil || in.live().Desired >= *saved.Sizes.Desired {
		return own, report
	}
	rest, owed := slices.Clone(own), *saved.Sizes.Desired
	room := max(in.live().Max, *cmp.Or(saved.Sizes.Max, new(0)))
	for i, l := range own {
		if l.field == intent.FieldMax && l.value > room {
			continue // More nodes come back with it than without.
		}
		if _, restrained := l.source.Restraint(); restrained && l.refused == "" && !isReported(&l) && l.value < owed && (l.pinned || l.field == intent.FieldMax) {
			refused := refuseShrink(in, &l, owed)
			rest[i].refused = "held back: " + refused.why
			message := fmt.Sprintf("%s of %d would keep %s from coming back, and %s.", l.field, l.value, in.amount(owed-l.value), refused.why)
			report.FlagOnce(l.finding(in.live(), terms.ShrinkBlocked, message, refused.fix))
		}
	}
	return rest, report
}

// dated gives the saved sizes with the time at which they are due.
func dated(in Input, p period, record *SavedSizes) *SavedSizes {
	if record == nil {
		return nil
	}
	saved := *record
	switch {
	case p.away():
		saved.Due = p.Until
	case saved.Due.IsZero() || in.Now.Before(saved.Due):
		saved.Due = in.Now // An edit or an override has ended it early.
	case p.Since.After(saved.Due) && saved.OwesDesired():
		saved.Due = p.Since
	}
	return &saved
}

// savedLayers gives the sizes that are still to be given back.
func savedLayers(in Input, p period, saved *SavedSizes) (layers []layer) {
	if saved == nil {
		return nil
	}
	for i, value := range []*int{saved.Sizes.Min, saved.Sizes.Max, saved.Sizes.Desired} {
		if value == nil {
			continue
		}
		l := savedLayer(in, saved, fields[i], *value)
		if p.Kind == timetable.Asleep || (l.field == intent.FieldDesired && p.away() && !saved.wakesIn(p)) {
			l.refused = "saved until the " + p.name() + " ends"
		}
		layers = append(layers, l)
	}
	return layers
}

func savedLayer(in Input, saved *SavedSizes, field intent.Field, value int) layer {
	l := newLayer(FromSaved, field, value, terms.SourceOf(in.Intent.Document(saved.Document)), "window closed")
	if l.document = saved.Document; saved.IsAsleep() {
		l.why = "wake-up"
	}
	return l
}
