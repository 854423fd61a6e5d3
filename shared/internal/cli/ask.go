package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ngkeeper/ngkeeper/shared/internal/aws/awsio"
	"github.com/ngkeeper/ngkeeper/shared/internal/cli/preview"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan"
)

var errNoTerminal = errors.New("nothing was written, since there is no terminal to ask on. Pass --yes")

// confirm asks whether to do a deed, whose plan is f. Any answer but yes is an error.
func (a *app) confirm(ctx context.Context, s *session, deed string, f *preview.Fleet) error {
	if !a.StdinIsTerminal {
		return errNoTerminal
	}
	caller, err := awsio.Caller(ctx, s.config)
	if err != nil {
		return err
	}
	a.progress.Blank()
	a.progress.Linef("You are %s, in %s.", caller, s.config.Region)
	return a.agree(ctx, deed, f)
}

// agree puts the question, with what the plans would take away.
func (a *app) agree(ctx context.Context, deed string, plans ...*preview.Fleet) error {
	removes, mayShrink := 0, false
	for _, f := range plans {
		now, held := f.Removes()
		removes, mayShrink = removes+now+held, mayShrink || len(f.MayShrink()) > 0 || f.ReadFailed()
	}
	if removes > 0 {
		deed += ", and remove " + plan.Nodes(removes)
	} else if mayShrink {
		deed += ", and perhaps remove nodes later"
	}
	answer, err := a.ask(ctx, deed+"? [y/N] ")
	if err == nil && !slices.Contains([]string{"y", "yes"}, strings.ToLower(answer)) {
		return errors.New("declined, so nothing was written")
	}
	return err
}

// ask reads one line. The end of input is an empty answer.
func (a *app) ask(ctx context.Context, question string) (string, error) {
	fmt.Fprint(a.Stderr, question)
	answer := make(chan string, 1)
	go func() { // A read of the terminal cannot be cancelled.
		lines := bufio.NewScanner(a.Stdin)
		lines.Scan()
		answer <- strings.TrimSpace(lines.Text())
	}()
	select {
	case line := <-answer:
		return line, nil
	case <-ctx.Done():
		a.progress.Blank()
		return "", ctx.Err()
	}
}
