package judge

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/e2e/soak/model"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
)

// Circumstances are what lasts of a history once its faults have stopped.
type Circumstances struct {
	// Denied is a nodegroup that ngkeeper may not describe, as "cluster/name".
	Denied string
	// Retried says that every repair that was put off has had time to be tried again.
	Retried bool
}

const (
	// longestRetry is the longest that a write which was refused waits to be tried again.
	longestRetry = time.Hour
	// contestedAfter is how often a field must have been put back to be contested.
	contestedAfter = 3
)

type finding struct{ ID, Reason, Field, Key string }

// UpdateUnread names the finding that tells of an update whose end could not be read. It lasts until the call is tried again.
const UpdateUnread = "eks:DescribeUpdate failed"

func (f finding) name() string {
	if f.Key == "eks:DescribeUpdate" {
		return UpdateUnread
	}
	return f.Reason
}

// openFindings reads the findings in the table, by nodegroup or document.
func (j *Judge) openFindings(partition string) map[string][]finding {
	type ledger struct{ Open []finding }
	open := map[string][]finding{}
	for _, item := range j.sim.Items() {
		if item.Text("pk") == partition {
			record := decode[struct {
				ledger
				Findings ledger
			}]([]byte(item.Text("data")))
			open[item.Text("sk")] = append(record.Open, record.Findings.Open...)
		}
	}
	return open
}

// Outcome checks that each nodegroup is at its intent, or has a finding that truly says why not.
// It gives the reasons of the open findings.
func (j *Judge) Outcome(c Circumstances) (reasons []string, _ *Violation) {
	j.Disturb()
	groups, documents := j.openFindings("drift#groups"), j.openFindings("drift#findings")
	for _, f := range slices.Concat(slices.AppendSeq(slices.Collect(maps.Values(groups)), maps.Values(documents))...) {
		if reasons = append(reasons, f.name()); !j.announced[f.ID] {
			return nil, broke(Misreport, "a finding is marked as announced, and never reached the bus")
		}
	}
	if violation := j.notesTakenUp(); violation != nil {
		return nil, violation
	}
	for _, doc := range j.library.Live() {
		if flagged := slices.ContainsFunc(documents[doc.ID], func(f finding) bool { return f.Reason == "IntentInvalid" }); flagged != doc.Invalid {
			return nil, broke(Misreport, "%s: invalid is %t, and flagged is %t", doc.ID, doc.Invalid, flagged)
		}
	}
	for _, g := range j.Groups() {
		key := g.Cluster + "/" + g.Name
		e := ending{
			Group: g, record: j.record(g.ARN), Circumstances: c, stack: j.stack, now: j.sim.Now(), open: groups[key], library: j.library,
			intent: j.intentOf(g),
		}
		if e.group.Labels = g.Labels; j.SelfManaged(g) && !j.joins(g.ASG.Tags[JoinTag].Value) {
			e.checkOptedOut()
		} else {
			e.check(key)
		}
		if e.violation != nil {
			return nil, broke(e.violation.Rule, "%s (%s, %s) %s; its findings are %v", key, g.Status, g.ASG.Sizes, e.violation.Detail, e.open)
		}
		if delete(groups, key); e.wakeHeld {
			reasons = append(reasons, WakeHeld)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(groups)) {
		if len(groups[key]) > 0 && key != c.Denied {
			return nil, broke(Misreport, "%s is gone, and still has %v", key, groups[key])
		}
	}
	return reasons, nil
}

func (j *Judge) intentOf(g awssim.Group) model.Intent {
	return model.For(model.Group{Cluster: g.Cluster, Name: g.Name, Labels: g.Labels, SelfManaged: j.SelfManaged(g)}, j.library.Live())
}

// ending is one nodegroup as it truly is.
type ending struct {
	awssim.Group
	*record
	Circumstances
	stack     Stack
	now       time.Time
	intent    model.Intent
	library   *model.Library
	open      []finding
	violation *Violation
	// wakeHeld says that the group should be awake and is not.
	wakeHeld bool
}

func top(field model.Field) string {
	name, _, _ := strings.Cut(string(field), ".")
	return name
}

func (e *ending) has(reason string, field model.Field) bool {
	return slices.ContainsFunc(e.open, func(f finding) bool {
		return f.name() == reason && (field == "" || top(model.Field(f.Field)) == top(field))
	})
}

func (e *ending) require(holds bool, rule Rule, format string, args ...any) {
	if !holds && e.violation == nil {
		e.violation = broke(rule, format, args...)
	}
}

func (e *ending) check(key string) {
	switch {
	case key == e.Denied:
		e.require(e.has("AccessDenied", ""), Unread, "cannot be read, and nothing says so")
		return
	case e.Status != "ACTIVE" && len(e.intent) > 0:
		e.require(e.has("Unhealthy", ""), Misreport, "is not flagged as unhealthy")
	}
	e.require(!e.has("Unreadable", "") && (!e.has(UpdateUnread, "") || (e.unread && !e.Retried)), Misreport, "can be read")
	if e.Status != "ACTIVE" && e.Status != "DEGRADED" {
		return
	}
	fields := []model.Field{model.Processes, model.Base, model.Percent, model.Min, model.Desired, model.Max, model.Schedules, model.Sleeping}
	for _, tag := range e.intent.TagKeys() {
		fields = append(fields, model.Tag(tag))
		if docs := e.intent.Winners(model.Tag(tag)); docs != nil && e.ASG.Tags[tag] != (awssim.Tag{Value: docs[0].Tags[tag], Propagate: true}) {
			e.differs(model.Tag(tag), "lacks the tag "+tag, false)
		}
	}
	for _, field := range fields {
		e.require(!e.intent.Conflict(field) || e.has("IntentConflict", field), Misreport, "has a conflict on %s", field)
		e.require(!e.has("Drifted", field) || e.anyHeld(field) || e.troubled(field), NotReached, "is drifted on %s, and nothing holds the repair", field)
	}
	e.checkProcesses()
	e.checkOnDemand(model.Base, e.ASG.OnDemandBase)
	e.checkOnDemand(model.Percent, e.ASG.PercentAboveBase)
	if n := e.night(e.intent, e.library.Live(), e.now); n.enforced {
		e.checkAsleep(n)
	} else if !n.asleep || !e.mayBeAway() { // A report-only sleep keeps a group that it had taken down.
		e.checkSizes()
	}
}

// held reports whether a pause or report mode may keep the field as it is. Sleeping stands for giving sizes back, which
// the document that took them away holds.
func (e *ending) held(field model.Field) bool {
	docs := e.intent.Winners(field)
	switch {
	case e.stack.ReportOnly || e.intent.Paused(e.now):
		return true
	case field == model.Sleeping:
		docs = slices.DeleteFunc(slices.Clone(e.intent), func(doc *model.Version) bool { return !e.timetables[doc.ID] && !slices.Contains(docs, doc) })
	case slices.Contains(sizeFields, field):
		return slices.ContainsFunc(e.intent.Wants(field, e.now), func(w model.Want) bool { return w.Reports })
	}
	return slices.ContainsFunc(docs, (*model.Version).Reports)
}

// anyHeld is held for a finding, since one stands for all sizes, one for all tags and one for the on-demand share.
func (e *ending) anyHeld(field model.Field) bool {
	switch top(field) {
	case top(model.Desired):
		return slices.ContainsFunc(append(slices.Clip(sizeFields), model.Sleeping, model.Schedules), e.held) || e.intent.InFloor(true, e.now)
	case top(model.Base):
		return e.held(model.Base) || e.held(model.Percent)
	case top(model.Tag("")):
		return e.held(field) || slices.ContainsFunc(e.intent, func(doc *model.Version) bool { return doc.Tags != nil && doc.Reports() })
	}
	return e.held(field)
}

// troubled reports whether a finding on the field tells of a failure or a contest that really took place, and lasts.
func (e *ending) troubled(field model.Field) bool {
	// The base and max wait for each other.
	if top(field) == top(model.Base) && e.troubled(model.Max) {
		return true
	}
	stillRefused := top(field) == top(model.Desired) && (len(e.Issues) > 0 || e.MaxUnavailable > e.ASG.Sizes.Max)
	failed := !e.refused[top(field)].IsZero() && (!e.Retried || stillRefused)
	contested := e.repairs[top(field)] >= contestedAfter && (!e.Retried || e.repairEndsNodes(field))
	return (e.has("UpdateFailed", field) && failed) || (e.has("Contested", field) && contested)
}

// repairEndsNodes reports whether putting the field back removes or replaces nodes, so that a contest stops it for good.
func (e *ending) repairEndsNodes(field model.Field) bool {
	below := func(w model.Want) bool { return w.Value < e.ASG.Sizes.Desired }
	return top(field) == top(model.Base) ||
		(top(field) == top(model.Desired) && slices.ContainsFunc(slices.Concat(e.intent.Wants(model.Desired, e.now), e.intent.Wants(model.Max, e.now)), below))
}

// differs requires a true reason for a difference. blocked says that there is one beyond those that any field can have.
func (e *ending) differs(field model.Field, how string, blocked bool) {
	held := e.held(field) || (top(field) == top(model.Base) && e.anyHeld(field))
	if field == model.Sleeping {
		field = model.Desired
	}
	e.require(blocked || (held && e.has("Drifted", field)) || e.troubled(field), NotReached, "%s", how)
}

func (e *ending) checkProcesses() {
	var listed []string
	docs := e.intent.Winners(model.Processes)
	if docs != nil {
		listed = docs[0].Processes
	}
	for _, process := range listed {
		if !slices.Contains(e.ASG.Suspended, process) {
			e.differs(model.Processes, "does not have "+process+" suspended", false)
		}
	}
	for _, process := range e.ASG.Suspended {
		if len(e.intent) > 0 && !slices.Contains(listed, process) && !e.intent.Conflict(model.Processes) {
			foreign := slices.ContainsFunc(e.open, func(f finding) bool { return f.Reason == "ForeignSuspension" && f.Key == process })
			e.differs(model.Processes, "has "+process+" suspended", foreign || e.restrained(e.intent, model.Processes))
		}
	}
}

func (e *ending) checkOnDemand(field model.Field, live int) {
	docs := e.intent.Winners(field)
	if docs == nil || *docs[0].Number(field) == live {
		return
	}
	wanted, ceiling := *docs[0].Number(field), e.ASG.Sizes.Max
	for _, doc := range e.intent.Winners(model.Max) {
		ceiling = min(ceiling, *doc.Size.Max)
	}
	for _, w := range e.intent.Wants(model.Max, e.now) {
		ceiling = min(ceiling, w.Value)
	}
	if n := e.night(e.intent, e.library.Live(), e.now); n.enforced {
		ceiling = min(ceiling, max(n.nodes, 1, e.MaxUnavailable, e.ASG.OnDemandBase))
	}
	e.differs(field, fmt.Sprintf("has %s %d, not %d", field, live, wanted),
		(!e.stack.OnDemand && e.has("AccessDenied", field)) || (e.restrained(e.intent, field) && e.has("ShrinkBlocked", field)) ||
			((!e.ASG.MixedPolicy || (field == model.Base && wanted > ceiling)) && e.has("BoundsConflict", field)))
}

func (e *ending) checkSizes() {
	if e.standsStopped() {
		return
	}
	live := e.ASG.Sizes
	floors, ceilings := []int{e.MaxUnavailable, e.ASG.OnDemandBase}, []int{}
	mins, maxes := e.intent.Wants(model.Min, e.now), e.intent.Wants(model.Max, e.now)
	if floors = append(floors, live.Min); len(mins) > 0 {
		floors = append(floors, mins[0].Value)
	}
	if ceilings = append(ceilings, live.Max); len(maxes) > 0 {
		ceilings = append(ceilings, maxes[0].Value)
	}
	if e.intent.Enforcers(model.Max) == nil && (e.maxMayWait() || e.has("ShrinkBlocked", model.Max)) {
		// The max from before a window is still the group's own while it waits for the group to be small enough.
		ceilings = append(ceilings, slices.DeleteFunc(slices.Clone(e.saved[model.Max]), func(saved int) bool { return saved >= live.Desired })...)
	}
	bounded := e.has("BoundsConflict", model.Max)
	for _, bound := range []model.Field{model.Min, model.Max} {
		if least := e.intent.Floor(bound, e.now); sizeOf(live, bound) < least {
			e.require((e.anyHeld(bound) && e.has("Drifted", bound) && (e.stack.ReportOnly || e.intent.Paused(e.now))) || e.troubled(bound), NotReached, "is below a floor of %d for %s", least, bound)
		}
	}
	if len(mins) > 0 && mins[0].Value != live.Min {
		e.differs(model.Min, fmt.Sprintf("is not at min %d", mins[0].Value), bounded && mins[0].Value > slices.Min(ceilings))
	}
	if len(maxes) > 0 && maxes[0].Value != live.Max {
		to := maxes[0].Value
		e.differs(model.Max, fmt.Sprintf("is not at max %d", to), (bounded && to < slices.Max(floors)) || e.shrinkBlocked(maxes) || (to < live.Desired && e.maxMayWait()) ||
			(to < e.ASG.OnDemandBase && e.troubled(model.Base)))
	}
	if wants := e.intent.Wants(model.Desired, e.now); len(wants) > 0 {
		to, how := wants[0].Value, fmt.Sprintf("has not been at desired %d", wants[0].Value)
		all := func(test func(model.Want) bool) bool {
			return !slices.ContainsFunc(wants, func(w model.Want) bool { return !test(w) })
		}
		if to > live.Desired && all(func(w model.Want) bool { return w.Pinned || !e.reached[w.Request()] }) {
			e.differs(model.Desired, how, (bounded && to > slices.Min(ceilings)) || e.capBlocked(model.Desired))
		}
		if to < live.Desired && all(func(w model.Want) bool {
			return w.Pinned || (w.ShrinkFrom != nil && !w.Raised && !e.cameDown[w.Request()])
		}) {
			e.differs(model.Desired, how, (bounded && to < live.Min) || e.shrinkBlocked(wants))
		}
	}
	e.checkWoken()
	e.checkBornAsleep()
}

// capBlocked reports whether a finding says that a max or a pin would keep nodes from coming back, and that could be so.
func (e *ending) capBlocked(field model.Field) bool {
	return e.has("ShrinkBlocked", field) && e.mayNotCap(e.intent, field)
}

// shrinkBlocked reports whether a finding says that the wants may not shrink the group, and that could be so.
func (e *ending) shrinkBlocked(wants []model.Want) bool {
	live := e.ASG.Sizes.Desired
	return e.capBlocked(wants[0].Field) || wants[0].Value < live && e.has("ShrinkBlocked", model.Max) && slices.ContainsFunc(wants, func(w model.Want) bool {
		return !w.Consents(live, e.now) || e.meantForNodegroups(w.From, w.Source()) || e.mayBeInherited(e.intent, w.Field) || (w.Window != nil && (e.mayBeInherited(e.intent, model.Schedules) || e.overruled[w.Request()])) ||
			(!w.Pinned && (!w.Consented.After(e.interrupted) || w.Consented.Equal(w.From.Revived)))
	})
}

// Busy names the first of the calls since the nth that a sweep with nothing to do would not make, or gives "".
// While a nodegroup is denied, its repair is asked for again in each sweep, so only writes to nodegroups and
// their records count.
func (j *Judge) Busy(n int, lasting Circumstances) string {
	for _, c := range j.sim.CallsSince(n) {
		if lasting.Denied != "" && !WritesGroup(&c) && !strings.HasSuffix(c.PartitionKey, "#groups") {
			continue
		}
		if c.Write && c.PartitionKey != "drift#leases" && c.PartitionKey != "drift#sweep" && !notifiesOnly(&c) {
			return c.String()
		}
	}
	return ""
}

// notifiesOnly reports whether the call tells people of findings that have lasted, and does nothing else.
func notifiesOnly(c *awssim.Call) bool {
	in, ok := c.Input.(*awssim.PutEvents)
	return ok && !slices.ContainsFunc(in.Entries, func(e awssim.Entry) bool { return e.DetailType != "Notification" })
}
