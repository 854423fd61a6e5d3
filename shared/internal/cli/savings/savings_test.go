package savings

import (
	"fmt"
	"strconv"
	"testing"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/aws/store"
	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
	"github.com/ngkeeper/ngkeeper/shared/internal/intent"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan"
)

func hour(n int) time.Time { return time.Date(2027, 1, 4, n, 0, 0, 0, time.UTC) }

// resize is an entry as the first release stored it.
func resize(name string, at, from, to int, why string) store.Entry {
	return store.Entry{
		At: hour(at), Key: fleet.Key{Cluster: "dev", Name: name}, Action: "eks:UpdateNodegroupConfig", Outcome: plan.Applied,
		Changes: []plan.Change{{Field: intent.FieldDesired, From: strconv.Itoa(from), To: strconv.Itoa(to), Why: why}},
	}
}

func TestOnlyWhatIsKnownToHaveBeenSparedCounts(t *testing.T) {
	const older, newer = "web-2026122517000000000000000a", "web-2026122518000000000000000b"
	down := func(at, from int) store.Entry { return resize(older, at, from, 0, "window night") }
	up := func(at, from, to int) store.Entry { return resize(older, at, from, to, "window closed") }
	failed := down(20, 6)
	failed.Outcome = plan.Failed
	boundsOnly := up(30, 0, 1)
	boundsOnly.Changes[0].Field = intent.FieldMin
	for _, c := range []struct {
		name    string
		entries []store.Entry
		want    string
	}{
		{"a night", []store.Entry{down(20, 6), up(30, 0, 6)}, "[{dev 1 60 0}]"},
		{"two nights at two sizes", []store.Entry{down(20, 6), up(30, 0, 6), down(44, 2), up(54, 0, 2)}, "[{dev 1 80 0}]"},
		{"a night that began earlier", []store.Entry{down(-4, 6), up(5, 0, 6)}, "[{dev 1 30 0}]"},
		{"a night that ended earlier", []store.Entry{down(-14, 6), up(-4, 0, 6)}, "[]"},
		{"scaled up in the night", []store.Entry{down(20, 6), up(30, 2, 6)}, "[{dev 1 40 0}]"},
		{"taken down twice", []store.Entry{down(20, 6), down(25, 1), up(30, 0, 6)}, "[{dev 1 55 0}]"},
		{"woken by someone else", []store.Entry{down(20, 6), boundsOnly}, "[]"},
		{"a wake-up that is not on record", []store.Entry{down(20, 6), down(44, 7), up(54, 0, 7)}, "[{dev 1 70 0}]"},
		{"deleted in the night", []store.Entry{down(20, 6)}, "[{dev 0 0 1}]"},
		{"replaced in the night", []store.Entry{down(20, 6), resize(newer, 30, 0, 6, "window closed")}, "[{dev 1 60 0}]"},
		{"a resize that failed", []store.Entry{failed, up(30, 0, 6)}, "[]"},
		{"a shrink on purpose", []store.Entry{resize(older, 20, 6, 2, ""), resize(older, 30, 2, 6, "")}, "[]"},
	} {
		if got := fmt.Sprint(Count(c.entries, nil, hour(0), hour(100))); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}
