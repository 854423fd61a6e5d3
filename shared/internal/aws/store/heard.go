package store

import (
	"context"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
)

// heardRefresh spaces the writes that a busy account causes.
const heardRefresh = 10 * time.Minute

// Heard is a recent event that came through CloudTrail, which shows that a trail was logging.
type Heard struct {
	At    time.Time `json:"at"`
	Event string    `json:"event"`
}

var heardAddress = address{partition(fleet.Apply, "heard"), "cloudtrail"}

// Heard reads the last event noted.
func (s *Store) Heard(ctx context.Context) (Record[Heard], error) {
	return get[Heard](ctx, s, heardAddress)
}

// NoteHeard notes an event, unless a recent one is noted already. Only apply may call it.
func (s *Store) NoteHeard(ctx context.Context, event string) error {
	record, err := s.Heard(ctx)
	if err != nil || s.clock.Now().Sub(record.Value.At) < heardRefresh {
		return err
	}
	return replace(ctx, s, heardAddress, &record, Heard{At: s.clock.Now(), Event: event}, time.Time{})
}
