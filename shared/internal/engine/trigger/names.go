package trigger

import (
	"fmt"
	"regexp"
	"slices"
)

var asgName = regexp.MustCompile(`^[ -~]{1,255}$`)

// label makes text from an event safe to log and store: one printable line, from at most 256 characters.
func label(text string) string {
	quoted := fmt.Sprintf("%.256q", text)
	return quoted[1 : len(quoted)-1]
}

// unique drops repeats and keeps the order, which in a repair request is that of urgency.
func unique[T comparable](items []T) []T {
	seen := map[T]bool{}
	return slices.DeleteFunc(items, func(item T) bool {
		repeat := seen[item]
		seen[item] = true
		return repeat
	})
}
