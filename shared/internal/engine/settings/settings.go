// Package settings reads the values that configure a stack.
package settings

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/ngkeeper/ngkeeper/shared/internal/intent"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan"
)

// The names of the settings that are not Switches.
const (
	PrefixName = "NGKEEPER_PREFIX"
	TableName  = "NGKEEPER_TABLE"
	ModeName   = "NGKEEPER_MODE"
)

// DefaultPrefix is where intent is kept unless NGKEEPER_PREFIX says otherwise.
const DefaultPrefix = "/ngkeeper/intent"

// Settings are a stack's settings.
type Settings struct {
	// Prefix has no slash at its end.
	Prefix string
	Table  string
	plan.Options
}

var tableName = regexp.MustCompile(`^[0-9A-Za-z_.-]{3,255}$`)

// Parse looks each setting up by name. An empty one takes its default.
func Parse(lookup func(name string) string) (Settings, error) {
	s := Settings{
		Prefix: strings.TrimSuffix(cmp.Or(lookup(PrefixName), DefaultPrefix), "/"),
		Table:  cmp.Or(lookup(TableName), "ngkeeper"),
	}
	var prefixErr, tableErr, modeErr error
	if err := intent.CheckName(s.Prefix, "cluster", "name"); err != nil {
		prefixErr = fmt.Errorf("%s: %w", PrefixName, err)
	}
	if !tableName.MatchString(s.Table) {
		tableErr = fmt.Errorf("%s is %q, which cannot name a DynamoDB table. Use 3 to 255 letters, digits and _.-", TableName, s.Table)
	}
	s.ReportOnly, modeErr = isSecond(ModeName, lookup(ModeName), "enforce", "report")
	errs := []error{prefixErr, tableErr, modeErr}
	for _, each := range Switches {
		on, err := isSecond(each.Setting, lookup(each.Setting), "false", "true")
		*each.field(&s.Options), errs = on, append(errs, err)
	}
	return s, errors.Join(errs...)
}

// isSecond reads a setting that has two values, of which the first is the default.
func isSecond(name, value, first, second string) (bool, error) {
	switch strings.ToLower(value) {
	case "", first:
		return false, nil
	case second:
		return true, nil
	}
	return false, fmt.Errorf("%s is %q. Set it to %s or %s", name, value, first, second)
}
