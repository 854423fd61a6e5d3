package main

import (
	"testing"
	"time"

	"github.com/ngkeeper/ngkeeper/events"
	"github.com/ngkeeper/ngkeeper/shared/internal/e2e/soak/judge"
	"github.com/ngkeeper/ngkeeper/shared/internal/e2e/soak/model"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
)

// nights is asleep from 20:00 until 07:00.
var nights = &model.Sleep{WakesAt: 7 * time.Hour, EndsAt: 20 * time.Hour}

// until moves on to the next time that the clock shows the hour, and lets ngkeeper finish what that brings.
func (s script) until(hour time.Duration) {
	s.Advance(s.Now().Add(-hour * time.Hour).Truncate(day).Add(day + hour*time.Hour).Sub(s.Now()))
	s.minutes(3)
}

// asleep is a script in which prod/web has just gone to sleep from 1/6/10.
func asleep(t *testing.T) script {
	s := newScript(t)
	must(s.AddGroup(web(6, 10)))
	s.put("prod/web", model.Document{Sleep: nights})
	s.minutes(1)
	s.until(20)
	s.wantSizes("0/0/1")
	return s
}

func TestANightOnTimeRaisesNoFinding(t *testing.T) {
	s := asleep(t)
	s.until(7)
	s.wantSizes("1/6/10")
	s.wantPublished(0, events.TypeDriftDetected, "")
	s.end()
}

func TestTakingOffTheTagDoesNotLoseAResizeThatIsUnderWay(t *testing.T) {
	s := newScript(t)
	must(s.AddGroup(web(2, 10)))
	s.judge.TagMeddled(s.Groups()[0].ARN, "yes")
	must(s.TagASG("console", "prod", "web", judge.AwakeTag, awssim.Tag{Value: "yes"}))
	s.put("prod/web", model.Document{Size: model.Size{Desired: new(5)}})
	s.minutes(3)
	s.wantPublished(1, events.TypeChangeApplied, "size.desired")
	s.end()
}
