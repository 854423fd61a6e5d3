package main

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/ngkeeper/ngkeeper/shared/internal/aws/awsio"
	"github.com/ngkeeper/ngkeeper/shared/internal/e2e/soak/judge"
	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/rig"
)

func TestAListingPastTheLimitOnDocumentsIsRefusedAtOnce(t *testing.T) {
	const limit, perPage = 5000 + 100, 10 // The hundred are room for pauses and overrides.
	r := rig.New(rig.Options{Sim: awssim.Options{CountsOnly: true}})
	client, saved := awsio.New(r.Config("test"), r.Runtime), 0
	for _, count := range []int{limit, limit + 1, 2 * limit} {
		for ; saved < count; saved++ {
			must(r.PutParameter("operator", fmt.Sprintf("%s/prod/%05d", judge.Prefix, saved), "size: {min: 1}"))
		}
		r.ResetLog()
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		docs, err := client.Documents(t.Context(), judge.Prefix, "")
		runtime.ReadMemStats(&after)

		if count == limit && (err != nil || len(docs) != limit) {
			t.Errorf("at the limit: %d documents, %v", len(docs), err)
		}
		if count > limit && (docs != nil || !fleet.Is(err, fleet.Refused) || !strings.Contains(err.Error(), "more than 5000 documents")) {
			t.Errorf("with %d: %d documents, %v", count, len(docs), err)
		}
		if pages := r.Counts()[awssim.CallKind{Caller: "test", Service: awssim.SSM, Operation: "GetParametersByPath"}]; pages > limit/perPage+1 {
			t.Errorf("with %d: read %d pages", count, pages)
		}
		if used := after.TotalAlloc - before.TotalAlloc; used > 200<<20 {
			t.Errorf("with %d: allocated %d MiB", count, used>>20)
		}
	}
}
