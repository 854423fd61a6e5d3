package main

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"strings"

	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
)

// tell adds a line to the story, which ends at the first violation.
func (t *trial) tell(format string, args ...any) {
	if !t.ended {
		t.story = append(t.story, t.Now().Format("Mon 15:04:05.000 ")+fmt.Sprintf(format, args...))
	}
	t.ended = t.judge != nil && t.judge.Violation != nil
}

// brief is what a write sends, without the names of its target.
func brief(input awssim.Request) string {
	var sent any
	switch in := input.(type) {
	case *awssim.UpdateNodegroupConfig:
		sent = in.Scaling
	case *awssim.UpdateAutoScalingGroup:
		sent = []any{awssim.ScalingConfig{Min: in.Min, Desired: in.Desired, Max: in.Max}, in.Policy}
	case *awssim.SuspendProcesses:
		sent = in.Processes
	case *awssim.ResumeProcesses:
		sent = in.Processes
	case *awssim.CreateOrUpdateTags:
		sent = tagPairs(in.Tags)
	case *awssim.DeleteTags:
		sent = tagPairs(in.Tags)
	}
	text, _ := json.Marshal(sent) // Plain data always marshals.
	return string(text)
}

func tagPairs(tags []awssim.TagChange) map[string]*string {
	pairs := map[string]*string{}
	for _, tag := range tags {
		pairs[tag.Key] = tag.Value
	}
	return pairs
}

// storyWriter puts the functions' logs in the story.
type storyWriter struct{ *trial }

func (w storyWriter) Write(line []byte) (int, error) {
	w.tell("    %s", strings.TrimSpace(string(line)))
	return len(line), nil
}

// withoutTime drops the wall clock from a log line.
func withoutTime(_ []string, attr slog.Attr) slog.Attr {
	if attr.Key == slog.TimeKey {
		return slog.Attr{}
	}
	return attr
}
