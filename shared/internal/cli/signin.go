package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/smithy-go/logging"

	"github.com/ngkeeper/ngkeeper/shared/internal/aws/awsio"
	"github.com/ngkeeper/ngkeeper/shared/internal/cli/intentdir"
)

// appID must differ from the functions', whose calls wake nobody.
const appID = "ngkeeper-cli"

// awsConfig finds the credentials and the Region. For a directory with an ngkeeper.yaml, they are its account's or none.
func (a *app) awsConfig(ctx context.Context) (aws.Config, error) {
	switch {
	case a.account == nil && a.role != "":
		return aws.Config{}, errors.New("--role needs a directory whose " + intentdir.AccountFile + " names the account. Use --profile instead")
	case a.account == nil:
		return a.profileConfig(ctx, a.region)
	case a.region != "" && a.region != a.account.Region:
		return aws.Config{}, fmt.Errorf("--region is %s, but %s says %s. Leave out --region", a.region, intentdir.AccountFile, a.account.Region)
	}
	cfg, err := a.profileConfig(ctx, a.account.Region)
	if err != nil {
		return cfg, err
	}
	cfg.Region = a.account.Region
	caller, err := identify(ctx, cfg)
	if err != nil {
		return cfg, err
	}
	if role := a.roleToAssume(caller); role != "" {
		// CloudTrail then shows who it was. A session's name holds 64 characters.
		if cfg, err = awsio.AssumeRole(ctx, cfg, role, fmt.Sprintf("%.64s", "ngkeeper-"+path.Base(caller.Resource))); err != nil {
			return cfg, err
		}
		if caller, err = identify(ctx, cfg); err != nil {
			return cfg, err
		}
	}
	if caller.AccountID != a.account.ID {
		return cfg, fmt.Errorf("%s says account %s, but you are %s. Use that account's credentials, or give the file a role or a profile",
			intentdir.AccountFile, a.account.ID, caller)
	}
	return cfg, nil
}

func identify(ctx context.Context, cfg aws.Config) (arn.ARN, error) {
	caller, err := awsio.Caller(ctx, cfg)
	if err != nil {
		return arn.ARN{}, err
	}
	return arn.Parse(caller)
}

// roleToAssume gives "" if there is no role, or the caller has it already: few roles trust themselves.
func (a *app) roleToAssume(caller arn.ARN) string {
	role := a.account.Role
	if a.role != "" {
		role = arn.ARN{Partition: caller.Partition, Service: "iam", AccountID: a.account.ID, Resource: "role/" + a.role}.String()
	}
	if caller.AccountID == a.account.ID && strings.HasPrefix(caller.Resource, "assumed-role/"+path.Base(role)+"/") {
		return ""
	}
	return role
}

// chosenProfile is "" where the SDK is left to choose. --role sets the file's aside, since a pipeline has no profiles.
func (a *app) chosenProfile() string {
	if a.account == nil || a.role != "" {
		return a.profile
	}
	return cmp.Or(a.profile, a.account.Profile)
}

// profileConfig loads each profile once, so that many accounts need one MFA code.
func (a *app) profileConfig(ctx context.Context, region string) (cfg aws.Config, err error) {
	cfg, loaded := a.profiles[a.chosenProfile()]
	switch {
	case loaded:
	case a.AWS != nil:
		cfg = *a.AWS
	default:
		if cfg, err = a.loadConfig(ctx, region); err != nil {
			return cfg, err
		}
	}
	cfg.AppID = appID
	if cfg.Region == "" {
		return cfg, errors.New("no Region is set. Pass --region, or set AWS_REGION")
	}
	a.profiles[a.chosenProfile()] = cfg
	// Asked for here, a failure is reported once, and not by every call after its retries.
	if _, err := cfg.Credentials.Retrieve(ctx); err != nil {
		return cfg, a.credentialsError(cfg, err)
	}
	return cfg, nil
}

func (a *app) loadConfig(ctx context.Context, region string) (aws.Config, error) {
	cfg, err := config.LoadDefaultConfig(ctx,
		config.WithSharedConfigProfile(a.chosenProfile()), config.WithRegion(region), config.WithLogger(logging.Nop{}),
		config.WithHTTPClient(awshttp.NewBuildableClient().WithTimeout(awsio.AttemptTimeout)),
		config.WithAssumeRoleCredentialOptions(func(o *stscreds.AssumeRoleOptions) {
			o.TokenProvider = func() (string, error) {
				if !a.StdinIsTerminal {
					return "", errors.New("the profile needs an MFA code, and there is no terminal to ask on")
				}
				return a.ask(ctx, "MFA code: ")
			}
		}))
	if missing, ok := errors.AsType[config.SharedConfigProfileNotExistError](err); ok {
		return cfg, fmt.Errorf("there is no AWS profile %q. See those you have with: aws configure list-profiles", missing.Profile)
	}
	return cfg, err
}
