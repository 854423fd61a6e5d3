package budget_test

import (
	"maps"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/e2e/budget"
	"github.com/ngkeeper/ngkeeper/shared/internal/engine/settings"
	"github.com/ngkeeper/ngkeeper/shared/internal/intent"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/rig"
)

// underLoad runs a test on a settled fleet whose instances overlap, on a fake clock.
func underLoad(t *testing.T, groups int, opts budget.Options, test func(t *testing.T, f *budget.Fleet)) {
	t.Parallel()
	opts.Overlapping = true
	synctest.Test(t, func(t *testing.T) { test(t, settled(t, groups, opts)) })
}

// calm gives a check that a burst ended well, within the account's rate limits and with no failed invocation.
func calm(t *testing.T, f *budget.Fleet) func(budget.Burst, error) budget.Burst {
	return func(b budget.Burst, err error) budget.Burst {
		t.Helper()
		check(t, err)
		if err := b.OverRate(); err != nil {
			t.Error(err)
		}
		if b.Failed > 0 {
			t.Errorf("%d dead letters; %v", b.DeadLetters, f.FirstFailure())
		}
		return b
	}
}

func atMost(t *testing.T, limit int, calls rig.Traffic) {
	t.Helper()
	byKind := map[string]int{}
	for _, c := range calls {
		byKind[c.Caller+" "+c.Operation]++
	}
	report := t.Logf
	if len(calls) > limit {
		report = t.Errorf
	}
	report("%d shared calls, with a limit of %d: %v", len(calls), limit, byKind)
}

func TestOneEditCostsFewCalls(t *testing.T) {
	for name, c := range map[string]struct {
		trail bool
		limit int
	}{"before the echoes": {false, budget.EditCalls}, "with the echoes": {true, budget.EditCallsWithEchoes}} {
		t.Run(name, func(t *testing.T) {
			underLoad(t, 30, budget.Options{}, func(t *testing.T, f *budget.Fleet) {
				f.EnableTrail(c.trail)
				atMost(t, c.limit, calm(t, f)(f.Edit(t.Context())).WritersCalls(2*awssim.UpdateTime))
			})
		})
	}
}

func TestAPushOf30DocumentsCostsNoMoreThan30Edits(t *testing.T) {
	underLoad(t, 30, budget.Options{DocumentPerGroup: true}, func(t *testing.T, f *budget.Fleet) {
		f.EnableTrail(false)
		atMost(t, 30*budget.EditCalls, calm(t, f)(f.Push(t.Context(), t.TempDir())).WritersCalls(awssim.UpdateTime))
	})
}

func TestPausesAreSavedDuringAPushAndItsEchoes(t *testing.T) {
	underLoad(t, 31, budget.Options{DocumentPerGroup: true}, func(t *testing.T, f *budget.Fleet) {
		const other, pauses = "cluster-001", 4
		done := make(chan error, pauses)
		for i := range pauses {
			time.AfterFunc(time.Duration(10+5*i)*time.Second, func() { done <- f.Command(t.Context(), "pause", other, "--for", "1m") })
		}
		calm(t, f)(f.Push(t.Context(), t.TempDir()))
		for range pauses {
			check(t, <-done)
		}
		if pause, _ := f.Parameter(settings.DefaultPrefix + "/" + other + "/_pause"); len(pause.History) != pauses {
			t.Errorf("%d of %d pauses were saved", len(pause.History), pauses)
		}
	})
}

func TestAMassResizeSharesItsListings(t *testing.T) {
	const groups = 120
	underLoad(t, groups, budget.Options{OneDocument: true}, func(t *testing.T, f *budget.Fleet) {
		f.EnableTrail(false)
		check(t, f.AddUnderAll(39))
		atMost(t, groups*budget.ResizeCalls, calm(t, f)(f.ResizeAll(t.Context())).WritersCalls(0))
	})
}

func TestDocumentsThatMatchNothingDoNotSlowAWakeUp(t *testing.T) {
	const groups = 100
	underLoad(t, groups, budget.Options{OneDocument: true}, func(t *testing.T, f *budget.Fleet) {
		calm(t, f)(f.GoToSleep(t.Context()))
		check(t, f.AddUnderAll(299))
		b := calm(t, f)(f.Wake(t.Context()))
		if b.Took > budget.WakeWithin*groups/300 || b.Found[plan.WakeOverdue] > 0 {
			t.Errorf("the last group woke after %s, with the findings %v", b.Took, b.Found)
		}
		// One listing is 30 calls.
		atMost(t, groups, b.WritersCalls(0).Where(func(c rig.SharedCall) bool { return c.Service == awssim.SSM }))
	})
}

func TestAsManyDocumentsAsAStackMayHoldAreServed(t *testing.T) {
	underLoad(t, 30, budget.Options{GroupsPerCluster: 3}, func(t *testing.T, f *budget.Fleet) {
		calm(t, f)(f.GoToSleep(t.Context()))
		check(t, f.AddDocuments(intent.MaxDocuments))
		b := calm(t, f)(f.Wake(t.Context()))
		if b.Took > 3*time.Minute || b.Found[plan.Unreadable]+b.Found[plan.WakeOverdue] > 0 {
			t.Errorf("the last group woke after %s, with the findings %v", b.Took, b.Found)
		}
	})
}

func TestAPauseStopsAMassSleep(t *testing.T) {
	underLoad(t, 200, budget.Options{OneDocument: true}, func(t *testing.T, f *budget.Fleet) {
		b, late, err := f.PauseMidSleep(t.Context())
		if calm(t, f)(b, err); late > budget.PauseWithin || b.Resized == f.Size() {
			t.Errorf("%d of %d groups were shrunk, the last %s after the pause", b.Resized, f.Size(), late)
		}
	})
}

func TestGroupsThatAreDeniedTheirGrowthDoNotDelayASleep(t *testing.T) {
	underLoad(t, 90, budget.Options{}, func(t *testing.T, f *budget.Fleet) {
		calm(t, f)(f.DenyGrowth(t.Context(), 60, 2*time.Minute))
		if b := calm(t, f)(f.GoToSleep(t.Context())); b.Took > time.Minute {
			t.Errorf("the last of the others was told to sleep after %s, and one sweep should do", b.Took)
		}
	})
}

func TestAGroupDeniedForAnHourIsOneFindingAndOneNotification(t *testing.T) {
	underLoad(t, 1, budget.Options{}, func(t *testing.T, f *budget.Fleet) {
		b := calm(t, f)(f.DenyGrowth(t.Context(), 1, time.Hour))
		delete(b.Found, plan.Drifted) // It opens before the first denial, and notifies nobody.
		if want := (map[plan.Reason]int{plan.AccessDenied: 1}); !maps.Equal(b.Found, want) || !maps.Equal(b.Notified, want) {
			t.Errorf("the findings were %v, and the notifications %v", b.Found, b.Notified)
		}
	})
}
