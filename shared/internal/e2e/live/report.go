package main

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"strings"
	"time"
)

// report is for pasting into a bug report.
type report struct {
	checks, answers []string
	restoreErr      error
}

func (r *report) pass(name string, took time.Duration) {
	r.checks = append(r.checks, fmt.Sprintf("ok       %s (%s)", name, took))
}

func (r *report) fail(ctx context.Context, name string, err error) {
	line := fmt.Sprintf("FAILED   %s: %s", name, oneLine(err))
	if ctx.Err() != nil {
		line = "STOPPED  " + name + ": interrupted"
	}
	r.checks = append(r.checks, line)
}

func (r *report) answer(question, answer string) {
	r.answers = append(r.answers, question+"\n    "+answer)
}

func (r *report) write(out io.Writer, region string) {
	restored := "ok       put everything back"
	if r.restoreErr != nil {
		restored = "FAILED   put everything back: " + oneLine(r.restoreErr)
	}
	text := fmt.Sprintf("ngkeeper's live check in %s\n\n%s\n%s\n", region, strings.Join(r.checks, "\n"), restored)
	if len(r.answers) > 0 {
		text += "\n" + strings.Join(r.answers, "\n") + "\n"
	}
	fmt.Fprint(out, redact(text))
}

func oneLine(err error) string { return strings.Join(strings.Fields(err.Error()), " ") }

var (
	// An ARN can also name a role or a person.
	arn           = regexp.MustCompile(`arn:aws[a-z-]*:([a-z0-9-]+):\S*`)
	accountNumber = regexp.MustCompile(`(^|\D)\d{12}(\D|$)`)
)

func redact(text string) string {
	return accountNumber.ReplaceAllString(arn.ReplaceAllString(text, "<$1 ARN>"), "$1<account>$2")
}
