package plan

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Nodes counts nodes in words.
func Nodes(n int) string {
	if n == 1 {
		return "1 node"
	}
	return strconv.Itoa(n) + " nodes"
}

func clockTime(t time.Time) string { return t.UTC().Format("2006-01-02 15:04 UTC") }

func joinNames[T ~string](names []T) string {
	texts := make([]string, len(names))
	for i, name := range names {
		texts[i] = string(name)
	}
	return strings.Join(texts, ", ")
}

// abridge keeps a finding short when dozens of tags differ.
func abridge(items []string) string {
	const most = 5
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", joinNames(items[:most]), len(items)-most)
	}
	return joinNames(items)
}
