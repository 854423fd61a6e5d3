// Package trigger turns an event into where to look. It never takes state from an event: events are late,
// repeated and out of order.
package trigger

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/ngkeeper/ngkeeper/events"
	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
)

// Trigger says where to look. Exactly one of Nodegroups, ASGs, Cluster, Sweep and Ignored is set.
type Trigger struct {
	// Nodegroups and ASGs hold valid names, each once, in the event's order.
	Nodegroups []fleet.Key
	ASGs       []string
	// Cluster is a cluster whose intent was edited.
	Cluster string
	// Sweep is set by the schedule, an edit under _all, and the test payload {}.
	Sweep bool
	// Function is the addressee of a repair request.
	Function fleet.Function
	// Urgent and Deferred count the first and the last of a repair request's Nodegroups. They never overlap.
	Urgent, Deferred int
	// Echo means that EKS changed an Auto Scaling group to carry out an update of its nodegroup.
	Echo bool
	// Name is one short line for history and logs.
	Name string
	// Caller is someone else whose write may have overwritten a managed value.
	Caller string
	// CloudTrail is set for every event that came through a trail, even an ignored one.
	CloudTrail bool
	// Ignored says why there is nothing to look at.
	Ignored string
}

const (
	allClusters = "_all"
	unrelated   = "it is not an event that ngkeeper acts on"
	unreadable  = "its detail does not have the expected form"
)

type envelope struct {
	Source     string          `json:"source"`
	DetailType string          `json:"detail-type"`
	Detail     json.RawMessage `json:"detail"`
}

// Parse reads an EventBridge event, for intent kept under prefix. It fails only for what is no event at all and
// for a malformed repair request. Any other event that it cannot use is Ignored, since a retry would not help.
func Parse(payload []byte, prefix string) (Trigger, error) {
	const wayOut = "send an EventBridge event, or {} to start a sweep"
	var fields map[string]json.RawMessage
	if json.Unmarshal(payload, &fields) != nil || fields == nil {
		return Trigger{}, errors.New("the payload is not a JSON object: " + wayOut)
	}
	if len(fields) == 0 {
		return Trigger{Sweep: true, Name: "Test invocation"}, nil
	}
	var event envelope
	if json.Unmarshal(payload, &event) != nil || event.Source == "" || event.DetailType == "" {
		return Trigger{}, errors.New(`the payload lacks the strings "source" and "detail-type": ` + wayOut)
	}

	switch {
	case event.DetailType == "AWS API Call via CloudTrail":
		return apiCall(event), nil
	case event.Source == "aws.ssm" && event.DetailType == "Parameter Store Change":
		return intentEdit(event, prefix), nil
	case event.Source == "aws.events" && event.DetailType == "Scheduled Event":
		return Trigger{Sweep: true, Name: event.DetailType}, nil
	case event.Source == events.Source && event.DetailType == events.TypeRepairRequested:
		return repairRequest(event)
	}
	return Trigger{Name: label(event.DetailType), Ignored: unrelated}, nil
}

func intentEdit(event envelope, prefix string) Trigger {
	var change struct {
		Name      string `json:"name"`
		Operation string `json:"operation"`
	}
	if json.Unmarshal(event.Detail, &change) != nil {
		return Trigger{Name: event.DetailType, Ignored: unreadable}
	}
	t := Trigger{Name: label(change.Operation + " " + change.Name)}
	path, underPrefix := strings.CutPrefix(change.Name, strings.TrimSuffix(prefix, "/")+"/")
	cluster, document, _ := strings.Cut(path, "/")
	switch {
	case !underPrefix:
		t.Ignored = "the parameter is outside the intent prefix"
	case change.Operation != "Create" && change.Operation != "Update" && change.Operation != "Delete":
		t.Ignored = "the operation does not change the parameter's value"
	case document != "" && cluster == allClusters:
		t.Sweep = true
	case document != "" && fleet.ValidName(cluster):
		t.Cluster = cluster
	default:
		t.Ignored = "the parameter is not at <prefix>/<cluster>/<name>"
	}
	return t
}

func repairRequest(event envelope) (Trigger, error) {
	var request events.RepairRequested
	if json.Unmarshal(event.Detail, &request) != nil {
		return Trigger{}, errors.New(`repair request: detail must look like {"function": "apply", "nodegroups": [{"cluster": "prod", "nodegroup": "batch"}]}`)
	}
	function := fleet.Function(request.Function)
	if function != fleet.Apply && function != fleet.Enforce {
		return Trigger{}, fmt.Errorf("repair request: detail.function is %.40q, but must be apply or enforce", request.Function)
	}
	if len(request.Nodegroups) == 0 {
		return Trigger{}, errors.New("repair request: detail.nodegroups is empty, but must name at least one nodegroup")
	}
	keys := make([]fleet.Key, len(request.Nodegroups))
	for i, group := range request.Nodegroups {
		keys[i] = fleet.Key{Cluster: group.Cluster, Name: group.Nodegroup}
		if !fleet.ValidName(group.Cluster) || !fleet.ValidGroupName(group.Nodegroup) {
			return Trigger{}, fmt.Errorf("repair request: detail.nodegroups[%d] is %.210q, but cluster must be 1 to 100 letters, digits, - and _, "+
				"starting with a letter or digit, and nodegroup 1 to 255 printable ASCII characters with no colon", i, keys[i].String())
		}
	}
	t := Trigger{Nodegroups: unique(keys), Function: function, Name: event.DetailType}
	// The counts only order the work, so wrong ones are no reason to refuse it.
	t.Urgent = min(max(request.Urgent, 0), len(t.Nodegroups))
	t.Deferred = min(max(request.Deferred, 0), len(t.Nodegroups)-t.Urgent)
	return t, nil
}
