// Command describe is the baseline for a sweep: a function that lists the nodegroups, describes each, and describes
// its Auto Scaling group. It has drift's rate limits and concurrency, and reads no intent or memory.
package main

import (
	"context"
	"errors"
	"log"

	"github.com/aws/aws-lambda-go/lambda"
	"github.com/aws/aws-sdk-go-v2/config"

	"github.com/ngkeeper/ngkeeper/shared/internal/aws/awsio"
	"github.com/ngkeeper/ngkeeper/shared/internal/engine/clock"
	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
)

func main() {
	cfg, err := config.LoadDefaultConfig(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	client := awsio.New(cfg, clock.Real())
	lambda.Start(func(ctx context.Context) error { return describeAll(ctx, client) })
}

func describeAll(ctx context.Context, client *awsio.Client) error {
	clusters, err := client.Clusters(ctx)
	if err != nil {
		return err
	}
	var keys []fleet.Key
	for _, cluster := range clusters {
		listed, err := client.Nodegroups(ctx, cluster)
		if err != nil {
			return err
		}
		keys = append(keys, listed...)
	}
	errs := make([]error, len(keys))
	clock.Real().Each(len(keys), func(i int) {
		nodegroup, err := client.Nodegroup(ctx, keys[i])
		if nodegroup != nil {
			_, err = client.ASGs(ctx, nodegroup.ASGName)
		}
		errs[i] = err
	})
	return errors.Join(errs...)
}
