package main

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/e2e/soak/judge"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
)

const (
	// mostSweeps is how many sweeps may have work, once everything holds still. As many again may retry what AWS refuses.
	mostSweeps = 8
	// longestPause is the longest that a failed or contested repair is put off.
	longestPause = time.Hour
	// movingWaits is the longest that a change of bounds waits for instances to start or end.
	movingWaits = 10 * time.Minute
	// removalShows is how long a tag that is put back looks like a stale read of the one that was removed.
	removalShows = 5 * time.Minute
	// longestCopyLag is the longest that EKS takes to copy the live sizes.
	longestCopyLag = 31 * time.Minute
)

// settle stops the faults, lets the world come to rest and has the judge check how it ends.
func (t *trial) settle() *judge.Violation {
	t.spoil, t.circumstances.Retried = nil, false
	t.tell("the faults stop")
	t.TakeFailures()
	reasons, violation := t.sweepToSilence()
	for _, reason := range reasons {
		t.tally[counter{findings, reason}]++
	}
	switch {
	case violation != nil:
	case slices.ContainsFunc([]string{"UpdateFailed", "Contested", judge.UpdateUnread, judge.WakeHeld}, func(r string) bool { return slices.Contains(reasons, r) }):
		// The repair is only put off, so it must come.
		t.Advance(longestPause)
		t.circumstances.Retried = true
		_, violation = t.sweepToSilence()
	default:
		violation = t.staysSilent()
	}
	if failures := t.TakeFailures(); len(failures) > 0 && t.circumstances.Denied == "" {
		violation = cmp.Or(violation, notSilent("an invocation failed with no fault: %v", failures[0]))
	}
	return cmp.Or(t.judge.Violation, violation)
}

func notSilent(format string, args ...any) *judge.Violation {
	return &judge.Violation{Rule: judge.NotSilent, Detail: fmt.Sprintf(format, args...)}
}

// sweepToSilence gives the reasons of the findings that stay open.
func (t *trial) sweepToSilence() (reasons []string, _ *judge.Violation) {
	moving := func(g awssim.Group) bool { return g.ASG.Pending+g.ASG.Draining > 0 }
	accepted := func(c awssim.Call) bool { return judge.WritesGroup(&c) && c.ErrorCode == "" }
	// A change of bounds waits a while for instances that never finish starting, so silence counts only after that.
	for round, edges := 0, 0; round < mostSweeps+min(edges, mostSweeps); round++ {
		edge, from := t.nextEdge(), t.CallCount()
		if violation := t.sweepUntilSilent(); violation != nil {
			return nil, violation
		}
		waited := round > 0 && t.Now().Before(edge) && !slices.ContainsFunc(t.CallsSince(from), accepted)
		if waited || !slices.ContainsFunc(t.judge.Groups(), moving) {
			return t.judge.Outcome(t.circumstances)
		}
		if !t.Now().Before(edge) {
			edges++ // The timetable has brought new work.
		}
		t.Advance(min(movingWaits, t.nextEdge().Sub(t.Now())-time.Minute))
	}
	return nil, notSilent("each wait for the instances ends in another write")
}

func (t *trial) sweepUntilSilent() *judge.Violation {
	t.waitForStillness()
	edge := t.nextEdge()
	// Each sweep describes one of so few nodegroups, so silence means something only when drift has been round.
	for silent, worked, retried := 0, 0, 0; t.judge.Violation == nil; {
		if silent > len(t.judge.Groups()) {
			t.tally[counter{settling, strconv.Itoa(worked)}]++
			break
		}
		if !edge.IsZero() && !t.Now().Before(edge) {
			edge, worked, retried = time.Time{}, 0, 0 // Retries have lasted until the timetable brings new work.
		}
		from := t.CallCount()
		t.sweep()
		t.deliverAll()
		t.Advance(time.Minute)
		busy := t.judge.Busy(from, t.circumstances)
		listsAll := func(c awssim.Call) bool {
			in, lists := c.Input.(*awssim.GetParametersByPath)
			return lists && in.Path == judge.Prefix
		}
		switch {
		case busy == "" && !slices.ContainsFunc(t.CallsSince(from), listsAll):
			// After one that ran out of time, a few sweeps list the clusters apart, and leave documents' findings as they are.
			silent, retried, busy = 0, retried+1, "no sweep lists all intent"
		case busy == "":
			silent++
		case slices.ContainsFunc(t.CallsSince(from), func(c awssim.Call) bool { return c.Write && c.Nodegroup != "" && c.ErrorCode != "" }):
			silent, retried = 0, retried+1
		default:
			silent, worked = 0, worked+1
		}
		if max(worked, retried) > mostSweeps {
			return notSilent("after %d sweeps: %s", mostSweeps, busy)
		}
	}
	return nil
}

// staysSilent looks again up to a day later, before the next window or pause ends.
func (t *trial) staysSilent() *judge.Violation {
	t.Advance(t.nextEdge().Sub(t.Now()) - time.Minute)
	written := t.tally[counter{totals, "writes judged"}]
	t.sweep()
	t.deliverAll()
	if t.tally[counter{totals, "writes judged"}] > written {
		return notSilent("a later sweep led to a write")
	}
	return nil
}

// waitForStillness moves the clock to where no lease or update is running, and no window or pause is about to end.
func (t *trial) waitForStillness() {
	t.Advance(max(2*time.Minute, t.lastForgery.Add(removalShows).Sub(t.Now())))
	for _, g := range t.judge.Groups() {
		if g.Upgrading {
			t.Advance(2 * longestUpgrade)
		}
		if (t.sentCopy || t.readings.UpdateEqualToCopyIgnored) && g.Copy != g.ASG.Sizes {
			t.Advance(longestCopyLag)
		}
	}
	for edge := t.nextEdge(); edge.Sub(t.Now()) < 2*mostSweeps*time.Minute; edge = t.nextEdge() {
		t.Advance(edge.Sub(t.Now()) + time.Second)
	}
}
