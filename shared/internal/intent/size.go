package intent

import (
	"strconv"
	"strings"
)

// The size, and its parts that are merged.
const (
	FieldSize    Field = "size"
	FieldMin     Field = "size.min"
	FieldMax     Field = "size.max"
	FieldDesired Field = "size.desired"
)

// Size is the wanted size of a group.
type Size struct {
	Min        *int        `json:"min,omitzero"`
	Max        *int        `json:"max,omitzero"`
	Desired    *int        `json:"desired,omitzero"`
	Pinned     bool        `json:"pinned,omitzero"`
	ShrinkFrom *ShrinkFrom `json:"shrinkFrom,omitzero"`
	Request    string      `json:"request,omitzero"`
}

var sizeSetting = setting{
	field: FieldSize,
	read:  (*reader).size,
	merges: []merge{
		single(FieldMin, number(func(s *Spec) *int { return s.Size.Min }), func(m *Merged) *Choice[int] { return &m.Min }),
		single(FieldMax, number(func(s *Spec) *int { return s.Size.Max }), func(m *Merged) *Choice[int] { return &m.Max }),
		single(FieldDesired, desiredOf, func(m *Merged) *Choice[int] { return &m.Desired }),
	},
	keys: []Key{
		{Path: "size", Description: "The size of the nodegroup. A field that is left out is not managed."},
		{Path: "size.min", Description: "Held. Raising it lifts desired with it."},
		{Path: "size.max", Description: "Held, and at least 1 unless match.kind is self-managed. Going below the live size needs shrinkFrom."},
		{Path: "size.desired", Description: "Asks once for at least this many nodes. Going down needs shrinkFrom."},
		{Path: "size.pinned", Description: "Holds desired exactly, up and down. Only for groups with no autoscaler."},
		{Path: "size.shrinkFrom", Description: "Consent, for an hour, to remove nodes if the group has at most this many: a number, or any."},
		{Path: "size.request", Description: "Any text. Change it to ask for the same desired, or give the same consent, again."},
	},
}

func desiredOf(s *Spec) (int, string, bool) {
	if s.Size.Desired == nil {
		return 0, "", false
	}
	text := strconv.Itoa(*s.Size.Desired)
	if s.Size.Pinned {
		text += " pinned"
	}
	return *s.Size.Desired, text, true
}

func (r *reader) size(e entry, spec *Spec) {
	f, _ := r.fields(e, sizeSection)
	numbers := r.sizeNumbers(f)
	size := Size{
		Min: numbers.Min, Max: numbers.Max, Desired: numbers.Desired, ShrinkFrom: numbers.ShrinkFrom,
		Pinned: r.boolean(f["pinned"]), Request: r.text(f["request"]),
	}
	r.checkOrder(sized{f["min"], size.Min}, sized{f["desired"], size.Desired}, sized{f["max"], size.Max}, size.Pinned)
	if size.Pinned && !f["desired"].present() {
		r.refuse(f["pinned"], "is true, but there is no desired to hold. Set size.desired, or remove pinned.")
	}
	if size.Request != "" && !f["desired"].present() && !f["shrinkFrom"].present() {
		r.refuse(f["request"], "has no desired or shrinkFrom to repeat. Set one of them, or remove request.")
	}
	spec.Size, r.sizeFields = size, f
}

// sizeNumbers reads what the size of a document and of a window have in common.
func (r *reader) sizeNumbers(f map[string]entry) WindowSize {
	size := WindowSize{
		Min:        r.number(f["min"], MaxNodes),
		Max:        r.number(f["max"], MaxNodes),
		Desired:    r.number(f["desired"], MaxNodes),
		ShrinkFrom: r.shrinkFrom(f["shrinkFrom"]),
	}
	if size.Max != nil && *size.Max == 0 && r.kind != SelfManaged {
		r.refuse(f["max"], "is 0, but EKS needs at least 1. To run no nodes, set min: 0, desired: 0 and shrinkFrom: any. To run none at night, use sleep. Only match.kind: self-managed allows 0.")
		size.Max = nil
	}
	if size.ShrinkFrom != nil && !f["desired"].present() && !f["max"].present() {
		r.refuse(f["shrinkFrom"], "has no size to shrink to. Set desired or max beside it, or remove shrinkFrom.")
	}
	return size
}

func (r *reader) shrinkFrom(e entry) *ShrinkFrom {
	if e.present() && strings.EqualFold(strings.TrimSpace(e.node.Value), FromAnySize.String()) {
		return new(FromAnySize)
	}
	if n := r.numberOr(e, MaxNodes, ", or any"); n != nil {
		return new(ShrinkFrom(*n))
	}
	return nil
}

// sized is a size and its place. The value is nil when it is absent or was refused.
type sized struct {
	entry
	value *int
}

func (s sized) above(other sized) bool {
	return s.value != nil && other.value != nil && *s.value > *other.value
}

// checkOrder lets a request lie below min: it asks for at least that many, so raising min later needs no other edit.
func (r *reader) checkOrder(least, desired, most sized, pinned bool) {
	switch {
	case least.above(most):
		r.refuse(least.entry, "is %d, which is above %s (%d). Lower min or raise max.", *least.value, most.path, *most.value)
	case pinned && least.above(desired):
		r.refuse(desired.entry, "is %d, which is below %s (%d). Raise desired or lower min.", *desired.value, least.path, *least.value)
	case desired.above(most):
		r.refuse(desired.entry, "is %d, which is above %s (%d). Lower desired or raise max.", *desired.value, most.path, *most.value)
	}
}
