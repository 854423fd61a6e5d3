package plan

import (
	"bytes"
	"encoding/json"
	"maps"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
	"github.com/ngkeeper/ngkeeper/shared/internal/intent"
)

// Memory is what one function remembers of one nodegroup: an *ApplyMemory or an *EnforceMemory.
// Its JSON is a stored format. Copies share what its pointers and slices refer to: replace that, never change it.
type Memory interface {
	Shared() *Common
	// Begin notes a step before its call is made.
	Begin(step Step, token, trigger string, now time.Time)
	// End notes the result of the pending write.
	End(result Result, now time.Time)
	// atRest reports whether nothing that was begun is still to be followed up.
	atRest() bool
	// empty reports whether nothing in it is worth a record.
	empty() bool
}

// Common is the part of their memory that apply and enforce both have.
type Common struct {
	// ARN and Created say whose memory this is. A recreated name inherits none of it.
	ARN     string    `json:"arn,omitempty"`
	Created time.Time `json:"created,omitzero"`
	Deleted bool      `json:"deleted,omitempty"`
	// DeletedAt is when the nodegroup was first found gone. The oldest stored records lack it.
	DeletedAt time.Time `json:"deletedAt,omitzero"`

	// Seen holds, for each document that was acted on, when its newest version was saved.
	Seen map[intent.ID]time.Time `json:"seen,omitempty"`
	// LimitsOverrides means that Seen has no override that counted for more than waking and sleeping.
	LimitsOverrides bool `json:"limitsOverrides,omitempty"`
	// Gone holds the documents that were last found deleted.
	Gone      map[intent.ID]Gone        `json:"gone,omitempty"`
	Decisions map[intent.Field]Decision `json:"decisions,omitempty"`
	Pending   *Pending                  `json:"pending,omitempty"`
	// Unpublished are the latest endings that could not be put in the history or on the bus.
	Unpublished []Ending               `json:"untold,omitempty"`
	Failures    map[failureKey]Failure `json:"failures,omitempty"`
	// Reverts are kept by top-level field.
	Reverts     map[intent.Field]Reverts `json:"fights,omitempty"`
	OtherWriter *OtherWriter             `json:"rival,omitempty"`
}

// Shared gives the part that both functions have.
func (m *Common) Shared() *Common { return m }

// sameKind reports whether the memory is of a group of this kind. A name can pass from one kind to the other.
func (m *Common) sameKind(nodegroup *fleet.Nodegroup) bool {
	return fleet.SelfManagedARN(m.ARN) == nodegroup.SelfManaged
}

func (m *Common) atRest() bool { return m.Pending == nil }

func (m *Common) empty() bool { return m.atRest() && len(m.Decisions) == 0 && len(m.Seen) == 0 }

// forNodegroup gives a copy to plan with. It is blank, and own is false, if the memory is of an earlier nodegroup.
func (m Common) forNodegroup(nodegroup *fleet.Nodegroup) (common Common, own bool) {
	if nodegroup != nil && m.ARN != nodegroup.ARN {
		return Common{ARN: nodegroup.ARN, Created: nodegroup.Created}, false
	}
	m.Deleted = nodegroup == nil && m.ARN != ""
	m.unshare()
	return m, true
}

// unshare gives the memory maps of its own, so that a change does not reach earlier copies.
func (m *Common) unshare() {
	m.Seen, m.Gone, m.Decisions = maps.Clone(m.Seen), maps.Clone(m.Gone), maps.Clone(m.Decisions)
	m.Failures, m.Reverts = maps.Clone(m.Failures), maps.Clone(m.Reverts)
}

// differs reports whether m is worth storing in place of stored.
func differs(m, stored Memory) bool {
	if stored.Shared().ARN == "" {
		return !m.empty()
	}
	a, _ := json.Marshal(m) // Plain data always marshals.
	b, _ := json.Marshal(stored)
	return !bytes.Equal(a, b)
}

// put sets a key of a map that may be nil.
func put[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}
