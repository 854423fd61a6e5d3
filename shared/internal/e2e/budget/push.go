package budget

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/cli"
)

// Push raises the min of each group of the first cluster, with the command line and a document each, which it writes
// under dir. The fleet needs Options.DocumentPerGroup. A sweep falls among the writes.
func (f *Fleet) Push(ctx context.Context, dir string) (Burst, error) {
	keys := f.keys[:f.opts.GroupsPerCluster]
	dirOfCluster := filepath.Join(dir, keys[0].Cluster)
	err := errors.Join(f.PublishSettings(), os.MkdirAll(dirOfCluster, 0o750))
	for i := range keys {
		err = errors.Join(err, os.WriteFile(filepath.Join(dirOfCluster, shortName(i)+".yaml"), []byte(raiseMin), 0o600))
	}
	if err != nil {
		return Burst{}, err
	}
	return f.burst(ctx, work{
		firstSweep: 20 * time.Second, cause: func() error { return f.Command(ctx, "push", dir, "--yes") }, groups: keys, sizes: raised,
	})
}

// Command runs the command line, and fails with its errors unless it succeeds.
func (f *Fleet) Command(ctx context.Context, args ...string) error {
	var printed strings.Builder
	code := cli.Run(ctx, cli.Process{
		Args: args, Getenv: func(string) string { return "" }, Stdin: strings.NewReader(""), Stdout: io.Discard, Stderr: &printed,
		Runtime: f.Runtime, AWS: new(f.Config(operator)),
	})
	if code != 0 {
		return fmt.Errorf("ngkeeper %s exited with %d:\n%s", args[0], code, &printed)
	}
	return nil
}
