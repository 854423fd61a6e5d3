// Package engine puts one of the three Lambda functions together from what it is given.
package engine

import (
	"context"
	"encoding/json"
	"log/slog"
	"time"

	"github.com/aws/aws-lambda-go/lambdacontext"
	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ngkeeper/ngkeeper/shared/internal/aws/awsio"
	"github.com/ngkeeper/ngkeeper/shared/internal/engine/account"
	"github.com/ngkeeper/ngkeeper/shared/internal/engine/clock"
	"github.com/ngkeeper/ngkeeper/shared/internal/engine/reconcile"
	"github.com/ngkeeper/ngkeeper/shared/internal/engine/settings"
	"github.com/ngkeeper/ngkeeper/shared/internal/engine/sweep"
	"github.com/ngkeeper/ngkeeper/shared/internal/engine/trigger"
	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
)

const (
	// Timeout is the stack's timeout for each function. It stands in where an invocation has no deadline.
	Timeout = time.Minute
	// windDown is the end of an invocation, kept for storing and publishing.
	windDown = 15 * time.Second
	// appID marks the functions' calls in CloudTrail, so that their own writes wake nobody.
	appID = "ngkeeper"
)

// Handler is one instance of a function. As in Lambda, it handles one event at a time.
type Handler struct {
	function fleet.Function
	acct     *account.Account
	log      *slog.Logger
}

// New makes the function's clients. It calls nobody.
func New(function fleet.Function, stack settings.Settings, cfg aws.Config, runtime clock.Runtime, log *slog.Logger) *Handler {
	cfg.AppID = appID
	client := awsio.New(cfg, runtime)
	return &Handler{
		function: function, log: log.With("function", function),
		acct: account.New(client, runtime, stack, function),
	}
}

// Handle handles one EventBridge event.
func (h *Handler) Handle(ctx context.Context, payload json.RawMessage) error {
	log := h.log
	if invocation, ok := lambdacontext.FromContext(ctx); ok {
		log = log.With("requestId", invocation.AwsRequestID)
	}
	err := h.handle(ctx, log, payload)
	if err != nil {
		log.ErrorContext(ctx, "failed", "cause", err.Error())
	}
	return err
}

func (h *Handler) handle(ctx context.Context, log *slog.Logger, payload []byte) error {
	t, err := trigger.Parse(payload, h.acct.Settings.Prefix)
	if err != nil {
		return err
	}
	log = log.With("trigger", t.Name)
	if why := h.ignores(t); why != "" {
		log.InfoContext(ctx, "ignored", "cause", why)
		return nil
	}

	left := Timeout
	if deadline, ok := ctx.Deadline(); ok {
		left = time.Until(deadline)
	}
	now := h.acct.Now()
	deadline := now.Add(left)
	// A longer timeout gives a longer lease and no more work: a sweep must end before the next one starts.
	ctx = awsio.Until(ctx, now.Add(min(left, Timeout)-min(windDown, left/2)))
	if h.function == fleet.Drift {
		return sweep.Run(ctx, h.acct, log, deadline)
	}
	return reconcile.Run(ctx, h.acct, log, h.function, t, deadline)
}

func (h *Handler) ignores(t trigger.Trigger) string {
	switch {
	case t.Ignored != "":
		return t.Ignored
	case t.Sweep != (h.function == fleet.Drift), t.Function != "" && t.Function != h.function:
		return "it is for another function"
	}
	return ""
}
