// Package screen writes lines, tables and JSON in which other people's text cannot act as anything but text.
package screen

import (
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// Style is how text looks on a terminal.
type Style string

// The styles, as ANSI parameters.
const (
	Plain  Style = ""
	Bold   Style = "1"
	Faint  Style = "2"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
)

// Cell is a piece of text in one style.
type Cell struct {
	Text  string
	Style Style
}

// Row is one line of a table.
type Row []Cell

// Cells makes a row in one style.
func Cells(style Style, texts ...string) Row {
	row := make(Row, len(texts))
	for i, text := range texts {
		row[i] = Cell{text, style}
	}
	return row
}

// Screen is a stream that people or programs read. It is for one goroutine.
type Screen struct {
	out    io.Writer
	colour bool
	label  string
	err    error
}

// New returns a screen that writes to out.
func New(out io.Writer, colour bool) *Screen { return &Screen{out: out, colour: colour} }

// Labelled returns a screen on the same stream that starts each line with label.
func (s *Screen) Labelled(label string) *Screen {
	return &Screen{out: s.out, colour: s.colour, label: escape(label)}
}

// Err is the first write that failed.
func (s *Screen) Err() error { return s.err }

// Linef writes one line, whatever its arguments hold.
func (s *Screen) Linef(format string, args ...any) { s.Styledf(Plain, format, args...) }

// Styledf is Linef in a style.
func (s *Screen) Styledf(style Style, format string, args ...any) {
	s.Table("", Cells(style, fmt.Sprintf(format, args...)))
}

// Markdown writes a page whose lines a Screen has escaped already.
func (s *Screen) Markdown(page string) { s.write(page) }

// Blank writes an empty line.
func (s *Screen) Blank() { s.write("\n") }

// Table writes rows in columns. A row's last cell widens no column, so a long one can span the rest.
func (s *Screen) Table(indent string, rows ...Row) {
	widths := map[int]int{}
	for _, row := range rows {
		for i, cell := range row[:len(row)-1] {
			widths[i] = max(widths[i], utf8.RuneCountInString(escape(cell.Text)))
		}
	}
	for _, row := range rows {
		var line strings.Builder
		gap := s.label + indent
		for i, cell := range row {
			text := escape(cell.Text)
			if text != "" {
				line.WriteString(gap + s.styled(cell.Style, text))
				gap = ""
			}
			gap += strings.Repeat(" ", max(0, widths[i]-utf8.RuneCountInString(text))+2)
		}
		s.write(line.String() + "\n")
	}
}

// JSON writes a value. It also escapes what JSON allows raw and a terminal would obey, such as U+009B.
func (s *Screen) JSON(value any) {
	var encoded, safe strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		s.err = err
		return
	}
	for _, r := range encoded.String() {
		if r == '\n' || unicode.IsPrint(r) {
			safe.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&safe, `\u%04x`, unit)
		}
	}
	s.write(safe.String())
}

func (s *Screen) styled(style Style, text string) string {
	if !s.colour || style == Plain {
		return text
	}
	return "\x1b[" + string(style) + "m" + text + "\x1b[0m"
}

func (s *Screen) write(text string) {
	if s.err == nil {
		_, s.err = io.WriteString(s.out, text)
	}
}

// escape spells out each character that does not print, as Go does: \n, \x1b, \u202e.
func escape(text string) string {
	var escaped strings.Builder
	for _, r := range text {
		if unicode.IsPrint(r) {
			escaped.WriteRune(r)
		} else {
			escaped.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return escaped.String()
}
