package main

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/e2e/budget"
	"github.com/ngkeeper/ngkeeper/shared/internal/engine"
	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/rig"
)

// account is a fleet that the built functions reach over loopback.
type account struct {
	*budget.Fleet
	binaries
	server    *httptest.Server
	instances map[fleet.Function]*instance
}

// open makes a fleet with an empty table.
func (b binaries) open(groups int, opts budget.Options) (*account, error) {
	// Setting up takes simulated hours, which must lie in the past of the functions' real clocks.
	opts.Start = time.Now().Add(-12 * time.Hour)
	f, err := budget.New(groups, opts)
	if err != nil {
		return nil, err
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(rig.Latency)
		f.ServeHTTP(w, r)
	}))
	return &account{Fleet: f, binaries: b, server: server, instances: map[fleet.Function]*instance{}}, nil
}

func (a *account) close() {
	a.stopFunctions()
	a.server.Close()
}

// stopFunctions makes the next invocations cold, and says how much the instances logged.
func (a *account) stopFunctions() (logBytes int) {
	for _, in := range a.instances {
		in.stop()
		logBytes += in.log.Len()
	}
	clear(a.instances)
	return logBytes
}

func (a *account) invoke(ctx context.Context, name fleet.Function, event []byte) (invocation, error) {
	if a.instances[name] == nil {
		in, err := a.start(ctx, string(name), a.server.URL, engine.Timeout)
		if err != nil {
			return invocation{}, err
		}
		a.instances[name] = in
	}
	return a.instances[name].invoke(ctx, event)
}

// deliver hands the built functions the events that are due.
func (a *account) deliver(ctx context.Context) error {
	for _, d := range a.TakeDeliveries() {
		if _, err := a.invoke(ctx, fleet.Function(d.Target), d.Payload); err != nil {
			return err
		}
	}
	return nil
}

// swept is one run of the built drift.
type swept struct {
	invocation
	budget.Calls
	budget.Outcome
}

// sweep leaves what drift asks for undone.
func (a *account) sweep(ctx context.Context) (swept, error) {
	a.TakeCalls()
	cost, err := a.invoke(ctx, fleet.Drift, a.ScheduledEvent())
	outcome, outcomeErr := a.LastSweep(ctx)
	return swept{cost, a.TakeCalls(), outcome}, errors.Join(err, outcomeErr)
}
