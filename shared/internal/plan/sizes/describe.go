package sizes

import (
	"fmt"
	"slices"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/intent"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan/terms"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan/timetable"
)

// describe shows what the documents and the open window ask for, and says where a request asks for less than it seems to.
func describe(in Input, p period, r resolution, trusted bool) (report terms.Report) {
	if p.Kind == timetable.Asleep {
		return report
	}
	for _, l := range r.asked.list() {
		c := l.change(in.live())
		if l.request.done {
			c.Why = "a request, carried out"
		}
		report.Show(terms.Value{Field: l.field, Wanted: c.To, Live: c.From, Why: c.Why}, l.source)
	}
	switch l, live := r.asked.desired, in.live().Desired; {
	case l == nil || l.pinned || l.value >= live:
	case l.consent.upTo == nil && l.isScheduled():
		report.Note("the %s asks for at least %s, and the group has %d. It has no shrinkFrom, so it removes none", l.why, in.amount(l.value), live)
	case l.consent.upTo == nil:
		report.Note("desired %d asks for at least that many, and the group has %d. To shrink it, run %s, or add shrinkFrom: %[2]d to size in %[4]s", l.value, live, in.drainTo(l.value), l.document)
	case l.isScheduled() && p.away() && trusted && l.request.done:
		report.Flag(notAsleep(in, p, l.value))
	}
	return report
}

// noteWarmPool warns of the instances that a resize makes Auto Scaling start for the group's warm pool.
func noteWarmPool(in Input, resizes []Resize) (report terms.Report) {
	for _, r := range resizes {
		if pool := in.ASG.WarmPool; pool != nil && pool.Size(r.After) > pool.Size(r.Before) {
			report.Note("the warm pool may start %d instances, to grow from %d to %d", pool.Size(r.After)-pool.Size(r.Before), pool.Size(r.Before), pool.Size(r.After))
		}
	}
	return report
}

// checkWakeUp flags a wake-up that is late, and warns of one that will be held.
func checkWakeUp(in Input, p period, saved *SavedSizes, r resolution) (report terms.Report) {
	if saved != nil && p.away() && !saved.Due.IsZero() {
		if hold := in.Brakes.HoldAt(saved.Due, terms.SourceOf(in.Intent.Document(saved.Document))); hold.Holds() {
			report.Note("it will not get its own sizes back at %s, unless this ends first: %s", p.clock(saved.Due), hold.Text)
		}
	}
	if r.goal.wake == nil || (p.away() && !stillAsleep(in.live(), r.goal)) {
		return report
	}
	live, wake := in.live(), r.goal.wake.change(in.live())
	finding := terms.Finding{Reason: terms.WakeOverdue, Field: intent.FieldSchedules, Document: saved.Document, Wanted: wake.To, Live: wake.From}
	ended, due := "The window closed", saved.Due
	if p.away() { // A window or a floor wakes it, and saved.Due is when that ends.
		due = slices.MaxFunc([]time.Time{p.Since, floorEdge(in), p.source.Doc.Modified}, time.Time.Compare)
	}
	if saved.IsAsleep() {
		ended = "Sleep ended"
	}
	switch {
	case hasNoSize(in, saved, r.goal):
		finding.Message = fmt.Sprintf("%s, and there is no size to wake the group to: it has had %s since it was first seen, as if it was created asleep.", ended, saved.LastSet)
		finding.Fix = fmt.Sprintf("Set size.desired and size.max, or resize the group by hand. If it is meant to stay as it is, set size.desired to %d.", live.Desired)
	case in.Now.Sub(due) >= edgeDue:
		finding.Message = fmt.Sprintf("%s at %s, and the group still has %s and a max of %d.", ended, terms.ClockTime(due), in.amount(live.Desired), live.Max)
		finding.Fix = "Run ngkeeper status on the nodegroup to see what holds it: a pause, report mode, an update, a failure or a bound."
	default:
		return report
	}
	report.Flag(finding)
	return report
}
