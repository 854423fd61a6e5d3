package plan

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/kballard/go-shellquote"

	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
	"github.com/ngkeeper/ngkeeper/shared/internal/intent"
)

// capacityDue is how long new instances get to come into service.
const capacityDue = 10 * time.Minute

// Expected is a new desired size whose instances have not all been seen in service.
type Expected struct {
	Desired int       `json:"desired"`
	Since   time.Time `json:"since"`
}

// checkCapacity follows a new desired size until that many instances are in service.
func checkCapacity(g group, memory *EnforceMemory) (out result) {
	expected, asg := memory.Expected, g.ASG
	if expected == nil {
		return out
	}
	if asg.InService == nil {
		out.unjudged = append(out.unjudged, intent.FieldSize)
		out.wait("the instances were not read")
		return out
	}
	// The autoscaler may have moved the number since, and what it asked for is its own affair.
	fewest, most := min(expected.Desired, asg.Sizes.Desired), max(expected.Desired, asg.Sizes.Desired)
	late := g.Now.Sub(expected.Since) >= capacityDue
	switch count := *asg.InService; {
	case count < fewest && late:
		out.flag(Finding{
			Reason: CapacityShort, Field: intent.FieldDesired, Wanted: strconv.Itoa(fewest), Live: strconv.Itoa(count),
			Message: fmt.Sprintf("Only %d of the %d instances asked for at %s are healthy and in service.", count, fewest, clockTime(expected.Since)),
			Fix:     launchFix(g),
		})
	case count < fewest, count > most && !late:
		out.wait("%d instances are in service, on the way to %d", count, asg.Sizes.Desired)
	default:
		memory.Expected = nil
	}
	return out
}

func launchFix(g group) string {
	switch listed := g.intent.Processes; {
	case !slices.Contains(g.ASG.Suspended, fleet.Launch):
		return "See why launches fail: " + shellquote.Join("aws", "autoscaling", "describe-scaling-activities", "--auto-scaling-group-name", g.ASG.Name)
	case listed.Doc != nil && slices.Contains(listed.Value, fleet.Launch):
		return fmt.Sprintf("Launch is suspended, so no instance starts. Take it out of suspendedProcesses in %s.", listed.Doc.ID)
	}
	return "Launch is suspended, so no instance starts. To resume it: " + resumeCommand(g.ASG.Name, fleet.Launch)
}
