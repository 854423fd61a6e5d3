package awsio

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	tagging "github.com/aws/aws-sdk-go-v2/service/resourcegroupstaggingapi"
	"github.com/aws/aws-sdk-go-v2/service/resourcegroupstaggingapi/schemas"
	"github.com/aws/aws-sdk-go-v2/service/resourcegroupstaggingapi/types"
	"github.com/aws/smithy-go/transport/http/protocol/awsjson"

	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
)

const (
	tagResources = "tag:TagResources"
	// instancesPerCall is TagResources' limit.
	instancesPerCall = 20
)

// tagger calls the Resource Groups Tagging API, whose client is a small fraction of the size of EC2's.
type tagger struct {
	client *tagging.Client
	// turn is held for one group's calls. Large groups that shared the rate limit would all run out of time together.
	turn chan struct{}
}

func newTagger(cfg aws.Config) tagger {
	return tagger{turn: make(chan struct{}, 1), client: tagging.NewFromConfig(cfg, func(o *tagging.Options) {
		o.Protocol = awsjson.New11(schemas.ResourceGroupsTaggingAPI_20170126) // The service takes JSON or CBOR. The other clients link JSON already.
	})}
}

// TagInstances sets tags on the instances of the group with that ARN. An instance that fails does not stop the others.
// If EC2 does not know one, because it has just gone or only just come, the error's class is NotFound.
func (c *Client) TagInstances(ctx context.Context, groupARN string, instances fleet.Instances, tags map[string]string) error {
	group, err := arn.Parse(groupARN)
	if err != nil {
		return &fleet.Error{Class: fleet.Refused, Action: tagResources, Message: err.Error(), Cause: err}
	}
	c.tagger.turn <- struct{}{}
	defer func() { <-c.tagger.turn }()

	var failed, unknown error
	for batch := range slices.Chunk(instances, instancesPerCall) {
		in := &tagging.TagResourcesInput{Tags: tags}
		for _, instance := range batch {
			group.Service, group.Resource = "ec2", "instance/"+instance.ID
			in.ResourceARNList = append(in.ResourceARNList, group.String())
		}
		out, err := c.tagger.client.TagResources(ctx, in)
		if err != nil {
			return cmp.Or(failed, plain(err))
		}
		for _, resource := range slices.Sorted(maps.Keys(out.FailedResourcesMap)) {
			if err := instanceFailure(resource, out.FailedResourcesMap[resource]); fleet.Is(err, fleet.NotFound) {
				unknown = err
			} else {
				failed = cmp.Or(failed, err)
			}
		}
		ctx = withoutUntil(ctx) // Only the start is bound to a fresh read, or a very large group could never be finished.
	}
	return cmp.Or(failed, unknown)
}

// instanceFailure is an error that EC2 gave for one instance, inside a call that succeeded.
func instanceFailure(resource string, info types.FailureInfo) error {
	_, id, _ := strings.Cut(resource, "/")
	code := strings.TrimPrefix(string(info.ErrorCode), "Client.")
	return &fleet.Error{
		Class: classOf(code, int(info.StatusCode)), Action: tagResources, Code: code,
		Message: fmt.Sprintf("ec2:CreateTags on %s: %s", id, aws.ToString(info.ErrorMessage)),
	}
}
