package rig

import (
	"slices"
	"sync"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
)

// Traffic is a light log of the calls to EKS, Auto Scaling and Parameter Store, whose rate limits the account shares.
// It works when the simulator keeps counts only.
type Traffic []SharedCall

// SharedCall is one attempt at a call.
type SharedCall struct {
	awssim.CallKind
	Time               time.Time
	Cluster, Nodegroup string
	// ErrorCode is empty if the call succeeded.
	ErrorCode string
}

// WatchTraffic starts to log. The function that it returns gives the calls so far, oldest first.
func (r *Rig) WatchTraffic() func() Traffic {
	var mu sync.Mutex
	var traffic Traffic
	r.After(func(c *awssim.Call) awssim.Fault {
		if c.Service == awssim.EKS || c.Service == awssim.AutoScaling || c.Service == awssim.SSM {
			mu.Lock()
			defer mu.Unlock()
			kind := awssim.CallKind{Caller: c.Caller, Service: c.Service, Operation: c.Operation, Write: c.Write}
			traffic = append(traffic, SharedCall{kind, c.Time, c.Cluster, c.Nodegroup, c.ErrorCode})
		}
		return awssim.Fault{}
	})
	return func() Traffic {
		mu.Lock()
		defer mu.Unlock()
		return slices.SortedStableFunc(slices.Values(traffic), func(a, b SharedCall) int { return a.Time.Compare(b.Time) })
	}
}

// Where gives the calls that pass the test.
func (t Traffic) Where(test func(SharedCall) bool) (passed Traffic) {
	for _, c := range t {
		if test(c) {
			passed = append(passed, c)
		}
	}
	return passed
}

// Peak is the most calls a second that a service got, over any stretch of that length.
func (t Traffic) Peak(service string, over time.Duration) float64 {
	calls := t.Where(func(c SharedCall) bool { return c.Service == service })
	most, first := 0, 0
	for last, c := range calls {
		for c.Time.Sub(calls[first].Time) >= over {
			first++
		}
		most = max(most, last-first+1)
	}
	return float64(most) / over.Seconds()
}
