//go:build interop

package interop_test

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
)

// createGroup makes moto a copy of a group that EKS made in the simulator.
func (b *backend) createGroup(like awssim.ASG) error {
	_, err := b.asg.CreateLaunchConfiguration(b.ctx, &autoscaling.CreateLaunchConfigurationInput{
		LaunchConfigurationName: b.group, ImageId: new("ami-12c6146b"), InstanceType: new("t3.medium"),
	})
	if err != nil {
		return err
	}
	input := &autoscaling.CreateAutoScalingGroupInput{
		AutoScalingGroupName: b.group, LaunchConfigurationName: b.group, AvailabilityZones: []string{awssim.Region + "a"},
		MinSize: new(int32(like.Sizes.Min)), DesiredCapacity: new(int32(like.Sizes.Desired)), MaxSize: new(int32(like.Sizes.Max)),
	}
	for key, tag := range like.Tags {
		input.Tags = append(input.Tags, b.tag(key, tag.Value, tag.Propagate))
	}
	_, err = b.asg.CreateAutoScalingGroup(b.ctx, input)
	return err
}

func (b *backend) describe() types.AutoScalingGroup {
	input := &autoscaling.DescribeAutoScalingGroupsInput{AutoScalingGroupNames: []string{*b.group}}
	return must(b.asg.DescribeAutoScalingGroups(b.ctx, input)).AutoScalingGroups[0]
}

func (b *backend) suspended() string {
	var names []string
	for _, process := range b.describe().SuspendedProcesses {
		if *process.ProcessName != "RemoveFromLoadBalancerLowPriority" { // cannot be named in a call
			names = append(names, *process.ProcessName)
		}
	}
	slices.Sort(names)
	return fmt.Sprint(names)
}

func suspend(processes ...string) func(*backend) string {
	return func(b *backend) string {
		input := &autoscaling.SuspendProcessesInput{AutoScalingGroupName: b.group, ScalingProcesses: processes}
		return result(b.asg.SuspendProcesses(b.ctx, input)) + " " + b.suspended()
	}
}

func resume(processes ...string) func(*backend) string {
	return func(b *backend) string {
		input := &autoscaling.ResumeProcessesInput{AutoScalingGroupName: b.group, ScalingProcesses: processes}
		return result(b.asg.ResumeProcesses(b.ctx, input)) + " " + b.suspended()
	}
}

var processComparisons = []comparison{
	{name: "one is suspended", do: suspend("AZRebalance"), want: "ok [AZRebalance]"},
	{name: "suspending adds to the rest", do: suspend("Launch", "AZRebalance"), want: "ok [AZRebalance Launch]"},
	{name: "resuming leaves the rest", do: resume("Launch"), want: "ok [AZRebalance]"},
	{name: "resuming a running process is no error", do: resume("Terminate"), want: "ok [AZRebalance]"},
	{name: "suspending none suspends all", do: suspend(),
		want: "ok [AZRebalance AddToLoadBalancer AlarmNotification HealthCheck InstanceRefresh Launch ReplaceUnhealthy ScheduledActions Terminate]"},
	{name: "resuming none resumes all", do: resume(), want: "ok []"},
	{name: "a missing group is refused", want: "ValidationError", do: func(b *backend) string {
		return result(b.asg.SuspendProcesses(b.ctx, &autoscaling.SuspendProcessesInput{AutoScalingGroupName: new("gone"), ScalingProcesses: []string{"Launch"}}))
	}, motoGives: "HTTP 500", documented: "It crashes. AWS's common errors give a 400 ValidationError for input that it cannot accept."},
	{name: "an unknown process is refused", do: suspend("Rebalance"), want: "ValidationError []",
		motoGives: "ok [Rebalance]", documented: "The API reference for SuspendProcesses lists the nine names."},
}

func (b *backend) tag(key, value string, propagate bool) types.Tag {
	return types.Tag{ResourceId: b.group, ResourceType: new("auto-scaling-group"), Key: &key, Value: &value, PropagateAtLaunch: &propagate}
}

func (b *backend) setTags(tags ...types.Tag) string {
	return result(b.asg.CreateOrUpdateTags(b.ctx, &autoscaling.CreateOrUpdateTagsInput{Tags: tags}))
}

func (b *backend) deleteTag(key string) string {
	tags := []types.Tag{{ResourceId: b.group, ResourceType: new("auto-scaling-group"), Key: &key}}
	return result(b.asg.DeleteTags(b.ctx, &autoscaling.DeleteTagsInput{Tags: tags}))
}

// tags counts all of the group's tags, and lists those whose key starts with "my".
func (b *backend) tags() string {
	var mine []string
	all := b.describe().Tags
	for _, tag := range all {
		if strings.HasPrefix(*tag.Key, "my") {
			mine = append(mine, fmt.Sprintf("%s=%s/%t", *tag.Key, *tag.Value, *tag.PropagateAtLaunch))
		}
	}
	slices.Sort(mine)
	return fmt.Sprint(len(all), " ", mine)
}

func (b *backend) countMatching(name, value string) int {
	input := &autoscaling.DescribeAutoScalingGroupsInput{Filters: []types.Filter{{Name: &name, Values: []string{value}}}}
	return len(must(b.asg.DescribeAutoScalingGroups(b.ctx, input)).AutoScalingGroups)
}

var tagComparisons = []comparison{
	{name: "tags are added to EKS's five", want: "ok 7 [my/a=<x & y>/true my/b=1/false]", do: func(b *backend) string {
		return b.setTags(b.tag("my/a", "<x & y>", true), b.tag("my/b", "1", false)) + " " + b.tags()
	}},
	{name: "a key is overwritten", want: "ok 7 [my/a=<x & y>/true my/b=2/true]", do: func(b *backend) string {
		return b.setTags(b.tag("my/b", "2", true)) + " " + b.tags()
	}},
	{name: "a tag is deleted by key alone, and again", want: "ok ok 6 [my/b=2/true]", do: func(b *backend) string {
		return b.deleteTag("my/a") + " " + b.deleteTag("my/a") + " " + b.tags()
	}},
	{name: "a value can be empty", want: "ok 6 [my/b=/true]", do: func(b *backend) string {
		return b.setTags(b.tag("my/b", "", true)) + " " + b.tags()
	}},
	{name: "groups are found by tag", want: "1 0 1 0", do: func(b *backend) string {
		return fmt.Sprint(b.countMatching("tag:eks:cluster-name", "prod"), b.countMatching("tag:eks:cluster-name", "dev"),
			b.countMatching("tag-key", "eks:nodegroup-name"), b.countMatching("tag-key", "eks:other"))
	}},
	{name: "the prefix aws: is reserved", want: "ValidationError", do: func(b *backend) string { return b.setTags(b.tag("aws:mine", "1", true)) },
		motoGives: "ok", documented: "AWS's rules for tags keep the prefix for AWS."},
	{name: "a group holds 50 tags", want: "LimitExceeded", do: func(b *backend) (last string) {
		for n := range 45 {
			last = b.setTags(b.tag(fmt.Sprint("filler", n), "1", true))
		}
		return last
	}, motoGives: "ok", documented: "AWS's rules for tags allow 50 on a resource."},
}
