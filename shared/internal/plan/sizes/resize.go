package sizes

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
	"github.com/ngkeeper/ngkeeper/shared/internal/intent"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan/terms"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan/timetable"
)

// Edge says which way the timetable moves a group in a resize.
type Edge string

// The edges. They are stored in the history.
const (
	ToSleep    Edge = "sleep"
	ToWindow   Edge = "window"
	ToOwnSizes Edge = "back"
)

// edgeDue is how long the resize at an edge may take before it is late.
const edgeDue = 10 * time.Minute

// Move is the call that takes a group from one set of sizes to another. It is stored while it is pending, so its JSON
// is a stored format.
type Move struct {
	// Send is what the call carries, to take the group from Before to After.
	Send   fleet.SomeSizes `json:"send,omitzero"`
	Before fleet.Sizes     `json:"before,omitzero"`
	After  fleet.Sizes     `json:"after,omitzero"`
	// EqualsCopy means that EKS already took the group to have the sizes After.
	EqualsCopy bool `json:"equalsCopy,omitempty"`
	// RequestKey and Request are the request that it carries out.
	RequestKey string `json:"requestKey,omitempty"`
	Request    string `json:"request,omitempty"`
	// Saved is to be remembered before the call.
	Saved *SavedSizes `json:"sleep,omitempty"`
	// Own are the bounds that it makes the group's own, in place of any that are saved.
	Own fleet.SomeSizes `json:"own,omitzero"`
	// Wakes means that it gives the group its own desired size back.
	Wakes bool `json:"wakes,omitempty"`
	// Edge is set if the timetable causes it.
	Edge Edge `json:"edge,omitempty"`

	// Schedule names the edge for the history, and OnTime means that the edge has only just come.
	Schedule string `json:"-"`
	OnTime   bool   `json:"-"`
}

// Removes is by how much desired goes down.
func (m Move) Removes() int { return max(0, m.Before.Desired-m.After.Desired) }

// Resize is a move, and what people see of it. One that is only reported has Changes alone.
type Resize struct {
	Move
	Changes []terms.Change
	Hold    terms.Hold
	// PutBack means that someone else changed a size that was in place.
	PutBack bool
}

// resizeTo is the call that takes the group to the stage's sizes.
func resizeTo(in Input, s stage) Resize {
	live, copied := in.live(), in.Nodegroup.Copy
	if in.Nodegroup.SelfManaged {
		copied = live // Auto Scaling keeps no copy.
	}
	r := Resize{
		Move: Move{Before: live, After: s.sizes, EqualsCopy: s.sizes == copied, Wakes: s.wakes(live)},
		Hold: s.hold, PutBack: s.putsBack(live),
	}
	for i, send := range []**int{&r.Send.Min, &r.Send.Max, &r.Send.Desired} {
		field := fields[i]
		from, to := sizeOf(live, field), sizeOf(s.sizes, field)
		if by := s.mover(live, field); by != nil {
			c := terms.Change{Field: field, From: strconv.Itoa(from), To: strconv.Itoa(to), Document: by.document, Why: by.why}
			if field == intent.FieldDesired {
				c.Why = s.desiredWhy
			}
			r.Changes = append(r.Changes, c)
		}
		// EKS may fill in an omitted size from its own copy, so the live value is sent wherever that copy lags.
		if from != to || from != sizeOf(copied, field) {
			*send = &to
		}
	}
	if in.Nodegroup.SelfManaged && s.desiredBy == s.min {
		r.Send.Desired = nil // Auto Scaling lifts it to min, and so keeps what an autoscaler has added since the read.
	}
	if s.carriesOut(live) {
		r.RequestKey, r.Request = s.desired.request.key, s.desired.request.value
	}
	return r
}

// carriesOut reports whether desired reaches the request. A wake-up that goes past a request to shrink does not.
func (s stage) carriesOut(live fleet.Sizes) bool {
	l, to := s.desired, s.sizes.Desired
	if l == nil || to == live.Desired {
		return false
	}
	passes := live.Desired < l.value && l.value < to
	return to == l.value || (passes && (l.consent.upTo == nil || s.desiredBy != s.wake))
}

// floorEdge is when a floor last opened or closed, or zero.
func floorEdge(in Input) (last time.Time) {
	for _, floor := range in.Intent.Floors {
		state := floor.Window().At(in.Now)
		last = slices.MaxFunc([]time.Time{last, state.Opened, state.Ended}, time.Time.Compare)
	}
	return last
}

// atEdge marks a resize that the timetable causes, and whether it comes on time.
func atEdge(in Input, p period, saved *SavedSizes, r Resize) Resize {
	recent := func(t time.Time) bool { return in.Now.Sub(t) < edgeDue }
	switch {
	case r.PutBack && !r.Wakes:
	case p.Kind == timetable.Asleep:
		r.Edge, r.OnTime = ToSleep, recent(p.Since) || recent(p.Document.Modified) || recent(in.Nodegroup.Created.Add(youngFor))
		r.Schedule = fmt.Sprintf("Schedule %s: sleep", p.Document.ID)
	case p.away():
		r.Edge, r.OnTime = ToWindow, recent(p.Since) || recent(floorEdge(in))
		r.Schedule = fmt.Sprintf("Schedule %s: %s", p.source.Doc.ID, p.name())
	case saved != nil:
		// A max that waits for the autoscaler has no due time.
		r.Edge, r.OnTime = ToOwnSizes, recent(saved.Due) || (!saved.OwesDesired() && r.After.Max < r.Before.Max)
		r.Schedule = fmt.Sprintf("Schedule %s: own sizes", cmp.Or(saved.Document, intent.AwakeTag))
	}
	return r
}
