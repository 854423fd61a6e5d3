package sweep

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/ngkeeper/ngkeeper/events"
	"github.com/ngkeeper/ngkeeper/shared/internal/aws/awsio"
	"github.com/ngkeeper/ngkeeper/shared/internal/engine/publish"
	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan"
)

const (
	// repairLimit is about what one invocation can do within the rate limits.
	repairLimit = 50
	// repairsInTurn of those go round everything that has work, whatever its urgency, so that nothing starves.
	repairsInTurn = 5
)

type job struct {
	key     fleet.Key
	urgency plan.Urgency
}

var writers = []fleet.Function{fleet.Apply, fleet.Enforce}

func (s *sweep) noteWork(key fleet.Key, p *plan.Plan) {
	for _, function := range writers {
		if urgency := p.Work(function).Urgency; urgency > plan.Nothing {
			s.work[function] = append(s.work[function], job{key, urgency})
		}
	}
}

func (s *sweep) askForRepairs(ctx context.Context) {
	var requests []awsio.Event
	last := map[fleet.Function]fleet.Key{}
	maps.Copy(last, s.next.LastRepair)
	for _, function := range writers {
		if jobs := s.work[function]; len(jobs) > 0 {
			var keys []fleet.Key
			keys, last[function] = choose(jobs, last[function])
			s.log.InfoContext(ctx, events.TypeRepairRequested, "of", function, "asked", len(keys), "waiting", len(jobs)-len(keys))
			requests = append(requests, awsio.NewEvent(events.TypeRepairRequested, publish.Repair(function, keys, s.Now().Format(time.RFC3339Nano))))
		}
	}
	s.next.LastRepair = last
	for _, err := range s.Publish(ctx, requests...) {
		s.fail(err)
	}
}

// choose picks the jobs to ask for, the most urgent first, and says where the next sweep's turn goes on.
func choose(jobs []job, last fleet.Key) (keys []fleet.Key, next fleet.Key) {
	mostUrgent := func(a, b job) int { return cmp.Compare(b.urgency, a.urgency) }
	slices.SortFunc(jobs, func(a, b job) int { return a.key.Compare(b.key) })
	jobs = turn(jobs, last, len(jobs), func(j job, last fleet.Key) int { return j.key.Compare(last) })
	inTurn := min(repairsInTurn, len(jobs))
	next = jobs[inTurn-1].key

	slices.SortStableFunc(jobs[inTurn:], mostUrgent)
	jobs = jobs[:min(repairLimit, len(jobs))]
	slices.SortStableFunc(jobs, mostUrgent)
	for _, j := range jobs {
		keys = append(keys, j.key)
	}
	return keys, next
}
