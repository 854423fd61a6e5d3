package main

import (
	"testing"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/e2e/soak/judge"
	"github.com/ngkeeper/ngkeeper/shared/internal/e2e/soak/model"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
)

var selfManaged = &model.Match{Kind: model.SelfManaged}

// newPlainScript has prod/web as a self-managed group at 1/6/10.
func newPlainScript(t *testing.T) script {
	s := script{newTrial(1, awssim.FirstReadings(), judge.Stack{SelfManaged: true}, false), t}
	s.addSelfManaged(web(6, 10))
	return s
}

func TestALowerMaxOnASelfManagedGroupNeedsConsent(t *testing.T) {
	s := newPlainScript(t)
	for _, doc := range []model.Document{
		{Match: selfManaged, Size: model.Size{Max: new(4)}},
		{Match: selfManaged, Size: model.Size{Max: new(4), ShrinkFrom: new(model.Ceiling(5))}},
		{Match: everything, Size: model.Size{Max: new(3), ShrinkFrom: anySize}},
	} {
		s.put("prod/plain", doc)
		s.minutes(2)
		s.wantSizes("1/6/10")
	}
	s.put("prod/plain", model.Document{Match: selfManaged, Size: model.Size{Max: new(2), ShrinkFrom: anySize}})
	s.minutes(2)
	s.wantSizes("1/2/2")
	s.end()
}

func TestAGroupThatOptsOutInTheNightIsNotWrittenTo(t *testing.T) {
	s := newPlainScript(t)
	s.put("prod/plain", model.Document{Match: selfManaged, Sleep: nights})
	s.until(20)
	s.wantSizes("0/0/0")
	s.judge.JoinTagChanged(s.web().ARN)
	must(s.UntagASG("console", "prod", "web", judge.JoinTag))
	s.until(7)
	s.wantSizes("0/0/0")
	s.end()
}

func TestTheSweepHasANoteAboutASelfManagedGroupTakenUp(t *testing.T) {
	s := newPlainScript(t)
	s.put("prod/plain", model.Document{Match: selfManaged, Size: model.Size{Max: new(10)}})
	s.minutes(2)
	s.resizeWeb(1, 7, 10)
	event := s.dueFor("enforce")[0]
	s.spoil = func(c *awssim.Call) awssim.Fault {
		if c.Operation == "DeleteItem" { // The lease stays held.
			s.fault("killed", c)
			s.current().kill()
		}
		return awssim.Fault{}
	}
	s.deliver(event)
	s.deliver(event)
	s.end()
}

func TestAnEditBetweenTwoStopsDoesNotStartAGroup(t *testing.T) {
	s := newPlainScript(t)
	doc := model.Document{Match: selfManaged, Size: model.Size{Min: new(1), Max: new(10)}}
	s.put("prod/plain", doc)
	s.minutes(2)
	s.Advance(2 * time.Hour)
	s.resizeWeb(0, 0, 0)
	s.minutes(2)
	s.resizeWeb(0, 5, 6)
	must(s.StartRefresh("web", 3*time.Hour))
	doc.Note = "edited while it runs"
	s.put("prod/plain", doc)
	s.minutes(2)
	s.Advance(2 * time.Hour)
	s.resizeWeb(0, 0, 0)
	s.Advance(2 * time.Hour)
	s.end()
	s.wantSizes("0/0/0")
}

func TestAGroupThatOptsBackInGetsTheSizesInItsTag(t *testing.T) {
	s := newPlainScript(t)
	s.put("prod/plain", model.Document{Match: selfManaged, Sleep: nights})
	s.minutes(1)
	s.once("UpdateAutoScalingGroup", func() awssim.Fault {
		s.judge.JoinTagChanged(s.web().ARN)
		must(s.UntagASG("console", "prod", "web", judge.JoinTag))
		return awssim.Fault{}
	})
	s.until(20)
	s.wantSizes("0/0/0")
	s.resizeWeb(0, 2, 4)
	s.until(7)
	s.judge.JoinTagChanged(s.web().ARN)
	must(s.TagASG("console", "prod", "web", judge.JoinTag, awssim.Tag{Value: judge.Home}))
	s.end()
	s.wantSizes("1/6/10")
}
