package judge

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/e2e/soak/model"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
)

func valueOr(n *int, otherwise int) int {
	if n == nil {
		return otherwise
	}
	return *n
}

func (v *view) resize(in *awssim.UpdateNodegroupConfig) (kinds []string, violation *Violation) {
	if in.Scaling == nil || in.Labels != nil || in.UpdateConfig != nil {
		return nil, broke(Unmanaged, "the call holds something other than sizes")
	}
	// EKS may fill what is left out from its copy, which is the worse of the two readings.
	sent := in.Scaling
	return v.resizeTo(awssim.Sizes{Min: valueOr(sent.Min, v.Copy.Min), Desired: valueOr(sent.Desired, v.Copy.Desired), Max: valueOr(sent.Max, v.Copy.Max)})
}

// resizeTo finds what justifies the sizes: sleep, or else what lies beneath it.
func (v *view) resizeTo(after awssim.Sizes) (kinds []string, violation *Violation) {
	v.after, v.consents, v.toSleep, v.onlySleep = after, nil, false, false
	if n := v.night(v.intent, v.listed, v.now); n.enforced {
		if violation = v.putToSleep(n); violation == nil || n.holds() {
			_, unjustified := v.moveSizes()
			v.toSleep, v.onlySleep = violation == nil, violation == nil && (n.holds() || unjustified != nil)
			v.consents, kinds = nil, []string{"put to sleep"}
		}
	}
	if kinds == nil {
		kinds, violation = v.moveSizes()
	}
	if violation != nil {
		violation.Detail = fmt.Sprintf("%s -> %s: %s", v.read.Sizes, after, violation.Detail)
	}
	return kinds, violation
}

func (v *view) moveSizes() (kinds []string, violation *Violation) {
	live := v.read.Sizes
	add := func(kind string, found *Violation) {
		kinds, violation = append(kinds, kind), cmp.Or(violation, found)
	}
	if v.after.Desired < live.Desired {
		add(v.shrink())
	}
	if v.after.Desired > live.Desired {
		add(v.grow())
	}
	if v.after.Min != live.Min {
		add(v.moveBound(model.Min, v.after.Min))
	}
	if v.after.Max != live.Max {
		add(v.moveBound(model.Max, v.after.Max))
	}
	if a := v.after; a == live || a.Max < v.leastMax() || a.Min > a.Desired || a.Desired > a.Max {
		add("", broke(Unmanaged, "the call is pointless, or not valid as a whole"))
	}
	return kinds, violation
}

// asking gives the enforced wants for that value.
func (v *view) asking(field model.Field, value int) []model.Want {
	return slices.DeleteFunc(v.intent.Wants(field, v.now), func(w model.Want) bool { return w.Value != value || w.Reports })
}

func (v *view) shrink() (kind string, violation *Violation) {
	violation = broke(NoConsent, "no document consents")
	for _, w := range slices.Concat(v.asking(model.Desired, v.after.Desired), v.asking(model.Max, v.after.Desired)) {
		if w.InWindow() && !w.Consents(v.read.Desired, v.now) && v.opened[w.Window.Name].After(w.Consented) {
			w.Consented, w.Requested = v.opened[w.Window.Name], v.opened[w.Window.Name]
		}
		switch {
		case !w.Consents(v.read.Desired, v.now):
		case w.Window != nil && (v.inherited(w.From, model.Schedules) || (w.Field == model.Desired && v.known.overruled[w.Occasion()])),
			(w.Window == nil || w.Field == model.Max) && v.inherited(w.From, w.Field):
			violation = broke(NoConsent, "%s decides only because another document went away", w.From.ID)
		case v.meantForNodegroups(w.From, w.Source()):
			violation = broke(NoConsent, "%s does not say that it is meant for self-managed groups", w.From.ID)
		case w.Pinned && v.holds.contested != "":
			violation = broke(NoConsent, "a contest has stopped the pin of %s", w.From.ID)
		case v.revived(w):
			violation = broke(NoConsent, "%s was only deleted and put back", w.From.ID)
		case !w.Pinned && (v.known.spent[consentOf(w)] || (w.Field == model.Desired && v.known.shrunk[w.Occasion()])):
			violation = broke(NotOnce, "the consent of %s has been used", w.From.ID)
		default:
			v.consents = append(v.consents, w)
		}
	}
	if v.consents == nil {
		return "", violation
	}
	switch w := v.consents[0]; {
	case w.Pinned:
		return "shrink to a pin", nil
	case w.Window != nil:
		return "shrink in a window", nil
	default:
		return "shrink to " + strings.TrimPrefix(string(w.Field), "size."), nil
	}
}

// revived reports whether the consent looks new only because its parameter is.
func (v *view) revived(w model.Want) bool {
	was := v.known.offered[claim{w.From.ID, w.Field}]
	return !w.Pinned && w.Window == nil && was != nil && w.Consented.Equal(w.From.Revived) && v.now.Sub(was.Saved) >= time.Hour
}

func consentOf(w model.Want) string {
	if w.Raised { // The rest of the shrink may follow when the floor ends.
		w.Raised = false
		return consentOf(w) + fmt.Sprint(" down to ", w.Value)
	}
	if w.InWindow() {
		w.Requested = w.Consented
	}
	if w.Field == model.Desired {
		return w.Occasion()
	}
	return w.From.ID + w.Consented.String()
}

func (v *view) grow() (string, *Violation) {
	to, violation := v.after.Desired, broke(Unmanaged, "nothing asks for that many")
	if to == v.after.Min {
		return "grow with min", nil
	}
	for _, w := range v.asking(model.Desired, to) {
		switch {
		case w.Pinned:
			return "grow to a pin", nil
		case !v.known.grown[w.Occasion()]:
			return "grow on request", nil
		}
		violation = broke(NotOnce, "the request of %s was already met", w.From.ID)
	}
	switch {
	case !v.wakes():
		return "", violation
	case v.wakesAboveAShrink():
		return "", broke(NotWoken, "it brings back nodes that a shrink in the night gave up")
	}
	return "wake", nil
}

func (v *view) moveBound(field model.Field, to int) (string, *Violation) {
	name := strings.TrimPrefix(string(field), "size.")
	if len(v.asking(field, to)) > 0 {
		return "set " + name, nil
	}
	if to == v.intent.Floor(field, v.now) && to > sizeOf(v.read.Sizes, field) {
		return "raise to a floor", nil
	}
	return "give back a bound", v.giveBack(field)
}

// noteResize takes in how a size call ended.
func (v *view) noteResize(c *awssim.Call, lostTable bool) {
	v.resizing, v.known.lastSpent = true, nil
	v.noteReached(v.after.Desired)
	for _, bound := range []model.Field{model.Min, model.Max} {
		if to := sizeOf(v.after, bound); v.toSleep || to != sizeOf(v.read.Sizes, bound) {
			v.set.add(bound, to)
			v.everSet.add(bound, to)
			own := slices.ContainsFunc(v.intent.OwnWants(bound), func(w model.Want) bool { return w.Value == to && !w.Reports })
			own = own || (bound == model.Max && to == v.after.Min && !v.enforcedAway(v.now)) // Max rises to fit min.
			if own && !v.onlySleep && len(v.saved[bound]) > 0 {
				v.maySave(bound, to) // A document has made it the group's own.
			}
		}
	}
	if c.Done {
		v.known.stopped = time.Time{} // It has been started, so a later stop is a new one.
		v.noteTakenDown(lostTable)
	}
	if v.after == v.Copy && !v.selfManaged {
		v.interrupted = c.Time // If the group has its old sizes afterwards, EKS may have ignored this or someone undone it.
	}
	if v.toSleep {
		v.down, v.known.lowered = c.Time, ""
	}
	unknown := c.Disconnected || c.ErrorCode == awssim.ServerError(c).Code
	if unknown {
		v.interrupted = c.Time
	}
	if lostTable || (!c.Done && !unknown) {
		return
	}
	for _, w := range v.consents {
		// Max is held, so within its hour it may come down again, unless nobody knows whether it did.
		if len(v.consents) == 1 && (w.Field == model.Desired || unknown) {
			v.known.spent[consentOf(w)], v.known.lastSpent = true, append(v.known.lastSpent, consentOf(w))
		}
	}
	if n := v.night(v.intent, v.listed, v.now); v.toSleep && v.after.Desired < v.read.Desired && n.holds() {
		// An override that is saved between the read and the call begins a stretch that the call was not for.
		v.known.slept = slices.MaxFunc([]time.Time{v.read.at, n.since}, time.Time.Compare)
	}
}

func (r *record) updateFailed(now time.Time) {
	r.refused[top(model.Desired)], r.known.slept = now, time.Time{}
	for _, consent := range r.known.lastSpent {
		delete(r.known.spent, consent)
	}
}

func (v *view) noteReached(desired int) {
	_, asleep := v.intent.Asleep(v.now)
	for _, w := range v.intent.Wants(model.Desired, v.now) {
		v.metAwake[w.Request()] = v.metAwake[w.Request()] || (desired <= w.Value && !asleep)
		v.reached[w.Request()] = v.reached[w.Request()] || desired >= w.Value
		v.cameDown[w.Request()] = v.cameDown[w.Request()] || desired <= w.Value
	}
}

func (v *view) mayHaveSized() {
	live := v.read.Sizes
	if v.mayHaveSlept(); !v.settled() {
		return // An upgrade's surge meets no request, and is never saved.
	}
	if live == (awssim.Sizes{}) {
		v.stopped = cmp.Or(v.stopped, v.now)
	} else {
		v.known.stopped = time.Time{}
	}
	v.noteReached(live.Desired)
	v.mayHaveSaved()
}

// hasSized takes in a settled group to which enforce had nothing to write.
func (v *view) hasSized() {
	live := v.read.Sizes
	v.dusk = slices.DeleteFunc(v.dusk, func(d duskSize) bool { return d.read == v.read }) // Sizes are saved only with a write.
	if v.resizing {
		v.resizing = false
		return // This look may have gone to ending the update.
	}
	v.hasHeld()
	if live == (awssim.Sizes{}) && v.employs("enforce") && !v.mayBeAway() {
		v.known.stopped = cmp.Or(v.known.stopped, v.now)
	}
	_, asleep := v.intent.Asleep(v.now)
	_, aboutToSleep := v.intent.Asleep(v.now.Add(readLasts))
	if wants := v.intent.Wants(model.Desired, v.now); len(wants) == 1 && !wants[0].Reports && !asleep && !aboutToSleep {
		w := wants[0]
		if w.Window == nil { // It has seen this edit, so the document's earlier values would be new again.
			maps.DeleteFunc(v.metAwake, func(request string, _ bool) bool {
				return request != w.Request() && strings.HasPrefix(request, w.From.ID+" ")
			})
		}
		v.known.grown[w.Occasion()] = v.known.grown[w.Occasion()] || live.Desired >= w.Value
		v.known.shrunk[w.Occasion()] = v.known.shrunk[w.Occasion()] || (live.Desired == w.Value && !w.Raised)
	}
	if !v.intent.Away(v.now) && !v.intent.Away(v.now.Add(readLasts)) && !v.nearFloor() {
		v.hasWoken()
	} else if asleep && aboutToSleep {
		v.hasLowered()
	}
}
