package demo

import (
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/cli/edit"
	"github.com/ngkeeper/ngkeeper/shared/internal/cli/preview"
	"github.com/ngkeeper/ngkeeper/shared/internal/intent"
)

func night(s *story) {
	s.cluster, s.clock = "dev", func(at time.Time) string { return at.Format("15:04") }
	s.begin("web", "Dev nodes run all night for nobody (times of day, in this story)")
	s.must(s.AddGroup(s.spec(2, 6, 10)))
	s.save("sleep: {timezone: UTC, awake: Mon-Fri 07:00-20:00}")
	s.pass(2 * time.Minute)
	s.goTo(20)
	s.pass(2 * time.Minute)
	s.goTo(22)
	s.play("a person", "runs ngkeeper wake dev --for 1h", s.wake(time.Hour))
	s.pass(2 * time.Minute)
	s.goTo(23)
	s.pass(2 * time.Minute)
	s.goTo(7)
	s.pass(5 * time.Minute)
	s.end()
}

// goTo skips to the next time that the clock shows the hour.
func (s *story) goTo(hour int) {
	next := s.Now().Truncate(24 * time.Hour).Add(time.Duration(hour) * time.Hour)
	if next.Before(s.Now()) {
		next = next.AddDate(0, 0, 1)
	}
	s.Advance(next.Sub(s.Now()))
}

// wake saves what the command would.
func (s *story) wake(length time.Duration) error {
	edits, err := edit.Override{Until: s.Now().Add(length)}.Edits(intent.Set{}, preview.Target{Cluster: s.cluster}, nil, s.Now())
	if err != nil {
		return err
	}
	return edit.Write(s.ctx, s.Reader("demo"), edits[0])
}
