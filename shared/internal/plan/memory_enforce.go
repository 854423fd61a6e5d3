package plan

import (
	"cmp"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
	"github.com/ngkeeper/ngkeeper/shared/internal/intent"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan/sizes"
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
	sizes.Memory
	// Held is the value that the tag ngkeeper:held should have. It passes to a replacement.
	Held string `json:"heldTag,omitempty"`
	// ConflictSince is when EKS began to answer that a nodegroup which looks settled is busy.
	ConflictSince time.Time      `json:"conflictSince,omitzero"`
	Expected      *Expected      `json:"expected,omitempty"`
	Unread        *UnreadUpdate  `json:"unread,omitempty"`
	Ignored       *IgnoredResize `json:"ignored,omitempty"`
	// FellBack stays after it has ceased to count, so that forgetting it costs no look.
	FellBack *FallBack `json:"fellBack,omitempty"`
	// Shrunk is a shrink whose instances have not all been seen to go.
	Shrunk *Expected `json:"shrunk,omitempty"`
	// MovingSince is when a change of bounds began to wait for the group to be still.
	MovingSince time.Time `json:"movingSince,omitzero"`

	// marked means that the step before this one wrote the tag.
	marked bool
}

func (m *EnforceMemory) atRest() bool {
	return m.Pending == nil && m.Saved == nil && !m.FollowsInstances()
}

// A group's own sizes are worth a record, or a predecessor's would be taken over later.
func (m *EnforceMemory) empty() bool { return m.Common.empty() && m.atRest() && m.NeverSeen() }

func (m EnforceMemory) forNodegroup(nodegroup *fleet.Nodegroup) EnforceMemory {
	common, own := m.Common.forNodegroup(nodegroup)
	if own {
		m.Common = common
		return m
	}
	successor := EnforceMemory{Common: common}
	if m.sameKind(nodegroup) {
		successor.Predecessor, successor.Held = m.ForSuccessor(), m.Held
	}
	return successor
}

// Begin saves the sizes that the step takes the group away from.
func (m *EnforceMemory) Begin(step Step, token, trigger string, now time.Time) {
	m.Pending = &Pending{Step: step, Token: token, At: now, Trigger: trigger, SavedBefore: m.Saved}
	if step.spent != nil {
		m.Spent = step.spent
	}
	m.Memory = m.Sending(step.Move, m.marked)
}

// End notes the result of the pending write.
func (m *EnforceMemory) End(result Result, now time.Time) {
	m.unshare()
	if op := m.Pending.Step.Operation(); op.Bookkeeping() {
		step := m.end(result, now).Step
		if step.Changes[0].Key == intent.AwakeTag {
			if m.marked = op == SetOwnTag && result.Outcome == Applied; op == RemoveOwnTag && result.Outcome == Applied {
				m.Memory = m.TagRemoved(now)
			}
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
			m.Saved = pending.SavedBefore
		} else {
			m.Memory = m.ResizeFailed(pending.Step.Move)
		}
	}
}

func (m *EnforceMemory) resized(step Step, at time.Time) {
	for _, c := range step.Changes {
		m.setInPlace(c.Field, c.To)
	}
	m.Memory = m.Resized(step.Move, at, fleet.SelfManagedARN(m.ARN))
	m.expect(step, at)
}
