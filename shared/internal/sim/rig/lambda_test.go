package rig_test

import (
	"errors"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/rig"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func TestOverlappingInstancesResizeEachGroupOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const groups = 4
		r := rig.NewOverlapping(rig.Options{})
		traffic := r.WatchTraffic()
		lambda := r.StartLambda(t.Context(), time.Minute)
		defer lambda.Stop()
		for i := range groups {
			name := fmt.Sprint("g", i)
			must(t, r.AddGroup(awssim.GroupSpec{Cluster: "prod", Name: name, Sizes: awssim.Sizes{Min: 1, Desired: 1, Max: 5}}),
				r.PutParameter("operator", "/ngkeeper/intent/prod/"+name, "size: {min: 3}"))
		}
		time.Sleep(150 * time.Second)

		for _, g := range r.Groups() {
			if g.ASG.Sizes.String() != "3/3/5" {
				t.Errorf("%s is %s", g.Name, g.ASG.Sizes)
			}
		}
		if writes := traffic().Where(func(c rig.SharedCall) bool { return c.Write }); len(writes) != groups {
			t.Errorf("the writes were %v", writes)
		}
		if tally := lambda.Tallies()[fleet.Enforce]; tally.MostAtOnce < groups || tally.Failed > 0 {
			t.Errorf("enforce: %+v, %v", tally, r.TakeFailures())
		}
	})
}

func TestAnEventThatKeepsTimingOutIsTriedThreeTimesAndThenADeadLetter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := rig.NewOverlapping(rig.Options{})
		r.Before(func(c *awssim.Call) awssim.Fault {
			<-c.Context().Done()
			return awssim.Fault{}
		})
		lambda := r.StartLambda(t.Context(), 4*time.Minute+30*time.Second)
		defer lambda.Stop()
		must(t, r.PutParameter("operator", "/ngkeeper/intent/prod/web", "size: {min: 3}"))
		// Three attempts of a minute, with one and two minutes between them.
		time.Sleep(6*time.Minute - time.Second)
		if tally := lambda.Tallies()[fleet.Enforce]; tally.Invocations != 3 || tally.DeadLetters != 0 {
			t.Errorf("during the last attempt: %+v", tally)
		}
		time.Sleep(2 * time.Second)
		tallies := lambda.Tallies()
		if want := (rig.Tally{Invocations: 3, Failed: 3, TimedOut: 3, DeadLetters: 1, MostAtOnce: 1}); tallies[fleet.Enforce] != want {
			t.Errorf("after it: %+v", tallies[fleet.Enforce])
		}
		if tally := tallies[fleet.Drift]; tally.Failed != 1 || tally.DeadLetters != 1 {
			t.Errorf("drift has no retry, and yet: %+v", tally)
		}
	})
}

func TestParameterStoreThrottlesTheAccountPastFortyReadsASecond(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := rig.NewOverlapping(rig.Options{})
		traffic, start := r.WatchTraffic(), r.Now()
		var readers sync.WaitGroup
		for i := range 50 {
			readers.Go(func() { _, _ = r.Reader(fmt.Sprint("reader", i)).AWS.Parameter(t.Context(), "/any") })
		}
		readers.Wait()
		first := traffic().Where(func(c rig.SharedCall) bool { return c.Time.Equal(start.Add(rig.Latency)) })
		throttled := first.Where(func(c rig.SharedCall) bool { return c.ErrorCode == "ThrottlingException" })
		if peak := first.Peak(awssim.SSM, 5*time.Second); peak != 10 || len(throttled) != 10 {
			t.Errorf("%d of %d calls were throttled, at %v a second", len(throttled), len(first), peak)
		}
	})
}
