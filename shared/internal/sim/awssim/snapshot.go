package awssim

import (
	"maps"
	"time"
)

// Group is the true state of a nodegroup.
type Group struct {
	Cluster, Name, ARN, Status string
	// Copy is the sizes as EKS has them. The live ones are ASG.Sizes.
	Copy           Sizes
	Labels, Tags   map[string]string
	MaxUnavailable int
	Issues         []Issue
	// Upgrading tells a version update from a configuration update.
	Upgrading bool
	// ASG is zero while there is none.
	ASG ASG
}

// ASG is the true state of an Auto Scaling group.
type ASG struct {
	Name, ARN string
	Sizes     Sizes
	// Suspended is sorted.
	Suspended                      []string
	Tags                           map[string]Tag
	MixedPolicy                    bool
	OnDemandBase, PercentAboveBase int
	LaunchTemplateVersion          int
	// MaxLifetime is in seconds.
	MaxLifetime int
	// Pending, InService and Draining count instances. Draining is Terminating:Wait.
	Pending, InService, Draining int
	// Refreshing means that an instance refresh is under way.
	Refreshing bool
	// Warm counts the instances in the warm pool.
	Warm int
}

// Group returns a nodegroup, if it exists.
func (s *Sim) Group(cluster, name string) (Group, bool) {
	s.lock()
	defer s.mu.Unlock()
	if n := s.clusters.get(cluster).get(name); n != nil {
		return n.snapshot(s.now), true
	}
	return Group{}, false
}

// Groups returns every nodegroup, by cluster and name.
func (s *Sim) Groups() (all []Group) {
	s.lock()
	defer s.mu.Unlock()
	for _, cluster := range s.clusters.keys {
		groups := s.clusters.get(cluster)
		for _, name := range groups.keys {
			all = append(all, groups.get(name).snapshot(s.now))
		}
	}
	return all
}

// ASG returns an Auto Scaling group by its own name, if it exists.
func (s *Sim) ASG(name string) (ASG, bool) {
	s.lock()
	defer s.mu.Unlock()
	a := s.asgs.get(name)
	return a.snapshot(s.now), a != nil
}

func (n *nodegroup) snapshot(now time.Time) Group {
	return Group{
		Cluster: n.cluster, Name: n.name, ARN: n.arn, Status: n.live.shownStatus(), Copy: n.live.sizes,
		Labels: maps.Clone(n.live.labels), Tags: maps.Clone(n.live.tags), Issues: append([]Issue(nil), n.live.issues...),
		MaxUnavailable: valueOr(n.live.updateConfig.MaxUnavailable, 0),
		Upgrading:      n.running != nil && n.running.kind == "VersionUpdate", ASG: n.asg.snapshot(now),
	}
}

func (a *asg) snapshot(now time.Time) ASG {
	if a == nil {
		return ASG{}
	}
	snapshot := ASG{
		Name: a.name, ARN: a.arn, Sizes: a.live.sizes, Suspended: sortedKeys(a.live.suspended), Tags: maps.Clone(a.live.tags),
		MixedPolicy: a.mixed, OnDemandBase: a.live.base, PercentAboveBase: a.live.percent, LaunchTemplateVersion: a.live.templateVersion,
		Warm: a.warmPool().size(a.live.sizes), Refreshing: a.refreshing(now), MaxLifetime: a.live.maxLifetime,
	}
	for _, i := range a.live.instances {
		switch i.state(now) {
		case statePending:
			snapshot.Pending++
		case stateInService:
			snapshot.InService++
		case stateDraining:
			snapshot.Draining++
		}
	}
	return snapshot
}
