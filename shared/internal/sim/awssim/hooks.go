package awssim

import (
	"cmp"
	"slices"
	"time"
)

// Hook sees a call and may spoil it. It runs without the lock, so it can change the world or make calls of its own.
// Cancelling the call's context from a hook stops the caller at that point.
type Hook func(c *Call) Fault

// Fault is what goes wrong with one call. The zero value is nothing. After a call, only Err and LoseReply count.
type Fault struct {
	// Err is the answer: before the call in place of carrying it out, after it in place of its reply.
	Err *Error
	// LoseRequest breaks the connection before the call is carried out, and LoseReply after.
	LoseRequest, LoseReply bool

	// Stale answers DescribeNodegroup, DescribeAutoScalingGroups and the reads of a parameter's value as they would
	// have been answered before the last change. Missing leaves a parameter out altogether.
	// In a listing of parameters, both concern the one written last.
	Stale, Missing bool
	// Within, if set, makes Stale and Missing concern everything that changed this recently, and nothing else.
	Within time.Duration

	// ShortPage ends a page after this many results. EmptyPage gives none, and a token to go on with.
	ShortPage int
	EmptyPage bool

	// FailEntries holds the positions of the PutEvents entries, or the resources of TagResources, that fail.
	FailEntries []int
}

// Before adds a hook that runs before each call. Hooks run in the order added, and the first to set a field decides it.
func (s *Sim) Before(hook Hook) (remove func()) { return s.addHook(&s.log.before, &hook) }

// After adds a hook that runs after each call, refused ones included, and before its caller hears of it.
func (s *Sim) After(hook Hook) (remove func()) { return s.addHook(&s.log.after, &hook) }

// addHook never changes a list in place, because calls in flight read theirs without the lock.
func (s *Sim) addHook(hooks *[]*Hook, hook *Hook) func() {
	s.lock()
	defer s.mu.Unlock()
	*hooks = append(slices.Clone(*hooks), hook)
	return func() {
		s.lock()
		defer s.mu.Unlock()
		*hooks = slices.DeleteFunc(slices.Clone(*hooks), func(h *Hook) bool { return h == hook })
	}
}

func runHooks(hooks []*Hook, c *Call) (all Fault) {
	for _, hook := range hooks {
		f := (*hook)(c)
		all = Fault{
			Err:         cmp.Or(all.Err, f.Err),
			LoseRequest: all.LoseRequest || f.LoseRequest,
			LoseReply:   all.LoseReply || f.LoseReply,
			Stale:       all.Stale || f.Stale,
			Missing:     all.Missing || f.Missing,
			Within:      cmp.Or(all.Within, f.Within),
			ShortPage:   cmp.Or(all.ShortPage, f.ShortPage),
			EmptyPage:   all.EmptyPage || f.EmptyPage,
			FailEntries: append(all.FailEntries, f.FailEntries...),
		}
	}
	return all
}

// recent says whether a change made at that time is within the fault's reach.
func (c *Call) recent(changed time.Time) bool {
	return c.fault.Within == 0 || c.Time.Sub(changed) <= c.fault.Within
}

// versioned is a value that remembers what it was before its last change, for stale reads.
// Maps and slices in it are replaced, never changed in place.
type versioned[V any] struct {
	live, previous V
	changed        time.Time
}

func (v *versioned[V]) edit(now time.Time) *V {
	v.previous, v.changed = v.live, now
	return &v.live
}

func (v *versioned[V]) staleFor(c *Call) bool {
	return c.fault.Stale && !v.changed.IsZero() && c.recent(v.changed)
}
