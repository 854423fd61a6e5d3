package e2e_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/aws/store"
	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/rig"
)

func (w *world) lastSweep() store.Sweep {
	w.t.Helper()
	record, err := w.Reader("cli").Store.Sweep(w.t.Context())
	w.must(err)
	return record.Value
}

func TestGroupsThatAThrottledSweepCannotReadAreUnknown(t *testing.T) {
	scenario(t, func(w *world) {
		for i := range 400 {
			w.add(fmt.Sprintf("c%02d/g%02d", i/20, i%20), "1/1/5")
		}
		w.intend("_all/default", "match: {}")
		w.TakeDeliveries()
		dice, described := rand.New(rand.NewPCG(1, 2)), map[fleet.Key]bool{}
		calm := w.Before(func(c *awssim.Call) awssim.Fault {
			w.Advance(50 * time.Millisecond)
			if c.Service != awssim.DynamoDB && dice.IntN(3) == 0 {
				return throttled(c)
			}
			if c.Operation == "DescribeNodegroup" {
				described[fleet.Key{Cluster: c.Cluster, Name: c.Nodegroup}] = true
			}
			return awssim.Fault{}
		})
		for unknown, sweeps := 400, 0; unknown > 0; sweeps++ {
			began := w.Now()
			w.must(w.Invoke(w.t.Context(), fleet.Drift, w.ScheduledEvent()))
			states := w.lastSweep().States
			if took := w.Now().Sub(began); took >= time.Minute {
				w.t.Fatalf("a sweep took %s", took)
			}
			if unknown = states[plan.Unknown]; unknown < 400-len(described) || states[plan.InSync]+unknown != 400 {
				w.t.Fatalf("with %d groups read, the states are %v", len(described), states)
			}
			if (sweeps == 0 && unknown == 0) || sweeps > 6 {
				w.t.Fatalf("after sweep %d, %d groups are unknown", sweeps+1, unknown)
			}
			if sweeps == 0 && !slices.ContainsFunc(slices.Collect(maps.Keys(described)), func(k fleet.Key) bool { return k.Cluster == "c19" }) {
				w.t.Fatal("the groups that sort last always go unread")
			}
		}
		calm()
		w.expectAfter(2 * time.Minute)
		w.expectOpen()
	})
}

// crowd adds documents, so that a listing has three pages with web's on the last.
func (w *world) crowd() {
	for i := range 24 {
		w.intend(fmt.Sprintf("other%02d", i), "match: {nodegroup: none}")
	}
}

func TestAStaleReadBringsBackNoOldIntent(t *testing.T) {
	scenario(t, func(w *world) {
		w.add("web", "1/1/10")
		w.crowd()
		w.intend("web", "{suspendedProcesses: [], tags: {}, size: {desired: 1, pinned: true}}")
		w.settle()
		w.intend("web", "{suspendedProcesses: [AZRebalance], tags: {a: b}, size: {desired: 4, pinned: true}}")
		w.settle("web suspend AZRebalance", "web tag a=b", "web resize 1/4/10")
		mend := w.spoil("GetParametersByPath", func(*awssim.Call) awssim.Fault { return awssim.Fault{Stale: true} })
		w.must(w.TagGroup(operator, cluster, "web", map[string]string{"wakes": "both functions"}))
		w.expectAfter(settling)
		w.expectOne(plan.Unreadable, "stale read")
		mend()
		w.settle()
		w.expectOpen()
	})
}

func TestADocumentMissingFromOneReadIsNotTakenAsDeleted(t *testing.T) {
	scenario(t, func(w *world) {
		w.putToSleep()
		w.intend("dev", dayTime+nights(toZero)+"note: saved again")
		w.spoil("GetParametersByPath", func(*awssim.Call) awssim.Fault { return awssim.Fault{Missing: true, Within: 3 * time.Second} })
		w.expectAfter(settling)
	})
}

func TestAPageThatFailsOrIsEmptyLosesNothing(t *testing.T) {
	scenario(t, func(w *world) {
		w.mayFail = true
		w.add("api", "1/1/10")
		w.add("web", "1/5/10")
		w.crowd()
		w.intend("a-default", "{match: {}, suspendedProcesses: [], tags: {}, size: {desired: 1, pinned: true}}")
		w.intend("web", "{suspendedProcesses: [AZRebalance], tags: {a: b}, size: {desired: 5, pinned: true}}")
		w.settle("web suspend AZRebalance", "web tag a=b")

		mend := w.spoil("GetParametersByPath", func(c *awssim.Call) awssim.Fault {
			if c.Input.(*awssim.GetParametersByPath).NextToken != "" {
				return awssim.Fault{Err: awssim.ServerError(c)}
			}
			return awssim.Fault{}
		})
		w.intend("other00", "match: {nodegroup: nothing}")
		w.expectAfter(settling)
		w.expectOne(plan.Unreadable, "ssm:GetParametersByPath")
		if states := w.lastSweep().States; !maps.Equal(states, map[plan.State]int{plan.Unknown: 2}) {
			w.t.Fatalf("the states are %v, want both groups unknown", states)
		}
		mend()

		pages := map[string]int{}
		w.Before(func(c *awssim.Call) awssim.Fault {
			pages[c.Caller+c.Operation]++
			return awssim.Fault{EmptyPage: pages[c.Caller+c.Operation]%2 == 1, ShortPage: 1 + 8*strings.Count(c.Service, awssim.SSM)}
		})
		w.must(w.Resume(operator, cluster, "web", "AZRebalance"))
		w.settle("web suspend AZRebalance")
		w.expectOpen()
	})
}

func TestAFailedReadClosesNoFindingAndStopsNoOtherGroup(t *testing.T) {
	scenario(t, func(w *world) {
		w.add("web", "1/9/10")
		w.add("api", "1/1/10")
		w.intend("web", "size: {max: 5}")
		w.settle()
		mend := w.spoil("DescribeNodegroup", func(c *awssim.Call) awssim.Fault {
			if c.Nodegroup == "web" {
				return throttled(c)
			}
			return awssim.Fault{}
		})
		w.run(2 * time.Minute)
		w.autoscale("web", 3)
		w.intend("api", suspendRebalance)
		w.settle("api suspend AZRebalance")
		w.expectWebState(plan.Unknown)
		w.expectOpen(plan.ShrinkBlocked, plan.Unreadable)
		mend()
		w.settle("web resize 1/3/5")
		w.expectOne(plan.Unreadable, "eks:DescribeNodegroup")
		w.expectOpen()
	})
}

func TestADeniedCallIsAFindingAndFailsNoInvocation(t *testing.T) {
	for _, operation := range []string{"SuspendProcesses", "UpdateNodegroupConfig", "DescribeNodegroup", "DescribeAutoScalingGroups", "GetParametersByPath"} {
		t.Run(operation, func(t *testing.T) {
			scenario(t, func(w *world) {
				w.add("web", "1/1/10")
				mend := w.spoil(operation, denied)
				w.intend("web", "size: {min: 2}\n"+suspendRebalance)
				w.run(settling)
				w.expectOne(plan.AccessDenied, operation)
				w.expectNotified(plan.AccessDenied)
				mend()
				w.run(settling)
				w.takeWrites()
				w.expectSizes("web", "2/2/10")
				w.expectSuspended("web", "AZRebalance")
				w.expectOpen()
			})
		})
	}
}

func TestARecordOfANewerFormatIsLeftAloneAndReported(t *testing.T) {
	for _, partition := range []string{"apply#groups", "drift#groups"} {
		t.Run(partition, func(t *testing.T) {
			scenario(t, func(w *world) {
				newer := awssim.Item{"pk": awssim.S(partition), "sk": awssim.S("prod/web"), "format": awssim.N("2"), "shape": awssim.S("unheard of")}
				w.must(w.PutItem(newer))
				w.add("web", "1/1/10", suspended("AZRebalance"))
				w.add("api", "1/1/10")
				w.intend("default", "match: {}\n"+suspendRebalance)
				w.settle("api suspend AZRebalance")
				w.expectOne(plan.Unreadable, "format 2", "newer release")
				if !slices.ContainsFunc(w.Items(), func(item awssim.Item) bool { return reflect.DeepEqual(item, newer) }) {
					w.t.Error("the record was changed")
				}
			})
		})
	}
}

func TestTableWritesWhoseRepliesAreLostRecogniseTheirOwnSuccess(t *testing.T) {
	scenario(t, func(w *world) {
		w.add("web", "1/1/10")
		lose := false
		w.After(func(c *awssim.Call) awssim.Fault {
			if c.Service == awssim.DynamoDB && c.Write {
				lose = !lose
				return awssim.Fault{LoseReply: lose}
			}
			return awssim.Fault{}
		})
		w.intend("web", "size: {min: 2}\n"+suspendRebalance)
		w.settle("web suspend AZRebalance", "web resize 2/2/10")
		w.expectOpen()
	})
}

func TestAClusterThatCannotBeListedStaysAFindingUntilItCan(t *testing.T) {
	t.Parallel()
	w := newWorld(t, rig.Options{})
	for _, name := range []string{"a/web", "b/web", "c/web"} {
		w.add(name, "1/1/5")
	}
	mend := w.spoil("ListNodegroups", func(c *awssim.Call) awssim.Fault {
		if c.Input.(*awssim.ListNodegroups).Cluster == "b" {
			return denied(c)
		}
		return awssim.Fault{}
	})
	w.run(7 * time.Minute)
	w.expectOne(plan.AccessDenied, "eks:ListNodegroups")
	w.expectOpen(plan.AccessDenied)
	mend()
	w.run(time.Minute)
	w.expectOpen()
}

func TestOneClustersUndecryptableIntentStopsNoOtherCluster(t *testing.T) {
	scenario(t, func(w *world) {
		w.mayFail = true
		w.add("secret/web", "1/1/5")
		w.putToSleep()
		mend := w.spoil("GetParametersByPath", func(c *awssim.Call) awssim.Fault {
			if !strings.HasPrefix(w.parameter("secret/web"), c.Input.(*awssim.GetParametersByPath).Path) {
				return awssim.Fault{}
			}
			return awssim.Fault{Err: &awssim.Error{Status: 400, Code: "AccessDeniedException", Message: "not authorized to perform: kms:Decrypt"}}
		})
		w.skipTo(dawn)
		w.expectAfter(settling, "dev resize 1/4/10")
		w.expectWords(w.expectNotified(plan.AccessDenied)[0].Text, "secret/web", "KmsKeyArn")
		if states := w.lastSweep().States; !maps.Equal(states, map[plan.State]int{plan.InSync: 1, plan.Unknown: 1}) {
			w.t.Errorf("the states are %v", states)
		}
		mend()
		w.settle()
		w.expectOpen()
	})
}
