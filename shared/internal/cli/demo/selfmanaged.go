package demo

import (
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/plan"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
)

func (s *story) optIn(spec awssim.GroupSpec) {
	s.Redeploy(plan.Options{OnDemand: true, SelfManaged: true})
	s.play("its owner", "tags the group, which is at "+spec.Sizes.String()+", with ngkeeper:cluster="+s.cluster, s.AddSelfManaged(spec))
}

func plainFixedSize(s *story) {
	s.begin("runners", "A plain Auto Scaling group joins by a tag, and follows the same rules")
	s.optIn(s.spec(1, 1, 1))
	s.save("size: {min: 3, max: 3}")
	s.pass(2 * time.Minute)
	s.save("size: {min: 2, max: 2, shrinkFrom: 3}")
	s.pass(2 * time.Minute)
	s.end()
}

func plainToNothing(s *story) {
	s.begin("workers", "A plain Spot group can go all the way to max 0, once its on-demand base has")
	spec := s.spec(2, 2, 2)
	spec.Spot, spec.OnDemandBase = true, 2
	s.optIn(spec)
	s.save("match: {kind: self-managed, nodegroup: workers}", "size: {min: 0, max: 0, shrinkFrom: 2}", "onDemand: {baseCapacity: 0}", "acceptRisks: [mixed-capacity]")
	s.pass(4 * time.Minute)
	s.end()
}
