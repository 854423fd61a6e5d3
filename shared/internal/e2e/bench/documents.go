package main

import (
	"context"
	"slices"

	"github.com/ngkeeper/ngkeeper/shared/internal/aws/store"
	"github.com/ngkeeper/ngkeeper/shared/internal/engine/sweep"
)

// documentPerGroupSizes close in on where one document for each group stops fitting in a sweep.
var documentPerGroupSizes = []int{300, 2400, 2700, 3000}

// documentSweep is a quiet sweep with many documents to list.
type documentSweep struct {
	swept
	groups, documents int
}

// fits reports whether the sweep did all that was due.
func (d documentSweep) fits() bool {
	// The finding with this key only counts documents.
	return d.InSync == d.groups && !slices.ContainsFunc(d.Findings, func(f store.OpenFinding) bool { return f.Key != "documents" })
}

func sweepDocuments(ctx context.Context, a *account) (documentSweep, error) {
	defer a.stopFunctions()
	s, err := a.sweep(ctx)
	return documentSweep{s, a.Size(), len(a.Parameters())}, err
}

// measureDocumentPerGroup grows a fleet through documentPerGroupSizes, and sweeps it at each.
func measureDocumentPerGroup(ctx context.Context, a *account) (sweeps []documentSweep, err error) {
	for _, groups := range documentPerGroupSizes {
		if err := a.GrowTo(groups); err != nil {
			return nil, err
		}
		if err := a.Settle(ctx); err != nil {
			return nil, err
		}
		s, err := sweepDocuments(ctx, a)
		if err != nil {
			return nil, err
		}
		sweeps = append(sweeps, s)
	}
	return sweeps, nil
}

// measureDocumentLimit sweeps a settled fleet with as many documents as drift takes without complaint.
func measureDocumentLimit(ctx context.Context, a *account) (documentSweep, error) {
	if err := a.AddDocuments(sweep.DocumentsThatFit); err != nil {
		return documentSweep{}, err
	}
	return sweepDocuments(ctx, a)
}
