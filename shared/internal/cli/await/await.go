// Package await waits until nodegroups have reached their intent.
package await

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/cli/preview"
	"github.com/ngkeeper/ngkeeper/shared/internal/cli/render"
	"github.com/ngkeeper/ngkeeper/shared/internal/engine/account"
	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
)

// poll is the time between reads. A read just after a push can give the old intent, so an end must be seen twice.
const poll = 5 * time.Second

// Until reads the target until it is done or stuck, and gives the nodegroups that it waited for.
// Each thing that it waits on is told to progress, once.
func Until(ctx context.Context, acct *account.Account, target preview.Target, timeout time.Duration, progress func(string)) (*preview.Fleet, error) {
	deadline := acct.Now().Add(timeout)
	var last verdict
	for overtime := false; ; {
		v, err := look(ctx, acct, target)
		if err != nil {
			return nil, err
		}
		for _, line := range v.waiting {
			if !slices.Contains(last.waiting, line) {
				progress(line)
			}
		}
		late := !acct.Now().Before(deadline)
		switch {
		case v.stuck != nil && last.stuck != nil:
			return nil, v.stuck
		case v.done != nil && last.done != nil:
			return v.done, nil
		case late && len(v.waiting) > 0:
			return nil, fmt.Errorf("gave up after %s: %s", render.Span(timeout), strings.Join(v.waiting, "; "))
		case overtime:
			return nil, fmt.Errorf("gave up after %s: the last two reads disagreed", render.Span(timeout))
		}
		last, overtime = v, late
		if err := acct.Sleep(ctx, poll); err != nil {
			return nil, err
		}
	}
}

func look(ctx context.Context, acct *account.Account, target preview.Target) (verdict, error) {
	snapshot, err := preview.Read(ctx, acct, target)
	switch {
	case ctx.Err() != nil:
		return verdict{}, ctx.Err()
	case fleet.Is(err, fleet.Busy), fleet.Is(err, fleet.Broken):
		return verdict{waiting: []string{err.Error()}}, nil
	case err != nil:
		return verdict{}, err
	}
	return judge(snapshot.Plan(ctx, snapshot.Intent), target), nil
}
