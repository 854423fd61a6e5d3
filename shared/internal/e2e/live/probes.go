package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/aws/smithy-go"
)

const (
	copyWatched = 5 * time.Minute
	// copyCaughtUp is the answer of a probe that needs EKS's copy to lag.
	copyCaughtUp = "Not settled: EKS's copy caught up first"
)

// probe withdraws the intent, and asks AWS each question directly. Only omittedSizes launches an instance.
func (t *trial) probe(ctx context.Context, r *report) error {
	if err := t.withdraw(ctx); err != nil {
		r.fail(ctx, "delete the document", err)
		return err
	}
	for _, p := range []struct {
		question string
		ask      func(context.Context, state) (string, error)
	}{
		{"Is a request token of 32 characters refused?", t.shortToken},
		{"What does a reused request token do?", t.reusedToken},
		{"Where do the sizes that an update omits come from?", t.omittedSizes},
		{"Does an update that equals EKS's stale copy reach the Auto Scaling group?", t.updateEqualToCopy},
		{"How far does EKS's copy of the sizes lag?", t.copyLag},
		{"What do your credentials get for a nodegroup that does not exist?", t.missingNodegroup},
	} {
		t.say("Asking: %s", p.question)
		var answer string
		now, err := t.whenActive(ctx)
		if err == nil {
			answer, err = p.ask(ctx, now)
		}
		if err != nil {
			r.fail(ctx, p.question, err)
			return err
		}
		r.answer(p.question, answer)
	}
	return nil
}

func (t *trial) whenActive(ctx context.Context) (now state, err error) {
	err = t.until(ctx, patience, func() (_ bool, err error) {
		now, err = t.group.read(ctx)
		return now.active(), err
	})
	return now, err
}

// updateMax sends max alone through EKS, and gives the update's id and the state once it has ended.
func (t *trial) updateMax(ctx context.Context, to int, token *string) (id string, after state, err error) {
	if id, err = t.group.startUpdate(ctx, ekstypes.NodegroupScalingConfig{MaxSize: size(to)}, token); err != nil {
		return "", after, err
	}
	if err := t.until(ctx, patience, func() (bool, error) { return t.group.updateEnded(ctx, id) }); err != nil {
		return "", after, err
	}
	// The Auto Scaling group can show an update a moment late.
	if err := t.runtime.Sleep(ctx, 2*poll); err != nil {
		return "", after, err
	}
	after, err = t.whenActive(ctx)
	return id, after, err
}

// refusal gives EKS's words if it refused the request for what it holds, which is an answer and no failure.
func refusal(err error) (words string, refused bool) {
	answer, ok := errors.AsType[smithy.APIError](err)
	if !ok || answer.ErrorCode() != "InvalidParameterException" && answer.ErrorCode() != "InvalidRequestException" {
		return "", false
	}
	return answer.ErrorCode() + ": " + answer.ErrorMessage(), true
}

func (t *trial) shortToken(ctx context.Context, now state) (string, error) {
	_, _, err := t.updateMax(ctx, now.sizes.Max+1, new(t.runtime.Token()[:32]))
	if words, refused := refusal(err); refused {
		return "Yes. " + words, nil
	}
	return "No", err
}

func (t *trial) reusedToken(ctx context.Context, now state) (string, error) {
	token := t.runtime.Token()
	first, _, err := t.updateMax(ctx, now.sizes.Max+1, &token)
	if err != nil {
		return "", err
	}
	second, _, err := t.updateMax(ctx, now.sizes.Max+1, &token)
	switch words, refused := refusal(err); {
	case refused:
		return "It is refused. " + words, nil
	case first == second:
		return "It returns the first update", nil
	}
	return "It starts a new update", err
}

func (t *trial) omittedSizes(ctx context.Context, now state) (string, error) {
	scaled := now.sizes
	scaled.Desired++
	if err := t.group.resizeDirectly(ctx, scaled); err != nil {
		return "", err
	}
	if seen, err := t.group.read(ctx); err != nil || seen.copied == scaled {
		return copyCaughtUp, err
	}
	_, after, err := t.updateMax(ctx, scaled.Max+1, nil)
	if after.sizes.Desired == scaled.Desired {
		return "The Auto Scaling group: desired stayed", err
	}
	return "EKS's copy: desired fell back", err
}

func (t *trial) updateEqualToCopy(ctx context.Context, now state) (string, error) {
	raised := now.sizes
	raised.Max++
	if err := t.group.resizeDirectly(ctx, raised); err != nil {
		return "", err
	}
	if seen, err := t.group.read(ctx); err != nil || seen.copied.Max != now.sizes.Max {
		return copyCaughtUp, err
	}
	_, after, err := t.updateMax(ctx, now.sizes.Max, nil)
	switch words, refused := refusal(err); {
	case refused:
		return "No, it is refused. " + words, nil
	case after.sizes.Max == raised.Max:
		return "No, it succeeds and changes nothing", err
	}
	return "Yes", err
}

func (t *trial) copyLag(ctx context.Context, now state) (string, error) {
	raised, start := now.sizes, t.runtime.Now()
	raised.Max++
	if err := t.group.resizeDirectly(ctx, raised); err != nil {
		return "", err
	}
	err := t.until(ctx, copyWatched, func() (bool, error) {
		seen, err := t.group.read(ctx)
		return seen.copied == raised, err
	})
	if errors.Is(err, errTimedOut) {
		return fmt.Sprintf("More than %s", copyWatched), nil
	}
	return fmt.Sprintf("This time it caught up after %s", t.since(start)), err
}

func (t *trial) missingNodegroup(ctx context.Context, _ state) (string, error) {
	_, err := t.group.describe(ctx, "missing-"+t.runtime.Token())
	if answer, ok := errors.AsType[smithy.APIError](err); ok {
		return answer.ErrorCode(), nil
	}
	return "No error", err
}
