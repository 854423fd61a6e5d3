package intent

import (
	"cmp"
	"slices"
	"time"
)

// SleepState is where a Sleep stands at one instant. Its times are in UTC.
type SleepState struct {
	Asleep bool
	// Since and Until are the last change and the next. Each is zero if there is none.
	Since, Until time.Time
}

// At gives the state by the awake ranges and the holidays. The clocks' changes count as they do for a Window.
func (s Sleep) At(now time.Time) SleepState {
	zone, known := loadZone(s.Timezone)
	if !known || len(s.Awake) == 0 {
		return SleepState{}
	}
	wall := wallReached(now, zone)
	today, minute := dateOf(wall), wall.Hour()*60+wall.Minute()
	state := SleepState{Asleep: !s.awakeAt(today, minute)}
	if change, found := s.change(today, minute, backward); found {
		state.Since = firstReaching(change, zone)
	}
	if change, found := s.change(today, minute, forward); found {
		state.Until = firstReaching(change, zone)
	}
	return state
}

// HolidayOn reports whether the instant falls on a holiday in the Sleep's zone.
func (s Sleep) HolidayOn(t time.Time) bool {
	zone, known := loadZone(s.Timezone)
	if !known {
		return false
	}
	_, holiday := s.findHoliday(dateOf(wallReached(t, zone)))
	return holiday
}

// findHoliday gives the index of the holiday that holds the day, or else of the first one after it.
func (s Sleep) findHoliday(day date) (int, bool) {
	at, _ := slices.BinarySearchFunc(s.Holidays, day, func(h Holiday, day date) int { return cmp.Compare(h.last, day) })
	return at, at < len(s.Holidays) && s.Holidays[at].first <= day
}

// awakeAt takes a minute of the day. -1 is the last minute of the day before.
func (s Sleep) awakeAt(day date, minute int) bool {
	if minute < 0 {
		day, minute = day-1, minute+minutesADay
	}
	return s.startedOn(day, minute) || s.startedOn(day-1, minute+minutesADay)
}

// startedOn reports whether a range that starts on the day holds the minute, which is counted from that day's midnight.
func (s Sleep) startedOn(day date, minute int) bool {
	if _, holiday := s.findHoliday(day); holiday {
		return false
	}
	weekday := day.midnight().Weekday()
	return slices.ContainsFunc(s.Awake, func(a AwakeRange) bool { return a.start <= minute && minute < a.end && a.days.has(weekday) })
}

const (
	forward  date = 1
	backward date = -1
)

// change finds the wall-clock reading at which the group next falls asleep or wakes, or last did.
func (s Sleep) change(today date, minute int, step date) (time.Time, bool) {
	var marks []int
	for _, a := range s.Awake {
		marks = append(marks, a.start, a.end%minutesADay)
	}
	slices.Sort(marks)
	if step == backward {
		slices.Reverse(marks)
	}
	// The week repeats, so if it holds no change, there is none before the next start or end of a holiday.
	const aWeekAndItsEdges = 10
	for day, more := today, true; more; {
		stretch, holiday := s.findHoliday(day)
		for range aWeekAndItsEdges {
			for _, mark := range marks {
				behind := day == today && (mark > minute) != (step == forward)
				if !behind && s.awakeAt(day, mark) != s.awakeAt(day, mark-1) {
					return day.midnight().Add(time.Duration(mark) * time.Minute), true
				}
			}
			day += step
		}
		if now, still := s.findHoliday(day); now == stretch && still == holiday {
			day, more = s.lastAlike(day, step)
		}
	}
	return time.Time{}, false
}

// lastAlike gives the last day, going from this one, before a holiday starts or ends.
func (s Sleep) lastAlike(day, step date) (date, bool) {
	at, holiday := s.findHoliday(day)
	switch {
	case holiday && step == forward:
		return s.Holidays[at].last, true
	case holiday:
		// A range from the eve of the holiday can end on its first day.
		return s.Holidays[at].first, true
	case step == forward && at < len(s.Holidays):
		return s.Holidays[at].first - 1, true
	case step == backward && at > 0:
		return s.Holidays[at-1].last + 1, true
	}
	return 0, false
}
