package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
)

// quiet outlasts an invocation that read the document just before it was deleted.
const quiet = 70 * time.Second

// restore deletes the document and puts the nodegroup back, with the caller's own permissions. It ends when the
// nodegroup has stayed as it was found for a while. A failed call is tried again.
func (t *trial) restore(ctx context.Context) error {
	var failure error
	withdrawn, start := false, t.runtime.Now()
	lastWrong := start
	err := t.until(ctx, patience, func() (bool, error) {
		right := false
		if !withdrawn {
			failure = t.withdraw(ctx)
			withdrawn = failure == nil
		}
		// ngkeeper wakes a group whose document is gone. It gets some time for that, or it would undo the sizes later.
		if withdrawn && (t.since(start) > patience/2 || !t.stackIsBusy(ctx)) {
			right, failure = t.mend(ctx)
		}
		if !right {
			lastWrong = t.runtime.Now()
		}
		return t.since(lastWrong) >= quiet, nil
	})
	if err != nil {
		return fmt.Errorf("%w. By hand: delete the parameter %s, resume %s, delete the tag %s, and set min/desired/max to %s",
			errors.Join(err, failure), t.document, process, testTag, t.before.sizes)
	}
	return nil
}

func (t *trial) stackIsBusy(ctx context.Context) bool {
	told, err := t.status(ctx)
	return err == nil && !told.idle() && told.problem() == nil
}

// mend reports whether the nodegroup is as it was found, and if not, starts to put it back.
func (t *trial) mend(ctx context.Context) (right bool, err error) {
	now, err := t.group.read(ctx)
	if err != nil {
		return false, err
	}
	right = true
	if slices.Contains(now.suspended, process) {
		right, err = false, t.group.resume(ctx)
	}
	if now.tagged {
		right, err = false, errors.Join(err, t.group.untag(ctx))
	}
	switch was := t.before.sizes; {
	case now.status == ekstypes.NodegroupStatusUpdating:
		return false, err
	case now.sizes != was:
		// Directly first, since EKS may ignore or refuse an update.
		return false, errors.Join(err, t.group.resizeDirectly(ctx, was))
	case now.copied != was && now.active():
		_, updateErr := t.group.startUpdate(ctx, ekstypes.NodegroupScalingConfig{MinSize: size(was.Min), DesiredSize: size(was.Desired), MaxSize: size(was.Max)}, nil)
		return false, errors.Join(err, updateErr)
	}
	return right, err
}
