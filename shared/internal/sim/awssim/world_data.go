package awssim

import (
	"maps"
	"slices"
)

// PutParameter creates or overwrites a String parameter, by its full name. Use Do for another type.
func (s *Sim) PutParameter(caller, name, value string) error {
	return s.Do(caller, &PutParameter{Name: name, Value: value, Type: "String", Tier: "Intelligent-Tiering", Overwrite: true})
}

// DeleteParameter deletes a parameter and its history.
func (s *Sim) DeleteParameter(caller, name string) error {
	return s.Do(caller, &DeleteParameter{Name: name})
}

// TagParameter adds tags to a parameter.
func (s *Sim) TagParameter(caller, name string, tags map[string]string) error {
	return s.Do(caller, &AddTagsToResource{ResourceType: "Parameter", ResourceID: name, Tags: tagList(tags)})
}

// Parameter is the true state of a parameter: its newest version, and all that are kept, oldest first.
type Parameter struct {
	ParameterVersion
	History []ParameterVersion
	Tags    map[string]string
}

func (p *parameter) snapshot() Parameter {
	return Parameter{ParameterVersion: newest(p.live), History: slices.Clone(p.live), Tags: maps.Clone(p.tags)}
}

// Parameter returns a parameter, if it exists.
func (s *Sim) Parameter(name string) (Parameter, bool) {
	s.lock()
	defer s.mu.Unlock()
	if p := s.liveParameter(name); p != nil {
		return p.snapshot(), true
	}
	return Parameter{}, false
}

// Parameters returns every parameter, by name.
func (s *Sim) Parameters() (all []Parameter) {
	s.lock()
	defer s.mu.Unlock()
	for _, name := range s.parameters.keys {
		if p := s.liveParameter(name); p != nil {
			all = append(all, p.snapshot())
		}
	}
	return all
}

// Items returns the whole table, by key. To change an item, set attributes of the copy and pass it to PutItem.
func (s *Sim) Items() (all []Item) {
	s.lock()
	defer s.mu.Unlock()
	for _, pk := range sortedKeys(s.partitions) {
		for _, sk := range s.partitions[pk].keys {
			if stored := s.storedAt(pk, sk); stored != nil {
				all = append(all, maps.Clone(stored.item))
			}
		}
	}
	return all
}

// PutItem writes an item with no condition.
func (s *Sim) PutItem(item Item) error {
	return s.Do("", &PutItem{TableName: Table, Item: maps.Clone(item)})
}

// WipeTable empties the table.
func (s *Sim) WipeTable() {
	s.lock()
	defer s.mu.Unlock()
	clear(s.partitions)
}
