package budget

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
	"github.com/ngkeeper/ngkeeper/shared/internal/intent"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/rig"
)

// The sizes that a group has in its window, and once an edit has raised its min.
var (
	asleep = awssim.Sizes{Max: awake.Max}
	raised = awssim.Sizes{Min: 9, Desired: 9, Max: awake.Max}
)

// raiseMin keeps the suspension, so that it can replace a fleet's document and leave apply nothing to do.
var raiseMin = "suspendedProcesses: [AZRebalance]\n" + raiseMinAlone

var raiseMinAlone = fmt.Sprintf("size: {min: %d}\n", raised.Min)

// EditOneGroup raises the first group's min in a document of its own, and counts the calls that deliver then makes.
// It fails unless the group gets that size.
func (f *Fleet) EditOneGroup(deliver func() error) (Calls, error) {
	key := f.keys[0]
	f.TakeDeliveries()
	f.TakeCalls()
	if err := f.put(key.Cluster, key.Name, raiseMinAlone); err != nil {
		return Calls{}, err
	}
	// The update's arrival at the Auto Scaling group raises an event too.
	for range 2 {
		if err := deliver(); err != nil {
			return Calls{}, err
		}
		f.Advance(awssim.UpdateTime)
	}
	return f.TakeCalls(), f.allAt(f.keys[:1], raised)
}

// The rest need a settled fleet with Options.Overlapping.

// Edit raises the first group's min in a document of its own. The next sweep is a minute away.
func (f *Fleet) Edit(ctx context.Context) (Burst, error) {
	key := f.keys[0]
	return f.burst(ctx, work{
		firstSweep: time.Minute, cause: func() error { return f.put(key.Cluster, key.Name, raiseMinAlone) }, groups: f.keys[:1], sizes: raised,
	})
}

// ResizeAll raises every group's min with one edit under _all, just as a sweep starts.
func (f *Fleet) ResizeAll(ctx context.Context) (Burst, error) {
	return f.burst(ctx, work{cause: func() error { return f.EditAll(raiseMin) }, groups: f.keys, sizes: raised})
}

// EditAll saves the fields in a document that covers every group. The fleet needs Options.OneDocument.
func (f *Fleet) EditAll(fields string) error {
	return f.put(intent.AllClusters, "default", "match: {}\n"+fields)
}

// GoToSleep skips to the window's opening, and starts with the first sweep after it.
func (f *Fleet) GoToSleep(ctx context.Context) (Burst, error) {
	f.Advance(f.opens.Sub(f.Now()))
	return f.burst(ctx, work{groups: f.keys[len(f.denied):], sizes: asleep})
}

// Wake follows GoToSleep. It skips to the window's closing, and starts with the first sweep after it.
func (f *Fleet) Wake(ctx context.Context) (Burst, error) {
	f.Advance(f.opens.Add(windowLasts).Sub(f.Now()))
	return f.burst(ctx, work{groups: f.keys[len(f.denied):], sizes: awake})
}

// PauseMidSleep pauses every group once a tenth of them have been told to shrink. late is how long after that the last
// shrink was accepted.
func (f *Fleet) PauseMidSleep(ctx context.Context) (b Burst, late time.Duration, err error) {
	f.Advance(f.opens.Sub(f.Now()))
	var paused time.Time
	b, err = f.underLambda(ctx, 0, func() error {
		for len(f.traffic().Where(accepted)) < f.Size()/10 {
			if f.Now().Sub(f.opens) > f.patience() || f.Sleep(ctx, time.Second) != nil {
				return errors.New("the groups did not start to go to sleep")
			}
		}
		paused = f.Now()
		pause := "match: {}\npauseUntil: " + paused.Add(time.Hour).Format(time.RFC3339)
		return errors.Join(f.put(intent.AllClusters, "pause", pause), f.Sleep(ctx, 90*time.Second))
	})
	return b, b.start.Add(b.Took).Sub(paused), err
}

// DenyGrowth gives the first groups a higher min and no window, has IAM refuse to resize them, and lets that last
// until the window opens for the others. The groups must fill whole clusters.
func (f *Fleet) DenyGrowth(ctx context.Context, groups int, lasts time.Duration) (Burst, error) {
	f.denied = f.keys[:groups]
	f.Before(func(c *awssim.Call) (fault awssim.Fault) {
		if c.Operation == "UpdateNodegroupConfig" && slices.Contains(f.denied, fleet.Key{Cluster: c.Cluster, Name: c.Nodegroup}) {
			fault.Err = awssim.AccessDenied(c)
		}
		return fault
	})
	// The last minute is for what is still running to end.
	f.Advance(f.opens.Add(-lasts - time.Minute).Sub(f.Now()))
	return f.underLambda(ctx, 0, func() (err error) {
		for cluster := range slices.Chunk(f.denied, f.opts.GroupsPerCluster) {
			err = errors.Join(err, f.put(cluster[0].Cluster, "default", "match: {}\n"+raiseMin))
		}
		return errors.Join(err, f.Sleep(ctx, lasts-rig.Latency))
	})
}
