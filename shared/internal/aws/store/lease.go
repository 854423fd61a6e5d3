package store

import (
	"context"
	"time"
)

// leaseMargin covers the difference between two machines' clocks, and a call still on its way when a function is stopped.
const leaseMargin = 15 * time.Second

// Lease keeps other invocations of one function away from one subject.
type Lease struct {
	store *Store
	at    address
	owner string
}

// Lease takes the lease on a subject, to outlast an invocation that ends by deadline. It gives nil if another has it.
func (s *Store) Lease(ctx context.Context, subject string, deadline time.Time) (*Lease, error) {
	lease := &Lease{store: s, at: address{partition(s.writer, "leases"), subject}, owner: s.clock.Token()}
	stored := lease.at.key()
	stored["format"], stored["revision"], stored["heldUntil"] = number(format), text(lease.owner), number(deadline.Add(leaseMargin).UnixMilli())
	err := s.put(ctx, stored, "attribute_not_exists(pk) OR heldUntil < :now OR revision = :owner",
		item{":now": number(s.clock.Now().UnixMilli()), ":owner": text(lease.owner)})
	switch {
	case conditionFailed(err):
		return nil, nil
	case err != nil:
		return nil, err
	}
	return lease, nil
}

// Free gives the lease up, unless it has passed to someone else.
func (l *Lease) Free(ctx context.Context) error { return l.store.remove(ctx, l.at, l.owner) }
