package awssim

import (
	"cmp"
	"time"
)

// UpgradeSpec describes a version update.
type UpgradeSpec struct {
	// Duration defaults to 45 minutes.
	Duration time.Duration
	// Surge is added to the ASG's max and desired meanwhile. It defaults to twice the zone count.
	Surge int
	// LeaveMax keeps max raised afterwards. LeaveDesired keeps both raised.
	LeaveMax, LeaveDesired bool
}

// Upgrade starts a version update, during which the nodegroup is UPDATING.
func (s *Sim) Upgrade(caller, cluster, name string, spec UpgradeSpec) error {
	return s.withASG(cluster, name, func(a *asg) error {
		n, before := a.owner, a.live.sizes
		if err := s.checkUpdatable(n); err != nil {
			return err
		}
		lasts, surge := cmp.Or(spec.Duration, 45*time.Minute), cmp.Or(spec.Surge, 2*len(zones))
		if s.opts.Readings.SuspensionSlowsUpgrade && a.live.isSuspended(azRebalance) {
			lasts *= 2
		}
		u := s.startUpdate(n, "VersionUpdate", lasts, func(state nodegroupState) (nodegroupState, *Issue) {
			if err := s.endUpgrade(n.asg, spec, surge); err != nil {
				return state, &Issue{Code: "Unknown", Message: err.Error()}
			}
			state.sizes = n.asg.live.sizes
			return state, nil
		})
		call := &Call{Caller: caller, UserAgent: caller, Service: EKS, Operation: "UpdateNodegroupVersion"}
		s.trail(call, object{"name": cluster, "nodegroupName": name}, u.reply(), nil)
		s.changeASG(a, func(state *asgState) { state.templateVersion++ })
		return s.resize(a, Sizes{Min: before.Min, Desired: before.Desired + surge, Max: before.Max + surge})
	})
}

// endUpgrade takes the surge off whatever the sizes are by now.
func (s *Sim) endUpgrade(a *asg, spec UpgradeSpec, surge int) error {
	if s.opts.Readings.UpgradeResetsGroup {
		s.changeASG(a, func(state *asgState) { state.base = 0 })
		if err := s.do(eksCaller, &ResumeProcesses{ASG: a.name, Processes: []string{azRebalance}}); err != nil {
			return err
		}
	}
	sizes := a.live.sizes
	if !spec.LeaveDesired {
		sizes.Desired = max(sizes.Desired-surge, sizes.Min)
		if !spec.LeaveMax {
			sizes.Max = max(sizes.Max-surge, sizes.Desired, a.live.base, 1)
		}
	}
	return s.resize(a, sizes)
}

// ZonalShift makes EKS suspend AZRebalance for a while.
func (s *Sim) ZonalShift(cluster, name string, lasts time.Duration) error {
	return s.withASG(cluster, name, func(a *asg) error {
		request := SuspendProcesses{ASG: a.name, Processes: []string{azRebalance}}
		resumes := s.opts.Readings.UpgradeResetsGroup || !a.live.isSuspended(azRebalance)
		err := s.do(eksCaller, &request)
		if resumes {
			s.after(lasts, func() { _ = s.do(eksCaller, (*ResumeProcesses)(&request)) }) // the ASG may be gone by then
		}
		return err
	})
}
