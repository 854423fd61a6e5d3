package plan

import (
	"slices"

	"github.com/ngkeeper/ngkeeper/shared/internal/intent"
)

// sizePlan is enforce's part of a plan.
type sizePlan struct {
	result
	nextEdge *Edge
	// away means that a window is open, or that sizes are still to be given back.
	away bool
}

// planSize is enforce's one setting. base is the on-demand base that max may not go below.
func planSize(g group, memory *EnforceMemory, base int, stale bool) (out sizePlan) {
	asked := ownTargets(g, memory)
	window, next := windowAt(g)
	if window != nil {
		asked = windowTargets(g, window, asked, memory)
	}
	out.nextEdge, out.away = next, window != nil || memory.Away != nil
	out.add(showSizes(g, asked, memory))

	decided := enforced(asked.list())
	back := memory.giveBack(g, window, targetsOf(decided))
	goal := targetsOf(slices.Concat(decided, back.list()))
	if unsettled := checkSettled(g, memory, asked, stale); len(unsettled.unjudged) > 0 {
		out.add(unsettled)
	} else {
		memory.track(g, window, goal)
		if memory.Away == nil || !memory.Away.WakePending {
			back.wake = nil
		}
		out.add(resize(g, memory, asked, back, base, toSave(g, memory.Away, window, asked)))
	}
	out.add(checkOverdue(g, memory.Away, goal))
	return out
}

// resize puts the targets through the policy. save is to be stored with the resize.
func resize(g group, memory *EnforceMemory, asked, back targets, base int, save *Away) result {
	if memory.carriedOut(asked.desired) {
		asked.desired = nil
	}
	if !asked.desired.isPinned() {
		memory.setInPlace(intent.FieldDesired, "") // Only a pinned desired size is ever put back.
	}
	for _, t := range asked.list() {
		if t.requestKey == "" {
			memory.noteNumber(t.change)
		}
	}
	memory.noteReached(targetsOf(enforced(asked.list())).desired, g.ASG.Sizes.Desired)

	out := permit(g, &memory.Common, slices.Concat(asked.list(), back.list()), func(allowed []*target) result {
		all, reserved := respectReservation(g, targetsOf(allowed))
		out := awaitLowerBase(g, fitSizes(g, all, base, memory.UnknownShrink), func() result {
			all.max = nil
			return fitSizes(g, all, base, memory.UnknownShrink)
		})
		for i := range out.steps {
			out.steps[i].Away = save
		}
		out.add(reserved)
		return out
	})
	memory.holdIgnored(out.steps, g.Now)
	out.add(noteWarmPool(g, out.steps))
	return out
}

// checkSettled leaves the size unjudged, and says why, if the live size cannot be acted on yet.
func checkSettled(g group, memory *EnforceMemory, asked targets, stale bool) (out result) {
	switch {
	case memory.Pending != nil:
		out.wait("the update to %s is under way", memory.Pending.Step.After)
	case g.resizing:
		if len(asked.list()) > 0 || memory.Away != nil {
			out.wait("sizes wait while the nodegroup is %s", g.Nodegroup.Status)
		}
	case stale:
		out.wait("the Auto Scaling group does not show the last update yet")
	default:
		undated := filter(Undated(g.Input), func(doc *intent.Document) bool {
			return slices.ContainsFunc(asked.list(), func(t *target) bool { return t.source.doc == doc })
		})
		if len(undated) == 0 {
			return out
		}
		out.flag(ReadFailure(historyError(undated[0])))
	}
	out.unjudged = []intent.Field{intent.FieldSize}
	return out
}

func showSizes(g group, asked targets, memory *EnforceMemory) (out result) {
	for _, t := range asked.list() {
		value := Value{Field: t.Field, Wanted: t.To, Live: t.From, Why: t.Why}
		if memory.carriedOut(t) {
			value.Why = "a request, carried out"
		}
		out.show(value, t.source)
	}
	if t, live := asked.desired, g.ASG.Sizes.Desired; t != nil && !t.pinned && t.consent.upTo == nil && !t.consent.window && t.value < live {
		out.note("desired %d asks for at least that many, and the group has %d. To shrink it, add shrinkFrom: %[2]d to size in %s", t.value, live, t.Document)
	}
	return out
}
