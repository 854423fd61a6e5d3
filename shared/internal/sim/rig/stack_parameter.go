package rig

import (
	"encoding/json"
	"strconv"

	"github.com/ngkeeper/ngkeeper/shared/internal/aws/awsio"
	"github.com/ngkeeper/ngkeeper/shared/internal/engine/settings"
)

// PublishSettings copies the settings to the parameter in which the command line finds them, as a deploy does.
func (r *Rig) PublishSettings() error {
	stack, mode := r.Settings(), "enforce"
	if stack.ReportOnly {
		mode = "report"
	}
	text, _ := json.Marshal(map[string]string{ // Strings always marshal.
		settings.PrefixName: stack.Prefix, settings.TableName: stack.Table,
		settings.ModeName: mode, settings.OnDemandName: strconv.FormatBool(stack.OnDemand),
	})
	return r.PutParameter("cloudformation", awsio.StackParameter, string(text))
}
