package judge

import (
	"fmt"
	"slices"

	"github.com/ngkeeper/ngkeeper/shared/internal/e2e/soak/model"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
)

// AwakeTag is where a group carries its own sizes while it is away from them.
const AwakeTag = "ngkeeper:awake"

func parseSizes(text string) (sizes awssim.Sizes, ok bool) {
	_, err := fmt.Sscanf(text, "%d/%d/%d", &sizes.Min, &sizes.Desired, &sizes.Max)
	return sizes, err == nil && sizes.String() == text && 0 <= sizes.Min && sizes.Min <= sizes.Desired && sizes.Desired <= sizes.Max
}

func only(key string, tags []awssim.TagChange) bool { return len(tags) == 1 && tags[0].Key == key }

// writesOwnTag reports whether the call is about one of ngkeeper's own tags.
func writesOwnTag(c *awssim.Call) bool {
	return slices.Contains(c.TagKeys, AwakeTag) || slices.Contains(c.TagKeys, HeldTag)
}

func (j *Judge) hasAwakeTag(name string) bool {
	asg, _ := j.sim.ASG(name)
	_, tagged := asg.Tags[AwakeTag]
	return tagged
}

func (v *view) writeAwakeTag(tag awssim.TagChange) *Violation {
	sizes, ok := parseSizes(*tag.Value)
	had := func(field model.Field, orElse ...int) bool {
		return slices.Contains(slices.Concat(v.everSaved[field], orElse), sizeOf(sizes, field))
	}
	switch {
	case !ok || tag.PropagateAtLaunch == nil || *tag.PropagateAtLaunch:
		return broke(Unmanaged, "%s=%s is not three sizes, or would reach the instances", tag.Key, *tag.Value)
	case !v.enforcedAway(v.now) && !v.mayBeAway():
		return broke(Unmanaged, "%s is written, and no window or sleep is enforced", tag.Key)
	case !had(model.Min, sizes.Max) || !had(model.Desired, sizes.Min, sizes.Max) || !had(model.Max, sizes.Desired, v.leastMax()):
		return broke(Unmanaged, "%s=%s holds a size that the group never had", tag.Key, sizes)
	case v.owed != nil && slices.ContainsFunc(sizeFields, func(field model.Field) bool {
		return sizeOf(sizes, field) < min(v.owed.sizes[field], max(sizes.Max, v.owed.sizes[model.Max]))
	}):
		return broke(NotWoken, "%s=%s replaces the record of a group that is owed %s", tag.Key, sizes, v.owed)
	}
	return nil
}

func (v *view) removeAwakeTag() *Violation {
	if len(v.unpaid(v.read.Sizes, v.intent, v.now)) > 0 {
		return broke(NotWoken, "%s is removed from a group that is owed %s", AwakeTag, v.owed)
	}
	return nil
}

// noteAwakeTag takes in how a write of the tag ended.
func (v *view) noteAwakeTag(tag awssim.TagChange, done bool) {
	if v.spoiltTag = nil; !done {
		v.spoiltTag = &awssim.Sizes{}
	}
	sizes, _ := parseSizes(*tag.Value)
	for _, field := range sizeFields {
		if v.maySave(field, sizeOf(sizes, field)); !v.owes(field) { // A replacement gets the sizes that were saved last.
			v.lastNight.lower(field, sizeOf(sizes, field))
		}
	}
}

// TagMeddled says that someone else has taken the tag off the nodegroup, or given it that value.
func (j *Judge) TagMeddled(arn, value string) {
	j.Disturb()
	r := j.record(arn)
	r.spoiltTag = &awssim.Sizes{}
	if sizes, readable := parseSizes(value); readable {
		r.spoiltTag, r.tagTrusted, r.known.lowered = &sizes, true, ""
		for _, field := range sizeFields {
			r.everSaved.add(field, sizeOf(sizes, field))
		}
		if r.owed != nil {
			r.owed.exact = false // The tag can raise what the table holds.
		}
	}
	r.forgiveIfBothLost()
}
