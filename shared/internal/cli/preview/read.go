// Package preview reads nodegroups afresh and plans them for people to see, with the functions' own reads and planner.
package preview

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/ngkeeper/ngkeeper/shared/internal/aws/store"
	"github.com/ngkeeper/ngkeeper/shared/internal/engine/account"
	"github.com/ngkeeper/ngkeeper/shared/internal/engine/observe"
	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
	"github.com/ngkeeper/ngkeeper/shared/internal/intent"
)

// Snapshot is what was read about some targets.
type Snapshot struct {
	// Intent holds the documents that could cover the targets, as they are saved.
	Intent intent.Set

	acct    *account.Account
	targets []Target
	// listed is every nodegroup of the targets' clusters, and groups those that the targets cover.
	listed  []fleet.Key
	groups  []*observe.Group
	unread  map[string]error
	ledgers map[string]*store.Record[store.Ledger]
}

// Read reads the targets. A cluster or a nodegroup that cannot be read is no error here: the Fleet shows it.
// tick is called as each nodegroup has been described, which is the slow part, on several goroutines.
func Read(ctx context.Context, acct *account.Account, tick func(total int), targets ...Target) (*Snapshot, error) {
	s := &Snapshot{Intent: intent.Set{}, acct: acct, targets: targets, unread: map[string]error{}}
	survey, err := s.survey(ctx)
	if err != nil {
		return nil, err
	}
	if s.ledgers, err = acct.Store.Ledgers(ctx); err != nil {
		return nil, err
	}
	if err := s.list(ctx, survey); err != nil {
		return nil, err
	}
	s.groups = slices.DeleteFunc(survey.Sorted(), func(g *observe.Group) bool {
		return !slices.ContainsFunc(targets, func(t Target) bool { return t.Covers(g.Key) })
	})
	acct.Each(len(s.groups), func(i int) {
		acct.ReadUpdate(ctx, s.groups[i])
		acct.Refresh(ctx, s.groups[i])
		tick(len(s.groups))
	})
	gone := func(g *observe.Group) bool { return g.Err == nil && g.Nodegroup == nil }
	s.groups = slices.DeleteFunc(s.groups, gone)
	// Each Auto Scaling group is read again, last of all, so that no size is older than an update's end.
	acct.ReadASGs(ctx, s.groups...)
	s.groups = slices.DeleteFunc(s.groups, gone)
	return s, ctx.Err()
}

// scopes are the clusters to read one by one, for a caller who may be allowed no others, or else intent.AllClusters alone.
func (s *Snapshot) scopes() []string {
	clusters := map[string]bool{}
	for _, target := range s.targets {
		clusters[target.Cluster] = true
	}
	if clusters[intent.AllClusters] {
		return []string{intent.AllClusters}
	}
	return slices.Sorted(maps.Keys(clusters))
}

// WholeFleet reports whether Intent holds the documents of every cluster.
func (s *Snapshot) WholeFleet() bool { return slices.Contains(s.scopes(), intent.AllClusters) }

// Relist reads the same part of the intent again, and gives about how many calls that takes.
func (s *Snapshot) Relist(ctx context.Context) (docs intent.Set, calls int, err error) {
	const perPage = 10
	clusters := append(s.scopes(), intent.AllClusters)
	if s.WholeFleet() {
		clusters = []string{""}
	}
	docs = intent.Set{}
	for _, cluster := range clusters {
		some, err := s.acct.AWS.Documents(ctx, s.acct.Settings.Prefix, cluster)
		if err != nil {
			return nil, 0, err
		}
		for _, doc := range some {
			docs.Put(doc)
		}
		calls += 1 + len(some)/perPage
	}
	return docs, calls, nil
}

func (s *Snapshot) survey(ctx context.Context) (*observe.Survey, error) {
	all := &observe.Survey{Groups: map[fleet.Key]*observe.Group{}}
	for _, cluster := range s.scopes() {
		if cluster == intent.AllClusters {
			cluster = ""
		}
		survey, err := s.acct.Survey(ctx, cluster)
		if err != nil {
			return nil, err
		} else if survey.Err != nil {
			return nil, survey.Err
		}
		maps.Copy(all.Groups, survey.Groups)
		maps.Copy(s.Intent, survey.Intent)
	}
	return all, nil
}

// list adds the nodegroups that have no Auto Scaling group and no record.
func (s *Snapshot) list(ctx context.Context, survey *observe.Survey) error {
	var clusters []string
	for _, scope := range s.scopes() {
		some, err := eksClusters(ctx, s.acct.AWS, Target{Cluster: scope})
		if err != nil {
			return err
		}
		clusters = append(clusters, some...)
	}
	keys, errs := make([][]fleet.Key, len(clusters)), make([]error, len(clusters))
	s.acct.Each(len(clusters), func(i int) { keys[i], errs[i] = s.acct.AWS.Nodegroups(ctx, clusters[i]) })
	for i, err := range errs {
		if err != nil {
			s.unread[clusters[i]] = fmt.Errorf("cluster %s: %w", clusters[i], err)
		}
	}
	s.listed = slices.Concat(keys...)
	for _, key := range s.listed {
		survey.Add(key).Expect()
	}
	s.listed = append(s.listed, survey.SelfManaged()...)
	return nil
}
