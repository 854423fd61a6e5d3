package store

import (
	"context"
	"strings"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan"
)

// Group is what the three functions remember under one nodegroup's name. Each record holds the ARN that it belongs to.
type Group struct {
	Apply, Enforce Record[plan.Memory]
	Watch          Record[Watch]
}

// Watch is what drift remembers of a nodegroup.
type Watch struct {
	// Described is false until EKS has answered. After that, a nil Nodegroup is one that does not exist.
	Described   bool             `json:"described,omitempty"`
	Nodegroup   *fleet.Nodegroup `json:"nodegroup,omitempty"`
	StatusSince time.Time        `json:"statusSince,omitzero"`
	// ASGs are the Auto Scaling groups that carried the nodegroup's tags when it was described, sorted.
	ASGs     []string `json:"asgs,omitempty"`
	Findings Ledger   `json:"findings,omitzero"`
}

// gone reports whether EKS last said that the nodegroup does not exist.
func (w Watch) gone() bool { return w.Described && w.Nodegroup == nil }

// Memory returns the record of apply or of enforce.
func (g *Group) Memory(function fleet.Function) *Record[plan.Memory] {
	if function == fleet.Apply {
		return &g.Apply
	}
	return &g.Enforce
}

func groupAddress(writer fleet.Function, key fleet.Key) address {
	return address{partition(writer, "groups"), key.String()}
}

// Memories reads what apply and enforce remember of one nodegroup.
func (s *Store) Memories(ctx context.Context, key fleet.Key) (group Group, err error) {
	if group.Apply, err = get[plan.Memory](ctx, s, groupAddress(fleet.Apply, key)); err == nil {
		group.Enforce, err = get[plan.Memory](ctx, s, groupAddress(fleet.Enforce, key))
	}
	return group, err
}

// Groups reads the records of a cluster's nodegroups, or of all if cluster is "".
func (s *Store) Groups(ctx context.Context, cluster string) (map[fleet.Key]*Group, error) {
	groups := map[fleet.Key]*Group{}
	at := func(sk string) *Group {
		var key fleet.Key
		key.Cluster, key.Name, _ = strings.Cut(sk, "/")
		if groups[key] == nil {
			groups[key] = &Group{}
		}
		return groups[key]
	}
	if cluster != "" {
		cluster += "/"
	}
	for _, function := range []fleet.Function{fleet.Apply, fleet.Enforce} {
		if err := query(ctx, s, partition(function, "groups"), cluster, func(sk string, r Record[plan.Memory]) { *at(sk).Memory(function) = r }); err != nil {
			return nil, err
		}
	}
	return groups, query(ctx, s, partition(fleet.Drift, "groups"), cluster, func(sk string, r Record[Watch]) { at(sk).Watch = r })
}

// SaveMemory stores the writer's memory of a nodegroup in place of record.
func (s *Store) SaveMemory(ctx context.Context, key fleet.Key, record *Record[plan.Memory], memory plan.Memory) error {
	return replace(ctx, s, groupAddress(s.writer, key), record, memory, s.expiryIf(memory.Deleted))
}

// SaveWatch stores drift's memory of a nodegroup in place of record.
func (s *Store) SaveWatch(ctx context.Context, key fleet.Key, record *Record[Watch], watch Watch) error {
	return replace(ctx, s, groupAddress(s.writer, key), record, watch, s.expiryIf(watch.gone() && len(watch.Findings.Open) == 0))
}
