package preview

import (
	"slices"

	"github.com/ngkeeper/ngkeeper/shared/internal/plan"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan/timetable"
)

// SharedSchedule is a schedule and the nodegroups that have it.
type SharedSchedule struct {
	Schedule
	Groups []Group
}

// Schedules gathers the nodegroups that have a timetable, or would have but for a conflict.
func (f *Fleet) Schedules() (all []SharedSchedule) {
	for _, groups := range gather(f.Groups, func(g Group) (string, bool) {
		return g.Schedule.likeness(), !g.Schedule.Empty() || len(g.Schedule.Caveats) > 0
	}) {
		all = append(all, SharedSchedule{groups[0].Schedule, groups})
	}
	return all
}

// ScheduleChange is one edit of a timetable, and the nodegroups that it covers.
type ScheduleChange struct {
	Before, After Schedule
	Groups        []Group
	// SleepNow counts the nodegroups that lose nodes to the new timetable at once.
	SleepNow int
}

// ScheduleChanges gathers the nodegroups whose timetables differ from the saved ones.
func (f *Fleet) ScheduleChanges() (all []ScheduleChange) {
	for _, groups := range gather(f.Groups, func(g Group) (string, bool) {
		if g.savedSchedule == nil {
			return "", false
		}
		return g.savedSchedule.likeness() + "\n" + g.Schedule.likeness(), true
	}) {
		change := ScheduleChange{Before: *groups[0].savedSchedule, After: groups[0].Schedule, Groups: groups}
		for _, g := range groups {
			removes := slices.ContainsFunc(g.Steps, func(s plan.Step) bool { return s.Removes() > 0 && !s.Held() })
			if removes && g.InForce.Kind != timetable.Own {
				change.SleepNow++
			}
		}
		all = append(all, change)
	}
	return all
}

// gather puts groups with the same key together, in the order of each key's first group.
func gather(groups []Group, keyOf func(Group) (key string, wanted bool)) (gathered [][]Group) {
	place := map[string]int{}
	for _, g := range groups {
		key, wanted := keyOf(g)
		if !wanted {
			continue
		}
		if _, seen := place[key]; !seen {
			place[key], gathered = len(gathered), append(gathered, nil)
		}
		gathered[place[key]] = append(gathered[place[key]], g)
	}
	return gathered
}
