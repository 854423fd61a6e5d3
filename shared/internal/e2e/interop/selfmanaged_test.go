//go:build interop && linux && amd64

package interop_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"

	"github.com/ngkeeper/ngkeeper/shared/internal/aws/awsio"
	"github.com/ngkeeper/ngkeeper/shared/internal/cli/await"
	"github.com/ngkeeper/ngkeeper/shared/internal/cli/preview"
	"github.com/ngkeeper/ngkeeper/shared/internal/e2e/emulator"
	"github.com/ngkeeper/ngkeeper/shared/internal/engine"
	"github.com/ngkeeper/ngkeeper/shared/internal/engine/account"
	"github.com/ngkeeper/ngkeeper/shared/internal/engine/clock"
	"github.com/ngkeeper/ngkeeper/shared/internal/engine/settings"
	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
	"github.com/ngkeeper/ngkeeper/shared/internal/intent"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
)

var selfManagedStack = settings.Settings{Prefix: settings.DefaultPrefix, Table: awssim.Table, Options: plan.Options{SelfManaged: true}}

// motoAccount is moto with ngkeeper's table in it.
type motoAccount struct {
	*shell
	url    string
	config aws.Config
}

// newMotoAccount answers DescribeInstanceRefreshes itself, with none, since moto lacks that call.
func newMotoAccount(t *testing.T) motoAccount {
	moto := startMoto(t)
	proxy := httputil.NewSingleHostReverseProxy(must(url.Parse(moto)))
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body := must(io.ReadAll(r.Body))
		if r.Body = io.NopCloser(bytes.NewReader(body)); bytes.Contains(body, []byte("Action=DescribeInstanceRefreshes&")) {
			fmt.Fprint(w, "<DescribeInstanceRefreshesResponse><DescribeInstanceRefreshesResult/></DescribeInstanceRefreshesResponse>")
			return
		}
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(front.Close)
	a := motoAccount{newShell(t, moto), moto, aws.Config{
		Region: awssim.Region, BaseEndpoint: &front.URL, Credentials: credentials.NewStaticCredentialsProvider("ngkeeper", "dummy", ""),
	}}
	a.run(`aws dynamodb create-table --table-name ngkeeper --billing-mode PAY_PER_REQUEST \
		--attribute-definitions AttributeName=pk,AttributeType=S AttributeName=sk,AttributeType=S \
		--key-schema AttributeName=pk,KeyType=HASH AttributeName=sk,KeyType=RANGE`)
	return a
}

func (a motoAccount) account() *account.Account {
	return account.New(awsio.New(a.config, clock.Real()), clock.Real(), selfManagedStack, "")
}

// group is the one self-managed group.
func (a motoAccount) group() *fleet.ASG {
	client := a.account().AWS
	return must(client.ASGs(a.t.Context(), must(client.JoinedASGs(a.t.Context(), "ci"))[0].Name))[0]
}

// edited is the event of an edit to the cluster ci's intent.
var edited = []byte(`{"source": "aws.ssm", "detail-type": "Parameter Store Change", "detail": {"name": "/ngkeeper/intent/ci/runners", "operation": "Update"}}`)

// moto cannot take a part of a mixed instances policy, so the on-demand base is left to the simulator.
func TestTheBuiltFunctionsResizeASelfManagedGroupInMoto(t *testing.T) {
	t.Parallel()
	a := newMotoAccount(t)
	// moto fails with a 500 when asked for the nodegroups of a cluster that does not exist.
	a.run(`aws eks create-cluster --name ci --role-arn arn:aws:iam::123456789012:role/eks --resources-vpc-config '{}'
		aws ec2 create-launch-template --launch-template-name runners --launch-template-data ImageId=ami-12c6146b,InstanceType=t3.small
		aws autoscaling create-auto-scaling-group --auto-scaling-group-name runners --launch-template LaunchTemplateName=runners \
			--min-size 1 --max-size 1 --availability-zones "$AWS_REGION"a`)
	a.run(documented(t, "docs/self-managed.md", "create-or-update-tags"))
	var functions []func([]byte)
	for _, name := range []string{"apply", "enforce"} {
		invoke, _ := emulator.Start(t, name, *a.config.BaseEndpoint, "NGKEEPER_SELF_MANAGED=true")
		functions = append(functions, invoke)
	}
	sweep, _ := emulator.Start(t, "drift", *a.config.BaseEndpoint, "NGKEEPER_SELF_MANAGED=true")

	for _, step := range []struct{ document, want string }{
		{"size: {min: 3, max: 3}\nsuspendedProcesses: [AZRebalance]", "3/3/3, 3 in service, [AZRebalance]"},
		{"size: {min: 2, max: 2, shrinkFrom: 3}\nsuspendedProcesses: [AZRebalance]", "2/2/2, 2 in service, [AZRebalance]"},
		{"match: {kind: self-managed}\nsize: {min: 0, max: 0, shrinkFrom: 2}\nsuspendedProcesses: []", "0/0/0, 0 in service, []"},
	} {
		a.run(`aws ssm put-parameter --name /ngkeeper/intent/ci/runners --type String --overwrite --value "$1"`, step.document)
		for _, invoke := range functions {
			invoke(edited)
		}
		sweep([]byte("{}"))
		quietly := await.Progress{Waiting: func(string) {}, Reading: func() func(int) { return func(int) {} }}
		_, err := await.Until(t.Context(), a.account(), preview.Target{Cluster: "ci", Name: "runners"}, time.Now(), time.Minute, quietly)
		check(t, err)
		group := a.group()
		equal(t, "the group", fmt.Sprintf("%s, %d in service, %s", group.Sizes, *group.InService, group.Suspended), step.want)
	}
}

// ahead is the real clock, moved on.
type ahead struct {
	clock.Clock
	by time.Duration
}

func (c ahead) Now() time.Time { return c.Clock.Now().Add(c.by) }

// workAt runs apply and enforce as if it were that time, twice, since the tag comes off after the wake-up.
func (a motoAccount) workAt(ctx context.Context, at time.Time) {
	runtime := clock.Real()
	runtime.Clock = ahead{runtime.Clock, time.Until(at)}
	for _, function := range []fleet.Function{fleet.Apply, fleet.Enforce, fleet.Enforce} {
		check(a.t, engine.New(function, selfManagedStack, a.config, runtime, slog.New(slog.DiscardHandler)).Handle(ctx, edited))
	}
}

func TestThePlanOfASelfManagedGroupIsEmptyAsleepAndAwake(t *testing.T) {
	t.Parallel()
	a := newMotoAccount(t)
	subnet := a.run(`aws ec2 describe-subnets --query 'Subnets[0].SubnetId' --output text`)
	root := newWorkspace(t, "ngkeeper/example-self-managed", a.url).set("image_id = %q\nsubnet_ids = [%q]", "ami-12c6146b", subnet)
	root.apply()
	a.run(`aws autoscaling set-desired-capacity --auto-scaling-group-name "$1" --desired-capacity 4`, a.group().Name)
	state := func() string {
		group := a.group()
		return fmt.Sprint(group.Sizes, " ", group.Suspended, " ", group.Tags[intent.AwakeTag].Value)
	}

	midnight := time.Now().UTC().Truncate(24 * time.Hour).Add(48 * time.Hour)
	a.workAt(t.Context(), midnight)
	equal(t, "at night", state(), "0/0/0 [AZRebalance] 2/4/10")
	root.planIsEmpty()
	a.workAt(t.Context(), midnight.Add(7*time.Hour+time.Minute))
	equal(t, "in the morning", state(), "2/4/10 [AZRebalance] ")
	root.planIsEmpty()
}
