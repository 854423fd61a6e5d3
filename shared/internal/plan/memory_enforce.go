package plan

import (
	"cmp"
	"maps"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
)

const (
	// conflictCode is EKS's answer when a nodegroup is in no state to be updated, which does not always pass.
	conflictCode = "ResourceInUseException"
	// conflictLasts makes the third sweep's conflict in a row a failure.
	conflictLasts = 90 * time.Second
)

// EnforceMemory is what enforce remembers of one nodegroup.
type EnforceMemory struct {
	Common
	// Requests are kept by document, or by document and window.
	Requests map[string]Request `json:"requests,omitempty"`
	// Consents are kept by document and field, and outlast the document.
	Consents map[string]Consent `json:"offers,omitempty"`
	// ConflictSince is when EKS began to answer that a nodegroup which looks settled is busy.
	ConflictSince time.Time `json:"conflictSince,omitzero"`
	// UnknownShrink is when a shrink was sent whose outcome is not known. Consent from before it is used up.
	UnknownShrink time.Time `json:"unknownShrink,omitzero"`
	Away          *Away     `json:"sleep,omitempty"`
	// SleptAt is when the group was taken down in the present stretch of sleep.
	SleptAt time.Time  `json:"sleptAt,omitzero"`
	Spent   []SpentTag `json:"spent,omitempty"`
	// Predecessor is what an earlier nodegroup of this name left, until this one's sizes have been seen.
	Predecessor *Away      `json:"predecessor,omitempty"`
	Reopened    *Reopening `json:"reopened,omitempty"`
	// SeenAwake means that the group has been seen at its own sizes, so those that a window finds are its own too.
	SeenAwake bool `json:"seenAwake,omitempty"`
	// Overruled is the last request of a window that another document kept from applying.
	Overruled string         `json:"overruled,omitempty"`
	Expected  *Expected      `json:"expected,omitempty"`
	Unread    *UnreadUpdate  `json:"unread,omitempty"`
	Ignored   *IgnoredResize `json:"ignored,omitempty"`
	// Shrunk is a shrink whose instances have not all been seen to go.
	Shrunk *Expected `json:"shrunk,omitempty"`
	// MovingSince is when a change of bounds began to wait for the group to be still.
	MovingSince time.Time `json:"movingSince,omitzero"`

	// marked means that the step before this one wrote the tag.
	marked bool
}

func (m *EnforceMemory) atRest() bool {
	return m.Pending == nil && m.Away == nil && !m.FollowsInstances()
}

func (m EnforceMemory) forNodegroup(nodegroup *fleet.Nodegroup) EnforceMemory {
	common, own := m.Common.forNodegroup(nodegroup)
	if !own {
		return EnforceMemory{Common: common, Predecessor: m.legacy(nodegroup)}
	}
	m.Common, m.Requests, m.Consents = common, maps.Clone(m.Requests), maps.Clone(m.Consents)
	return m
}

func (m *EnforceMemory) unshare() {
	m.Common.unshare()
	m.Requests, m.Consents = maps.Clone(m.Requests), maps.Clone(m.Consents)
}

// Begin saves the sizes that the step takes the group away from.
func (m *EnforceMemory) Begin(step Step, token, trigger string, now time.Time) {
	m.Pending = &Pending{Step: step, Token: token, At: now, Trigger: trigger, AwayBefore: m.Away}
	if step.unused != nil {
		m.Spent = step.unused
	}
	if step.Away != nil {
		m.Away = step.Away
		m.editAway().Tagged = step.Away.Tagged || m.marked
	}
}

// End notes the result of the pending write.
func (m *EnforceMemory) End(result Result, now time.Time) {
	m.unshare()
	if op := m.Pending.Step.Operation(); op.Bookkeeping() {
		m.marked = op == MarkAway && result.Outcome == Applied
		if m.end(result, now); op == UnmarkAway && result.Outcome == Applied {
			m.unmarked(now)
		}
		return
	}
	if result.Code != conflictCode {
		m.ConflictSince = time.Time{}
	} else if m.ConflictSince = cmp.Or(m.ConflictSince, now); now.Sub(m.ConflictSince) >= conflictLasts {
		result.Outcome = Failed
	}
	switch pending := m.end(result, now); result.Outcome {
	case InProgress:
	case Applied:
		m.resized(pending.Step, pending.At)
	case Uncertain:
		if pending.Step.Effect() == RemovesNodes {
			m.UnknownShrink = pending.At
		}
	default:
		if pending.UpdateID == "" {
			// A refusal may mean that an upgrade had begun, and that the saved sizes include its extra nodes.
			m.Away = pending.AwayBefore
		}
	}
}

func (m *EnforceMemory) resized(step Step, at time.Time) {
	for _, c := range step.Changes {
		m.setInPlace(c.Field, c.To)
	}
	if step.RequestKey != "" {
		put(&m.Requests, step.RequestKey, Request{Value: step.Request})
	}
	switch {
	case step.Edge == ToSleep:
		m.SleptAt = at
	case step.Wakes && step.Edge == ToWindow && m.Away != nil:
		m.editAway().Asleep = false
	case step.Wakes:
		m.woken(step.After, at)
	}
	if m.Away != nil && m.Away.knowsLeft(fleet.SelfManagedARN(m.ARN)) {
		m.editAway().Left = step.After
	}
	m.expect(step, at)
}
