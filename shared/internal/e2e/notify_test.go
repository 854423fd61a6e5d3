package e2e_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/ngkeeper/ngkeeper/events"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/rig"
)

func TestOneFaultOnFiftyGroupsIsOneNotification(t *testing.T) {
	t.Parallel()
	for reason, fault := range map[plan.Reason]func(w *world, names []string){
		plan.AccessDenied: func(w *world, _ []string) {
			w.spoil("SuspendProcesses", denied)
			w.intend("default", "match: {}\n"+suspendRebalance)
		},
		// The rotation comes upon these a few at a time.
		plan.Unhealthy: func(w *world, names []string) {
			for _, name := range names {
				w.must(w.Degrade(cluster, name, awssim.Issue{Code: "ClusterUnreachable", Message: name + " cannot join"}))
			}
		},
		plan.BoundsConflict: func(w *world, names []string) {
			for _, name := range names {
				w.intend(name, "size: {min: 20}")
			}
			w.TakeDeliveries()
		},
	} {
		w := newWorld(t, rig.Options{Sim: awssim.Options{CountsOnly: true}})
		w.mayFail = true
		var names []string
		for i := range 50 {
			names = append(names, fmt.Sprintf("g%02d", i))
			w.add(names[i], "1/1/5")
		}
		w.intend("default", "match: {}")
		w.run(2 * time.Minute)
		fault(w, names)
		w.run(25 * time.Minute)
		if found := w.detected(reason); len(found) != 50 {
			t.Errorf("%s was found on %d groups", reason, len(found))
		}
		w.expectWords(w.expectNotified(reason)[0].Subject, string(reason)+": prod/g", " more")
	}
}

func TestALaterFaultOfTheSameKindIsNews(t *testing.T) {
	t.Parallel()
	w := newWorld(t, rig.Options{})
	w.intend("default", "match: {}")
	names := []string{"first", "second"}
	for _, name := range names {
		w.add(name, "1/1/5")
		w.must(w.Degrade(cluster, name, awssim.Issue{Code: "ClusterUnreachable", Message: "It said \"no\"\\\n\x1b[31m"}))
		w.run(25 * time.Minute)
	}
	for i, n := range w.expectNotified(plan.Unhealthy, plan.Unhealthy) {
		if strings.ContainsAny(n.Subject+n.Where+n.What+n.Fix, "\"\\\n\x1b") {
			t.Errorf("the rule's template would break on %+v", n)
		}
		w.expectWords(n.Text, "Where: prod/"+names[i]+"\n", "What: ", "ClusterUnreachable", "Since: 2026-01-05T12:", "Fix: ")
	}
}

func TestAFindingIsAnnouncedUntilItArrivesAndARepeatHasTheSameID(t *testing.T) {
	scenario(t, func(w *world) {
		w.mayFail = true
		w.add("web", "1/9/10")
		w.intend("web", "size: {max: 5}")
		mend := w.spoil("PutEvents", func(*awssim.Call) awssim.Fault { return awssim.Fault{FailEntries: []int{0}} })
		w.expectAfter(2 * time.Minute)
		w.expectNone(plan.ShrinkBlocked)
		mend()
		mend = w.spoil("PutItem", func(c *awssim.Call) awssim.Fault {
			if c.PartitionKey == "drift#groups" {
				return throttled(c)
			}
			return awssim.Fault{}
		})
		w.expectAfter(2 * time.Minute)
		mend()
		w.settle()
		if repeats := len(w.detected(plan.ShrinkBlocked)); repeats < 2 {
			w.t.Fatalf("it was announced %d times, want a repeat", repeats)
		}
		w.expectOpen(plan.ShrinkBlocked)
		w.expectNotified(plan.ShrinkBlocked)
	})
}

func TestAFindingThatNoNotificationNamedIsNotForgotten(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		gap       time.Duration
		mendFirst bool
	}{"it outlasts the one that was named": {3 * time.Minute, true}, "it comes too late to be the same fault": {15 * time.Minute, false}} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, rig.Options{})
			w.intend("default", "match: {}")
			for _, name := range []string{"first", "second"} {
				w.add(name, "1/1/5", suspended("Launch"))
				w.run(c.gap)
			}
			w.run(10 * time.Minute)
			if c.mendFirst {
				w.must(w.Resume(operator, cluster, "first", "Launch"))
			}
			w.run(time.Hour)
			if later := w.expectNotified(plan.ForeignSuspension, plan.ForeignSuspension)[1]; later.Where != "prod/second" {
				t.Errorf("the second notification is about %s", later.Where)
			}
		})
	}
}

func TestADocumentMissingFromOneSweepClosesNoFinding(t *testing.T) {
	scenario(t, func(w *world) {
		const tooSmall = "{match: {}, size: {max: 5}}"
		w.add("web", "1/9/10")
		w.intend("_all/default", tooSmall)
		w.settle()
		w.spoil("GetParametersByPath", func(*awssim.Call) awssim.Fault { return awssim.Fault{Missing: true, Within: 3 * time.Second} })
		w.intend("_all/default", tooSmall)
		w.Sweep(w.t.Context())
		w.expectAfter(settling)
		w.expectOne(plan.ShrinkBlocked)
	})
}

func TestAStreamOfFaultsIsAHandfulOfNotificationsThatLeaveNoneOut(t *testing.T) {
	t.Parallel()
	for _, eachMinute := range []int{1, 5} {
		const minutes = 20
		w := newWorld(t, rig.Options{Sim: awssim.Options{CountsOnly: true}})
		for i := range minutes * eachMinute {
			w.intend(fmt.Sprint("g", i), "sise: {}")
			w.TakeDeliveries()
			if (i+1)%eachMinute == 0 {
				w.run(time.Minute)
			}
		}
		w.run(11 * time.Minute)
		sent, covered := published[events.Notification](w, events.TypeNotification), 0
		for _, n := range sent {
			var more int
			_, rest, _ := strings.Cut(n.Where, " and ")
			_, _ = fmt.Sscan(rest, &more)
			covered += strings.Count(n.Where, "prod/") + more
		}
		if len(sent) > 5 || covered != minutes*eachMinute {
			t.Errorf("%d faults a minute gave %d notifications, which cover %d of them", eachMinute, len(sent), covered)
		}

		// Another reason has an allowance of its own.
		w.add("web", "1/9/10")
		w.intend("web", "size: {max: 5}")
		w.run(90 * time.Second)
		if all := published[events.Notification](w, events.TypeNotification); all[len(all)-1].Reason != string(plan.ShrinkBlocked) {
			t.Errorf("the last notification is %+v", all[len(all)-1])
		}
	}
}
