package reconcile

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ngkeeper/ngkeeper/shared/internal/aws/store"
	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
)

// faults is what has gone wrong in one invocation. Only the invocation's own goroutine uses it.
type faults struct {
	// failures fail the invocation.
	failures []error
	// denied counts the calls that were denied, and denial is what the sweep should hear of them.
	denied int
	denial store.Denial
}

// triage logs what a later sweep will deal with, and keeps the rest to fail the invocation with.
func (r *run) triage(ctx context.Context, subject string, errs ...error) {
	for _, err := range errs {
		switch {
		case err == nil:
		case reportableDenial(err):
			r.denied++
			r.log.WarnContext(ctx, "denied", "subject", subject, "cause", err.Error())
		case fleet.Is(err, fleet.Busy), fleet.Is(err, fleet.NewerFormat):
			r.log.WarnContext(ctx, "left for a later sweep", "subject", subject, "cause", err.Error())
		default:
			r.failures = append(r.failures, fmt.Errorf("%s: %w", subject, err))
		}
	}
}

// reportableDenial reports whether err is a denial that can become a finding. Without the table, none can.
func reportableDenial(err error) bool {
	return fleet.Is(err, fleet.Denied) && !strings.HasPrefix(fleet.AsError(err).Action, "dynamodb:")
}

// noteDenial keeps a denial among errs for the sweep, which asked for this nodegroup and so could read it itself.
func (r *run) noteDenial(key fleet.Key, errs []error) {
	at := slices.IndexFunc(errs, reportableDenial)
	if at < 0 || len(r.denial.Nodegroups) >= mostDenied {
		return
	}
	if r.denial.Action == "" {
		cause := fleet.AsError(errs[at])
		r.denial.Action, r.denial.Code, r.denial.Message = cause.Action, cause.Code, cause.Message
	}
	r.denial.At, r.denial.Nodegroups = r.Now(), append(r.denial.Nodegroups, key)
}

// mostDenied keeps the record of a denial within the size of an item, with the longest names.
const mostDenied = 1000
