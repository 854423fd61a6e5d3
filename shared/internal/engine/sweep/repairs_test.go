package sweep

import (
	"fmt"
	"slices"
	"testing"

	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan"
)

func TestRepairsGoByUrgencyAndNoneStarves(t *testing.T) {
	var jobs []job
	urgencies := map[fleet.Key]plan.Urgency{}
	for i := range 4 * repairLimit {
		j := job{fleet.Key{Cluster: "prod", Name: fmt.Sprintf("g%04d", i)}, plan.Retry + plan.Urgency(i%4)}
		jobs, urgencies[j.key] = append(jobs, j), j.urgency
	}
	// No job ever gets done, so the urgent ones alone could fill every list.
	asked := map[fleet.Key]bool{}
	var last fleet.Key
	for range len(jobs) / repairsInTurn {
		var keys []fleet.Key
		chosen, next := choose(slices.Clone(jobs), last, repairLimit)
		for _, j := range chosen {
			keys, last = append(keys, j.key), next
		}
		if len(keys) != repairLimit || urgencies[keys[repairLimit-repairsInTurn-1]] != plan.Growth {
			t.Fatalf("the list does not start with growth: %v", keys)
		}
		for i, key := range keys {
			if asked[key] = true; i > 0 && urgencies[key] > urgencies[keys[i-1]] {
				t.Fatalf("%s comes after the less urgent %s", key, keys[i-1])
			}
		}
	}
	if len(asked) != len(jobs) {
		t.Errorf("only %d of %d jobs were ever asked for", len(asked), len(jobs))
	}
}
