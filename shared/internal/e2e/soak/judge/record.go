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
	group   model.Group
	created time.Time

	// declared holds the processes and tags that apply may have seen a document declare.
	declared map[declaration]bool
	// saved holds the sizes that enforce may have saved for the end of a window or of sleep, and everSaved those too
	// that it has since given back.
	saved, everSaved map[model.Field][]int
	// backAt is when enforce was first seen to leave the group alone after it had been away.
	backAt time.Time
	// maySleep says that the group has had a sleep, and down is when it may last have been found or taken down.
	maySleep bool
	down     time.Time
	// owed is what ngkeeper must give back, from its table or from the group's tag.
	owed *debt
	// untagged says that the tag may be missing through no fault of ngkeeper's, and tagMeddled that someone else has
	// changed it. tagTrusted says that ngkeeper may have had only the tag to go by.
	untagged, tagMeddled, tagTrusted bool
	// othersTags are the readable values that someone else has given the tag.
	othersTags []awssim.Sizes
	// reached and cameDown hold the requests that the group may have been large enough for, and small enough.
	reached, cameDown map[string]bool
	// deciders holds the documents that a function may have seen decide each field.
	deciders map[model.Field]map[string]bool
	// overruled holds the requests of windows that enforce may have seen give way to another document.
	overruled map[string]bool
	labels    map[string]string
	// relabelled says that matching by label may have changed unseen.
	relabelled bool
	// resizing says that an update of enforce's own may not have been seen to end.
	resizing bool
	// refused says that a write was refused or failed.
	refused bool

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
	// awake is the fewest nodes read since the group was seen at its own sizes.
	awake *int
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
			declared: map[declaration]bool{}, saved: map[model.Field][]int{}, everSaved: map[model.Field][]int{},
			reached: map[string]bool{}, cameDown: map[string]bool{},
			deciders: map[model.Field]map[string]bool{}, overruled: map[string]bool{}, known: newKnowledge(),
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
	// toSleep says that sleep justifies the call.
	toSleep bool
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
	if v.created.IsZero() {
		v.group, v.created = group, time.UnixMilli(int64(math.Round(seen.CreatedAt*1000)))
		j.succeed(v)
	}
	return v
}

// rankedFields are, for each function, the fields whose values can be inherited.
var rankedFields = map[string][]model.Field{
	"apply":   {model.Processes, model.Base, model.Percent},
	"enforce": {model.Desired, model.Max, model.Schedules, model.Sleeping},
}

// mayHaveLearnt widens what the function may know by one read.
func (v *view) mayHaveLearnt(function string) {
	if v.labels != nil && !maps.Equal(v.labels, v.Labels) {
		v.relabelled = true
	}
	v.labels = v.Labels
	for _, field := range rankedFields[function] {
		winners := v.intent.Winners(field)
		if v.deciders[field] == nil {
			v.deciders[field] = map[string]bool{}
		}
		for _, doc := range v.intent.Setters(field) {
			if slices.Contains(winners, doc) || winners == nil {
				v.deciders[field][doc.ID] = true
			}
			if slices.Contains(winners, doc) && len(winners) > 1 {
				delete(v.known.outranked, claim{doc.ID, field}) // The other was edited to agree.
			}
		}
	}
	v.known.reliedOn[function] = slices.DeleteFunc(slices.Clone(v.known.reliedOn[function]), func(doc *model.Version) bool { return v.uncovers(doc.ID) })
	if function == "apply" {
		v.mayHaveDeclared()
	} else {
		v.mayHaveSized()
		maps.DeleteFunc(v.known.offered, func(c claim, was *model.Version) bool {
			doc := v.intent.Get(c.document)
			return doc != nil && doc.Offer(c.field) != was.Offer(c.field)
		})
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
	for _, field := range rankedFields[function] {
		for _, doc := range v.intent.Setters(field) {
			if !slices.Contains(v.intent.Winners(field), doc) {
				v.known.outranked[claim{doc.ID, field}] = doc.Edited[field]
			}
		}
	}
	if function == "apply" {
		v.forgetAbandoned()
		return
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

// inherited reports whether the document decides the field only because another went away.
func (v *view) inherited(doc *model.Version, field model.Field) bool {
	edited, outranked := v.known.outranked[claim{doc.ID, field}]
	chosenByLabel := v.relabelled && doc.Match != nil && doc.Match.Labels != nil
	return outranked && edited.Equal(doc.Edited[field]) && !chosenByLabel
}

// mayBeInherited reports whether ngkeeper has seen another document decide the field.
func (r *record) mayBeInherited(field model.Field) bool { return len(r.deciders[field]) > 1 }

// restrained reports whether the documents may be barred from taking anything away.
func (r *record) restrained(docs model.Intent, field model.Field) bool {
	return r.mayBeInherited(field) || slices.ContainsFunc(docs, func(doc *model.Version) bool { return doc.Invalid || r.meantForNodegroups(doc, field) })
}

// mayTakeAway reports whether the document's value for the field may shrink, resume or replace.
func (v *view) mayTakeAway(doc *model.Version, field model.Field) bool {
	return !doc.Invalid && !v.inherited(doc, field) && !v.meantForNodegroups(doc, field)
}
