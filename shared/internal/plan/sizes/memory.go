package sizes

import (
	"cmp"
	"slices"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
)

// Memory is what enforce remembers of a nodegroup's sizes. Its JSON is a stored format.
// Copies share its maps, slices and pointers: replace those, never change them.
type Memory struct {
	// Requests are kept by document, or by document and window.
	Requests map[string]Request `json:"requests,omitempty"`
	// Consents are kept by document and field, and outlast the document.
	Consents map[string]Consent `json:"offers,omitempty"`
	// UnknownShrink is when a shrink was sent whose outcome is not known. Consent from before it is used up.
	UnknownShrink time.Time   `json:"unknownShrink,omitzero"`
	Saved         *SavedSizes `json:"sleep,omitempty"`
	// SleptAt is when the group was taken down in the present stretch of sleep.
	SleptAt time.Time  `json:"sleptAt,omitzero"`
	Spent   []SpentTag `json:"spent,omitempty"`
	// Predecessor is what an earlier nodegroup of this name left, until this one's sizes have been seen.
	Predecessor *SavedSizes `json:"predecessor,omitempty"`
	Reopened    *Reopening  `json:"reopened,omitempty"`
	// SeenAwake means that the group has been seen at its own sizes, so those that a window finds are its own too.
	SeenAwake bool `json:"seenAwake,omitempty"`
	// Overruled is the last request of a window that another document kept from applying.
	Overruled string `json:"overruled,omitempty"`
	// StoppedAt is when a self-managed group was first seen at 0/0/0, or just before the edit that is to start it.
	StoppedAt time.Time `json:"stoppedAt,omitzero"`
}

// Sending gives the memory to store before a resize is sent. tagWritten means that its tag has just been written.
func (m Memory) Sending(move Move, tagWritten bool) Memory {
	if move.Saved != nil {
		saved := *move.Saved
		saved.Tagged = saved.Tagged || tagWritten
		m.Saved = &saved
	}
	return m
}

// Resized gives the memory after a resize has succeeded.
func (m Memory) Resized(move Move, at time.Time, selfManaged bool) Memory {
	m.StoppedAt = time.Time{}
	if move.RequestKey != "" {
		m.Requests = with(m.Requests, move.RequestKey, Request{Value: move.Request})
	}
	switch {
	case move.Edge == ToSleep:
		m.SleptAt = at
	case move.Wakes && move.Edge == ToWindow && m.Saved != nil:
		m.Saved = m.Saved.wokenByWindow()
	case move.Wakes:
		m = m.woken(move.After, at)
	case !m.Saved.OwesDesired():
		m.Spent = awakeAt(m.Spent, move.After)
	}
	if m.Saved != nil && m.Saved.knowsLastSet(selfManaged) {
		saved := *m.Saved
		saved.LastSet, saved.Sizes = move.After, withOwnBounds(saved.Sizes, move.Own)
		if !saved.OwesDesired() {
			saved.SetFrom = move.Before
		}
		m.Saved = &saved
	}
	return m
}

// withOwnBounds replaces each bound that is saved, and saves no other.
func withOwnBounds(saved, own fleet.SomeSizes) fleet.SomeSizes {
	if saved.Min != nil {
		saved.Min = cmp.Or(own.Min, saved.Min)
	}
	if saved.Max != nil {
		saved.Max = cmp.Or(own.Max, saved.Max)
	}
	return saved
}

// ResizeFailed gives the memory after EKS has accepted a resize, and then left the group as it was.
func (m Memory) ResizeFailed(move Move) Memory {
	if m.Saved != nil && move.Saved != nil {
		saved := *m.Saved
		saved.LastSet = move.Before
		m.Saved = &saved
	}
	return m
}

// woken gives the memory of a group that has its desired size back, and now has these sizes. A saved bound may still wait.
func (m Memory) woken(sizes fleet.Sizes, now time.Time) Memory {
	m.SeenAwake = true
	if m.Saved == nil {
		return m
	}
	saved := *m.Saved
	if saved.OwesDesired() && saved.Tag != (fleet.Sizes{}) {
		m.Spent = spend(m.Spent, SpentTag{Tag: saved.Tag, LastSet: saved.LastSet, SetFrom: saved.SetFrom, At: now})
	}
	m.Spent = awakeAt(m.Spent, sizes)
	saved.Phase, saved.Sizes.Desired = BoundsOwed, nil
	if m.Saved = &saved; saved.Sizes == (fleet.SomeSizes{}) {
		m.Saved = nil
	}
	return m
}

// TagRemoved gives the memory after the tag has been taken off.
func (m Memory) TagRemoved(now time.Time) Memory {
	m.Spent = slices.Clone(m.Spent)
	for i := range m.Spent {
		m.Spent[i].Removed, m.Spent[i].At = true, now
	}
	return m
}
