package judge

import (
	"maps"
	"math"
	"slices"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/e2e/soak/model"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
)

// record is what the judge keeps of one nodegroup, by its ARN. With faults about, what ngkeeper remembers is uncertain,
// so there are two bounds: what it may know allows a write, and what it must know forbids one.
type record struct {
	// group has the labels of the latest view.
	group   model.Group
	created time.Time

	// declared holds the processes and tags that apply may have seen a document declare.
	declared map[declaration]bool
	// saved holds the sizes that enforce may have saved for the end of a window or of sleep, and set the bounds that it
	// may have set meanwhile. The other two also hold those of nights that are over.
	saved, set, everSaved, everSet candidates
	// dusk holds what enforce may have saved before a first resize, and duskBefore that of the night before.
	dusk, duskBefore []duskSize
	// timetables holds the documents that may have taken the group away.
	timetables map[string]bool
	// backAt is when enforce was first seen to leave the group alone after it had been away.
	backAt time.Time
	// maySleep says that the group has had a sleep, and down is when it may last have been found or taken down.
	maySleep bool
	down     time.Time
	// owed is what ngkeeper must give back, from its table or from the group's tag. lastNight is what a replacement
	// that is born at the sleeping sizes is owed. bornAsleep is set if the group is such a one, and replaces none.
	owed, lastNight, bornAsleep *debt
	// spoiltTag is what the tag holds through no fault of ngkeeper's, until ngkeeper next writes it. Zero is no sizes.
	spoiltTag *awssim.Sizes
	// tagTrusted says that ngkeeper may have had only the tag to go by, until it next removes it.
	tagTrusted bool
	// tookOver says that an earlier group of its name may have left it sizes that are still to be given back, and
	// bornStopped that it was then made at 0/0/0.
	tookOver, bornStopped bool
	// reached and cameDown hold the requests that the group may have been large enough for, and small enough.
	reached, cameDown map[string]bool
	// metAwake holds those that it was small enough for outside sleep.
	metAwake map[string]bool
	decided  map[model.Field]decisions
	// holds must outlive the table, and mayHold may.
	holds   holds
	mayHold map[heldDecision]bool
	// stopped is when a self-managed group was first read at 0/0/0, until enforce has stored that it runs again.
	stopped time.Time
	// overruled holds the requests of windows that enforce may have seen give way to another document.
	overruled map[string]bool
	// opened holds when each window was last seen to open. That outlasts the override whose end opened it.
	opened map[string]time.Time
	labels map[string]string
	// resizing says that an update of enforce's own may not have been seen to end.
	resizing bool
	// refused holds, by top-level field, when a write was last refused or failed.
	refused map[string]time.Time
	// repairs counts, by top-level field, the writes that may have been sent since its intent last changed.
	repairs map[string]int
	// interrupted is the last time that a resize may have been left with an unknown outcome, and unread says that
	// describing one has failed.
	interrupted time.Time
	unread      bool

	known *knowledge
}

type declaration struct {
	document string
	field    model.Field
	// value is the process, or the tag's value.
	value string
}

// knowledge is what ngkeeper must remember of a nodegroup for as long as it has its table.
type knowledge struct {
	actedOn map[string]*model.Version
	// reliedOn is by function.
	reliedOn map[string]model.Intent
	// outranked holds when a document that lost a field had last edited it.
	outranked map[claim]time.Time
	// grown and shrunk hold the occasions of the requests that have been carried out, and overruled those of windows
	// that have given way to another document.
	grown, shrunk, overruled map[string]bool
	// spent holds the consents under which a shrink may have landed, and lastSpent those of the latest size call.
	spent     map[string]bool
	lastSpent []string
	// offered holds a version in which a document made the offer to shrink that it still makes.
	offered map[claim]*model.Version
	// inPlace holds what apply last left declared and in place.
	inPlace []declaration
	// seenAwake says that the group has been seen at its own sizes, so those that a window finds are its own too.
	seenAwake bool
	// stopped is when the group was seen to be at 0/0/0.
	stopped time.Time
	// lowered is the occasion of a shrink that was saved while the group slept.
	lowered string
	// slept is when a call that took the group down for sleep may have landed.
	slept time.Time
}

type claim struct {
	document string
	field    model.Field
}

func newKnowledge() *knowledge {
	return &knowledge{
		actedOn: map[string]*model.Version{}, reliedOn: map[string]model.Intent{}, outranked: map[claim]time.Time{},
		offered: map[claim]*model.Version{},
		grown:   map[string]bool{}, shrunk: map[string]bool{}, overruled: map[string]bool{}, spent: map[string]bool{},
	}
}

func (j *Judge) record(arn string) *record {
	if j.records[arn] == nil {
		j.records[arn] = &record{
			declared: map[declaration]bool{}, saved: candidates{}, set: candidates{}, everSaved: candidates{}, everSet: candidates{},
			timetables: map[string]bool{}, refused: map[string]time.Time{}, repairs: map[string]int{},
			reached: map[string]bool{}, cameDown: map[string]bool{}, metAwake: map[string]bool{},
			decided: map[model.Field]decisions{}, holds: holds{inherited: map[claim]time.Time{}}, mayHold: map[heldDecision]bool{},
			overruled: map[string]bool{}, opened: map[string]time.Time{}, known: newKnowledge(),
		}
	}
	return j.records[arn]
}

// view is one nodegroup as one invocation read it.
type view struct {
	*sighting
	*record
	read   *reading
	listed []*model.Version
	intent model.Intent
	now    time.Time
	// after is what a size call asks for, and consents are the wants that allow it to shrink the group.
	after    awssim.Sizes
	consents []model.Want
	// toSleep says that sleep justifies the call, and onlySleep that it is surely why the call is made.
	toSleep, onlySleep bool
}

func (s *sighting) asg() string {
	if len(s.Resources.AutoScalingGroups) == 0 {
		return ""
	}
	return s.Resources.AutoScalingGroups[0].Name
}

// view gives nil unless the invocation has read both the sizes and the intent, of a group that ngkeeper covers.
func (j *Judge) view(inv *invocation, seen *sighting) *view {
	listed, whole := inv.listed(seen.Cluster)
	read := inv.sizes[seen.asg()]
	if !whole || read == nil || seen.optedOut {
		return nil
	}
	group := model.Group{Cluster: seen.Cluster, Name: seen.Name, Labels: seen.Labels, SelfManaged: seen.selfManaged}
	v := &view{
		sighting: seen, record: j.record(seen.ARN), read: read, listed: listed, now: read.at,
		intent: model.For(group, listed),
	}
	if v.group = group; v.created.IsZero() {
		v.created = time.UnixMilli(int64(math.Round(seen.CreatedAt * 1000)))
		j.succeed(v)
	}
	return v
}

// mayHaveLearnt widens what the function may know by one read.
func (v *view) mayHaveLearnt(function string) {
	v.mayHaveDecided(function)
	v.mayHaveReleased()
	v.known.reliedOn[function] = slices.DeleteFunc(slices.Clone(v.known.reliedOn[function]), func(doc *model.Version) bool { return v.uncovers(doc.ID) })
	if function == "apply" {
		v.mayHaveDeclared()
	} else {
		v.mayHaveSized()
		maps.DeleteFunc(v.known.offered, func(c claim, was *model.Version) bool {
			doc := v.intent.Get(c.document)
			return doc != nil && doc.Offer(c.field) != was.Offer(c.field)
		})
		for _, w := range slices.Concat(v.intent.Wants(model.Desired, v.now), v.intent.Wants(model.Max, v.now)) {
			if w.InWindow() && w.Consented.After(v.opened[w.Window.Name]) {
				v.opened[w.Window.Name] = w.Consented
			}
		}
		for _, w := range v.intent.Overruled(v.now) {
			v.overruled[w.Request()] = true
		}
	}
}

// uncovers reports whether the document was listed and does not cover the nodegroup.
func (v *view) uncovers(id string) bool {
	return model.Intent(v.listed).Get(id) != nil && v.intent.Get(id) == nil
}

// hasLearnt narrows it by a read that the function has stored.
func (v *view) hasLearnt(function string) {
	v.known.reliedOn[function] = nil
	if v.intent.Paused(v.now) || v.employs(function) {
		v.known.reliedOn[function] = v.intent
		for _, doc := range v.intent {
			v.known.actedOn[doc.ID] = doc
		}
	}
	v.hasDecided(function)
	if function == "apply" {
		v.forgetAbandoned()
		return
	}
	if v.read.Sizes != (awssim.Sizes{}) {
		v.stopped = time.Time{}
	}
	if v.owed != nil && v.settled() {
		_, tagged := v.read.awakeTag()
		v.owed.tableLost, v.owed.unclaimed = v.owed.tableLost && !tagged, false
	}
	if overruled := v.intent.Overruled(v.now); len(overruled) == 1 {
		v.known.overruled[overruled[0].Occasion()] = true
	}
	for _, field := range []model.Field{model.Desired, model.Max} {
		if docs := v.intent.Winners(field); len(docs) == 1 && v.known.offered[claim{docs[0].ID, field}] == nil {
			v.known.offered[claim{docs[0].ID, field}] = docs[0]
		}
	}
}

// employs reports whether any document sets a field that the function writes.
func (v *view) employs(function string) bool {
	fields := rankedFields[function]
	if function == "enforce" {
		fields = append([]model.Field{model.Min}, fields...)
	} else if len(v.intent.TagKeys()) > 0 {
		return true
	}
	return slices.ContainsFunc(fields, func(field model.Field) bool { return len(v.intent.Setters(field)) > 0 })
}

// hasFinished takes in that the function has nothing more to do about the view.
func (v *view) hasFinished(function string, sim *awssim.Sim) *Violation {
	if function == "apply" {
		asg, _ := sim.ASG(v.asg())
		return v.hasApplied(asg)
	}
	if v.settled() && !v.written {
		v.hasSized()
	}
	return nil
}
