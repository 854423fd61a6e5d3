// Package rig plays Lambda and EventBridge between the simulator and the three real functions, in one process.
package rig

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"

	"github.com/ngkeeper/ngkeeper/shared/internal/aws/awsio"
	"github.com/ngkeeper/ngkeeper/shared/internal/engine"
	"github.com/ngkeeper/ngkeeper/shared/internal/engine/account"
	"github.com/ngkeeper/ngkeeper/shared/internal/engine/clock"
	"github.com/ngkeeper/ngkeeper/shared/internal/engine/settings"
	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
)

// Options configures a Rig. The zero value is the default stack, with every event delivered once.
type Options struct {
	Sim awssim.Options
	plan.Options
	Delivery Delivery
	Seed     uint64
	// Concurrency defaults to 1, at which a run can be replayed exactly.
	Concurrency int
	// Log gets the functions' logs.
	Log *slog.Logger
}

// Rig is a simulated account with ngkeeper running in it. In the call log, each function's caller is its name.
type Rig struct {
	*awssim.Sim
	Runtime clock.Runtime

	delivery  Delivery
	log       *slog.Logger
	nextSweep time.Time

	mu       sync.Mutex
	settings settings.Settings
	idle     map[fleet.Function][]*engine.Handler
	failures []error
}

// New returns an empty account whose first sweep is due a minute from now.
func New(opts Options) *Rig {
	sim := awssim.New(opts.Sim)
	r := &Rig{
		Sim:      sim,
		Runtime:  clock.Runtime{Clock: sim, Random: &lockedSource{source: rand.NewPCG(opts.Seed, 0)}, Concurrency: max(opts.Concurrency, 1)},
		delivery: opts.Delivery, log: cmp.Or(opts.Log, slog.New(slog.DiscardHandler)), nextSweep: sim.Now().Add(sweepEvery),
		settings: settings.Settings{Prefix: cmp.Or(opts.Sim.Prefix, settings.DefaultPrefix), Table: awssim.Table, Options: opts.Options},
		idle:     map[fleet.Function][]*engine.Handler{},
	}
	sim.SwitchOn(r.settings.SwitchedOn()...)
	return r
}

// Settings are the stack's settings.
func (r *Rig) Settings() settings.Settings {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.settings
}

// Redeploy changes the stack's options. Every function starts cold afterwards.
func (r *Rig) Redeploy(options plan.Options) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.settings.Options = options
	r.SwitchOn(r.settings.SwitchedOn()...)
	clear(r.idle)
}

// Config points a client at the simulator, in process, with dummy credentials. It reads nothing from the environment.
func (r *Rig) Config(caller string) aws.Config {
	return aws.Config{
		Region: awssim.Region, BaseEndpoint: new("http://127.0.0.1"), HTTPClient: inProcess{r.Sim},
		Credentials: credentials.NewStaticCredentialsProvider(caller, "dummy", ""),
	}
}

// Reader reads as the command line does, under the caller's name.
func (r *Rig) Reader(caller string) *account.Account {
	return account.New(awsio.New(r.Config(caller), r.Runtime), r.Runtime, r.Settings(), "")
}

// Invoke runs a function once. As in Lambda, an invocation that overlaps another gets an instance of its own, and an
// instance that was stopped, by cancelling ctx, is not used again.
func (r *Rig) Invoke(ctx context.Context, name fleet.Function, payload []byte) error {
	handler := r.take(name)
	err := handler.Handle(ctx, payload)
	r.mu.Lock()
	defer r.mu.Unlock()
	if ctx.Err() == nil {
		r.idle[name] = append(r.idle[name], handler)
	}
	if err != nil {
		r.failures = append(r.failures, fmt.Errorf("%s: %w", name, err))
	}
	return err
}

func (r *Rig) take(name fleet.Function) *engine.Handler {
	r.mu.Lock()
	defer r.mu.Unlock()
	last := len(r.idle[name]) - 1
	if last < 0 {
		return engine.New(name, r.settings, r.Config(string(name)), r.Runtime, r.log)
	}
	handler := r.idle[name][last]
	r.idle[name] = r.idle[name][:last]
	return handler
}

// TakeFailures returns the errors of the invocations that have failed, and forgets them.
func (r *Rig) TakeFailures() []error {
	r.mu.Lock()
	defer r.mu.Unlock()
	failures := r.failures
	r.failures = nil
	return failures
}

type inProcess struct{ http.RoundTripper }

func (p inProcess) Do(request *http.Request) (*http.Response, error) { return p.RoundTrip(request) }

type lockedSource struct {
	mu     sync.Mutex
	source rand.Source
}

func (s *lockedSource) Uint64() uint64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.source.Uint64()
}
