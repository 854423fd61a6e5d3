package store

import (
	"context"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
)

// Denial is a call that apply or enforce was last denied while it worked on the sweep's request. The sweep has a role
// of its own, so it would not otherwise know. A denied write to a nodegroup is in that nodegroup's memory instead.
type Denial struct {
	At         time.Time   `json:"at"`
	Action     string      `json:"action"`
	Code       string      `json:"code"`
	Message    string      `json:"message"`
	Nodegroups []fleet.Key `json:"nodegroups"`
}

func denialAddress(function fleet.Function) address {
	return address{partition(function, "denied"), "last"}
}

// Denial reads a function's last denial. It is zero if there is none.
func (s *Store) Denial(ctx context.Context, function fleet.Function) (Denial, error) {
	record, err := get[Denial](ctx, s, denialAddress(function))
	return record.Value, err
}

// SaveDenial stores the writer's last denial.
func (s *Store) SaveDenial(ctx context.Context, denial Denial) error {
	return s.put(ctx, encode(denialAddress(s.writer), denial, s.clock.Token(), s.expiryIf(true)), "", nil)
}
