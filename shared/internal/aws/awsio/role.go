package awsio

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sts"
)

// AssumeRole gives cfg with a role's credentials, which renew themselves.
func AssumeRole(ctx context.Context, cfg aws.Config, role, session string) (aws.Config, error) {
	cfg.Credentials = aws.NewCredentialsCache(stscreds.NewAssumeRoleProvider(sts.NewFromConfig(cfg), role, func(o *stscreds.AssumeRoleOptions) {
		o.RoleSessionName = session
	}))
	if _, err := cfg.Credentials.Retrieve(ctx); err != nil {
		return cfg, classify("sts:AssumeRole", err)
	}
	return cfg, nil
}
