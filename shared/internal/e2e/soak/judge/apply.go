package judge

import (
	"maps"
	"slices"

	"github.com/ngkeeper/ngkeeper/shared/internal/e2e/soak/model"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
)

func (v *view) suspend(processes []string) *Violation {
	if len(processes) == 0 {
		return broke(EmptyList, "every process would be suspended")
	}
	for _, process := range processes {
		if docs := v.intent.Enforcers(model.Processes); docs == nil || !slices.Contains(docs[0].Processes, process) {
			return broke(Unmanaged, "no document enforces suspending %s", process)
		}
	}
	return nil
}

func (v *view) resume(processes []string) *Violation {
	if len(processes) == 0 {
		return broke(EmptyList, "every process would be resumed")
	}
	for _, process := range processes {
		declared := slices.ContainsFunc(v.intent.Setters(model.Processes), func(doc *model.Version) bool {
			return v.declared[declaration{doc.ID, model.Processes, process}]
		})
		dropped := slices.ContainsFunc(v.intent.Enforcers(model.Processes), func(doc *model.Version) bool {
			return !slices.Contains(doc.Processes, process) && v.mayTakeAway(doc, model.Processes)
		})
		if !declared || !dropped {
			return broke(Undeclared, "%s is resumed (declared by a document that still has a list: %t, dropped by a valid edit: %t)", process, declared, dropped)
		}
	}
	return nil
}

func (v *view) tag(tags []awssim.TagChange) *Violation {
	for _, tag := range tags {
		if docs := v.intent.Enforcers(model.Tag(tag.Key)); docs == nil || docs[0].Tags[tag.Key] != *tag.Value {
			return broke(Unmanaged, "no document enforces the tag %s=%s", tag.Key, *tag.Value)
		}
	}
	return nil
}

func (v *view) untag(tags []awssim.TagChange) *Violation {
	for _, tag := range tags {
		field := model.Tag(tag.Key)
		dropped := slices.ContainsFunc(v.intent, func(doc *model.Version) bool {
			return v.declared[declaration{doc.ID, field, *tag.Value}] && doc.Tags != nil && !doc.Invalid && !doc.Reports()
		})
		if !dropped || len(v.intent.Setters(field)) > 0 {
			return broke(Undeclared, "the tag %s=%s is deleted, and no document that declared it has dropped it", tag.Key, *tag.Value)
		}
	}
	return nil
}

func (v *view) setOnDemand(in *awssim.UpdateAutoScalingGroup) *Violation {
	if in.Policy == nil {
		return broke(Unmanaged, "the call sets no on-demand share")
	}
	for i, sent := range []*int{in.Policy.OnDemandBaseCapacity, in.Policy.OnDemandPercentageAboveBaseCapacity} {
		field := []model.Field{model.Base, model.Percent}[i]
		asks := func(doc *model.Version) bool { return *doc.Number(field) == *sent && v.mayTakeAway(doc, field) }
		if sent != nil && !slices.ContainsFunc(v.intent.Enforcers(field), asks) {
			return broke(NoConsent, "%s of %d replaces nodes, and no valid edit asks for it", field, *sent)
		}
	}
	return nil
}

// declarations are the processes and tags that the intent enforces.
func (v *view) declarations() (all []declaration) {
	for _, doc := range v.intent.Enforcers(model.Processes) {
		for _, process := range doc.Processes {
			all = append(all, declaration{doc.ID, model.Processes, process})
		}
	}
	for _, key := range v.intent.TagKeys() {
		for _, doc := range v.intent.Enforcers(model.Tag(key)) {
			all = append(all, declaration{doc.ID, model.Tag(key), doc.Tags[key]})
		}
	}
	return all
}

func (v *view) mayHaveDeclared() {
	wanted := v.declarations()
	for _, d := range wanted {
		v.declared[d] = true
	}
	// Whatever ngkeeper may have forgotten, seen undone, or given to another document, it is no longer bound to undo.
	v.known.inPlace = slices.DeleteFunc(v.known.inPlace, func(d declaration) bool {
		setters := v.intent.Setters(d.field)
		return v.abandoned(d) || (!slices.Contains(wanted, d) && !v.read.shows(d)) || slices.ContainsFunc(setters, func(doc *model.Version) bool { return doc.ID != d.document })
	})
}

// noteUndone forgets what a call has undone. If someone puts that back, it is theirs.
func (v *view) noteUndone(c *awssim.Call, undoes func(declaration) bool) {
	if c.Done {
		v.known.inPlace = slices.DeleteFunc(v.known.inPlace, undoes)
	}
}

// abandoned reports whether the declaring document, or its field, has gone away.
func (v *view) abandoned(d declaration) bool {
	doc := v.intent.Get(d.document)
	return doc == nil || (d.field == model.Processes && doc.Processes == nil) || (d.field != model.Processes && doc.Tags == nil)
}

func (v *view) forgetAbandoned() {
	maps.DeleteFunc(v.declared, func(d declaration, _ bool) bool { return v.abandoned(d) })
}

func (d declaration) holds(asg awssim.ASG) bool {
	if d.field == model.Processes {
		return slices.Contains(asg.Suspended, d.value)
	}
	for key, tag := range asg.Tags {
		if model.Tag(key) == d.field {
			return tag == awssim.Tag{Value: d.value, Propagate: true}
		}
	}
	return false
}

// hasApplied checks that what an edit dropped has been undone, and then forgets it.
func (v *view) hasApplied(asg awssim.ASG) *Violation {
	wanted := v.declarations()
	maps.DeleteFunc(v.declared, func(d declaration, _ bool) bool {
		return d.field == model.Processes && !d.holds(asg) && !v.written && !v.intent.Conflict(d.field) &&
			!slices.ContainsFunc(v.intent.Winners(d.field), func(doc *model.Version) bool { return slices.Contains(doc.Processes, d.value) })
	})
	before := v.known.inPlace
	v.known.inPlace = slices.DeleteFunc(slices.Clone(wanted), func(d declaration) bool { return !d.holds(asg) || len(v.intent.Winners(d.field)) > 1 })
	for _, d := range before {
		doc := v.intent.Get(d.document)
		free := !v.abandoned(d) && !doc.Invalid && !doc.Reports() && (d.field != model.Processes || !v.mayBeInherited(v.intent, d.field))
		dropped := len(v.intent.Setters(d.field)) == 0 || (d.field == model.Processes && len(v.intent.Setters(d.field)) == 1 && !slices.Contains(wanted, d))
		switch {
		case !free || !dropped || !d.holds(asg):
		case !v.settled() || v.intent.Paused(v.now) || v.now.Sub(v.refused[top(d.field)]) <= longestRetry:
			v.known.inPlace = append(v.known.inPlace, d) // It is only put off.
		default:
			return broke(NotReached, "%s/%s: %s dropped %s %s, which is still in place", v.Cluster, v.Name, d.document, d.field, d.value)
		}
	}
	return nil
}
