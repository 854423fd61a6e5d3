package intent

import "slices"

// The on-demand share, and its two parts.
const (
	FieldOnDemand Field = "onDemand"
	FieldBase     Field = "onDemand.baseCapacity"
	FieldPercent  Field = "onDemand.percentAboveBase"
)

// OnDemand is the wanted on-demand share of a group.
type OnDemand struct {
	BaseCapacity     *int `json:"baseCapacity,omitzero"`
	PercentAboveBase *int `json:"percentAboveBase,omitzero"`
}

var onDemandSetting = setting{
	field: FieldOnDemand,
	read:  (*reader).onDemand,
	merges: []merge{
		single(FieldBase, number(func(s *Spec) *int { return s.OnDemand.BaseCapacity }), func(m *Merged) *Choice[int] { return &m.Base }),
		single(FieldPercent, number(func(s *Spec) *int { return s.OnDemand.PercentAboveBase }), func(m *Merged) *Choice[int] { return &m.Percent }),
	},
	keys: []Key{
		{Path: "onDemand", Description: "The on-demand share. Changing it replaces nodes. Needs the risk mixed-capacity."},
		{Path: "onDemand.baseCapacity", Description: "How many nodes are on-demand before any is Spot."},
		{Path: "onDemand.percentAboveBase", Most: 100, Description: "The percentage of the other nodes that is on-demand."},
	},
}

func (r *reader) onDemand(e entry, spec *Spec) {
	f, _ := r.fields(e, onDemandSection)
	spec.OnDemand = OnDemand{
		BaseCapacity:     r.number(f["baseCapacity"], MaxNodes),
		PercentAboveBase: r.number(f["percentAboveBase"], 100),
	}
	if spec.OnDemand != (OnDemand{}) && !slices.Contains(spec.AcceptRisks, MixedCapacity) {
		r.refuse(e, "is not supported by EKS, replaces nodes and may block deleting the group. To go ahead, add acceptRisks: [%s].", MixedCapacity)
	}
}
