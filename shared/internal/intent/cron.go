package intent

import (
	"fmt"
	"math/bits"
	"regexp"
	"slices"
	"strings"
	"time"

	cron "github.com/netresearch/go-cron"
)

// wallCron is a cron over wall-clock readings, which are written as times in UTC. It knows nothing of zones,
// because the library's own handling of clock changes drops or repeats edges.
type wallCron struct{ spec *cron.SpecSchedule }

var (
	// 29 February can be eight years away.
	cronParser = cron.MustNewParser(cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow).WithMaxSearchYears(9)
	// The library also lets through stray commas and text after a star.
	cronTerm   = regexp.MustCompile(`^(\*|\?|[0-9A-Za-z]+(-[0-9A-Za-z]+)?)(/[0-9]+)?$`)
	cronFields = []struct{ name, values string }{
		{"minute", "0-59"}, {"hour", "0-23"}, {"day of month", "1-31"}, {"month", "1-12 or JAN-DEC"}, {"day of week", "0-7 or SUN-SAT"},
	}
)

// compileCron gives the cron, or else the cause and fix as the end of a sentence that began by quoting it.
func compileCron(text string) (compiled *wallCron, fault string) {
	fields := strings.Fields(text)
	if len(fields) != len(cronFields) || eventBridgeCron.MatchString(text) {
		return nil, foreignCronFault(text)
	}
	spec := parseCronFields(fields)
	if spec == nil {
		return nil, cronFieldFault(fields)
	}
	if anyDay := []string{"*", "?"}; !slices.Contains(anyDay, fields[2]) && !slices.Contains(anyDay, fields[4]) {
		return nil, "which sets both day of month and day of week, and cron programs disagree on what that means. Set one of them to *."
	}
	compiled = &wallCron{spec}
	if leapYearEve := time.Date(2023, time.December, 31, 23, 59, 0, 0, time.UTC); compiled.after(leapYearEve).IsZero() {
		return nil, "which never fires, since that month has no such day. Change the day or the month."
	}
	return compiled, ""
}

func parseCronFields(fields []string) *cron.SpecSchedule {
	for term := range strings.SplitSeq(strings.Join(fields, ","), ",") {
		if !cronTerm.MatchString(term) {
			return nil
		}
	}
	schedule, err := cronParser.Parse(strings.Join(fields, " "))
	spec, ok := schedule.(*cron.SpecSchedule)
	if err != nil || !ok {
		return nil
	}
	spec.Location = time.UTC
	return spec
}

// cronFieldFault tries each field alone, since the library's errors do not say which one is wrong.
func cronFieldFault(fields []string) string {
	for i, field := range cronFields {
		alone := []string{"*", "*", "*", "*", "*"}
		alone[i] = fields[i]
		if parseCronFields(alone) == nil {
			return fmt.Sprintf("whose %s, %s, is not valid. Use *, or %s, alone or in a list, range or step.", field.name, quoteText(fields[i]), field.values)
		}
	}
	return "which is too long. Use ranges in place of lists."
}

// after gives the first match that is later than wall.
func (c *wallCron) after(wall time.Time) time.Time { return c.spec.Next(wall) }

// latest gives the last match that is not later than wall.
func (c *wallCron) latest(wall time.Time) time.Time {
	return c.spec.Prev(wall.Truncate(time.Minute).Add(time.Second))
}

// firstOfRun goes back from a match through those that are less than an hour apart, but stays later than floor.
func (c *wallCron) firstOfRun(match, floor time.Time) time.Time {
	for {
		from := match.Add(-time.Hour)
		if from.Before(floor) {
			from = floor
		}
		earlier := c.after(from)
		if !earlier.Before(match) {
			return match
		}
		match = earlier
	}
}

// writtenAsStar is a mark that the library sets among a field's values.
const writtenAsStar = 1 << 63

func (c *wallCron) firesTwiceInAnHour() bool {
	return bits.OnesCount64(c.spec.Minute&^writtenAsStar) > 1
}

// within reports whether other fires whenever c does.
func (c *wallCron) within(other *wallCron) bool {
	a, b := c.spec, other.spec
	return (a.Minute&^b.Minute|a.Hour&^b.Hour|a.Dom&^b.Dom|a.Month&^b.Month|a.Dow&^b.Dow)&^writtenAsStar == 0
}
