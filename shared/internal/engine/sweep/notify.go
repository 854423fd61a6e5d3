package sweep

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/ngkeeper/ngkeeper/events"
	"github.com/ngkeeper/ngkeeper/shared/internal/aws/awsio"
	"github.com/ngkeeper/ngkeeper/shared/internal/aws/store"
	"github.com/ngkeeper/ngkeeper/shared/internal/engine/publish"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan"
)

const (
	// lasting is how long a finding that may pass by itself is given to do so.
	lasting = 10 * time.Minute
	// quietTime is the least time between two notifications of one cause. It exceeds one rotation.
	quietTime = 20 * time.Minute
	// mostCauses is how many notifications of one reason a sweep sends. More are merged into one.
	mostCauses = 5
)

// cause is the open findings that one fault has raised.
type cause struct {
	digest   string
	findings []publish.Placed
}

// notify tells people once of each cause that needs them.
func (s *sweep) notify(ctx context.Context) {
	now, open := s.Now(), s.openByCause()
	notified := map[string]int64{}
	for digest, at := range s.next.Notified {
		if len(open[digest]) > 0 || now.Sub(time.Unix(at, 0)) < quietTime {
			notified[digest] = at
		}
	}
	byReason := map[plan.Reason][]cause{}
	for _, digest := range slices.Sorted(maps.Keys(open)) {
		if due := news(open[digest], notified[digest], now); len(due) > 0 {
			byReason[due[0].Reason] = append(byReason[due[0].Reason], cause{digest, due})
		}
	}

	var told [][]cause
	var messages []awsio.Event
	for _, reason := range slices.Sorted(maps.Keys(byReason)) {
		each := 1
		if causes := len(byReason[reason]); causes > mostCauses {
			each = causes
		}
		for causes := range slices.Chunk(byReason[reason], each) {
			told, messages = append(told, causes), append(messages, message(causes, notified))
		}
	}
	for i, err := range s.Publish(ctx, messages...) {
		if s.fail(err); err == nil {
			for _, c := range told[i] {
				notified[c.digest] = now.Unix()
			}
		}
	}
	s.next.Notified = notified
}

// news gives the findings of one cause that people should hear of now. They last heard of it at notified, or never if 0.
func news(open []publish.Placed, notified int64, now time.Time) (untold []publish.Placed) {
	last := time.Unix(notified, 0)
	if now.Sub(last) < quietTime {
		return nil
	}
	toldOfOne, newFault := false, false
	for _, f := range open {
		switch due := dueAt(f.OpenFinding); {
		case f.Quiet || due.After(now):
		case due.Unix() <= notified:
			toldOfOne = true
		default:
			untold, newFault = append(untold, f), newFault || due.Sub(last) > spread(f.Reason)
		}
	}
	if toldOfOne && !newFault {
		return nil
	}
	return untold
}

func dueAt(f store.OpenFinding) time.Time {
	if f.Reason.NeedsPerson() {
		return f.Since
	}
	return f.Since.Add(lasting)
}

// spread is how far apart the findings that one fault raises can be. Some show only as the rotation comes to each group.
func spread(reason plan.Reason) time.Duration {
	if reason == plan.Unhealthy || aboutRead(reason) {
		return quietTime
	}
	return 5 * time.Minute
}

func message(causes []cause, notified map[string]int64) awsio.Event {
	var findings []publish.Placed
	for _, c := range causes {
		findings = append(findings, c.findings...)
	}
	id := plan.Digest(findings[0].ID, strconv.FormatInt(notified[causes[0].digest], 10))
	return awsio.NewEvent(events.TypeNotification, publish.Notification(id, findings))
}

func (s *sweep) openByCause() map[string][]publish.Placed {
	open := map[string][]publish.Placed{}
	add := func(place string, ledger store.Ledger) {
		for _, f := range ledger.Open {
			digest := plan.Digest(string(f.Reason), f.Cause)
			open[digest] = append(open[digest], publish.Placed{Place: place, OpenFinding: f})
		}
	}
	for _, g := range s.survey.Sorted() {
		add(g.Key.String(), g.Records.Watch.Value.Findings)
	}
	for _, name := range slices.Sorted(maps.Keys(s.ledgers)) {
		place := name
		if name == store.FleetSubject {
			place = "the whole fleet"
		}
		add(place, s.ledgers[name].Value)
	}
	return open
}
