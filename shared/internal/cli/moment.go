package cli

import (
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"
)

// moment is a flag for a time that may need a timetable's zone, and today's date, to be an instant.
type moment struct {
	text string
	// reading is the time as typed, in UTC unless it had a zone.
	reading          time.Time
	hasDate, hasZone bool
}

func addMoment(cmd *cobra.Command, name, usage string) *moment {
	m := &moment{}
	cmd.Flags().Var(m, name, usage)
	return m
}

func (m *moment) Type() string { return "time" }

func (m *moment) String() string { return m.text }

func (m *moment) given() bool { return m.text != "" }

func (m *moment) Set(text string) error {
	tidied := strings.Replace(strings.ToUpper(strings.Join(strings.Fields(text), " ")), "T", " ", 1)
	for _, layout := range []string{"15:04", "2006-01-02", "2006-01-02 15:04", "2006-01-02 15:04:05"} {
		for _, zone := range []string{"", "Z07:00", " Z07:00"} {
			hasDate := strings.HasPrefix(layout, "2006")
			if reading, err := time.Parse(layout+zone, tidied); err == nil && (hasDate || zone == "") {
				*m = moment{text: text, reading: reading, hasDate: hasDate, hasZone: zone != ""}
				return nil
			}
		}
	}
	return errors.New(`give a time in the timetable's zone, such as 22:00, 2027-01-31 or "2027-01-31 22:00", or one with its own, such as 2027-01-31T21:00Z`)
}

// in gives the instant. A time of day alone is the next such time.
func (m *moment) in(zone *time.Location, now time.Time) time.Time {
	if m.hasZone {
		return m.reading
	}
	on := func(day time.Time) time.Time {
		return time.Date(day.Year(), day.Month(), day.Day(), m.reading.Hour(), m.reading.Minute(), m.reading.Second(), 0, zone)
	}
	if m.hasDate {
		return on(m.reading)
	}
	if today := on(now.In(zone)); today.After(now) {
		return today
	}
	return on(now.In(zone).AddDate(0, 0, 1))
}
