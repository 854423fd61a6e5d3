package awssim_test

import (
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge/types"
	"github.com/aws/aws-sdk-go-v2/service/ssm"

	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
)

func TestAGroupThatIsBeingDeletedTakesNoSuspension(t *testing.T) {
	a := newAccount(t, awssim.Options{})
	suspend := &autoscaling.SuspendProcessesInput{AutoScalingGroupName: new(a.web().ASG.Name), ScalingProcesses: []string{"AZRebalance"}}
	equal(t, code(a.asg.SuspendProcesses(t.Context(), suspend)), "")
	check(t, a.DeleteGroup("operator", "prod", "web"))
	equal(t, code(a.asg.SuspendProcesses(t.Context(), suspend)), "ValidationError")
}

func TestAReservedPathCannotBeListed(t *testing.T) {
	a := newAccount(t, awssim.Options{})
	for path, want := range map[string]string{"/AWSome": "ValidationException", "/ssm/x": "ValidationException", "/team/aws": ""} {
		equal(t, code(a.ssm.GetParametersByPath(t.Context(), &ssm.GetParametersByPathInput{Path: &path})), want)
	}
}

func TestADetailTypeHolds128Characters(t *testing.T) {
	a := newAccount(t, awssim.Options{})
	for length, want := range map[int]string{128: "", 129: "ValidationException"} {
		entry := types.PutEventsRequestEntry{Source: new("test"), DetailType: new(strings.Repeat("a", length)), Detail: new("{}")}
		equal(t, code(a.bus.PutEvents(t.Context(), &eventbridge.PutEventsInput{Entries: []types.PutEventsRequestEntry{entry}})), want)
	}
}
