package sweep

import (
	"fmt"
	"slices"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/engine/observe"
	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
	"github.com/ngkeeper/ngkeeper/shared/internal/intent"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan"
)

// queueStalls is how long the queue of wake-ups may grow no shorter before those in it count as stuck.
const queueStalls = 3 * time.Minute

// excuseQueued takes a new WakeOverdue out of the plan, if the nodegroup lacks nothing but its turn in a queue that is moving.
func (s *sweep) excuseQueued(g *observe.Group, p *plan.Plan) {
	delete(s.late, g.Key)
	queued := p.Work(fleet.Enforce).Urgency == plan.WakeUp
	if s.Now().Sub(s.next.WakingFell) >= queueStalls || (!queued && !justWoken(g, s.Now())) {
		return
	}
	open := g.Records.Watch.Value.Findings.Open
	for i, f := range open {
		// Nor is anyone told that its size has differed for long.
		open[i].Quiet = f.Quiet || (f.Reason == plan.Drifted && f.Field == intent.FieldSize)
	}
	at := slices.IndexFunc(p.Findings, func(f plan.Finding) bool { return f.Reason == plan.WakeOverdue })
	if at < 0 || indexOf(open, p.Findings[at]) >= 0 {
		return
	}
	if p.Findings = slices.Delete(p.Findings, at, at+1); queued {
		s.late[g.Key] = true
	}
}

// reviewQueue notes how the queue of wake-ups is moving. If it makes some late, it says so once, for the whole fleet.
func (s *sweep) reviewQueue() {
	waking := 0
	for _, j := range s.work[fleet.Enforce] {
		if j.urgency == plan.WakeUp {
			waking++
		}
	}
	if waking < s.next.Waking {
		s.next.WakingFell = s.Now()
	}
	if s.next.Waking = waking; len(s.late) == 0 {
		return
	}
	s.fleetFindings = append(s.fleetFindings, plan.Finding{
		Reason: plan.WakeOverdue, Key: "queue", Cause: "queue",
		Message: fmt.Sprintf("More nodegroups are due to wake than enforce can resize in time. It is working through them, with %d still to go.", len(s.late)),
		Fix:     "Nothing now: they wake in turn. To have them all up on time, start the day earlier, or at different times for different clusters.",
	})
}

// justWoken reports whether EKS has lately accepted the nodegroup's wake-up. If that was since the sweep read the
// table, all that shows is that the nodegroup has begun updating.
func justWoken(g *observe.Group, now time.Time) bool {
	if pending := g.Records.Enforce.Value.Pending; pending != nil {
		return pending.UpdateID != "" && pending.Step.Wakes && now.Sub(pending.At) < queueStalls
	}
	return g.Nodegroup != nil && g.Nodegroup.Status == fleet.Updating && now.Sub(g.Watch(now).StatusSince) < queueStalls
}
