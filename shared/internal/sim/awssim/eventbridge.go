package awssim

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/ngkeeper/ngkeeper/events"
)

const (
	defaultBusARN  = "arn:aws:events" + inAccount + "event-bus/default"
	maxEntries     = 10
	maxEntriesSize = 1 << 20
	maxDetailType  = 128 // https://github.com/segmentio/action-destinations/pull/2828
)

func ruleARN(name string) string { return "arn:aws:events" + inAccount + "rule/" + name }

func isDefaultBus(name string) bool { return name == "" || name == "default" || name == defaultBusARN }

func noSuchRule(name string) *Error {
	return refusal("ResourceNotFoundException", "Rule %s does not exist on EventBus default.", name)
}

func (s *Sim) rules() *index[*events.Rule] {
	if s.stackRemoved {
		return nil
	}
	return &s.bus.rules.byName
}

// PutEvents is the EventBridge call.
type PutEvents struct{ Entries []Entry }

// Entry is one event of a PutEvents call. Its Time is not used: the event carries the simulator's.
type Entry struct {
	Source, DetailType, Detail, EventBusName, TraceHeader string
	Resources                                             []string
	Time                                                  float64
}

func (r *PutEvents) describe(_ *Sim, c *Call) {
	c.writes(EventBridge, "PutEvents", defaultBusARN)
	c.EventSources = nil
	for _, entry := range r.Entries {
		if !slices.Contains(c.EventSources, entry.Source) {
			c.EventSources = append(c.EventSources, entry.Source)
		}
		if !isDefaultBus(entry.EventBusName) {
			c.Resources = append(c.Resources, Resource{ARN: strings.TrimSuffix(defaultBusARN, "default") + entry.EventBusName})
		}
	}
}

func (r *PutEvents) run(s *Sim, c *Call) (any, *Error) {
	if len(r.Entries) < 1 || len(r.Entries) > maxEntries {
		return nil, c.invalid("Value at 'entries' failed to satisfy constraint: Member must have length between 1 and %d", maxEntries)
	}
	size := 0
	for _, entry := range r.Entries {
		if len(entry.DetailType) > maxDetailType {
			return nil, c.invalid("Value at 'detailType' failed to satisfy constraint: Member must have length less than or equal to %d", maxDetailType)
		}
		size += len(entry.Source) + len(entry.DetailType) + len(entry.Detail) + len(strings.Join(entry.Resources, ""))
	}
	if size >= maxEntriesSize {
		return nil, c.invalid("Total size of the entries in the request is over the limit.")
	}
	results, failed := make([]object, len(r.Entries)), 0
	for i, entry := range r.Entries {
		err := entry.check()
		if slices.Contains(c.fault.FailEntries, i) {
			err = ServerError(c)
		}
		if err != nil {
			results[i] = object{"ErrorCode": err.Code, "ErrorMessage": err.Message}
			failed++
			continue
		}
		event, id := s.newEvent(entry.Source, entry.DetailType, json.RawMessage(entry.Detail), entry.Resources...)
		results[i] = object{"EventId": id}
		if !isDefaultBus(entry.EventBusName) {
			continue // a bus that does not exist swallows events
		}
		if entry.Source == events.Source {
			s.bus.published = append(s.bus.published, event)
		}
		s.route(event)
	}
	return object{"Entries": results, "FailedEntryCount": failed}, nil
}

func (e Entry) check() *Error {
	switch {
	case e.Source == "" || e.DetailType == "" || e.Detail == "":
		return refusal("InvalidArgument", "Source, DetailType and Detail are required.")
	case strings.HasPrefix(e.Source, "aws."):
		return refusal("NotAuthorizedForSourceException", "Not authorized for the source.")
	case !json.Valid([]byte(e.Detail)) || strings.TrimSpace(e.Detail)[0] != '{':
		return refusal("MalformedDetail", "Detail is malformed.")
	}
	return nil
}

// ListRules is the EventBridge call.
type ListRules struct {
	NamePrefix, EventBusName, NextToken string
	Limit                               *int
}

func (*ListRules) describe(_ *Sim, c *Call) { c.reads(EventBridge, "ListRules", "*") }

func (r *ListRules) run(s *Sim, c *Call) (any, *Error) {
	if !isDefaultBus(r.EventBusName) {
		return nil, refusal("ResourceNotFoundException", "Event bus %s does not exist.", r.EventBusName)
	}
	names, next, err := s.page(c, paging{r.NextToken, r.Limit, 100, 100}, s.rules().under(r.NamePrefix), nil)
	if err != nil {
		return nil, err
	}
	listed := make([]object, len(names))
	for i, name := range names {
		rule := s.rules().get(name)
		listed[i] = object{"Name": name, "Arn": ruleARN(name), "Description": rule.Description, "EventBusName": "default", "State": "ENABLED"}
		if s.bus.disabled[rule.Name] {
			listed[i]["State"] = "DISABLED"
		}
		if rule.Schedule != "" {
			listed[i]["ScheduleExpression"] = rule.Schedule
		} else {
			listed[i]["EventPattern"] = string(mustJSON(rule.Pattern))
		}
	}
	return object{"Rules": listed}.withToken("NextToken", next), nil
}

// ListTargetsByRule is the EventBridge call.
type ListTargetsByRule struct {
	Rule, EventBusName, NextToken string
	Limit                         *int
}

func (r *ListTargetsByRule) describe(_ *Sim, c *Call) {
	c.reads(EventBridge, "ListTargetsByRule", ruleARN(r.Rule))
}

func (r *ListTargetsByRule) run(s *Sim, c *Call) (any, *Error) {
	rule := s.rules().get(r.Rule)
	if rule == nil || !isDefaultBus(r.EventBusName) {
		return nil, noSuchRule(r.Rule)
	}
	names, next, err := s.page(c, paging{r.NextToken, r.Limit, 100, 100}, slices.Sorted(slices.Values(rule.Targets)), nil)
	if err != nil {
		return nil, err
	}
	targets := make([]object, len(names))
	for i, name := range names {
		arn := "arn:aws:lambda" + inAccount + "function:ngkeeper-" + name
		if name == "topic" {
			arn = "arn:aws:sns" + inAccount + "ngkeeper"
		}
		targets[i] = object{"Id": name, "Arn": arn}
	}
	return object{"Targets": targets}.withToken("NextToken", next), nil
}
