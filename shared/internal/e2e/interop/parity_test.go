//go:build interop

package interop_test

import (
	"context"
	"errors"
	"fmt"
	"net/http/httptest"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
)

// backend is the simulator or moto, holding an empty table and one Auto Scaling group.
type backend struct {
	ctx   context.Context
	table *dynamodb.Client
	ssm   *ssm.Client
	asg   *autoscaling.Client
	group *string
}

func connect(t *testing.T, endpoint string) *backend {
	config := aws.Config{
		Region: awssim.Region, Credentials: credentials.NewStaticCredentialsProvider("tester", "dummy", ""),
		BaseEndpoint: &endpoint, Retryer: func() aws.Retryer { return aws.NopRetryer{} },
	}
	return &backend{
		ctx: t.Context(), table: dynamodb.NewFromConfig(config), ssm: ssm.NewFromConfig(config), asg: autoscaling.NewFromConfig(config),
	}
}

// comparison is a few calls and their result as text. Those of a list run in order, on the same state.
type comparison struct {
	name string
	do   func(b *backend) string
	want string
	// If moto is wrong, motoGives is its result, and documented is what shows it.
	motoGives, documented string
}

func TestTheSimulatorAgreesWithMoto(t *testing.T) {
	t.Parallel()
	sim := awssim.New(awssim.Options{})
	check(t, sim.AddGroup(awssim.GroupSpec{Cluster: "prod", Name: "web", Sizes: awssim.Sizes{Max: 1}}))
	server := httptest.NewServer(sim)
	t.Cleanup(server.Close)
	simulator, moto := connect(t, server.URL), connect(t, startMoto(t))
	asg := sim.Groups()[0].ASG
	simulator.group, moto.group = &asg.Name, &asg.Name
	check(t, moto.createTable())
	check(t, moto.createGroup(asg))

	for topic, comparisons := range map[string][]comparison{
		"table": tableComparisons, "parameters": parameterComparisons, "processes": processComparisons, "tags": tagComparisons,
	} {
		for _, c := range comparisons {
			t.Run(topic+"/"+c.name, func(t *testing.T) {
				equal(t, "the simulator", c.do(simulator), c.want)
				if c.documented == "" {
					equal(t, "moto", c.do(moto), c.want)
					return
				}
				equal(t, "moto's known mistake", c.do(moto), c.motoGives)
				t.Logf("moto is wrong: it gives %q, not %q. %s", c.motoGives, c.want, c.documented)
			})
		}
	}
	equal(t, "unsupported requests", sim.Unsupported(), nil)
}

// result is "ok" or the error's code.
func result[V any](_ V, err error) string {
	if refused, ok := errors.AsType[smithy.APIError](err); ok {
		return refused.ErrorCode()
	}
	if failed, ok := errors.AsType[*smithyhttp.ResponseError](err); ok {
		return fmt.Sprint("HTTP ", failed.HTTPStatusCode())
	}
	if err != nil {
		return err.Error()
	}
	return "ok"
}
