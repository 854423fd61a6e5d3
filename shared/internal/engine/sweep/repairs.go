package sweep

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/ngkeeper/ngkeeper/events"
	"github.com/ngkeeper/ngkeeper/shared/internal/aws/awsio"
	"github.com/ngkeeper/ngkeeper/shared/internal/aws/store"
	"github.com/ngkeeper/ngkeeper/shared/internal/engine/observe"
	"github.com/ngkeeper/ngkeeper/shared/internal/engine/publish"
	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan"
)

const (
	// repairLimit keeps a function busy until the next request, although part of each is done by the time it arrives.
	repairLimit = 750
	// repairsInTurn of those go round everything that has work, whatever its urgency, so that nothing starves.
	repairsInTurn = 10
	// denialLasts is how long a function's denial counts without being met again.
	denialLasts = 3 * time.Minute
)

type job struct {
	key     fleet.Key
	urgency plan.Urgency
}

var writers = []fleet.Function{fleet.Apply, fleet.Enforce}

func addWork(work map[fleet.Function][]job, key fleet.Key, p *plan.Plan) {
	for _, function := range writers {
		if urgency := p.Work(function).Urgency; urgency > plan.Nothing {
			work[function] = append(work[function], job{key, urgency})
		}
	}
}

// askEarly asks for the writes that are known so far, before the sweep has confirmed that they are needed.
func (s *sweep) askEarly(ctx context.Context, unconfirmed map[fleet.Function][]job) {
	for _, function := range writers {
		jobs := slices.Concat(unconfirmed[function], s.work[function])
		s.deferDenied(ctx, function, jobs)
		s.ask(ctx, function, slices.DeleteFunc(jobs, func(j job) bool { return store.PriorityOf(j.urgency) == store.Deferred }))
	}
}

func (s *sweep) askForRepairs(ctx context.Context) {
	for _, function := range writers {
		jobs := s.work[function]
		if denial := s.deferDenied(ctx, function, jobs); denial != nil {
			s.fleetFindings = append(s.fleetFindings, denialFinding(function, *denial))
		}
		if len(jobs) == 0 {
			jobs = s.jobFromNotes(ctx, function)
		}
		s.ask(ctx, function, jobs)
	}
}

// ask sends a function as many of the jobs as it has not been sent yet, and has room for.
func (s *sweep) ask(ctx context.Context, function fleet.Function, jobs []job) {
	asked := s.asked[function]
	jobs = slices.DeleteFunc(jobs, func(j job) bool { return slices.Contains(asked, j.key) })
	if len(jobs) == 0 || len(asked) == repairLimit {
		return
	}
	chosen, next := choose(jobs, s.next.LastRepair[function], repairLimit-len(asked))
	var keys []fleet.Key
	count := map[store.Priority]int{}
	for _, j := range chosen {
		keys = append(keys, j.key)
		count[store.PriorityOf(j.urgency)]++
	}
	request := publish.Repair(function, keys, fmt.Sprint(s.Now().Format(time.RFC3339Nano), len(asked)))
	request.Urgent, request.Deferred = count[store.Urgent], count[store.Deferred]
	s.log.InfoContext(ctx, events.TypeRepairRequested, "of", function, "asked", len(keys), "waiting", len(jobs)-len(keys))
	if err := s.Publish(ctx, awsio.NewEvent(events.TypeRepairRequested, request))[0]; err != nil {
		s.fail(err)
		return
	}
	last := map[fleet.Function]fleet.Key{}
	maps.Copy(last, s.next.LastRepair)
	s.asked[function], last[function], s.next.LastRepair = append(asked, keys...), next, last
}

// jobFromNotes gives a job if the function has notes, which an instance that died or ran out of time leaves behind.
// One job is enough, since any invocation takes up all the notes.
func (s *sweep) jobFromNotes(ctx context.Context, function fleet.Function) []job {
	notes, err := s.Store.Notes(ctx, function, true)
	if s.fail(err); len(notes) == 0 {
		return nil
	}
	groups := s.survey.Sorted()
	for _, note := range notes {
		at := slices.IndexFunc(groups, func(g *observe.Group) bool {
			return g.Key.Cluster == note.Cluster || slices.Contains(note.Nodegroups, g.Key) ||
				(g.ASG() != nil && slices.Contains(note.ASGs, g.ASG().Name))
		})
		if at >= 0 {
			return []job{{groups[at].Key, plan.Bookkeeping}}
		}
	}
	return nil
}

// deferDenied puts last the jobs in which the function was lately denied a call. It gives that denial, if there are any.
func (s *sweep) deferDenied(ctx context.Context, function fleet.Function, jobs []job) (met *store.Denial) {
	if len(jobs) == 0 {
		return nil
	}
	denial, err := s.Store.Denial(ctx, function)
	if s.fail(err); s.Now().Sub(denial.At) > denialLasts {
		return nil
	}
	for i := range jobs {
		if slices.Contains(denial.Nodegroups, jobs[i].key) {
			jobs[i].urgency, met = min(jobs[i].urgency, plan.Retry), &denial
		}
	}
	return met
}

func denialFinding(function fleet.Function, denial store.Denial) plan.Finding {
	finding := plan.ReadFailure(&fleet.Error{Class: fleet.Denied, Action: denial.Action, Code: denial.Code, Message: denial.Message})
	finding.Key = string(function) + " " + finding.Key
	finding.Message = fmt.Sprintf("%s was denied a call while it worked on %s. %s", function, denial.Nodegroups[0], finding.Message)
	return finding
}

// choose picks up to limit jobs to ask for, the most urgent first, and says where the next sweep's turn goes on.
func choose(jobs []job, last fleet.Key, limit int) (chosen []job, next fleet.Key) {
	mostUrgent := func(a, b job) int { return cmp.Compare(b.urgency, a.urgency) }
	slices.SortFunc(jobs, func(a, b job) int { return a.key.Compare(b.key) })
	jobs = turn(jobs, last, len(jobs), func(j job, last fleet.Key) int { return j.key.Compare(last) })
	inTurn := min(repairsInTurn, limit, len(jobs))
	next = jobs[inTurn-1].key

	slices.SortStableFunc(jobs[inTurn:], mostUrgent)
	jobs = jobs[:min(limit, len(jobs))]
	slices.SortStableFunc(jobs, mostUrgent)
	return jobs, next
}
