package trigger

import (
	"cmp"
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
)

const (
	// ownAgent is in the user agent of the functions' calls. The CLI's token, app/ngkeeper-cli, is a person's call.
	ownAgent = "app/ngkeeper"
	eksAgent = "eks-nodegroup.amazonaws.com"
)

var nodegroupARN = regexp.MustCompile(`^arn:[^:]+:eks:[^:]*:[^:]*:nodegroup/([^/]+)/([^/]+)/[^/]+$`)

// record is the part of a CloudTrail record that says who called, and about what.
type record struct {
	EventName    string `json:"eventName"`
	ErrorCode    string `json:"errorCode"`
	UserAgent    string `json:"userAgent"`
	UserIdentity struct {
		ARN       string `json:"arn"`
		InvokedBy string `json:"invokedBy"`
	} `json:"userIdentity"`
	// Request is decoded by service: "tags" is an object for EKS and a list for Auto Scaling.
	Request json.RawMessage `json:"requestParameters"`
}

func (r record) byEKS() bool { return r.UserIdentity.InvokedBy == eksAgent }

// caller prefers the ARN, which tells one pipeline from another when both go through CloudFormation.
func (r record) caller() string {
	if r.byEKS() {
		return eksAgent
	}
	return label(cmp.Or(r.UserIdentity.ARN, r.UserIdentity.InvokedBy))
}

func apiCall(event envelope) Trigger {
	var call record
	var t Trigger
	switch {
	case json.Unmarshal(event.Detail, &call) != nil:
		t.Ignored = unreadable
	case call.ErrorCode != "":
		t.Ignored = "the call was refused"
	case slices.Contains(strings.Fields(call.UserAgent), ownAgent):
		t.Ignored = "the call was ngkeeper's own"
	case event.Source == "aws.eks":
		t = eksCall(call)
	case event.Source == "aws.autoscaling":
		t = autoScalingCall(call)
	default:
		t.Ignored = unrelated
	}
	t.Name, t.CloudTrail = label(cmp.Or(call.EventName, event.DetailType)), true
	return t
}

func eksCall(call record) Trigger {
	var request struct {
		// The cluster is logged as "name", its place in the URL; the API calls it "clusterName".
		Name          string `json:"name"`
		ClusterName   string `json:"clusterName"`
		NodegroupName string `json:"nodegroupName"`
		ResourceARN   string `json:"resourceArn"`
	}
	if json.Unmarshal(call.Request, &request) != nil {
		return Trigger{Ignored: unreadable}
	}
	named := fleet.Key{Cluster: cmp.Or(request.ClusterName, request.Name), Name: request.NodegroupName}
	switch call.EventName {
	case "CreateNodegroup":
		return aboutNodegroup(named, "")
	case "UpdateNodegroupConfig":
		return aboutNodegroup(named, call.caller())
	case "TagResource", "UntagResource":
		return aboutNodegroup(keyOfARN(request.ResourceARN), "")
	}
	return Trigger{Ignored: unrelated}
}

// keyOfARN returns the zero key for anything but a nodegroup's ARN, which may be percent-encoded.
func keyOfARN(encoded string) fleet.Key {
	arn, err := url.PathUnescape(encoded)
	parts := nodegroupARN.FindStringSubmatch(arn)
	if err != nil || parts == nil {
		return fleet.Key{}
	}
	return fleet.Key{Cluster: parts[1], Name: parts[2]}
}

func autoScalingCall(call record) Trigger {
	var request struct {
		Name string `json:"autoScalingGroupName"`
		Tags []struct {
			Key        string `json:"key"`
			Value      string `json:"value"`
			ResourceID string `json:"resourceId"`
		} `json:"tags"`
	}
	if json.Unmarshal(call.Request, &request) != nil {
		return Trigger{Ignored: unreadable}
	}
	switch call.EventName {
	case "CreateAutoScalingGroup":
		tags := map[string]string{}
		for _, tag := range request.Tags {
			tags[tag.Key] = tag.Value
		}
		if tags[fleet.JoinTag] != "" && tags[fleet.NodegroupTag] == "" {
			return aboutASGs([]string{request.Name}, "")
		}
		return aboutNodegroup(fleet.Key{Cluster: tags[fleet.ClusterTag], Name: tags[fleet.NodegroupTag]}, "")
	case "UpdateAutoScalingGroup":
		if call.byEKS() {
			// EKS is carrying out a nodegroup update, perhaps ngkeeper's own. That call's event names its author.
			t := aboutASGs([]string{request.Name}, "")
			t.Echo = true
			return t
		}
		return aboutASGs([]string{request.Name}, call.caller())
	case "SuspendProcesses", "ResumeProcesses":
		return aboutASGs([]string{request.Name}, call.caller())
	case "CreateOrUpdateTags", "DeleteTags":
		var names []string
		for _, tag := range request.Tags {
			names = append(names, tag.ResourceID)
		}
		return aboutASGs(names, call.caller())
	}
	return Trigger{Ignored: unrelated}
}

func aboutNodegroup(key fleet.Key, caller string) Trigger {
	if !key.Valid() {
		return Trigger{Ignored: "the call names no managed nodegroup"}
	}
	return Trigger{Nodegroups: []fleet.Key{key}, Caller: caller}
}

func aboutASGs(names []string, caller string) Trigger {
	names = slices.DeleteFunc(names, func(name string) bool { return !asgName.MatchString(name) })
	if len(names) == 0 {
		return Trigger{Ignored: "the call names no Auto Scaling group"}
	}
	return Trigger{ASGs: unique(names), Caller: caller}
}
