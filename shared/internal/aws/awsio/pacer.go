package awsio

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/aws/smithy-go/middleware"
	"golang.org/x/time/rate"

	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
)

const firstBackoff, longestBackoff = 250 * time.Millisecond, 8 * time.Second

// errGivenUp ends a call's attempts. The caller gets the last attempt's error instead.
var errGivenUp = errors.New("too many attempts have failed")

// ErrOutOfTime is the cause of a call that was not started, because of Until.
var ErrOutOfTime = errors.New("there was no time left to make the call")

type untilKey struct{}

// Until returns a context in which no call to EKS, Auto Scaling or SSM starts after the time, on the client's clock.
// The table and the bus stay open, so that what was learnt can be kept. An earlier limit in ctx stays in force.
func Until(ctx context.Context, limit time.Time) context.Context {
	if earlier, ok := ctx.Value(untilKey{}).(time.Time); ok && earlier.Before(limit) {
		return ctx
	}
	return context.WithValue(ctx, untilKey{}, limit)
}

func withoutUntil(ctx context.Context) context.Context {
	return context.WithValue(ctx, untilKey{}, nil)
}

// OutOfTime reports whether the limit that Until set has passed.
func (c *Client) OutOfTime(ctx context.Context) bool { return past(ctx, c.clock.Now()) }

func past(ctx context.Context, t time.Time) bool {
	limit, ok := ctx.Value(untilKey{}).(time.Time)
	return ok && t.After(limit)
}

// pacer spaces one service's attempts, retries included, and gives their errors a class.
type pacer struct {
	Clock
	service string
	limiter *rate.Limiter
	// waiting, if set, hears of a call that throttling holds up.
	waiting func()
}

// install runs once for each call, so its variables follow that call's attempts.
func (p *pacer) install(stack *middleware.Stack) error {
	action := p.service + ":" + stack.ID()
	var attempts, throttled int
	var last, uncertain *fleet.Error

	attempt := middleware.FinalizeMiddlewareFunc("ngkeeperPace", func(ctx context.Context, in middleware.FinalizeInput, next middleware.FinalizeHandler) (out middleware.FinalizeOutput, meta middleware.Metadata, err error) {
		if attempts-throttled == maxAttempts {
			return out, meta, errGivenUp // Only throttling is worth more attempts than this.
		}
		if err := p.wait(ctx, attempts); err != nil {
			if last == nil {
				last = &fleet.Error{Class: fleet.Busy, Action: action, Message: err.Error(), Cause: err}
			}
			return out, meta, err
		}
		attempts++
		if out, meta, err = next.HandleFinalize(ctx, in); err != nil {
			if last = classify(action, err); last.Class == fleet.Broken && !isRead(stack.ID()) {
				uncertain = last
			}
			if isThrottling(err) {
				if throttled++; throttled == 2 && p.waiting != nil {
					p.waiting()
				}
			}
		}
		return out, meta, err
	})
	whole := middleware.InitializeMiddlewareFunc("ngkeeperClassify", func(ctx context.Context, in middleware.InitializeInput, next middleware.InitializeHandler) (out middleware.InitializeOutput, meta middleware.Metadata, err error) {
		switch out, meta, err = next.HandleInitialize(ctx, in); {
		case err == nil:
		case uncertain != nil:
			err = uncertain // A refused retry does not show that the attempt before it failed.
		case last != nil:
			err = last
		default:
			err = classify(action, err)
		}
		return out, meta, err
	})
	return errors.Join(stack.Finalize.Insert(attempt, "Retry", middleware.After), stack.Initialize.Add(whole, middleware.Before))
}

// wait backs off after failed attempts, then waits for the rate limit.
func (p *pacer) wait(ctx context.Context, failed int) error {
	now := p.Now()
	start := now
	if failed > 0 {
		start = now.Add(p.Jitter(min(firstBackoff<<min(failed-1, 10), longestBackoff)))
	}
	if p.limiter.Limit() != rate.Inf {
		// A call that cannot start in time must not take a turn: the instance's next invocation would wait for it.
		if limit, ok := ctx.Value(untilKey{}).(time.Time); ok && (start.After(limit) || p.limiter.TokensAt(limit) < 1) {
			return ErrOutOfTime
		}
		if turn := now.Add(p.limiter.ReserveN(now, 1).DelayFrom(now)); turn.After(start) {
			start = turn
		}
		if past(ctx, start) {
			return ErrOutOfTime
		}
	}
	if start.After(now) {
		return p.Sleep(ctx, start.Sub(now))
	}
	return ctx.Err()
}

func isRead(operation string) bool {
	return operation == "Query" || strings.HasPrefix(operation, "Get") || strings.HasPrefix(operation, "List") || strings.HasPrefix(operation, "Describe")
}
