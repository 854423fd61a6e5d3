package sweep

import (
	"context"
	"slices"
	"strings"

	"github.com/ngkeeper/ngkeeper/shared/internal/plan"
)

// rotationSweeps is how many sweeps it takes to describe every nodegroup and list every cluster once.
const rotationSweeps = 15

// turn gives up to n of the sorted items, starting after last and wrapping round.
func turn[T, K any](sorted []T, last K, n int, compare func(T, K) int) []T {
	start, found := slices.BinarySearchFunc(sorted, last, compare)
	if found {
		start++
	}
	return slices.Concat(sorted[start:], sorted[:start])[:min(n, len(sorted))]
}

func share(total int) int { return (total + rotationSweeps - 1) / rotationSweeps }

// listSomeClusters finds the nodegroups that have no Auto Scaling group, in this sweep's share of the clusters.
func (s *sweep) listSomeClusters(ctx context.Context) {
	clusters, err := s.AWS.Clusters(ctx)
	if err != nil {
		s.fleetFindings = append(s.fleetFindings, plan.ReadFailure(err))
		return
	}
	slices.Sort(clusters)
	if again := s.next.Unlisted; again != "" && s.listCluster(ctx, again) {
		s.next.Unlisted = ""
	}
	for _, cluster := range turn(clusters, s.next.LastCluster, share(len(clusters)), strings.Compare) {
		if s.AWS.OutOfTime(ctx) {
			return
		}
		s.listCluster(ctx, cluster)
		s.next.LastCluster = cluster
	}
}

func (s *sweep) listCluster(ctx context.Context, cluster string) bool {
	keys, err := s.AWS.Nodegroups(ctx, cluster)
	if err != nil {
		s.fleetFindings = append(s.fleetFindings, plan.ReadFailure(err))
		s.next.Unlisted = cluster
	}
	for _, key := range keys {
		s.survey.Add(key).Expect()
	}
	return err == nil
}
