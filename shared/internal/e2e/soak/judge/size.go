package judge

import (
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
	live, sent := v.read.Sizes, in.Scaling
	v.after = awssim.Sizes{Min: valueOr(sent.Min, v.Copy.Min), Desired: valueOr(sent.Desired, v.Copy.Desired), Max: valueOr(sent.Max, v.Copy.Max)}
	v.consents = nil
	add := func(kind string, found *Violation) {
		if kinds = append(kinds, kind); violation == nil && found != nil {
			violation = broke(found.Rule, "%s -> %s: %s", live, v.after, found.Detail)
		}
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
	if a := v.after; a == live || a.Max < 1 || a.Min > a.Desired || a.Desired > a.Max {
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
		switch {
		case !w.Consents(v.read.Desired, v.now):
		case w.Window != nil && (v.inherited(w.From, model.Schedules) || (w.Field == model.Desired && v.known.overruled[w.Occasion()])),
			(w.Window == nil || w.Field == model.Max) && v.inherited(w.From, w.Field):
			violation = broke(NoConsent, "%s decides only because another document went away", w.From.ID)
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
	if !v.intent.InWindow(v.now) && slices.ContainsFunc(v.wakeSizes(), func(n int) bool { return to == min(n, v.after.Max) }) {
		return "wake", nil
	}
	return "", violation
}

// wakeSizes are the sizes that closing a window may still give back.
func (v *view) wakeSizes() []int {
	sizes := slices.Clone(v.saved[model.Desired])
	for _, w := range slices.Concat(v.intent.Wants(model.Desired, v.now), v.intent.Wants(model.Min, v.now)) {
		if len(sizes) > 0 && !w.Reports {
			sizes = append(sizes, w.Value)
		}
	}
	return sizes
}

func (v *view) moveBound(field model.Field, to int) (string, *Violation) {
	name := strings.TrimPrefix(string(field), "size.")
	if len(v.asking(field, to)) > 0 {
		return "set " + name, nil
	}
	// A saved bound yields to the other one, to keep the call valid.
	fits := func(saved int) bool {
		if field == model.Min {
			return to == min(saved, v.after.Max)
		}
		return to == max(saved, v.after.Min, 1)
	}
	if len(v.intent.Setters(field)) == 0 && !v.intent.InWindow(v.now) && slices.ContainsFunc(v.saved[field], fits) {
		return "give back a bound", nil
	}
	return "", broke(Unmanaged, "no document enforces %s %d", name, to)
}

// noteResize takes in how a size call ended.
func (v *view) noteResize(c *awssim.Call, lostTable bool) {
	v.resizing, v.known.lastSpent = true, nil
	v.noteReached(v.after.Desired)
	if c.Done {
		v.noteWoken(v.after)
	}
	unknown := c.Disconnected || c.ErrorCode == awssim.ServerError(c).Code
	if lostTable || (!c.Done && !unknown) {
		return
	}
	for _, w := range v.consents {
		// Max is held, so within its hour it may come down again, unless nobody knows whether it did.
		if len(v.consents) == 1 && (w.Field == model.Desired || unknown) {
			v.known.spent[consentOf(w)], v.known.lastSpent = true, append(v.known.lastSpent, consentOf(w))
		}
		if w.Window != nil && c.Done && v.known.owed == nil {
			v.known.owed = v.known.awake
		}
	}
}

func (r *record) updateFailed() {
	r.refused = true
	for _, consent := range r.known.lastSpent {
		delete(r.known.spent, consent)
	}
}

func (v *view) noteReached(desired int) {
	for _, w := range v.intent.Wants(model.Desired, v.now) {
		v.reached[w.Request()] = v.reached[w.Request()] || desired >= w.Value
		v.cameDown[w.Request()] = v.cameDown[w.Request()] || desired <= w.Value
	}
}

func (v *view) mayHaveSized() {
	live, known := v.read.Sizes, v.known
	if !v.settled() {
		return // An upgrade's surge meets no request, and is never saved.
	}
	v.noteReached(live.Desired)
	if v.intent.InWindow(v.now) || v.intent.InWindow(v.now.Add(readLasts)) {
		for field, size := range map[model.Field]int{model.Min: live.Min, model.Desired: live.Desired, model.Max: live.Max} {
			v.saved[field] = append(v.saved[field], size)
		}
	}
	if !v.employs("enforce") {
		known.awake = nil
	} else if known.awake != nil && known.owed == nil {
		known.awake = new(min(*known.awake, live.Desired))
	}
	v.noteWoken(live)
}

func (v *view) noteWoken(sizes awssim.Sizes) {
	if owed := v.known.owed; owed != nil && !v.intent.InWindow(v.now) && !owes(*owed, v.intent, sizes, v.now) {
		v.known.awake, v.known.owed = nil, nil
	}
}

// hasSized takes in a settled group to which enforce had nothing to write.
func (v *view) hasSized() {
	live := v.read.Sizes
	if v.resizing {
		v.resizing = false
		return // This look may have gone to ending the update.
	}
	if wants := v.intent.Wants(model.Desired, v.now); len(wants) == 1 && !wants[0].Reports {
		w := wants[0]
		v.known.grown[w.Occasion()] = v.known.grown[w.Occasion()] || live.Desired >= w.Value
		v.known.shrunk[w.Occasion()] = v.known.shrunk[w.Occasion()] || live.Desired == w.Value
	}
	if v.intent.InWindow(v.now) || v.intent.InWindow(v.now.Add(readLasts)) {
		return
	}
	if live.Desired >= slices.Max(append(v.wakeSizes(), 1)) {
		delete(v.saved, model.Desired)
	}
	for _, bound := range []model.Field{model.Min, model.Max} {
		if len(v.intent.Setters(bound)) > 0 {
			delete(v.saved, bound)
			if v.saved[model.Desired] == nil {
				v.known.awake = &live.Desired
			}
		}
	}
}
