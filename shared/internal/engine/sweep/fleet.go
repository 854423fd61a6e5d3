package sweep

import (
	"context"
	"errors"
	"fmt"

	"github.com/ngkeeper/ngkeeper/shared/internal/aws/awsio"
	"github.com/ngkeeper/ngkeeper/shared/internal/aws/store"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan"
)

// DocumentsThatFit is how many documents a sweep can list and still have time for the largest fleet.
// It is less than make bench fits in, since Lambda gives drift only part of a core.
const DocumentsThatFit = 2000

// TooManyDocuments is the way out for a stack that has more than DocumentsThatFit.
const TooManyDocuments = "Cover many nodegroups with one document, using match: a sweep lists only 100 documents a second."

// reviewFleet raises and closes the findings that are about no one nodegroup or document.
func (s *sweep) reviewFleet(ctx context.Context) {
	found := s.fleetFindings
	if err := s.survey.Err; err != nil {
		finding := plan.ReadFailure(err)
		if errors.Is(err, awsio.ErrOutOfTime) {
			finding.Fix += " " + TooManyDocuments
		}
		found = append(found, finding)
	}
	if s.unreached > 0 {
		found = append(found, plan.Finding{
			Reason: plan.Unreadable, Key: "time", Cause: "time",
			Message: fmt.Sprintf("The sweep ran out of time with %d nodegroups still to read. It has kept what it learnt.", s.unreached),
			Fix:     "Nothing, if it passes: a large fleet takes several sweeps at first. If it lasts, look for throttling. " + TooManyDocuments,
		})
	}
	if s.next.Documents > DocumentsThatFit {
		found = append(found, plan.Finding{
			Reason: plan.Unreadable, Key: "documents", Cause: "documents", Fix: TooManyDocuments,
			Message: fmt.Sprintf("There are %d documents. With more than %d, sweeps can run out of time.", s.next.Documents, DocumentsThatFit),
		})
	}
	// After a failed listing the other reads were not tried, so nothing closes.
	s.commitNow(ctx, s.reviseLedger(store.FleetSubject, found, func(store.OpenFinding) bool { return s.survey.Err == nil }))
}
