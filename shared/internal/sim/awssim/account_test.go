package awssim_test

import (
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	asgtypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
	"github.com/aws/smithy-go"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
)

// account is a simulator holding prod/web at 1/2/10, and SDK clients that call it as "apply" and never retry.
type account struct {
	*awssim.Sim
	t      testing.TB
	config aws.Config
	eks    *eks.Client
	asg    *autoscaling.Client
	ssm    *ssm.Client
	bus    *eventbridge.Client
	table  *dynamodb.Client
}

var prod, web = new("prod"), new("web")

func newAccount(t testing.TB, opts awssim.Options) *account {
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	sim := awssim.New(opts)
	check(t, sim.AddGroup(awssim.GroupSpec{Cluster: "prod", Name: "web", Sizes: sizes(1, 2, 10)}))
	config := aws.Config{
		Region: awssim.Region, Credentials: credentials.NewStaticCredentialsProvider("apply", "dummy", ""), AppID: "tester",
		BaseEndpoint: new("http://127.0.0.1:1"), HTTPClient: &http.Client{Transport: sim},
		Retryer: func() aws.Retryer { return aws.NopRetryer{} },
	}
	return &account{
		sim, t, config, eks.NewFromConfig(config), autoscaling.NewFromConfig(config), ssm.NewFromConfig(config),
		eventbridge.NewFromConfig(config), dynamodb.NewFromConfig(config),
	}
}

// underBothReadings says whether it is the second.
func underBothReadings(t *testing.T, test func(t *testing.T, a *account, second bool)) {
	t.Run("first", func(t *testing.T) { test(t, newAccount(t, awssim.Options{Readings: awssim.FirstReadings()}), false) })
	t.Run("second", func(t *testing.T) { test(t, newAccount(t, awssim.Options{Readings: awssim.SecondReadings()}), true) })
}

func sizes(low, desired, high int) awssim.Sizes {
	return awssim.Sizes{Min: low, Desired: desired, Max: high}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func must[V any](value V, err error) V {
	if err != nil {
		panic(err)
	}
	return value
}

// code is the AWS error code of a call's outcome, or "" for success.
func code[V any](_ V, err error) string {
	if refused, ok := errors.AsType[smithy.APIError](err); ok {
		return refused.ErrorCode()
	}
	if err != nil {
		return "no reply"
	}
	return ""
}

func equal[V any](t testing.TB, got, want V) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func (a *account) web() awssim.Group {
	group, _ := a.Group("prod", "web")
	return group
}

func (a *account) nodegroup(name string) *ekstypes.Nodegroup {
	return must(a.eks.DescribeNodegroup(a.t.Context(), &eks.DescribeNodegroupInput{ClusterName: prod, NodegroupName: &name})).Nodegroup
}

func (a *account) webASG() asgtypes.AutoScalingGroup {
	input := &autoscaling.DescribeAutoScalingGroupsInput{AutoScalingGroupNames: []string{a.web().ASG.Name}}
	return must(a.asg.DescribeAutoScalingGroups(a.t.Context(), input)).AutoScalingGroups[0]
}

// resize pads a short name to a token that EKS takes.
func (a *account) resize(config ekstypes.NodegroupScalingConfig, name string) (*eks.UpdateNodegroupConfigOutput, error) {
	return a.resizeWithToken(config, name+strings.Repeat("-", 33))
}

func (a *account) resizeWithToken(config ekstypes.NodegroupScalingConfig, token string) (*eks.UpdateNodegroupConfigOutput, error) {
	return a.eks.UpdateNodegroupConfig(a.t.Context(), &eks.UpdateNodegroupConfigInput{
		ClusterName: prod, NodegroupName: web, ScalingConfig: &config, ClientRequestToken: &token,
	})
}

func maxOf(n int32) ekstypes.NodegroupScalingConfig {
	return ekstypes.NodegroupScalingConfig{MaxSize: &n}
}

// once spoils the next call only.
func (a *account) once(fault awssim.Fault) {
	var remove func()
	remove = a.Before(func(*awssim.Call) awssim.Fault {
		remove()
		return fault
	})
}

func (a *account) routes() (routes []string) {
	for _, d := range a.TakeDeliveries() {
		routes = append(routes, d.Rule+">"+d.Target)
	}
	return routes
}

type trailRecord struct {
	EventName, UserAgent, ErrorCode string
	UserIdentity                    struct{ ARN, InvokedBy string }
	RequestParameters               map[string]any
}

func (a *account) lastRecord() (record trailRecord) {
	all := a.Events()
	check(a.t, json.Unmarshal(all[len(all)-1].Detail, &record))
	return record
}
