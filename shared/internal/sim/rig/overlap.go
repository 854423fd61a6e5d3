package rig

import (
	"cmp"
	"time"

	"golang.org/x/time/rate"

	"github.com/ngkeeper/ngkeeper/shared/internal/engine/clock"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
)

// Latency is how long a call takes in a rig from NewOverlapping.
const Latency = 50 * time.Millisecond

// NewOverlapping returns an account in which calls take time side by side, as many at once as in production, and
// Parameter Store keeps to its quotas. Its clock follows package time, so make it inside a testing/synctest bubble,
// where waiting costs nothing. Advance still skips time: use it only while nothing is running.
func NewOverlapping(opts Options) *Rig {
	opts.Sim.Start = cmp.Or(opts.Sim.Start, awssim.New(awssim.Options{}).Now())
	opts.Sim.RealTime, opts.Sim.Latency = true, cmp.Or(opts.Sim.Latency, Latency)
	opts.Concurrency = cmp.Or(opts.Concurrency, clock.Real().Concurrency)
	r := New(opts)
	r.Before(parameterStoreQuotas())
	return r
}

// parameterStoreQuotas throttles as an account at standard throughput is. AWS publishes the rates and not the bursts:
// here each bucket holds one second's calls.
func parameterStoreQuotas() awssim.Hook {
	perSecond := func(calls int) *rate.Limiter { return rate.NewLimiter(rate.Limit(calls), calls) }
	gets := perSecond(40)
	buckets := map[string]*rate.Limiter{
		"GetParameter": gets, "GetParameters": gets, "GetParametersByPath": gets,
		"GetParameterHistory": perSecond(3), "PutParameter": perSecond(3), "DeleteParameter": perSecond(3),
	}
	return func(c *awssim.Call) (fault awssim.Fault) {
		if bucket := buckets[c.Operation]; bucket != nil && !bucket.AllowN(c.Time, 1) {
			fault.Err = awssim.Throttled(c)
		}
		return fault
	}
}
