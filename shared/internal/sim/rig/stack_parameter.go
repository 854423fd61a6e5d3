package rig

import (
	"encoding/json"

	"github.com/ngkeeper/ngkeeper/shared/internal/aws/awsio"
	"github.com/ngkeeper/ngkeeper/shared/internal/engine/settings"
)

// PublishSettings copies the settings to the parameter in which the command line finds them, as a deploy does.
func (r *Rig) PublishSettings() error {
	stack, mode := r.Settings(), "enforce"
	if stack.ReportOnly {
		mode = "report"
	}
	values := map[string]string{settings.PrefixName: stack.Prefix, settings.TableName: stack.Table, settings.ModeName: mode}
	for _, each := range settings.Switches {
		values[each.Setting] = each.Value(stack.Options)
	}
	text, _ := json.Marshal(values) // Strings always marshal.
	return r.PutParameter("cloudformation", awsio.StackParameter, string(text))
}
