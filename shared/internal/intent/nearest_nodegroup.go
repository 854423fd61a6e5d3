package intent

import "github.com/ngkeeper/ngkeeper/shared/internal/fleet"

// NearestNodegroup gives the nodegroup's name, less Terraform's suffix, that name is most likely a misspelling of.
func NearestNodegroup(name string, nodegroups []fleet.Key) (string, bool) {
	var names []string
	for _, key := range nodegroups {
		names = append(names, BaseName(key.Name))
	}
	return Nearest(name, names)
}
