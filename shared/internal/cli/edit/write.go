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
// overrides. Deletions follow, low ranks first, so that a default that is being deleted never takes effect. Ending a
// pause comes last.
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

// Write makes one edit that no plan has reviewed, unless its parameter is Terraform's.
func Write(ctx context.Context, acct *account.Account, e Edit) error {
	if e.Action != Create {
		switch terraform, err := acct.AWS.ManagedByTerraform(ctx, parameter(acct, e.ID)); {
		case err != nil:
			return err
		case terraform:
			return errTerraform
		}
	}
	return write(ctx, acct, e)
}

// write checks that the parameter is still the one that was planned for, since Parameter Store has no compare-and-swap.
func write(ctx context.Context, acct *account.Account, e Edit) error {
	name := parameter(acct, e.ID)
	if e.Action == Create {
		err := acct.AWS.SaveParameter(ctx, name, e.After.Text, nil)
		if err != nil && fleet.AsError(err).Code == "ParameterAlreadyExists" {
			return errChanged // AWS's own advice is to overwrite it.
		}
		return err
	}
	switch was, err := acct.AWS.Parameter(ctx, name); {
	case err != nil:
		return err
	case was == nil && e.Action == Delete:
		return nil
	case was == nil || was.Text != e.Before.Text:
		return errChanged
	case e.Action == Delete:
		return acct.AWS.DeleteParameter(ctx, name)
	default:
		return acct.AWS.SaveParameter(ctx, name, e.After.Text, was)
	}
}
