package reconcile

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/ngkeeper/ngkeeper/events"
	"github.com/ngkeeper/ngkeeper/shared/internal/aws/store"
	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
)

// roundClusters bounds the listings of one round, so that the first is still fresh when the last write is made.
const roundClusters = 10

// queue is the work that an invocation has taken on.
type queue struct {
	tasks []*task
	jobs  map[fleet.Key]*job
	// resized holds the nodegroups whose update EKS has accepted in this invocation.
	resized []fleet.Key
}

// task is one note: the invocation's own event, or one from the table.
type task struct {
	store.Note
	// stored is nil for the invocation's own event.
	stored *store.LeftNote
	// found reports whether keys holds the nodegroups that the note concerns.
	found bool
	keys  []fleet.Key
}

// job is one nodegroup to look at, however many tasks name it.
type job struct {
	key      fleet.Key
	priority store.Priority
	// place is the nodegroup's place in its task. Jobs go by it, so a short task does not wait for a long one.
	place           int
	trigger, caller string
	// requested means that the sweep asked for it.
	requested bool

	// again means that it was put back to be read afresh, no sooner than notBefore.
	again     bool
	notBefore time.Time
	// fruitless counts its rounds in which no job was finished.
	fruitless int
}

func (q *queue) empty() bool { return len(q.tasks) == 0 }

func (q *queue) has(key fleet.Key) bool { return q.jobs[key] != nil }

func (q *queue) add(t *task) {
	q.tasks = append(q.tasks, t)
	t.found = t.Cluster == "" && len(t.ASGs) == 0
	for _, key := range t.Nodegroups {
		priority := t.Priority
		// The sweep may have read it before that, and a second look would take the turn of one that is still waiting.
		if t.Trigger == events.TypeRepairRequested && slices.Contains(q.resized, key) {
			priority = store.Deferred
		}
		q.addJob(t, key, priority)
	}
}

// addJob adds a nodegroup that the task concerns. Call it in the order in which they should be looked at.
func (q *queue) addJob(t *task, key fleet.Key, priority store.Priority) {
	if q.jobs == nil {
		q.jobs = map[fleet.Key]*job{}
	}
	j, place := q.jobs[key], len(t.keys)
	t.keys = append(t.keys, key)
	if j == nil {
		j = &job{key: key, priority: priority, place: place, trigger: t.Trigger}
		q.jobs[key] = j
	} else if priority > j.priority {
		j.priority, j.place, j.trigger = priority, place, t.Trigger
	}
	j.caller, j.requested = cmp.Or(t.Caller, j.caller), j.requested || t.Trigger == events.TypeRepairRequested
}

// next gives the jobs for a round: up to size of those that have the highest priority. They stay in the queue.
func (q *queue) next(now time.Time, size int) (round []*job) {
	ready := slices.DeleteFunc(slices.Collect(maps.Values(q.jobs)), func(j *job) bool { return j.notBefore.After(now) })
	slices.SortFunc(ready, func(a, b *job) int {
		return cmp.Or(cmp.Compare(b.priority, a.priority), cmp.Compare(a.place, b.place), a.key.Compare(b.key))
	})
	clusters := map[string]bool{}
	for _, j := range ready {
		clusters[j.key.Cluster] = true
		if j.priority < ready[0].priority || len(round) == size || len(clusters) > roundClusters {
			break
		}
		round = append(round, j)
	}
	return round
}

// urgentBeyond reports whether an urgent job is waiting for a round after this one.
func (q *queue) urgentBeyond(round []*job) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(q.jobs)), func(j *job) bool {
		return j.priority == store.Urgent && !slices.Contains(round, j)
	})
}

// due is when the first job that is waiting can go on. It is zero if something can be done now.
func (q *queue) due() time.Time {
	if len(q.jobs) == 0 || slices.ContainsFunc(q.tasks, func(t *task) bool { return !t.found }) {
		return time.Time{}
	}
	return slices.MinFunc(slices.Collect(maps.Values(q.jobs)), func(a, b *job) int { return a.notBefore.Compare(b.notBefore) }).notBefore
}

// takeFinished takes out up to limit of the tasks that have no job left.
func (q *queue) takeFinished(limit int) (finished []*task) {
	q.tasks = slices.DeleteFunc(q.tasks, func(t *task) bool {
		done := len(finished) < limit && t.found && !slices.ContainsFunc(t.keys, q.has)
		if done {
			finished = append(finished, t)
		}
		return done
	})
	return finished
}
