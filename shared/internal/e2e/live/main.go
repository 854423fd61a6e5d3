// Command live tries a deployed stack on one scratch nodegroup, asks AWS what its documentation leaves open, and puts
// the nodegroup back. See docs/first-run.md.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"

	"github.com/ngkeeper/ngkeeper/shared/internal/engine/clock"
)

func main() {
	o := options{runtime: clock.Real(), in: os.Stdin, report: os.Stdout, progress: os.Stderr}
	flag.StringVar(&o.cluster, "cluster", "", "the cluster's name")
	flag.StringVar(&o.nodegroup, "nodegroup", "", "the nodegroup's whole name")
	flag.BoolVar(&o.confirmed, "yes", false, "do not ask before starting")
	flag.Parse()

	// Later signals are swallowed too, and a closed pipe is ignored, so that nothing cuts the putting back short.
	signal.Ignore(syscall.SIGPIPE)
	ctx, _ := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	var err error
	if o.aws, err = config.LoadDefaultConfig(ctx, config.WithHTTPClient(awshttp.NewBuildableClient().WithTimeout(10*time.Second))); err != nil {
		fmt.Fprintln(os.Stderr, "Nothing was changed:", err)
		os.Exit(exitFailed)
	}
	os.Exit(run(ctx, o))
}
