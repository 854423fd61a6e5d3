package observe

import (
	"context"

	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
	"github.com/ngkeeper/ngkeeper/shared/internal/intent"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan"
)

func baseKey(key fleet.Key) fleet.Key {
	return fleet.Key{Cluster: key.Cluster, Name: intent.BaseName(key.Name)}
}

// predecessors gives what enforce remembers of the group's other generations. A survey has read that already.
func (r *Reader) predecessors(ctx context.Context, g *Group) (memories []plan.EnforceMemory, err error) {
	if g.survey == nil {
		return r.store.Generations(ctx, g.Key)
	}
	for _, other := range g.survey.generations[baseKey(g.Key)] {
		if record := other.Records.Enforce; other != g && record.Value.ARN != "" {
			memories = append(memories, record.Value)
		}
	}
	return memories, nil
}
