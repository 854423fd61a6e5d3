package settings

import (
	"strconv"

	"github.com/ngkeeper/ngkeeper/shared/internal/plan"
)

// Switch is a stack option that is true or false, and off by default.
type Switch struct {
	// Parameter is its name in the template, and Setting in the functions' environment.
	Parameter, Setting string
	field              func(*plan.Options) *bool
}

// Switches are all the stack's switches.
var Switches = []Switch{
	{"OnDemand", "NGKEEPER_ON_DEMAND", func(o *plan.Options) *bool { return &o.OnDemand }},
	{"SelfManaged", "NGKEEPER_SELF_MANAGED", func(o *plan.Options) *bool { return &o.SelfManaged }},
	{"InstanceTags", "NGKEEPER_INSTANCE_TAGS", func(o *plan.Options) *bool { return &o.InstanceTags }},
	{"MaxLifetime", "NGKEEPER_MAX_LIFETIME", func(o *plan.Options) *bool { return &o.MaxLifetime }},
}

// On reports whether the options have the switch on.
func (s Switch) On(options plan.Options) bool { return *s.field(&options) }

// Value is "true" or "false".
func (s Switch) Value(options plan.Options) string { return strconv.FormatBool(s.On(options)) }

// SwitchedOn gives the parameters of the switches that are on.
func (s Settings) SwitchedOn() (parameters []string) {
	for _, each := range Switches {
		if each.On(s.Options) {
			parameters = append(parameters, each.Parameter)
		}
	}
	return parameters
}
