package e2e_test

import (
	"slices"
	"testing"

	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/rig"
)

func TestADeniedNodegroupIsGoneOnlyIfTheListingLacksIt(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name   string
		denied []string
		gone   bool
	}{
		{"deleted", []string{"DescribeNodegroup"}, true},
		{"web", []string{"DescribeNodegroup"}, false},
		{"deleted", []string{"DescribeNodegroup", "ListNodegroups"}, false},
	} {
		w := newWorld(t, rig.Options{})
		w.add("web", "1/1/1")
		w.Before(func(call *awssim.Call) awssim.Fault {
			if slices.Contains(c.denied, call.Operation) {
				return denied(call)
			}
			return awssim.Fault{}
		})
		nodegroup, err := w.Reader("cli").AWS.Nodegroup(t.Context(), keyOf(c.name))
		if nodegroup != nil || (err == nil) != c.gone || !c.gone && !fleet.Is(err, fleet.Denied) {
			t.Errorf("%s with %v denied: got %v and %v", c.name, c.denied, nodegroup, err)
		}
	}
}
