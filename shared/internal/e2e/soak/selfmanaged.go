package main

import (
	"github.com/ngkeeper/ngkeeper/shared/internal/e2e/soak/judge"
	"github.com/ngkeeper/ngkeeper/shared/internal/e2e/soak/model"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
)

// addSelfManaged adds a plain group that has opted in.
func (t *trial) addSelfManaged(spec awssim.GroupSpec) {
	t.judge.Plain = append(t.judge.Plain, spec.Name)
	must(t.AddSelfManaged(spec))
}

// editKind matches self-managed groups, and may then ask for a max of zero.
func editKind(h *history, doc *model.Document) {
	doc.Match = &model.Match{Kind: pick(h, model.SelfManaged, model.SelfManaged, "managed"), Nodegroup: pick(h, "", "web*")}
	if h.chance(0.25) {
		doc.Size = model.Size{Min: h.perhaps(0.8, 0, 0), Max: new(0), ShrinkFrom: h.ceiling(0.6)}
	}
}

// optOutOrIn takes the tag off a plain group, or puts it back.
func (h *history) optOutOrIn(g awssim.Group) (string, error) {
	if !h.judge.SelfManaged(g) {
		return "", errNotThatKind
	}
	h.judge.JoinTagChanged(g.ARN)
	if _, joined := g.ASG.Tags[judge.JoinTag]; joined {
		return "out", h.UntagASG("console", g.Cluster, g.Name, judge.JoinTag)
	}
	return "in", h.TagASG("console", g.Cluster, g.Name, judge.JoinTag, awssim.Tag{Value: judge.Home})
}
