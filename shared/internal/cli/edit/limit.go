package edit

import (
	"context"
	"fmt"

	"github.com/ngkeeper/ngkeeper/shared/internal/cli/preview"
	"github.com/ngkeeper/ngkeeper/shared/internal/engine/account"
	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
	"github.com/ngkeeper/ngkeeper/shared/internal/intent"
)

// CheckRoom refuses edits that would take the stack past intent.MaxDocuments. Far past it, drift lists none of them.
// Deletions make no room, since they are written last.
func CheckRoom(ctx context.Context, acct *account.Account, snapshot *preview.Snapshot, edits []Edit) error {
	created := 0
	for _, e := range edits {
		if e.Action == Create {
			created++
		}
	}
	if created == 0 {
		return nil
	}
	saved := snapshot.Intent
	if !snapshot.WholeFleet() {
		// A caller may be allowed only some clusters' intent. What they can read is then counted.
		switch all, err := acct.Intent(ctx, ""); {
		case err == nil:
			saved = all
		case !fleet.RefusedByAWS(err):
			return err
		}
	}
	if n := len(saved.All()); n+created > intent.MaxDocuments {
		return fmt.Errorf("%s holds %d documents, and %d more would pass the limit of %d, so nothing is written. Delete some first, or cover many nodegroups with one document, using match",
			acct.Settings.Prefix, n, created, intent.MaxDocuments)
	}
	return nil
}
