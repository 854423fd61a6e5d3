package doctor

import (
	"context"
	"fmt"
	"slices"

	"github.com/ngkeeper/ngkeeper/shared/internal/cli/render"
	"github.com/ngkeeper/ngkeeper/shared/internal/engine/account"
	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
)

// selfManaged looks for groups whose opt-in has no effect. It has nothing to say in an account that uses none.
func selfManaged(ctx context.Context, acct *account.Account) []Check {
	const name = "Self-managed"
	asgs, err := acct.AWS.JoinedASGs(ctx, "")
	if err == nil && len(asgs) > 0 && acct.Settings.SelfManaged {
		_, err = acct.AWS.Refreshing(ctx, asgs[0].Name)
	}
	check := Check{name, Warn, fmt.Sprintf("the tag %s is on %s", fleet.JoinTag, render.Count(len(asgs), "Auto Scaling group")), ""}
	switch ignored := slices.IndexFunc(asgs, func(asg *fleet.ASG) bool { return asg.SelfManagedKey() == fleet.Key{} }); {
	case !acct.Settings.SelfManaged && len(asgs) == 0:
		return nil
	case err != nil:
		check = unreadable(name, err)
	case !acct.Settings.SelfManaged:
		check.Detail, check.Fix = check.Detail+", but the stack's option is off", "To cover them: make deploy SelfManaged=true."
	case ignored >= 0:
		check.Detail += fmt.Sprintf(", but has no effect on %q", asgs[ignored].Name)
		check.Fix = "The value must be letters, digits, - and _, and the group must have neither " + fleet.ClusterTag + " nor " + fleet.NodegroupTag + "."
	default:
		check.Result = OK
	}
	return []Check{check}
}
