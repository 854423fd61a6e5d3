package awsio

import (
	"context"
	"encoding/json"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge/types"

	"github.com/ngkeeper/ngkeeper/events"
	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
)

const (
	// EventsPerCall is how many events PutEvents takes.
	EventsPerCall = 10
	// entryAttempts is for entries that fail inside a successful reply, which the SDK does not retry.
	entryAttempts = 2
)

// Event is something to publish on the default bus.
type Event struct{ detailType, detail string }

// NewEvent encodes one of the published types.
func NewEvent[T events.RepairRequested | events.ChangeApplied | events.Finding | events.Notification](detailType string, detail T) Event {
	text, _ := json.Marshal(detail) // Plain data always marshals.
	return Event{detailType: detailType, detail: string(text)}
}

// Publish sends events, and gives for each the reason that it may not have arrived, or nil.
func (c *Client) Publish(ctx context.Context, all ...Event) []error {
	errs := make([]error, len(all))
	for first := 0; first < len(all); first += EventsPerCall {
		var todo []int
		for i := first; i < min(first+EventsPerCall, len(all)); i++ {
			todo = append(todo, i)
		}
		for attempt := 0; attempt < entryAttempts && len(todo) > 0; attempt++ {
			todo = c.putEvents(ctx, all, todo, errs)
		}
	}
	return errs
}

// putEvents sends the events at the positions in todo, notes their results in errs, and returns those worth another try.
func (c *Client) putEvents(ctx context.Context, all []Event, todo []int, errs []error) (again []int) {
	var in eventbridge.PutEventsInput
	for _, i := range todo {
		in.Entries = append(in.Entries, types.PutEventsRequestEntry{Source: new(events.Source), DetailType: &all[i].detailType, Detail: &all[i].detail})
	}
	out, err := c.eventBridge.PutEvents(ctx, &in)
	if err == nil && len(out.Entries) != len(todo) {
		err = emptyReply("events:PutEvents")
	}
	for at, i := range todo {
		errs[i] = plain(err)
		if err == nil && out.Entries[at].ErrorCode != nil {
			entry := out.Entries[at]
			errs[i] = &fleet.Error{Class: fleet.Broken, Action: "events:PutEvents", Code: *entry.ErrorCode, Message: aws.ToString(entry.ErrorMessage)}
			again = append(again, i)
		}
	}
	return again
}
