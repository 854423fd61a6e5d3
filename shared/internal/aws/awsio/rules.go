package awsio

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge/types"
)

// Rules tells, for each rule of the default bus whose name has the prefix, whether it is enabled.
func (c *Client) Rules(ctx context.Context, namePrefix string) (map[string]bool, error) {
	enabled := map[string]bool{}
	for in := (&eventbridge.ListRulesInput{NamePrefix: &namePrefix}); ; {
		page, err := c.eventBridge.ListRules(ctx, in)
		if err != nil {
			return nil, plain(err)
		}
		for _, rule := range page.Rules {
			enabled[aws.ToString(rule.Name)] = rule.State != types.RuleStateDisabled
		}
		if in.NextToken = page.NextToken; aws.ToString(in.NextToken) == "" {
			return enabled, nil
		}
	}
}

// RuleTargets gives the ids of a rule's targets. A rule has five at most, so one page holds them.
func (c *Client) RuleTargets(ctx context.Context, rule string) (ids []string, err error) {
	out, err := c.eventBridge.ListTargetsByRule(ctx, &eventbridge.ListTargetsByRuleInput{Rule: &rule})
	if err != nil {
		return nil, plain(err)
	}
	for _, target := range out.Targets {
		ids = append(ids, aws.ToString(target.Id))
	}
	return ids, nil
}
