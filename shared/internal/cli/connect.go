package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/smithy-go/logging"

	"github.com/ngkeeper/ngkeeper/shared/internal/aws/awsio"
	"github.com/ngkeeper/ngkeeper/shared/internal/engine/account"
	"github.com/ngkeeper/ngkeeper/shared/internal/engine/settings"
)

// appID must differ from the functions', whose calls wake nobody.
const appID = "ngkeeper-cli"

// session is a way into one account and Region.
type session struct {
	*account.Account
	config aws.Config
	// deployed reports whether the stack's settings were found.
	deployed bool
}

// connect finds the credentials, the Region and the stack's settings.
func (a *app) connect(ctx context.Context) (*session, error) {
	cfg, err := a.awsConfig(ctx)
	if err != nil {
		return nil, err
	}
	client := awsio.New(cfg, a.Runtime)
	stack, err := stackSettings(ctx, client)
	if err != nil {
		return nil, err
	}
	return a.open(cfg, client, stack)
}

func (a *app) open(cfg aws.Config, client *awsio.Client, stack map[string]string) (*session, error) {
	chosen, err := settings.Parse(func(name string) string {
		given := a.setting(name)
		if given != "" && stack[name] != "" && strings.TrimSuffix(given, "/") != stack[name] {
			a.progress.Linef("Warning: %s is %s here, but the functions use %s.", name, given, stack[name])
		}
		return cmp.Or(given, stack[name])
	})
	if err != nil {
		return nil, err
	}
	return &session{Account: account.New(client, a.Runtime, chosen, ""), config: cfg, deployed: stack != nil}, nil
}

// setting is what this run was given for a setting, or "".
func (a *app) setting(name string) string {
	if name == settings.PrefixName && a.prefix != "" {
		return a.prefix
	}
	return a.Getenv(name)
}

// stackSettings gives nil if there is no stack.
func stackSettings(ctx context.Context, client *awsio.Client) (stack map[string]string, err error) {
	parameter, err := client.Parameter(ctx, awsio.StackParameter)
	if parameter == nil {
		return nil, err
	}
	if err := json.Unmarshal([]byte(parameter.Text), &stack); err != nil {
		return nil, fmt.Errorf("the parameter %s is not the JSON that the stack writes. Restore its last version, or delete it to use the defaults", awsio.StackParameter)
	}
	return stack, nil
}

func (a *app) warnIfNoStack(s *session) {
	if !s.deployed {
		a.progress.Linef("Warning: no ngkeeper stack was found in %s, so nothing carries out the intent yet.", s.config.Region)
	}
}

func (a *app) awsConfig(ctx context.Context) (cfg aws.Config, err error) {
	if a.AWS != nil {
		cfg = *a.AWS
	} else if cfg, err = a.loadConfig(ctx); err != nil {
		return cfg, err
	}
	cfg.AppID = appID
	if cfg.Region == "" {
		return cfg, errors.New("no Region is set. Pass --region, or set AWS_REGION")
	}
	// Asked for here, a failure is reported once, and not by every call after its retries.
	if _, err := cfg.Credentials.Retrieve(ctx); err != nil {
		return cfg, a.credentialsError(cfg, err)
	}
	return cfg, nil
}

func (a *app) loadConfig(ctx context.Context) (aws.Config, error) {
	cfg, err := config.LoadDefaultConfig(ctx,
		config.WithSharedConfigProfile(a.profile), config.WithRegion(a.region), config.WithLogger(logging.Nop{}),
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
