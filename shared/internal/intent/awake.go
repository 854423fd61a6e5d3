package intent

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const (
	minutesADay  = 24 * 60
	awakeExample = `"Mon-Fri 07:00-20:00"`
)

// AwakeRange is hours that start on certain days of the week.
type AwakeRange struct {
	days weekdays
	// start and end count minutes from the midnight that begins the day. An end past 24:00 is in the next day.
	start, end int
}

func (a AwakeRange) String() string {
	end := a.end
	if end > minutesADay {
		end -= minutesADay
	}
	return fmt.Sprintf("%s %s-%s", a.days, clockFace(a.start), clockFace(end))
}

// MarshalText writes the range as a document would, in one spelling.
func (a AwakeRange) MarshalText() ([]byte, error) { return []byte(a.String()), nil }

func clockFace(minutes int) string { return fmt.Sprintf("%02d:%02d", minutes/60, minutes%60) }

var (
	// Word processors and web pages turn hyphens and spaces into look-alikes.
	lookAlikes   = strings.NewReplacer("\u2010", "-", "\u2011", "-", "\u2013", "-", "\u2014", "-", "\u2212", "-", "\u00a0", " ")
	rangeMark    = regexp.MustCompile(`(?i)\s*(-|\.\.+|\sto\s)\s*`)
	daysAndHours = regexp.MustCompile(`^(\D*?)[\s:,]*(\d.*)?$`)
	exactHours   = regexp.MustCompile(`^(\d\d?):(\d\d)-(\d\d?):(\d\d)$`)
	looseHours   = regexp.MustCompile(`(?i)^(\d\d?)[:.h]?(\d\d)?(?::00)? ?([ap]m)?-(\d\d?)[:.h]?(\d\d)?(?::00)? ?([ap]m)?$`)
	oneDigitEnd  = regexp.MustCompile(`\D[1-9]:\d\d$`)
)

// parseAwakeRange gives the range, or else the cause and fix as the end of a sentence that began by quoting it.
func parseAwakeRange(text string) (awake AwakeRange, fault string) {
	parts := daysAndHours.FindStringSubmatch(rangeMark.ReplaceAllString(strings.Join(strings.Fields(lookAlikes.Replace(text)), " "), "-"))
	dayText, hourText := parts[1], parts[2]
	if dayText == "" {
		return awake, `which does not start with days. Write days and then hours, such as ` + awakeExample + `, or Mon-Sun for every day.`
	}
	if awake.days, fault = parseWeekdays(dayText); fault != "" {
		return awake, fault
	}
	if hourText == "" {
		return awake, fmt.Sprintf(`which has no hours. Write "%s 00:00-24:00" for whole days. In a [list], put quotes around a range that holds a comma.`, awake.days)
	}
	hours := exactHours.FindStringSubmatch(hourText)
	if hours == nil {
		return awake, fmt.Sprintf(`whose hours are not two times on the 24-hour clock. Write "%s %s", with one span of hours in each range.`, awake.days, spellHours(hourText))
	}
	start, startValid := minuteOfDay(hours[1], hours[2])
	end, endValid := minuteOfDay(hours[3], hours[4])
	switch {
	case !startValid || !endValid || start == minutesADay:
		return awake, "which has a time that is not on the clock. A range starts from 00:00 to 23:59, and ends by 24:00."
	case start == end:
		return awake, fmt.Sprintf(`which ends when it starts, and so may mean no time or all of it. Write "%s 00:00-24:00" for whole days.`, awake.days)
	case end < start:
		end += minutesADay
	}
	awake.start, awake.end = start, end
	return awake, ""
}

// minuteOfDay reads digits that a pattern has matched. No minutes means 0.
func minuteOfDay(hours, minutes string) (int, bool) {
	h, _ := strconv.Atoi(hours)
	m, _ := strconv.Atoi(minutes)
	return h*60 + m, m < 60 && h*60+m <= minutesADay
}

// spellHours gives the likeliest meaning of hours such as 9-5, 7am-8pm or 0700-2000, or else an example.
func spellHours(text string) string {
	const noon, example = 12 * 60, "07:00-20:00"
	parts := looseHours.FindStringSubmatch(text)
	if parts == nil {
		return example
	}
	read := func(hours, minutes, half string) (int, bool) {
		minute, valid := minuteOfDay(hours, minutes)
		switch strings.ToLower(half) {
		case "am":
			minute %= noon
		case "pm":
			minute = minute%noon + noon
		}
		return minute, valid
	}
	start, startValid := read(parts[1], parts[2], parts[3])
	end, endValid := read(parts[4], parts[5], parts[6])
	if !startValid || !endValid {
		return example
	}
	if parts[6] == "" && end <= start && start <= noon {
		end += noon
	}
	return clockFace(start) + "-" + clockFace(end)
}

// meantAfternoon gives 09:00-17:00 for a range that was typed as 9:00-5:00.
func (a AwakeRange) meantAfternoon(typed string) (AwakeRange, bool) {
	const noon = 12 * 60
	meant := AwakeRange{a.days, a.start, a.end - noon}
	return meant, a.end > minutesADay && a.start <= noon && oneDigitEnd.MatchString(typed)
}

// weekdays has a bit for each day, Monday's the lowest.
type weekdays uint8

var dayNames = []string{"Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"}

func (w weekdays) has(day time.Weekday) bool { return w&(1<<((day+6)%7)) != 0 }

func (w weekdays) String() string {
	var runs []string
	for first := 0; first < 7; first++ {
		if w&(1<<first) == 0 {
			continue
		}
		last := first
		for w&(1<<(last+1)) != 0 {
			last++
		}
		run := dayNames[first][:3]
		if last > first {
			run += "-" + dayNames[last][:3]
		}
		runs, first = append(runs, run), last
	}
	return strings.Join(runs, ",")
}

// dayPhrases are refused with their spelling, since not every country has the same working week.
var dayPhrases = map[string]string{
	"weekday": "Mon-Fri", "weekdays": "Mon-Fri", "workdays": "Mon-Fri", "weekend": "Sat,Sun", "weekends": "Sat,Sun",
	"daily": "Mon-Sun", "everyday": "Mon-Sun", "*": "Mon-Sun",
}

func parseWeekdays(text string) (days weekdays, fault string) {
	if right, ok := dayPhrases[foldWord(text)]; ok {
		return 0, "which does not name its days. Write them out, such as " + right + "."
	}
	for term := range strings.SplitSeq(text, ",") {
		firstName, lastName, isRun := strings.Cut(strings.TrimSpace(term), "-")
		if !isRun {
			lastName = firstName
		}
		first, fault := parseWeekday(firstName)
		if fault != "" {
			return 0, fault
		}
		last, fault := parseWeekday(lastName)
		if fault != "" {
			return 0, fault
		}
		if isRun && first == last {
			return 0, fmt.Sprintf("whose days %s may mean one day or the whole week. Write %s, or Mon-Sun.", quoteText(term), dayNames[first][:3])
		}
		for day := first; day != last; day = (day + 1) % 7 {
			days |= 1 << day
		}
		days |= 1 << last
	}
	return days, ""
}

// parseWeekday takes the first three or more letters of a day's name, and counts from Monday.
func parseWeekday(word string) (day int, fault string) {
	var spellings []string
	for day, name := range dayNames {
		if len(word) >= 3 && strings.HasPrefix(strings.ToLower(name), strings.ToLower(word)) {
			return day, ""
		}
		spellings = append(spellings, name, name[:3])
	}
	if nearest, ok := Nearest(word, spellings); ok {
		return 0, fmt.Sprintf("but %s is not a day. Did you mean %s?", quoteText(word), nearest)
	}
	return 0, fmt.Sprintf("but %s is not a day. Use Mon, Tue, Wed, Thu, Fri, Sat and Sun, as in Mon-Fri or Sat,Sun.", quoteText(word))
}
