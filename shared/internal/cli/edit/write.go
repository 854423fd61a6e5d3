package edit

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/engine/account"
	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
	"github.com/ngkeeper/ngkeeper/shared/internal/intent"
)

var (
	errChanged   = errors.New("the parameter has changed since it was read. Run the command again")
	errTerraform = errors.New("the parameter is Terraform's. Make the change there")
)

// InOrder gives the edits that write, in the order to make them.
//
// The functions act on each write as it lands. So pauses come first, and an exception comes before the default that it
// overrides. Deletions follow, from the lowest up so that none lays a doomed default bare, and the ends of pauses are last.
func InOrder(edits []Edit, now time.Time) []Edit {
	place := func(e Edit) (stage int, order intent.Rank) {
		switch {
		case pauses(e.After, now):
			return 0, 0
		case pauses(e.Before, now):
			return 3, 0
		case e.Action == Delete:
			return 2, e.Before.Rank()
		}
		return 1, -e.After.Rank()
	}
	edits = slices.DeleteFunc(slices.Clone(edits), func(e Edit) bool { return !e.Writes() })
	slices.SortStableFunc(edits, func(a, b Edit) int {
		stageA, orderA := place(a)
		stageB, orderB := place(b)
		return cmp.Or(cmp.Compare(stageA, stageB), cmp.Compare(orderA, orderB))
	})
	return edits
}

// Write makes one edit. Parameter Store has no compare-and-swap, so it checks just before that the parameter is still
// the one that was planned for: the question that push asks can stay open for hours.
func Write(ctx context.Context, acct *account.Account, e Edit) error {
	name := parameter(acct, e.ID)
	if e.Action == Create {
		err := acct.AWS.SaveParameter(ctx, name, e.After.Text, nil)
		if err != nil && fleet.AsError(err).Code == "ParameterAlreadyExists" {
			return errChanged // AWS's own advice is to overwrite it.
		}
		return err
	}
	was, err := acct.AWS.Parameter(ctx, name)
	if err != nil {
		return err
	}
	if was == nil || was.Text != e.Before.Text {
		return errChanged
	}
	switch terraform, err := acct.AWS.ManagedByTerraform(ctx, name); {
	case err != nil:
		return err
	case terraform:
		return errTerraform
	case e.Action == Delete:
		return acct.AWS.DeleteParameter(ctx, name)
	}
	return acct.AWS.SaveParameter(ctx, name, e.After.Text, was)
}
