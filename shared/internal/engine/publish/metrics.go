package publish

import (
	"context"
	"log/slog"
	"time"
)

// Metric is a count for CloudWatch. None has a dimension, so their number does not grow with the fleet.
type Metric struct {
	Name  string
	Count int
}

type metricMetadata struct {
	Timestamp         int64
	CloudWatchMetrics []metricDirective
}

type metricDirective struct {
	Namespace  string
	Dimensions [][]string
	Metrics    []metricDefinition
}

type metricDefinition struct{ Name, Unit string }

// Metrics logs one line in CloudWatch's embedded metric format. log must write JSON and have no group.
func Metrics(ctx context.Context, log *slog.Logger, now time.Time, message string, metrics ...Metric) {
	directive := metricDirective{Namespace: "ngkeeper", Dimensions: [][]string{{}}}
	var attrs []slog.Attr
	for _, metric := range metrics {
		directive.Metrics = append(directive.Metrics, metricDefinition{Name: metric.Name, Unit: "Count"})
		attrs = append(attrs, slog.Int(metric.Name, metric.Count))
	}
	metadata := metricMetadata{Timestamp: now.UnixMilli(), CloudWatchMetrics: []metricDirective{directive}}
	log.LogAttrs(ctx, slog.LevelInfo, message, append(attrs, slog.Any("_aws", metadata))...)
}
