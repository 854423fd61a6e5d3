package intent

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// FieldLifetime is how long an instance may be in service before Auto Scaling replaces it.
const FieldLifetime Field = "maxInstanceLifetime"

// Lifetime is a number of seconds. Zero means no limit.
type Lifetime int

const (
	lifetimeHour    Lifetime = 3600
	lifetimeDay              = 24 * lifetimeHour
	longestLifetime          = 365 * lifetimeDay
)

var (
	lifetimeText  = regexp.MustCompile(`^\s*(?:0|(0|[1-9]\d{0,8}) ?([dDhHsS]))\s*$`)
	lifetimeUnits = map[string]Lifetime{"d": lifetimeDay, "h": lifetimeHour, "s": 1}
)

var lifetimeSetting = setting{
	field:  FieldLifetime,
	read:   (*reader).lifetime,
	merges: []merge{single(FieldLifetime, lifetimeOf, func(m *Merged) *Choice[Lifetime] { return &m.Lifetime })},
	keys: []Key{{
		Path: "maxInstanceLifetime", Pattern: lifetimeText.String(),
		Description: "The age at which Auto Scaling replaces a node, from 1d to 365d, or 0 for none. Needs the risk replace-nodes.",
	}},
}

func lifetimeOf(s *Spec) (Lifetime, string, bool) {
	if l := s.MaxInstanceLifetime; l != nil {
		return *l, l.String(), true
	}
	return 0, "", false
}

// ParseLifetime reads 0, or a whole number of days, hours or seconds.
func ParseLifetime(text string) (Lifetime, bool) {
	parts := lifetimeText.FindStringSubmatch(text)
	if parts == nil {
		return 0, false
	}
	n, _ := strconv.Atoi(parts[1]) // It is empty for a bare 0.
	return Lifetime(n) * lifetimeUnits[strings.ToLower(parts[2])], true
}

// String uses the largest unit that is exact.
func (l Lifetime) String() string {
	for _, unit := range []string{"d", "h", "s"} {
		if l != 0 && l%lifetimeUnits[unit] == 0 {
			return strconv.Itoa(int(l/lifetimeUnits[unit])) + unit
		}
	}
	return "0"
}

// MarshalText writes the value as a document would.
func (l Lifetime) MarshalText() ([]byte, error) { return []byte(l.String()), nil }

func (r *reader) lifetime(e entry, spec *Spec) {
	const wanted = "whole days, hours or seconds, such as 14d, 36h or 1209600s, or 0 for no limit"
	word, ok := r.word(e, wanted)
	if !ok {
		return
	}
	switch lifetime, ok := ParseLifetime(word); {
	case !ok && wholeNumber.MatchString(word):
		r.refuse(e, "is %s, which has no unit and so is ambiguous. Write %s.", quoteText(word), wanted)
	case !ok:
		r.refuse(e, "is %s, which cannot be read as a length of time. Write %s.", quoteText(word), wanted)
	case lifetime != 0 && (lifetime < lifetimeDay || lifetime > longestLifetime):
		r.refuse(e, "is %s, which is out of range. Write %s to %s, or 0 for no limit.", quoteText(word), lifetimeDay, longestLifetime)
	case lifetime != 0 && !slices.Contains(spec.AcceptRisks, ReplaceNodes):
		r.refuse(e, "makes Auto Scaling replace nodes, whatever their pod disruption budgets say. To go ahead, add acceptRisks: [%s].", ReplaceNodes)
	default:
		spec.MaxInstanceLifetime = &lifetime
	}
}
