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

func onlyAwakeTag(tags []awssim.TagChange) bool { return len(tags) == 1 && tags[0].Key == AwakeTag }

func (v *view) writeAwakeTag(tag awssim.TagChange) *Violation {
	sizes, ok := parseSizes(*tag.Value)
	had := func(field model.Field, orElse ...int) bool {
		return slices.Contains(slices.Concat(v.everSaved[field], orElse), sizeOf(sizes, field))
	}
	switch {
	case !ok || tag.PropagateAtLaunch == nil || *tag.PropagateAtLaunch:
		return broke(Unmanaged, "%s=%s is not three sizes, or would reach the instances", tag.Key, *tag.Value)
	case !v.night(v.intent, v.listed, v.now).enforced && !v.intent.InEnforcedWindow(v.now):
		return broke(Unmanaged, "%s is written, and no window or sleep is enforced", tag.Key)
	case slices.Contains(v.othersTags, sizes): // It became the record, and is only being put back.
	case !had(model.Min, sizes.Max) || !had(model.Desired, sizes.Min, sizes.Max) || !had(model.Max):
		return broke(Unmanaged, "%s=%s holds a size that the group never had", tag.Key, sizes)
	case v.owed != nil && (sizes.Desired < min(v.owed.Desired, sizes.Max) || sizes.Max < v.owed.Max):
		return broke(NotWoken, "%s=%s replaces the record of a group that is owed %s", tag.Key, sizes, v.owed.Sizes)
	}
	return nil
}

func (v *view) removeAwakeTag() *Violation {
	if v.owed != nil && v.owed.unpaid(v.intent, v.read.Sizes, v.now) {
		return broke(NotWoken, "%s is removed from a group that is owed %s", AwakeTag, v.owed.Sizes)
	}
	return nil
}

// noteAwakeTag takes in how a write of the tag ended.
func (v *view) noteAwakeTag(tag awssim.TagChange, done bool) {
	v.untagged = !done
	sizes, _ := parseSizes(*tag.Value)
	for _, field := range sizeFields {
		v.maySave(field, sizeOf(sizes, field))
	}
}

// TagMeddled says that someone else has taken the tag off the nodegroup, or given it that value.
func (j *Judge) TagMeddled(arn, value string) {
	j.Disturb()
	r := j.record(arn)
	r.untagged, r.tagMeddled = true, true
	if sizes, readable := parseSizes(value); readable {
		r.othersTags = append(r.othersTags, sizes)
		r.tagTrusted = true
		r.forgive() // A readable tag beats the table.
	} else if r.owed != nil && r.owed.tableLost {
		r.forgive()
	}
}
