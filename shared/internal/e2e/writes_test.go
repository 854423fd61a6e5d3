package e2e_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ngkeeper/ngkeeper/events"
	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
)

// describeWrite puts a call in the words that scenarios expect, such as "web resize 3/3/10" or "web suspend AZRebalance".
func (w *world) describeWrite(c *awssim.Call) string {
	var what string
	switch in := c.Input.(type) {
	case *awssim.UpdateNodegroupConfig:
		live := w.asg(c.Cluster + "/" + c.Nodegroup).Sizes
		what = fmt.Sprintf("resize %d/%d/%d", *cmp.Or(in.Scaling.Min, &live.Min), *cmp.Or(in.Scaling.Desired, &live.Desired), *cmp.Or(in.Scaling.Max, &live.Max))
	case *awssim.SuspendProcesses:
		what = "suspend " + strings.Join(in.Processes, " ")
	case *awssim.ResumeProcesses:
		what = "resume " + strings.Join(in.Processes, " ")
	case *awssim.CreateOrUpdateTags:
		what = "tag" + tagWords(in.Tags)
	case *awssim.TagResources:
		what = fmt.Sprintf("tag %d instances", len(in.ARNs))
		for _, key := range slices.Sorted(maps.Keys(in.Tags)) {
			what += " " + key + "=" + in.Tags[key]
		}
	case *awssim.DeleteTags:
		what = "untag" + tagWords(in.Tags)
	case *awssim.UpdateAutoScalingGroup:
		if in.MaxLifetime != nil {
			what = fmt.Sprint("lifetime ", *in.MaxLifetime)
			break
		}
		if asg, _ := w.ASG(in.ASG); in.Min != nil || in.Desired != nil || in.Max != nil {
			what = "resize " + asg.Sizes.String()
		} else {
			what = shareWords(in.Policy.OnDemandBaseCapacity, in.Policy.OnDemandPercentageAboveBaseCapacity)
		}
	}
	if c.ErrorCode != "" {
		what += " (" + c.ErrorCode + ")"
	}
	return nameOf(fleet.Key{Cluster: c.Cluster, Name: c.Nodegroup}) + " " + what
}

func tagWords(tags []awssim.TagChange) (words string) {
	for _, tag := range tags {
		words += " " + tag.Key + "=" + *tag.Value
	}
	return words
}

func shareWords(base, percent *int) string {
	words := "on-demand"
	if base != nil {
		words += fmt.Sprint(" base ", *base)
	}
	if percent != nil {
		words += fmt.Sprint(" percent ", *percent)
	}
	return words
}

func describeStep(key fleet.Key, step plan.Step) string {
	words := nameOf(key) + " "
	switch step.Operation() {
	case plan.Resize:
		return words + "resize " + step.After.String()
	case plan.SetLifetime:
		return words + fmt.Sprint("lifetime ", step.Lifetime())
	case plan.SetOnDemand:
		return words + shareWords(step.Base, step.Percent)
	case plan.Suspend, plan.Resume:
		words += map[plan.Operation]string{plan.Suspend: "suspend", plan.Resume: "resume"}[step.Operation()]
		for _, process := range step.Processes() {
			words += " " + string(process)
		}
		return words
	}
	words += map[plan.Operation]string{plan.Tag: "tag", plan.Untag: "untag"}[step.Operation()]
	for _, key := range slices.Sorted(maps.Keys(step.Tags())) {
		words += " " + key + "=" + step.Tags()[key]
	}
	return words
}

// settle lets the functions work, and expects exactly these writes, in any order. It also holds the command line's plan
// to them: they are the steps that it showed, and any that came later were waiting on something.
func (w *world) settle(want ...string) {
	w.t.Helper()
	var shown []string
	waits := false
	for key, p := range w.plans() {
		waits = waits || p.State == plan.Waiting
		for _, step := range p.Steps {
			if step.Operation() == plan.TagInstances {
				waits = true // One step can be many calls.
			} else if !step.Held() && !step.Operation().Bookkeeping() {
				shown = append(shown, describeStep(key, step))
			}
		}
		waits = waits || slices.ContainsFunc(p.Notes, func(note string) bool { return strings.Contains(note, "wait") }) ||
			slices.ContainsFunc(p.Steps, func(s plan.Step) bool { return s.Hold.Reason == plan.HeldWaiting })
	}
	w.expectAfter(settling, want...)
	unmade := slices.DeleteFunc(slices.Clone(shown), func(step string) bool { return slices.Contains(want, step) })
	if len(unmade) > 0 || (!waits && len(shown) != len(want)) {
		w.t.Fatalf("plan showed %q, and the functions wrote %q", shown, want)
	}
}

// expectAfter lets d pass, and expects exactly these writes since the last check, in any order.
func (w *world) expectAfter(d time.Duration, want ...string) {
	w.t.Helper()
	w.run(d)
	got := w.takeWrites()
	if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		w.t.Fatalf("at %s the functions had written %q, want %q\nopen findings: %v", w.Now().Format(time.DateTime), got, want, w.openFindings())
	}
}

func (w *world) takeWrites() []string {
	written := w.written
	w.written = nil
	return written
}

// expectSilence checks that further sweeps write to no nodegroup, store nothing but the sweep itself and announce nothing.
func (w *world) expectSilence() {
	w.t.Helper()
	w.expectAfter(2 * time.Minute)
	since, published := w.CallCount(), len(w.Published())
	w.expectAfter(2 * time.Minute)
	for _, c := range w.CallsSince(since) {
		if c.Write && c.Service == awssim.DynamoDB && c.PartitionKey != "drift#leases" && c.PartitionKey != "drift#sweep" {
			w.t.Fatalf("a quiet pass stored: %s", c)
		}
	}
	for _, event := range w.Published()[published:] {
		if event.DetailType != events.TypeNotification { // A finding may just have lasted ten minutes.
			w.t.Fatalf("a quiet pass published %s: %s", event.DetailType, event.Detail)
		}
	}
}

func (w *world) expectSizes(name, want string) {
	w.t.Helper()
	if got := w.asg(name).Sizes.String(); got != want {
		w.t.Fatalf("%s is %s, want %s", name, got, want)
	}
}

func (w *world) expectSuspended(name string, want ...string) {
	w.t.Helper()
	if got := w.asg(name).Suspended; !slices.Equal(got, want) {
		w.t.Fatalf("%s has %q suspended, want %q", name, got, want)
	}
}
