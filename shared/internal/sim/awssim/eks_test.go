package awssim_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
)

func (a *account) update(started *eks.UpdateNodegroupConfigOutput) *types.Update {
	return must(a.eks.DescribeUpdate(a.t.Context(), &eks.DescribeUpdateInput{Name: prod, NodegroupName: web, UpdateId: started.Update.Id})).Update
}

func TestANewNodegroupGetsItsASGLater(t *testing.T) {
	a := newAccount(t, awssim.Options{})
	must(a.eks.CreateNodegroup(t.Context(), &eks.CreateNodegroupInput{
		ClusterName: prod, NodegroupName: new("batch"), NodeRole: new("role"), Subnets: []string{"subnet-1"},
	}))
	check(t, a.CreateGroup("operator", awssim.GroupSpec{Cluster: "prod", Name: "doomed", Sizes: sizes(1, 1, 1), FailCreate: true}))
	equal(t, a.routes()[:2], []string{"NodegroupChanged>apply", "NodegroupChanged>enforce"})
	equal(t, a.lastRecord().RequestParameters["name"], "prod")
	a.Advance(42 * time.Second)
	equal(t, a.nodegroup("batch").Resources == nil, true)

	a.Advance(time.Second)
	equal(t, a.routes(), []string{"GroupChanged>apply", "GroupChanged>enforce"})
	equal(t, a.lastRecord().UserIdentity.InvokedBy, "eks-nodegroup.amazonaws.com")
	equal(t, a.lastRecord().RequestParameters["autoScalingGroupName"], any(*a.nodegroup("batch").Resources.AutoScalingGroups[0].Name))
	equal(t, a.nodegroup("batch").Status, "CREATING")

	a.Advance(awssim.CreateTime)
	equal(t, a.nodegroup("batch").Status, "ACTIVE")
	equal(t, a.nodegroup("doomed").Status, "CREATE_FAILED")
	equal(t, must(a.eks.ListNodegroups(t.Context(), &eks.ListNodegroupsInput{ClusterName: prod})).Nodegroups, []string{"batch", "doomed", "web"})
}

func TestEKSNeverMovesDesiredToFit(t *testing.T) {
	a := newAccount(t, awssim.Options{})
	must(a.eks.UpdateNodegroupConfig(t.Context(), &eks.UpdateNodegroupConfigInput{
		ClusterName: prod, NodegroupName: web, UpdateConfig: &types.NodegroupUpdateConfig{MaxUnavailable: new(int32(3))},
	}))
	a.Advance(awssim.UpdateTime)
	for message, config := range map[string]types.NodegroupScalingConfig{
		"Minimum capacity 3 can't be greater than desired size 2":                   {MinSize: new(int32(3))},
		"desired capacity 2 can't be greater than max size 1":                       maxOf(1),
		"max-unavailable must be within the range 1 and max size of the node group": maxOf(2),
		"minSize and desiredSize must be at least 0, and maxSize at least 1":        maxOf(0),
	} {
		_, err := a.resize(config, "token")
		if refused, ok := errors.AsType[*types.InvalidParameterException](err); !ok || *refused.Message != message {
			t.Errorf("got %v, want %s", err, message)
		}
	}
}

func TestAnUpdateIsAsynchronous(t *testing.T) {
	a := newAccount(t, awssim.Options{})
	started := must(a.resize(maxOf(20), "one"))
	equal(t, a.nodegroup("web").Status, "UPDATING")
	equal(t, a.update(started).Status, "InProgress")
	equal(t, a.web().ASG.Sizes.Max, 10)
	equal(t, code(a.resize(maxOf(30), "two")), "ResourceInUseException")
	a.Advance(awssim.UpdateTime)
	equal(t, a.update(started).Status, "Successful")
	equal(t, a.web().ASG.Sizes, sizes(1, 2, 20))
	equal(t, a.web().Copy, sizes(1, 2, 20))
}

func TestAnUpdateCanHangAndFail(t *testing.T) {
	a := newAccount(t, awssim.Options{})
	check(t, a.HangUpdates("prod", "web", true))
	check(t, a.FailUpdates("prod", "web", 1, awssim.Issue{Code: "AccessDenied", Message: "no"}))
	started := must(a.resize(maxOf(20), "one"))
	a.Advance(time.Hour)
	equal(t, a.update(started).Status, "InProgress")
	check(t, a.HangUpdates("prod", "web", false))
	equal(t, a.update(started).Errors[0].ErrorCode, "AccessDenied")
	equal(t, a.web().Status+" "+a.web().ASG.Sizes.String(), "ACTIVE 1/2/10")
	started = must(a.resize(maxOf(20), "two"))
	a.Advance(awssim.UpdateTime)
	equal(t, a.update(started).Status, "Successful")
}

func TestOmittedSizesFollowTheReading(t *testing.T) {
	underBothReadings(t, func(t *testing.T, a *account, second bool) {
		check(t, a.Autoscale("prod", "web", 7))
		equal(t, *a.nodegroup("web").ScalingConfig.DesiredSize, 2)
		must(a.resize(maxOf(20), "one"))
		a.Advance(awssim.UpdateTime)
		equal(t, a.web().ASG.Sizes.Desired, map[bool]int{false: 2, true: 7}[second])
		check(t, a.Autoscale("prod", "web", 9))
		a.Advance(30 * time.Minute)
		equal(t, *a.nodegroup("web").ScalingConfig.DesiredSize, 9)
	})
}

func TestAReusedTokenFollowsTheReading(t *testing.T) {
	underBothReadings(t, func(t *testing.T, a *account, second bool) {
		first := must(a.resize(maxOf(20), "same"))
		a.Advance(awssim.UpdateTime)
		equal(t, *must(a.resize(maxOf(20), "same")).Update.Id != *first.Update.Id, second)
	})
}

func TestATokenHas33To126Characters(t *testing.T) {
	for length, want := range map[int]string{32: "InvalidParameterException", 33: "", 126: "", 127: "InvalidParameterException"} {
		a := newAccount(t, awssim.Options{})
		equal(t, code(a.resizeWithToken(maxOf(20), strings.Repeat("a", length))), want)
	}
}

func TestDegradedGroupsFollowTheReading(t *testing.T) {
	underBothReadings(t, func(t *testing.T, a *account, second bool) {
		check(t, a.Degrade("prod", "web", awssim.Issue{Code: "AsgInstanceLaunchFailures"}))
		equal(t, code(a.resize(maxOf(20), "one")) != "", second)
		a.Advance(awssim.UpdateTime)
		equal(t, a.nodegroup("web").Status, "DEGRADED")
		check(t, a.Degrade("prod", "web", awssim.Issue{Code: "Ec2LaunchTemplateNotFound"}))
		equal(t, code(a.resize(maxOf(30), "two")), "InvalidRequestException")
		check(t, a.Heal("prod", "web"))
		equal(t, code(a.resize(maxOf(30), "three")), "")
	})
}

func TestAnUpgradeSurgesAndFollowsTheReading(t *testing.T) {
	underBothReadings(t, func(t *testing.T, a *account, second bool) {
		check(t, a.Suspend("operator", "prod", "web", "AZRebalance"))
		check(t, a.ZonalShift("prod", "web", 24*time.Hour))
		check(t, a.Upgrade("operator", "prod", "web", awssim.UpgradeSpec{Surge: 5, LeaveMax: true}))
		equal(t, a.web().ASG.Sizes, sizes(1, 7, 15))
		a.Advance(45 * time.Minute)
		equal(t, a.web().Upgrading, second)
		a.Advance(45 * time.Minute)
		equal(t, a.web().ASG.Sizes, sizes(1, 2, 15))
		equal(t, len(a.web().ASG.Suspended) == 0, second)
		check(t, a.Suspend("operator", "prod", "web", "AZRebalance"))
		a.Advance(24 * time.Hour)
		equal(t, len(a.web().ASG.Suspended) == 0, second)
	})
}

func TestASuspendedTerminateBlocksDeletion(t *testing.T) {
	a := newAccount(t, awssim.Options{})
	check(t, a.Suspend("operator", "prod", "web", "Terminate"))
	must(a.eks.DeleteNodegroup(t.Context(), &eks.DeleteNodegroupInput{ClusterName: prod, NodegroupName: web}))
	equal(t, a.web().ASG.Sizes, sizes(0, 0, 0))
	a.Advance(awssim.DeleteTime)
	equal(t, a.nodegroup("web").Status, "DELETE_FAILED")
	old := a.web()
	check(t, a.Resume("operator", "prod", "web", "Terminate"))
	check(t, a.DeleteGroup("operator", "prod", "web"))
	a.Advance(awssim.DeleteTime)
	equal(t, code(a.resize(maxOf(5), "one")), "ResourceNotFoundException")
	_, exists := a.ASG(old.ASG.Name)
	equal(t, exists, false)
	check(t, a.AddGroup(awssim.GroupSpec{Cluster: "prod", Name: "web", Sizes: sizes(1, 1, 1)}))
	equal(t, a.web().ARN == old.ARN, false)
}

func TestResourcesCanVanishAndTheASGBeReplaced(t *testing.T) {
	a := newAccount(t, awssim.Options{})
	check(t, a.Suspend("operator", "prod", "web", "AZRebalance"))
	check(t, a.HideResources("prod", "web", true))
	equal(t, a.nodegroup("web").Resources == nil, true)
	old := a.web().ASG
	check(t, a.ReplaceASG("prod", "web"))
	equal(t, *a.nodegroup("web").Resources.AutoScalingGroups[0].Name == old.Name, false)
	equal(t, a.web().ASG.Suspended, nil)
	equal(t, a.web().ASG.Sizes, old.Sizes)
}

func TestNodegroupTagsStayOffTheASG(t *testing.T) {
	a := newAccount(t, awssim.Options{})
	arn := new(a.web().ARN)
	must(a.eks.TagResource(t.Context(), &eks.TagResourceInput{ResourceArn: arn, Tags: map[string]string{"a": "1", "b": "2"}}))
	must(a.eks.UntagResource(t.Context(), &eks.UntagResourceInput{ResourceArn: arn, TagKeys: []string{"a"}}))
	equal(t, a.nodegroup("web").Tags, map[string]string{"b": "2"})
	equal(t, len(a.webASG().Tags), 5)
	equal(t, a.lastRecord().RequestParameters["resourceArn"].(string)[:12], "arn%3Aaws%3A")
}

func TestAMissingNodegroupFollowsTheReading(t *testing.T) {
	underBothReadings(t, func(t *testing.T, a *account, second bool) {
		got := code(a.eks.DescribeNodegroup(t.Context(), &eks.DescribeNodegroupInput{ClusterName: prod, NodegroupName: new("gone")}))
		equal(t, got, map[bool]string{false: "ResourceNotFoundException", true: "AccessDeniedException"}[second])
	})
}

func TestAnUpdateThatEqualsTheCopyFollowsTheReading(t *testing.T) {
	for ignored, want := range map[bool]int{false: 10, true: 7} {
		a := newAccount(t, awssim.Options{Readings: awssim.Readings{UpdateEqualToCopyIgnored: ignored}})
		check(t, a.ResizeASG("operator", "prod", "web", sizes(1, 2, 7)))
		started := must(a.resize(maxOf(10), "one"))
		a.Advance(awssim.UpdateTime)
		equal(t, a.update(started).Status, "Successful")
		equal(t, a.web().ASG.Sizes.Max, want)
	}
}

func TestACapacityBlockEndsWithNoEvent(t *testing.T) {
	a := newAccount(t, awssim.Options{})
	check(t, a.AddGroup(awssim.GroupSpec{Cluster: "prod", Name: "gpu", Sizes: sizes(2, 2, 4), CapacityBlock: true}))
	equal(t, a.nodegroup("gpu").CapacityType, types.CapacityTypesCapacityBlock)
	check(t, a.EndCapacityBlock("prod", "gpu"))
	gpu, _ := a.Group("prod", "gpu")
	equal(t, gpu.ASG.Sizes, sizes(0, 0, 4))
	equal(t, a.routes(), nil)
}

func TestAWarmPoolFollowsMaxUnlessItHasItsOwnLimit(t *testing.T) {
	for want, pool := range map[int32]awssim.WarmPool{98: {}, 3: {MaxGroupPreparedCapacity: new(5)}, 4: {MinSize: 4, MaxGroupPreparedCapacity: new(5)}} {
		a := newAccount(t, awssim.Options{})
		check(t, a.DeleteGroup("operator", "prod", "web"))
		a.Advance(awssim.DeleteTime)
		check(t, a.AddGroup(awssim.GroupSpec{Cluster: "prod", Name: "web", Sizes: sizes(1, 2, 10), WarmPool: &pool}))
		must(a.resize(maxOf(100), "one"))
		a.Advance(awssim.UpdateTime)
		equal(t, *a.webASG().WarmPoolSize, want)
		equal(t, a.webASG().WarmPoolConfiguration.MaxGroupPreparedCapacity == nil, pool.MaxGroupPreparedCapacity == nil)
		equal(t, *a.nodegroup("web").WarmPoolConfig.Enabled, true)
	}
}
