package intent

import (
	"regexp"
	"sync"
	"time"
	_ "time/tzdata" // Lambda's runtime need not have zone files.
)

// zoneName leaves out what depends on the machine (Local, posix/…, lower case on macOS) and abbreviations such as
// EST, which people take to follow daylight saving when it does not.
var zoneName = regexp.MustCompile(`^(UTC|[A-Z][A-Za-z]*(/[A-Z][A-Za-z0-9_+-]*)+)$`)

var zones sync.Map // name -> *time.Location

func loadZone(name string) (*time.Location, bool) {
	if zone, ok := zones.Load(name); ok {
		return zone.(*time.Location), true
	}
	if !zoneName.MatchString(name) {
		return nil, false
	}
	zone, err := time.LoadLocation(name)
	if err != nil {
		return nil, false
	}
	zones.Store(name, zone)
	return zone, true
}

// Zone gives the time zone of a valid document, and UTC for any other name.
func Zone(name string) *time.Location {
	if zone, known := loadZone(name); known {
		return zone
	}
	return time.UTC
}

func zoneOffset(t time.Time, zone *time.Location) time.Duration {
	_, seconds := t.In(zone).Zone()
	return time.Duration(seconds) * time.Second
}

// wallReached gives the highest reading that the zone's clocks have shown by now, written as a time in UTC.
// It stands still through the second pass of a repeated hour.
func wallReached(now time.Time, zone *time.Location) time.Time {
	wall := now.UTC().Add(zoneOffset(now, zone))
	if change, _ := now.In(zone).ZoneBounds(); !change.IsZero() {
		before := change.Add(-time.Nanosecond)
		if peak := before.UTC().Add(zoneOffset(before, zone)); peak.After(wall) {
			return peak
		}
	}
	return wall
}

// firstReaching gives the first instant at which the zone's clocks show wall or later: the jump for a skipped
// reading, and the first pass for a repeated one.
func firstReaching(wall time.Time, zone *time.Location) time.Time {
	earlier := zoneOffset(wall.Add(-24*time.Hour), zone)
	instant := wall.Add(-earlier)
	later := zoneOffset(instant, zone)
	if later == earlier {
		return instant
	}
	change, _ := instant.In(zone).ZoneBounds()
	if instant = wall.Add(-later); instant.Before(change) {
		return change.UTC()
	}
	return instant
}
