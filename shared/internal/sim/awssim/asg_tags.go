package awssim

import (
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	asgResourceType = "auto-scaling-group"
	maxTags         = 50
	maxTagsPerCall  = 25
	maxTagKey       = 128
	maxTagValue     = 256
)

// TagChange is one tag of a CreateOrUpdateTags or DeleteTags call.
type TagChange struct {
	ResourceID        string  `json:"resourceId"`
	ResourceType      string  `json:"resourceType"`
	Key               string  `json:"key"`
	Value             *string `json:"value,omitempty"`
	PropagateAtLaunch *bool   `json:"propagateAtLaunch,omitempty"`
}

// CreateOrUpdateTags is the Auto Scaling call.
type CreateOrUpdateTags struct {
	Tags []TagChange `json:"tags"`
}

func (r *CreateOrUpdateTags) describe(s *Sim, c *Call) {
	s.describeTagging(c, "CreateOrUpdateTags", r.Tags)
}

func (r *CreateOrUpdateTags) run(s *Sim, c *Call) (any, *Error) {
	return s.changeTags(c, r.Tags, func(tags map[string]Tag, change TagChange) *Error {
		if change.PropagateAtLaunch == nil {
			return c.invalid("Incomplete tags information for these tags: %s", change.Key)
		}
		tags[change.Key] = Tag{Value: valueOr(change.Value, ""), Propagate: *change.PropagateAtLaunch}
		return nil
	})
}

// DeleteTags is the Auto Scaling call.
type DeleteTags CreateOrUpdateTags

func (r *DeleteTags) describe(s *Sim, c *Call) { s.describeTagging(c, "DeleteTags", r.Tags) }

func (r *DeleteTags) run(s *Sim, c *Call) (any, *Error) {
	return s.changeTags(c, r.Tags, func(tags map[string]Tag, change TagChange) *Error {
		delete(tags, change.Key)
		return nil
	})
}

func taggedGroups(changes []TagChange) (names []string) {
	for _, change := range changes {
		if !slices.Contains(names, change.ResourceID) {
			names = append(names, change.ResourceID)
		}
	}
	return names
}

func (s *Sim) describeTagging(c *Call, operation string, changes []TagChange) {
	s.describeASGWrite(c, operation, taggedGroups(changes)...)
	c.TagKeys = make([]string, len(changes))
	for i, change := range changes {
		c.TagKeys[i] = change.Key
	}
}

func (c *Call) checkTag(key, value string) *Error {
	switch {
	case key == "" || utf8.RuneCountInString(key) > maxTagKey || utf8.RuneCountInString(value) > maxTagValue:
		return c.invalid("A tag key holds 1 to %d characters, and a value at most %d", maxTagKey, maxTagValue)
	case strings.HasPrefix(key, "aws:"):
		return c.invalid("Tag keys starting with 'aws:' are reserved for internal use")
	}
	return nil
}

// changeTags makes all of the changes or none.
func (s *Sim) changeTags(c *Call, changes []TagChange, apply func(map[string]Tag, TagChange) *Error) (any, *Error) {
	if len(changes) == 0 || len(changes) > maxTagsPerCall {
		return nil, c.invalid("A call takes 1 to %d tags", maxTagsPerCall)
	}
	results := map[string]map[string]Tag{}
	for _, change := range changes {
		a, err := s.findASG(change.ResourceID)
		if err != nil {
			return nil, err
		}
		if change.ResourceType != asgResourceType {
			return nil, c.invalid("The only supported resource type is %s", asgResourceType)
		}
		if err := c.checkTag(change.Key, valueOr(change.Value, "")); err != nil {
			return nil, err
		}
		if results[a.name] == nil {
			results[a.name] = edited(a.live.tags, nil, nil)
		}
		if err := apply(results[a.name], change); err != nil {
			return nil, err
		}
		if len(results[a.name]) > maxTags {
			return nil, refusal("LimitExceeded", "An Auto Scaling group can have at most %d tags", maxTags)
		}
	}
	for _, name := range taggedGroups(changes) {
		s.changeASG(s.asgs.get(name), func(state *asgState) { state.tags = results[name] })
	}
	return queryReply(c, nil), nil
}
