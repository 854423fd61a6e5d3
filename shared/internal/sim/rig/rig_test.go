package rig_test

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"testing"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/engine/clock"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/rig"
)

func TestRunTakesANewGroupToItsIntent(t *testing.T) {
	for _, delivery := range []rig.Delivery{rig.Once, rig.AWSEventsLost, rig.Twice} {
		r := rig.New(rig.Options{Delivery: delivery, Log: slog.New(slog.NewJSONHandler(t.Output(), nil))})
		for _, err := range []error{
			r.PutParameter("operator", "/ngkeeper/intent/prod/web", "{suspendedProcesses: [AZRebalance], size: {min: 3}}"),
			r.CreateGroup("terraform", awssim.GroupSpec{Cluster: "prod", Name: "web", Sizes: awssim.Sizes{Min: 1, Desired: 1, Max: 5}}),
		} {
			if err != nil {
				t.Fatal(err)
			}
		}
		r.Run(t.Context(), 6*time.Minute)
		group, _ := r.Group("prod", "web")
		if group.ASG.Sizes.String() != "3/3/5" || !slices.Equal(group.ASG.Suspended, []string{"AZRebalance"}) {
			t.Errorf("delivery %d left %s with %v suspended", delivery, group.ASG.Sizes, group.ASG.Suspended)
		}
		if failures := r.TakeFailures(); len(failures) > 0 {
			t.Errorf("delivery %d: %v", delivery, failures)
		}
	}
}

// make race runs this under the race detector.
func TestManyGroupsAtProductionsConcurrencyGetOneWriteEach(t *testing.T) {
	const groups = 24
	r := rig.New(rig.Options{Concurrency: clock.Real().Concurrency})
	errs := []error{r.PutParameter("operator", "/ngkeeper/intent/prod/broken", "sise: {}")}
	for i := range groups {
		errs = append(errs, r.AddGroup(awssim.GroupSpec{Cluster: "prod", Name: fmt.Sprint("g", i), Sizes: awssim.Sizes{Min: 1, Desired: 4, Max: 5}}))
	}
	errs = append(errs, r.PutParameter("operator", "/ngkeeper/intent/prod/default", "{match: {}, suspendedProcesses: [AZRebalance], size: {max: 3, shrinkFrom: 4}}"))
	r.Run(t.Context(), 5*time.Minute)
	if err := errors.Join(append(errs, r.TakeFailures()...)...); err != nil {
		t.Fatal(err)
	}
	calls := map[string]int{}
	for kind, count := range r.Counts() {
		calls[kind.Operation] += count
	}
	if calls["SuspendProcesses"] != groups || calls["UpdateNodegroupConfig"] != groups || calls["GetParameterHistory"] != 2 {
		t.Errorf("the calls were %v", calls)
	}
	for _, g := range r.Groups() {
		if g.ASG.Sizes.String() != "1/3/3" || len(g.ASG.Suspended) != 1 {
			t.Errorf("%s is %s with %v suspended", g.Name, g.ASG.Sizes, g.ASG.Suspended)
		}
	}
}
