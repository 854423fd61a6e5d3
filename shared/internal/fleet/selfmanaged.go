package fleet

import (
	"regexp"
	"strings"
)

// JoinTag is the tag by which the owner of a plain Auto Scaling group opts it in. Its value is a cluster's name.
const JoinTag = "ngkeeper:cluster"

var asgName = regexp.MustCompile(`^[ -9;-~]{1,255}$`)

// ValidGroupName reports whether a nodegroup or a self-managed group could have this name: printable ASCII with no colon.
func ValidGroupName(name string) bool { return asgName.MatchString(name) }

// SelfManagedKey is the name under which the group has opted in. It is zero unless the group has JoinTag, with a
// valid name, and neither of EKS's tags.
func (a *ASG) SelfManagedKey() Key {
	_, hasCluster := a.Tags[ClusterTag]
	_, hasNodegroup := a.Tags[NodegroupTag]
	cluster := a.Tags[JoinTag].Value
	if hasCluster || hasNodegroup || !ValidName(cluster) || !ValidGroupName(a.Name) {
		return Key{}
	}
	return Key{Cluster: cluster, Name: a.Name}
}

// SelfManagedARN reports whether the ARN is an Auto Scaling group's, and not a nodegroup's.
func SelfManagedARN(arn string) bool { return strings.Contains(arn, ":autoscaling:") }
