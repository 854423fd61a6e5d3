package awssim

import (
	"fmt"
	"strconv"
	"time"
)

const joinTag = "ngkeeper:cluster"

// AddSelfManaged adds a plain ASG called spec.Name, with its instances in service and the tag that opts it in to
// spec.Cluster. It raises no event. What the spec says of EKS is ignored. The methods that call Auto Scaling on a
// nodegroup's ASG take its cluster and name too, even after it has opted out, unless a nodegroup has that name.
func (s *Sim) AddSelfManaged(spec GroupSpec) error {
	s.lock()
	defer s.mu.Unlock()
	_, err := s.addSelfManaged(spec, 0)
	return err
}

// CreateSelfManaged is AddSelfManaged with instances that have to boot, and the event of CreateAutoScalingGroup.
func (s *Sim) CreateSelfManaged(caller string, spec GroupSpec) error {
	s.lock()
	defer s.mu.Unlock()
	a, err := s.addSelfManaged(spec, spec.Boot)
	if err == nil {
		s.announceASGBy(caller, a)
	}
	return err
}

func (s *Sim) addSelfManaged(spec GroupSpec, boot time.Duration) (*asg, error) {
	if s.asgs.get(spec.Name) != nil {
		return nil, refusal("AlreadyExists", "AutoScalingGroup by this name already exists: %s", spec.Name)
	}
	state := asgState{
		sizes: spec.Sizes, base: spec.OnDemandBase, percent: 100, suspended: map[string]time.Time{},
		tags: edited(map[string]Tag{joinTag: {Value: spec.Cluster}}, spec.ASGTags, nil),
	}
	if spec.Spot {
		state.percent = 0
	}
	for _, process := range spec.Suspended {
		state.suspended[process] = s.now
	}
	a := s.addASG(spec.Name, state, boot)
	a.home, a.mixed, a.boot, a.drain = spec.Cluster, !spec.NoMixedPolicy, spec.Boot, spec.Drain
	return a, nil
}

func (s *Sim) withSelfManaged(name string, act func(*asg) error) error {
	s.lock()
	defer s.mu.Unlock()
	a := s.asgs.get(name)
	if a == nil || a.owner != nil {
		return notFound("There is no self-managed group %s.", name)
	}
	return act(a)
}

// withEitherKind acts on a nodegroup's ASG, or else on the self-managed group of that name.
func (s *Sim) withEitherKind(cluster, name string, act func(*asg) error) error {
	s.lock()
	a := s.asgs.get(name)
	plain := a != nil && a.home == cluster && s.clusters.get(cluster).get(name) == nil
	s.mu.Unlock()
	if plain {
		return s.withSelfManaged(name, act)
	}
	return s.withASG(cluster, name, act)
}

// DeleteSelfManaged removes a self-managed group at once.
func (s *Sim) DeleteSelfManaged(name string) error {
	return s.withSelfManaged(name, func(a *asg) error {
		s.removeASG(a)
		return nil
	})
}

// StartRefresh starts an instance refresh of a self-managed group, which succeeds after that long. It replaces no instance.
func (s *Sim) StartRefresh(name string, takes time.Duration) error {
	return s.withSelfManaged(name, func(a *asg) error {
		if a.refreshing(s.now) {
			return refusal("InstanceRefreshInProgress", "An Instance Refresh is already in progress and blocks the execution of this Instance Refresh.")
		}
		a.refreshEnds = append(a.refreshEnds, s.now.Add(takes))
		return nil
	})
}

func (a *asg) refreshing(now time.Time) bool {
	return len(a.refreshEnds) > 0 && a.refreshEnds[len(a.refreshEnds)-1].After(now)
}

// DescribeInstanceRefreshes is the Auto Scaling call.
type DescribeInstanceRefreshes struct {
	ASG        string
	MaxRecords *int
	NextToken  string
}

func (r *DescribeInstanceRefreshes) describe(s *Sim, c *Call) {
	c.reads(AutoScaling, "DescribeInstanceRefreshes", "*")
	c.concerns(s.asgs.get(r.ASG))
}

func (r *DescribeInstanceRefreshes) run(s *Sim, c *Call) (any, *Error) {
	a, err := s.findASG(r.ASG)
	if err != nil {
		return nil, err
	}
	var all []string
	for at := range a.refreshEnds {
		all = append(all, fmt.Sprintf("%08d", at))
	}
	ids, next, err := s.page(c, paging{r.NextToken, r.MaxRecords, 50, 100}, all, nil)
	if err != nil {
		return nil, err
	}
	return queryReply(c, func(w *xmlWriter) {
		w.within("InstanceRefreshes", func() {
			for _, id := range ids {
				status := "Successful"
				if at, _ := strconv.Atoi(id); a.refreshEnds[at].After(s.now) {
					status = "InProgress"
				}
				w.within("member", func() {
					w.text("InstanceRefreshId", id)
					w.text("AutoScalingGroupName", a.name)
					w.text("Status", status)
				})
			}
		})
		if next != "" {
			w.text("NextToken", next)
		}
	}), nil
}
