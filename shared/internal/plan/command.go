package plan

import (
	"github.com/kballard/go-shellquote"

	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
)

// groupCommand is an AWS CLI command on an Auto Scaling group, quoted so that a person can paste it.
func groupCommand(asg, command string, args ...string) string {
	return shellquote.Join(append([]string{"aws", "autoscaling", command, "--auto-scaling-group-name", asg}, args...)...)
}

func resumeCommand(asg string, processes ...fleet.Process) string {
	args := []string{"--scaling-processes"}
	for _, process := range processes {
		args = append(args, string(process))
	}
	return groupCommand(asg, "resume-processes", args...)
}
