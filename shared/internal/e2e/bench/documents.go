package main

import (
	"context"

	"github.com/ngkeeper/ngkeeper/shared/internal/intent"
)

// documentSweep is a quiet sweep with many documents to list.
type documentSweep struct {
	swept
	groups, documents int
}

// fits reports whether the sweep did all that was due, and would in Lambda.
func (d documentSweep) fits() bool {
	return d.InSync == d.groups && len(d.Findings) == 0 && d.inLambda(drift) < readsFor
}

// measureManyDocuments sweeps a settled fleet as it is, and then with as many documents as a stack may hold.
func measureManyDocuments(ctx context.Context, a *account) (sweeps []documentSweep, err error) {
	for _, documents := range []int{len(a.Parameters()), intent.MaxDocuments} {
		if err := a.AddDocuments(documents); err != nil {
			return nil, err
		}
		s, err := a.sweep(ctx)
		if a.stopFunctions(); err != nil {
			return nil, err
		}
		sweeps = append(sweeps, documentSweep{s, a.Size(), documents})
	}
	return sweeps, nil
}
