package intent

import (
	"regexp"
	"strings"
)

// Pulumi ends a name with seven hex digits, and CloudFormation with twelve letters and digits.
var (
	pulumiSuffix         = regexp.MustCompile(`^[0-9a-f]{7}$`)
	cloudFormationSuffix = regexp.MustCompile(`^[0-9A-Za-z]{12,13}$`)
)

// GlobForGenerated gives a glob for a nodegroup and its replacements, if the end of its name looks generated.
// Terraform's own suffix needs none: see NameCovers.
func GlobForGenerated(nodegroup string) (glob string, generated bool) {
	dash := strings.LastIndex(nodegroup, "-")
	suffix := nodegroup[dash+1:]
	// A word has no capital after its first letter.
	mixed := cloudFormationSuffix.MatchString(suffix) && suffix[1:] != strings.ToLower(suffix[1:])
	return nodegroup[:dash+1] + "*", dash > 0 && (mixed || pulumiSuffix.MatchString(suffix))
}
