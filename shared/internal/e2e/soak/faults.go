package main

import (
	"slices"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
)

const (
	// staleFor is how long after a change a read may still give what was there before.
	staleFor = 30 * time.Second
	// missingFor is how long listings may leave out a parameter that has just been saved.
	missingFor = 4 * time.Second
	// mostFaults ends a history in which faults bring changes, and those bring more calls to meet faults.
	mostFaults = 100
)

// callFault is something that can go wrong with a call.
type callFault struct {
	name string
	// odds multiplies the history's fault rate for one call.
	odds   func(*history, *awssim.Call) float64
	strike func(*history, *awssim.Call) awssim.Fault
}

var allCallFaults []callFault

// The list is filled here because an interleaved invocation meets faults in its turn.
func init() {
	allCallFaults = []callFault{
		{"throttled once", anywhere, func(_ *history, c *awssim.Call) awssim.Fault { return awssim.Fault{Err: awssim.Throttled(c)} }},
		{"throttled on every retry", anywhere, outage(awssim.Throttled)},
		{"server error on every retry", anywhere, outage(awssim.ServerError)},
		{"access denied", anywhere, outage(awssim.AccessDenied)},
		{"request lost", anywhere, always(awssim.Fault{LoseRequest: true})},
		{"reply lost", atWrites, always(awssim.Fault{LoseReply: true})},
		{"server error after the write", atWrites, func(h *history, c *awssim.Call) awssim.Fault {
			h.current().lateError = awssim.ServerError(c)
			return awssim.Fault{}
		}},
		{"stale read", afterChanges, lagging(awssim.Fault{Stale: true, Within: staleFor})},
		{"parameter missing from a listing", afterSaves, lagging(awssim.Fault{Missing: true, Within: missingFor})},
		{"empty page", atListings, always(awssim.Fault{EmptyPage: true})},
		{"short page, and the next one fails", atListings, func(h *history, c *awssim.Call) awssim.Fault {
			h.current().outages[c.Action()] = awssim.Throttled(c)
			return awssim.Fault{ShortPage: 1}
		}},
		{"PutEvents entry failed", atPutEvents, func(h *history, _ *awssim.Call) awssim.Fault {
			h.current().entriesFail = h.chance(0.5)
			return awssim.Fault{FailEntries: []int{0}}
		}},
		{"killed", anywhere, meanwhile(func(h *history, _ *awssim.Call) { h.current().kill() })},
		{"stalled", anywhere, meanwhile(func(h *history, _ *awssim.Call) { h.Advance(pick(h, 3*time.Second, 12*time.Second, 50*time.Second)) })},
		{"invocation interleaved", unlessDeep, meanwhile((*history).interleave)},
		{"change in mid-invocation", anywhere, meanwhile(func(h *history, _ *awssim.Call) { h.changeSomething() })},
	}
}

func (h *history) spoilCall(c *awssim.Call) awssim.Fault {
	inv := h.current()
	if err := inv.outages[c.Action()]; err != nil {
		return awssim.Fault{Err: err}
	}
	if inv.entriesFail && c.Operation == "PutEvents" {
		return awssim.Fault{FailEntries: []int{0}}
	}
	for _, fault := range h.faults {
		if h.struck < mostFaults && h.chance(h.faultRate*fault.odds(h, c)) {
			h.struck++
			h.fault(fault.name, c)
			return fault.strike(h, c)
		}
	}
	return awssim.Fault{}
}

func always(fault awssim.Fault) func(*history, *awssim.Call) awssim.Fault {
	return func(*history, *awssim.Call) awssim.Fault { return fault }
}

func lagging(fault awssim.Fault) func(*history, *awssim.Call) awssim.Fault {
	return func(h *history, c *awssim.Call) awssim.Fault {
		if inv := h.current(); c.Service == awssim.SSM && inv.firstMissed.IsZero() {
			inv.firstMissed = h.Now()
		}
		return fault
	}
}

func outage(answer func(*awssim.Call) *awssim.Error) func(*history, *awssim.Call) awssim.Fault {
	return func(h *history, c *awssim.Call) awssim.Fault {
		h.current().outages[c.Action()] = answer(c)
		return awssim.Fault{Err: answer(c)}
	}
}

func meanwhile(do func(*history, *awssim.Call)) func(*history, *awssim.Call) awssim.Fault {
	return func(h *history, c *awssim.Call) awssim.Fault {
		do(h, c)
		return awssim.Fault{}
	}
}

// anywhere draws faults to the few calls where they matter most: a write to a nodegroup, and those on either side.
func anywhere(_ *history, c *awssim.Call) float64 {
	switch {
	case c.Write && (c.Service == awssim.EKS || c.Service == awssim.AutoScaling):
		return 2
	case c.Write && (c.PartitionKey == c.Caller+"#groups" || c.PartitionKey == c.Caller+"#notes"):
		return 0.4
	case c.Service == awssim.DynamoDB:
		return 0.02
	}
	return 0.07
}

func onlyIf(fits bool, odds float64) float64 {
	if fits {
		return odds
	}
	return 0
}

func atWrites(h *history, c *awssim.Call) float64 { return onlyIf(c.Write, 2*anywhere(h, c)) }
func unlessDeep(h *history, c *awssim.Call) float64 {
	return onlyIf(len(h.running) < 3, 2*anywhere(h, c))
}
func atPutEvents(_ *history, c *awssim.Call) float64 { return onlyIf(c.Operation == "PutEvents", 3) }

func atListings(_ *history, c *awssim.Call) float64 {
	return onlyIf(slices.Contains([]string{"GetParametersByPath", "GetParameterHistory", "DescribeAutoScalingGroups", "ListNodegroups", "Query"}, c.Operation), 0.1)
}

// afterChanges picks the reads that come soon after a change to what they read.
func afterChanges(h *history, c *awssim.Call) float64 {
	if c.Service == awssim.SSM {
		return onlyIf(h.Now().Sub(h.lastEdit) < staleFor && h.mayMiss(), 6)
	}
	describes := c.Operation == "DescribeNodegroup" || c.Operation == "DescribeAutoScalingGroups"
	return onlyIf(describes && h.Now().Sub(h.lastChange) < staleFor+awssim.UpdateTime, 4)
}

func afterSaves(h *history, c *awssim.Call) float64 {
	return onlyIf(c.Service == awssim.SSM && h.Now().Sub(h.lastEdit) < missingFor && h.mayMiss(), 8)
}

// mayMiss keeps one invocation from missing a parameter for so long that it is bound to believe it deleted.
// A stale read counts, since it lacks a parameter that is new.
func (h *history) mayMiss() bool {
	first := h.current().firstMissed
	return first.IsZero() || h.Now().Sub(first) < missingFor
}

// interleave runs other invocations while a call waits: perhaps after a change, and perhaps the same one again.
func (h *history) interleave(c *awssim.Call) {
	if h.chance(0.5) {
		h.changeSomething()
	}
	switch inv := h.current(); {
	case h.chance(0.4):
		h.tell("%s gets the same event", inv.function)
		h.invoke(inv.function, inv.payload)
	case h.chance(0.5) && inv.function != fleet.Drift:
		h.sweep()
		fallthrough
	default:
		h.deliverSome()
	}
	h.tell("  %s goes on", c.Caller)
}
