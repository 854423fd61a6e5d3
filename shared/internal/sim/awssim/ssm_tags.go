package awssim

func (s *Sim) taggedParameter(resourceType, name string) (*parameter, *Error) {
	if resourceType != "Parameter" {
		return nil, unsupported("tags on a %q", resourceType)
	}
	if p := s.liveParameter(name); p != nil {
		return p, nil
	}
	return nil, refusal("InvalidResourceId", "The resource ID %s is not valid.", name)
}

func (s *Sim) retagParameter(c *Call, resourceType, name string, set []KeyValue, remove []string) (any, *Error) {
	p, err := s.taggedParameter(resourceType, name)
	if err != nil {
		return nil, err
	}
	tags := edited(p.tags, tagMap(set), remove)
	if err := c.checkTags(tags); err != nil {
		return nil, err
	}
	p.tags = tags
	return object{}, nil
}

func tagList(tags map[string]string) []KeyValue {
	list := make([]KeyValue, 0, len(tags))
	for _, key := range sortedKeys(tags) {
		list = append(list, KeyValue{key, tags[key]})
	}
	return list
}

// ListTagsForResource is the SSM call, for parameters.
type ListTagsForResource struct{ ResourceType, ResourceID string }

func (r *ListTagsForResource) describe(s *Sim, c *Call) {
	s.describeParameterCall(c, "ListTagsForResource", r.ResourceID, false)
}

func (r *ListTagsForResource) run(s *Sim, _ *Call) (any, *Error) {
	p, err := s.taggedParameter(r.ResourceType, r.ResourceID)
	if err != nil {
		return nil, err
	}
	return object{"TagList": tagList(p.tags)}, nil
}

// AddTagsToResource is the SSM call, for parameters.
type AddTagsToResource struct {
	ResourceType, ResourceID string
	Tags                     []KeyValue
}

func (r *AddTagsToResource) describe(s *Sim, c *Call) {
	s.describeParameterCall(c, "AddTagsToResource", r.ResourceID, true)
	c.TagKeys = sortedKeys(tagMap(r.Tags))
}

func (r *AddTagsToResource) run(s *Sim, c *Call) (any, *Error) {
	return s.retagParameter(c, r.ResourceType, r.ResourceID, r.Tags, nil)
}

// RemoveTagsFromResource is the SSM call, for parameters.
type RemoveTagsFromResource struct {
	ResourceType, ResourceID string
	TagKeys                  []string
}

func (r *RemoveTagsFromResource) describe(s *Sim, c *Call) {
	s.describeParameterCall(c, "RemoveTagsFromResource", r.ResourceID, true)
	c.TagKeys = r.TagKeys
}

func (r *RemoveTagsFromResource) run(s *Sim, c *Call) (any, *Error) {
	return s.retagParameter(c, r.ResourceType, r.ResourceID, nil, r.TagKeys)
}
