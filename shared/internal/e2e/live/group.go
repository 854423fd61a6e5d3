package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	asgtypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
)

// group reads and changes the nodegroup through the bare SDK, so that ngkeeper's own client is not its own witness.
type group struct {
	cluster, name string
	eks           *eks.Client
	autoScaling   *autoscaling.Client
	// asg is the Auto Scaling group of the first read. Every write goes to that one.
	asg string
}

func newGroup(cfg aws.Config, cluster, name string) *group {
	return &group{cluster: cluster, name: name, eks: eks.NewFromConfig(cfg), autoScaling: autoscaling.NewFromConfig(cfg)}
}

func (g *group) String() string { return g.cluster + "/" + g.name }

// state is the nodegroup at one moment.
type state struct {
	status        ekstypes.NodegroupStatus
	scratch       bool
	instanceTypes []string
	// sizes are the Auto Scaling group's, and copied are EKS's.
	sizes, copied fleet.Sizes
	inService     int
	suspended     []string
	tagged        bool
}

func (s state) active() bool { return s.status == ekstypes.NodegroupStatusActive }

func (s state) String() string {
	return fmt.Sprintf("%s at %s with %d in service, suspended %v, tag %s present: %t", s.status, s.sizes, s.inService, s.suspended, testTag, s.tagged)
}

func sizesOf(low, desired, high *int32) fleet.Sizes {
	return fleet.Sizes{Min: int(aws.ToInt32(low)), Desired: int(aws.ToInt32(desired)), Max: int(aws.ToInt32(high))}
}

func size(n int) *int32 { return new(int32(n)) }

func (g *group) describe(ctx context.Context, name string) (*eks.DescribeNodegroupOutput, error) {
	return g.eks.DescribeNodegroup(ctx, &eks.DescribeNodegroupInput{ClusterName: &g.cluster, NodegroupName: &name})
}

func (g *group) read(ctx context.Context) (s state, err error) {
	described, err := g.describe(ctx, g.name)
	if err != nil {
		return s, err
	}
	nodegroup := described.Nodegroup
	if nodegroup == nil || nodegroup.ScalingConfig == nil || nodegroup.Resources == nil || len(nodegroup.Resources.AutoScalingGroups) == 0 {
		return s, fmt.Errorf("%s has no Auto Scaling group", g)
	}
	if g.asg == "" {
		g.asg = aws.ToString(nodegroup.Resources.AutoScalingGroups[0].Name)
	}
	listed, err := g.autoScaling.DescribeAutoScalingGroups(ctx, &autoscaling.DescribeAutoScalingGroupsInput{AutoScalingGroupNames: []string{g.asg}})
	if err != nil {
		return s, err
	}
	if len(listed.AutoScalingGroups) == 0 {
		return s, fmt.Errorf("the Auto Scaling group of %s is gone", g)
	}
	asg, config := listed.AutoScalingGroups[0], nodegroup.ScalingConfig
	s = state{
		status: nodegroup.Status, scratch: nodegroup.Tags[scratchTag] == "true", instanceTypes: nodegroup.InstanceTypes,
		sizes: sizesOf(asg.MinSize, asg.DesiredCapacity, asg.MaxSize), copied: sizesOf(config.MinSize, config.DesiredSize, config.MaxSize),
	}
	for _, instance := range asg.Instances {
		if instance.LifecycleState == asgtypes.LifecycleStateInService {
			s.inService++
		}
	}
	for _, suspension := range asg.SuspendedProcesses {
		s.suspended = append(s.suspended, aws.ToString(suspension.ProcessName))
	}
	for _, tag := range asg.Tags {
		s.tagged = s.tagged || aws.ToString(tag.Key) == testTag
	}
	return s, nil
}

// startUpdate asks EKS for the sizes. With no token, the SDK makes one.
func (g *group) startUpdate(ctx context.Context, sizes ekstypes.NodegroupScalingConfig, token *string) (id string, err error) {
	out, err := g.eks.UpdateNodegroupConfig(ctx, &eks.UpdateNodegroupConfigInput{
		ClusterName: &g.cluster, NodegroupName: &g.name, ScalingConfig: &sizes, ClientRequestToken: token,
	})
	if err != nil {
		return "", err
	}
	if out.Update == nil {
		return "", errors.New("EKS answered with no update")
	}
	return aws.ToString(out.Update.Id), nil
}

// updateEnded gives an error for an update that did not succeed.
func (g *group) updateEnded(ctx context.Context, id string) (bool, error) {
	out, err := g.eks.DescribeUpdate(ctx, &eks.DescribeUpdateInput{Name: &g.cluster, NodegroupName: &g.name, UpdateId: &id})
	switch {
	case err != nil || out.Update == nil || out.Update.Status == ekstypes.UpdateStatusInProgress:
		return false, err
	case out.Update.Status != ekstypes.UpdateStatusSuccessful:
		return false, fmt.Errorf("the update ended %s", out.Update.Status)
	}
	return true, nil
}

// resizeDirectly goes behind EKS's back.
func (g *group) resizeDirectly(ctx context.Context, sizes fleet.Sizes) error {
	_, err := g.autoScaling.UpdateAutoScalingGroup(ctx, &autoscaling.UpdateAutoScalingGroupInput{
		AutoScalingGroupName: &g.asg, MinSize: size(sizes.Min), DesiredCapacity: size(sizes.Desired), MaxSize: size(sizes.Max),
	})
	return err
}

func (g *group) resume(ctx context.Context) error {
	_, err := g.autoScaling.ResumeProcesses(ctx, &autoscaling.ResumeProcessesInput{AutoScalingGroupName: &g.asg, ScalingProcesses: []string{process}})
	return err
}

func (g *group) untag(ctx context.Context) error {
	_, err := g.autoScaling.DeleteTags(ctx, &autoscaling.DeleteTagsInput{
		Tags: []asgtypes.Tag{{ResourceId: &g.asg, ResourceType: new("auto-scaling-group"), Key: new(testTag)}},
	})
	return err
}
