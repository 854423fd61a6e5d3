// Package savings counts the node-hours that timetables spared, from the history of ngkeeper's own writes.
package savings

import (
	"maps"
	"slices"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/aws/store"
	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
	"github.com/ngkeeper/ngkeeper/shared/internal/intent"
)

// Cluster is what one cluster was spared.
type Cluster struct {
	Name string
	// Nodegroups were down for part of the time.
	Nodegroups int
	NodeHours  float64
	// Unended counts the times that a group went down and nothing says how long it stayed. They add no hours.
	Unended int
}

// Count sums the time from one instant to now. entries are oldest first, and go back as far as they can, since a group
// may have gone down earlier. down holds the desired size of each group whose timetable has it away from its own sizes now.
func Count(entries []store.Entry, down map[fleet.Key]int, from, now time.Time) (all []Cluster) {
	clusters := map[string]*Cluster{}
	for key, moves := range byGroup(entries) {
		t := tally{from: from}
		for _, m := range moves {
			t.add(m)
		}
		if live, still := down[key]; still {
			t.add(move{at: now, kind: givesBack, before: live, after: t.had})
		}
		if t.nodeHours == 0 && !t.unended() {
			continue
		}
		if clusters[key.Cluster] == nil {
			clusters[key.Cluster] = &Cluster{Name: key.Cluster}
		}
		c := clusters[key.Cluster]
		if c.NodeHours += t.nodeHours; t.nodeHours > 0 {
			c.Nodegroups++
		}
		if t.unended() {
			c.Unended++
		}
	}
	for _, name := range slices.Sorted(maps.Keys(clusters)) {
		all = append(all, *clusters[name])
	}
	return all
}

// byGroup gives each nodegroup's moves. One that was replaced while it was down hands its moves to its replacement.
func byGroup(entries []store.Entry) map[fleet.Key][]move {
	groups := map[fleet.Key][]move{}
	lastDown := map[fleet.Key]fleet.Key{}
	for _, entry := range entries {
		m, ok := moveOf(entry)
		if !ok {
			continue
		}
		base := fleet.Key{Cluster: entry.Key.Cluster, Name: intent.BaseName(entry.Key.Name)}
		earlier, isDown := lastDown[base]
		switch {
		case m.kind == takesDown:
			lastDown[base] = entry.Key
		case m.kind == givesBack && isDown && len(groups[entry.Key]) == 0:
			groups[entry.Key] = groups[earlier]
			delete(groups, earlier)
			delete(lastDown, base)
		case earlier == entry.Key:
			delete(lastDown, base)
		}
		groups[entry.Key] = append(groups[entry.Key], m)
	}
	return groups
}

// tally follows one nodegroup through its moves.
type tally struct {
	from      time.Time
	nodeHours float64
	// had is the desired size from before the group went down, and 0 while it is not down.
	had  int
	last move
	// spells make up the time since it went down.
	spells []spell
}

// spell is the time between two moves, at the larger of the sizes that they saw.
type spell struct {
	hours float64
	nodes int
}

func (t *tally) add(m move) {
	if t.had > 0 {
		start := slices.MaxFunc([]time.Time{t.last.at, t.from}, time.Time.Compare)
		t.spells = append(t.spells, spell{max(0, m.at.Sub(start).Hours()), max(t.last.after, m.before)})
		if m.kind == givesBack {
			t.had = min(t.had, m.after)
		}
		if m.kind == givesBack || max(m.before, m.after) >= t.had {
			t.end()
		}
	}
	if t.had == 0 && m.kind == takesDown {
		t.had = m.before
	}
	t.last = m
}

func (t *tally) end() {
	for _, s := range t.spells {
		t.nodeHours += s.hours * float64(max(0, t.had-s.nodes))
	}
	t.had, t.spells = 0, nil
}

func (t *tally) unended() bool { return t.had > 0 && t.last.at.After(t.from) }
