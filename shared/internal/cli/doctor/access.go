package doctor

import (
	"context"
	"fmt"
	"slices"

	"github.com/ngkeeper/ngkeeper/shared/internal/cli/render"
	"github.com/ngkeeper/ngkeeper/shared/internal/engine/account"
	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
	"github.com/ngkeeper/ngkeeper/shared/internal/intent"
)

// noSuchUpdate is asked for only to see whether the question is allowed.
const noSuchUpdate = "00000000-0000-0000-0000-000000000000"

func documents(ctx context.Context, acct *account.Account) Check {
	const name = "Intent"
	set, err := acct.Intent(ctx, "")
	if err != nil {
		return unreadable(name, err)
	}
	docs := set.All()
	if len(docs) == 0 {
		return Check{name, Warn, "there is no document under " + acct.Settings.Prefix, "Start from the fleet as it stands: ngkeeper export --dir intent"}
	}
	if _, err := acct.AWS.Revisions(ctx, acct.Settings.Prefix, docs[0].ID); err != nil {
		return unreadable(name, err)
	}
	detail := "you can read " + render.Count(len(docs), "document")
	if invalid := slices.DeleteFunc(docs, func(doc *intent.Document) bool { return !doc.Invalid() }); len(invalid) > 0 {
		return Check{name, Fail, fmt.Sprintf("%s, with %d invalid, such as %s", detail, len(invalid), invalid[0].ID), "ngkeeper status gives the line and the cause."}
	}
	return Check{name, OK, detail, ""}
}

// nodegroups makes each read of EKS and Auto Scaling once.
func nodegroups(ctx context.Context, acct *account.Account) Check {
	const name = "Nodegroups"
	asgs, err := acct.AWS.TaggedASGs(ctx, "")
	if err != nil {
		return unreadable(name, err)
	}
	clusters, err := acct.AWS.Clusters(ctx)
	if err != nil {
		return unreadable(name, err)
	}
	for _, cluster := range clusters {
		keys, err := acct.AWS.Nodegroups(ctx, cluster)
		if err != nil {
			return unreadable(name, err)
		}
		if len(keys) == 0 {
			continue
		}
		if _, err := acct.AWS.Nodegroup(ctx, keys[0]); err != nil {
			return unreadable(name, err)
		}
		if _, err := acct.AWS.Update(ctx, keys[0], noSuchUpdate); fleet.Is(err, fleet.Denied) {
			return unreadable(name, err)
		}
		return Check{name, OK, fmt.Sprintf("you can list %s and %s, and describe %s", render.Count(len(clusters), "cluster"), render.Count(len(asgs), "Auto Scaling group"), keys[0]), ""}
	}
	return Check{name, Warn, "this account and Region have no managed nodegroup", "Check the Region and the profile."}
}
