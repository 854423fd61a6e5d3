package e2e_test

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/ngkeeper/ngkeeper/events"
	"github.com/ngkeeper/ngkeeper/shared/internal/cli/preview"
	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan"
)

// plans is what ngkeeper plan shows.
func (w *world) plans() map[fleet.Key]plan.Plan {
	w.t.Helper()
	snapshot, err := preview.Read(w.t.Context(), w.Reader("cli"), func(int) {}, preview.Everything)
	w.must(err)
	plans := map[fleet.Key]plan.Plan{}
	for _, g := range snapshot.Plan(w.t.Context(), snapshot.Intent).Groups {
		plans[g.Key] = g.Plan
	}
	return plans
}

func (w *world) plan(name string) plan.Plan { return w.plans()[keyOf(name)] }

func (w *world) expectWebState(want plan.State) {
	w.t.Helper()
	if p := w.plan("web"); p.State != want {
		w.t.Fatalf("web is %s, want %s. Findings: %v. Notes: %q", p.State, want, p.Findings, p.Notes)
	}
}

func published[T events.Finding | events.Notification | events.ChangeApplied | events.RepairRequested](w *world, detailType string) (details []T) {
	for _, event := range w.Published() {
		if event.DetailType == detailType {
			var detail T
			w.must(json.Unmarshal(event.Detail, &detail))
			details = append(details, detail)
		}
	}
	return details
}

// detected gives every finding of the reason that has been announced.
func (w *world) detected(reason plan.Reason) []events.Finding {
	return slices.DeleteFunc(published[events.Finding](w, events.TypeDriftDetected), func(f events.Finding) bool { return f.Reason != string(reason) })
}

// openFindings gives what a listener on the bus takes to be open.
func (w *world) openFindings() []events.Finding {
	open := map[string]events.Finding{}
	for _, event := range w.Published() {
		var f events.Finding
		switch event.DetailType {
		case events.TypeDriftDetected:
			w.must(json.Unmarshal(event.Detail, &f))
			open[f.ID] = f
		case events.TypeDriftResolved:
			w.must(json.Unmarshal(event.Detail, &f))
			delete(open, f.ID)
		}
	}
	return slices.SortedFunc(maps.Values(open), func(a, b events.Finding) int { return strings.Compare(a.Reason, b.Reason) })
}

// expectOpen expects open findings of exactly these reasons.
func (w *world) expectOpen(want ...plan.Reason) {
	w.t.Helper()
	var got []plan.Reason
	for _, f := range w.openFindings() {
		got = append(got, plan.Reason(f.Reason))
	}
	if !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		w.t.Fatalf("open findings are %v, want %v:\n%+v", got, want, w.openFindings())
	}
}

// expectOne expects that one finding of the reason was ever announced, and that its message and fix hold the words.
func (w *world) expectOne(reason plan.Reason, words ...string) {
	w.t.Helper()
	found := w.detected(reason)
	if len(found) != 1 {
		w.t.Fatalf("%s was announced %d times, want once: %+v", reason, len(found), found)
	}
	w.expectWords(found[0].Message+" "+found[0].Fix, words...)
}

func (w *world) expectNone(reason plan.Reason) {
	w.t.Helper()
	if found := w.detected(reason); len(found) > 0 {
		w.t.Fatalf("%s was announced: %+v", reason, found)
	}
}

func (w *world) expectWords(text string, words ...string) {
	w.t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			w.t.Fatalf("%q lacks %q", text, word)
		}
	}
}

// expectNotified expects that people got exactly one notification for each of these reasons.
func (w *world) expectNotified(want ...plan.Reason) []events.Notification {
	w.t.Helper()
	var got []plan.Reason
	all := published[events.Notification](w, events.TypeNotification)
	for _, n := range all {
		got = append(got, plan.Reason(n.Reason))
	}
	if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		w.t.Fatalf("people were notified of %v, want %v:\n%+v", got, want, all)
	}
	return all
}
