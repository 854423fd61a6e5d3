// Package handler starts ngkeeper's Lambda functions. Each is set up by its environment alone, and none returns.
package handler

import (
	"context"
	"errors"
	"log/slog"
	"os"

	"github.com/aws/aws-lambda-go/lambda"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"

	"github.com/ngkeeper/ngkeeper/shared/internal/aws/awsio"
	"github.com/ngkeeper/ngkeeper/shared/internal/engine"
	"github.com/ngkeeper/ngkeeper/shared/internal/engine/clock"
	"github.com/ngkeeper/ngkeeper/shared/internal/engine/settings"
	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
)

// Apply runs the function that sets processes, tags and the on-demand share of Auto Scaling groups.
func Apply() { start(fleet.Apply) }

// Enforce runs the function that sets the sizes of nodegroups through EKS.
func Enforce() { start(fleet.Enforce) }

// Drift runs the function that sweeps the fleet, announces findings and asks the other two for repairs.
func Drift() { start(fleet.Drift) }

func start(name fleet.Function) {
	log := slog.New(slog.NewJSONHandler(os.Stdout, nil))
	stack, settingsErr := settings.Parse(os.Getenv)
	cfg, err := config.LoadDefaultConfig(context.Background(), config.WithHTTPClient(awshttp.NewBuildableClient().WithTimeout(awsio.AttemptTimeout)))
	if err == nil && cfg.Region == "" {
		err = errors.New("AWS_REGION is not set. Set it to the Region of the nodegroups")
	}
	if err = errors.Join(settingsErr, err); err != nil {
		log.Error("cannot start", "function", name, "cause", err.Error())
		os.Exit(1)
	}
	lambda.Start(engine.New(name, stack, cfg, clock.Real(), log).Handle)
}
