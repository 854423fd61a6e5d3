package awssim_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
)

func (a *account) addFleet(groups int) {
	for i := range groups {
		check(a.t, a.AddGroup(awssim.GroupSpec{Cluster: fmt.Sprint("c", i/30), Name: fmt.Sprint("g", i%30), Sizes: sizes(1, 1, 3)}))
	}
}

func (a *account) pageLengths(input autoscaling.DescribeAutoScalingGroupsInput) (lengths []int) {
	input.IncludeInstances = new(false)
	for pages := autoscaling.NewDescribeAutoScalingGroupsPaginator(a.asg, &input); pages.HasMorePages(); {
		lengths = append(lengths, len(must(pages.NextPage(a.t.Context())).AutoScalingGroups))
	}
	return lengths
}

func TestGroupsArePagedAndFiltered(t *testing.T) {
	a := newAccount(t, awssim.Options{})
	a.addFleet(119)
	check(t, a.AddSelfManagedASG("eks-mine", sizes(0, 0, 0), nil))
	managed := autoscaling.DescribeAutoScalingGroupsInput{
		MaxRecords: new(int32(100)), Filters: []types.Filter{{Name: new("tag-key"), Values: []string{"eks:nodegroup-name"}}},
	}
	equal(t, a.pageLengths(autoscaling.DescribeAutoScalingGroupsInput{}), []int{50, 50, 21})
	equal(t, a.pageLengths(managed), []int{100, 20})
	a.once(awssim.Fault{EmptyPage: true})
	equal(t, a.pageLengths(managed), []int{0, 100, 20})
	a.once(awssim.Fault{ShortPage: 30})
	equal(t, a.pageLengths(managed), []int{30, 90})

	inCluster := autoscaling.DescribeAutoScalingGroupsInput{Filters: []types.Filter{{Name: new("tag:eks:cluster-name"), Values: []string{"c1"}}}}
	equal(t, a.pageLengths(inCluster), []int{30})
	check(t, a.TagASG("operator", "prod", "web", "eks:cluster-name", awssim.Tag{Value: "c1"}))
	equal(t, a.pageLengths(inCluster), []int{31})
}

func TestNoProcessesMeansAll(t *testing.T) {
	a := newAccount(t, awssim.Options{})
	name := new(a.web().ASG.Name)
	suspend := func(processes ...string) string {
		return code(a.asg.SuspendProcesses(t.Context(), &autoscaling.SuspendProcessesInput{AutoScalingGroupName: name, ScalingProcesses: processes}))
	}
	equal(t, suspend("azrebalance"), "ValidationError")
	equal(t, suspend("AZRebalance"), "")
	equal(t, *a.webASG().SuspendedProcesses[0].ProcessName, "AZRebalance")
	equal(t, suspend([]string{}...), "")
	equal(t, len(a.webASG().SuspendedProcesses), 10)
	must(a.asg.ResumeProcesses(t.Context(), &autoscaling.ResumeProcessesInput{AutoScalingGroupName: name}))
	equal(t, len(a.webASG().SuspendedProcesses), 0)
}

func TestUpdatingAnASGFitsDesiredAndGuardsTheBase(t *testing.T) {
	a := newAccount(t, awssim.Options{})
	update := func(input autoscaling.UpdateAutoScalingGroupInput) string {
		input.AutoScalingGroupName = new(a.web().ASG.Name)
		return code(a.asg.UpdateAutoScalingGroup(t.Context(), &input))
	}
	equal(t, update(autoscaling.UpdateAutoScalingGroupInput{MinSize: new(int32(4))}), "")
	equal(t, a.web().ASG.Sizes, sizes(4, 4, 10))
	check(t, a.BumpLaunchTemplate("prod", "web"))
	equal(t, update(autoscaling.UpdateAutoScalingGroupInput{
		MixedInstancesPolicy: &types.MixedInstancesPolicy{InstancesDistribution: &types.InstancesDistribution{OnDemandBaseCapacity: new(int32(6))}},
	}), "")
	policy := a.webASG().MixedInstancesPolicy
	equal(t, *policy.InstancesDistribution.OnDemandBaseCapacity, 6)
	equal(t, *policy.InstancesDistribution.OnDemandPercentageAboveBaseCapacity, 100)
	equal(t, *policy.LaunchTemplate.LaunchTemplateSpecification.Version, "2")
	equal(t, update(autoscaling.UpdateAutoScalingGroupInput{MaxSize: new(int32(5))}), "ValidationError")
	started := must(a.resize(maxOf(5), "one"))
	a.Advance(awssim.UpdateTime)
	equal(t, a.update(started).Status, "Failed")
}

func TestInstancesTakeTimeToComeAndGo(t *testing.T) {
	a := newAccount(t, awssim.Options{})
	scaleTo := func(n int32) string {
		return code(a.asg.SetDesiredCapacity(t.Context(), &autoscaling.SetDesiredCapacityInput{AutoScalingGroupName: new(a.web().ASG.Name), DesiredCapacity: &n}))
	}
	states := func() (all []types.LifecycleState) {
		for _, instance := range a.webASG().Instances {
			all = append(all, instance.LifecycleState)
		}
		return all
	}
	check(t, a.SetInstanceTimes("prod", "web", time.Minute, time.Hour))
	equal(t, scaleTo(11), "ValidationError")
	equal(t, scaleTo(3), "")
	equal(t, states(), []types.LifecycleState{"InService", "InService", "Pending"})
	a.Advance(time.Minute)
	equal(t, a.web().ASG.InService, 3)
	equal(t, scaleTo(2), "")
	equal(t, states(), []types.LifecycleState{"InService", "InService", "Terminating:Wait"})
	a.Advance(time.Hour)
	equal(t, len(states()), 2)
	equal(t, a.routes(), nil)
}

func TestASGTagsKeepTheirTextAndTheirLimits(t *testing.T) {
	a := newAccount(t, awssim.Options{})
	const text = "<a & \"b\">\n+ü"
	tags := func(prefix string, count int) (list []types.Tag) {
		for i := range count {
			list = append(list, types.Tag{
				ResourceId: new(a.web().ASG.Name), ResourceType: new("auto-scaling-group"),
				Key: new(fmt.Sprint(prefix, i)), Value: new(text), PropagateAtLaunch: new(true),
			})
		}
		return list
	}
	create := func(list []types.Tag) string {
		return code(a.asg.CreateOrUpdateTags(t.Context(), &autoscaling.CreateOrUpdateTagsInput{Tags: list}))
	}
	equal(t, create(tags("a", 26)), "ValidationError")
	equal(t, create(tags("aws:", 1)), "ValidationError")
	equal(t, create(tags("a", 25)), "")
	equal(t, create(tags("b", 21)), "LimitExceeded")
	equal(t, *a.webASG().Tags[0].Value, text)
	must(a.asg.DeleteTags(t.Context(), &autoscaling.DeleteTagsInput{Tags: tags("a", 1)}))
	call := a.CallsSince(a.CallCount() - 1)[0]
	equal(t, []string{call.Action(), call.Nodegroup, call.TagKeys[0], call.Resources[0].Tags["eks:cluster-name"]}, []string{"autoscaling:DeleteTags", "web", "a0", "prod"})
	equal(t, len(a.web().ASG.Tags), 29)
}

func BenchmarkListing3000Groups(b *testing.B) {
	a := newAccount(b, awssim.Options{CountsOnly: true})
	a.addFleet(3000)
	for b.Loop() {
		a.pageLengths(autoscaling.DescribeAutoScalingGroupsInput{MaxRecords: new(int32(100))})
	}
}
