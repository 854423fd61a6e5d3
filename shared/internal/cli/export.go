package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/ngkeeper/ngkeeper/shared/internal/cli/edit"
	"github.com/ngkeeper/ngkeeper/shared/internal/cli/export"
	"github.com/ngkeeper/ngkeeper/shared/internal/cli/intentdir"
	"github.com/ngkeeper/ngkeeper/shared/internal/cli/render"
	"github.com/ngkeeper/ngkeeper/shared/internal/intent"
)

func (a *app) exportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export [TARGET] --dir DIR",
		Short: "Write intent files for the fleet as it stands",
		Long: `Writes a file for each nodegroup, with its min, its max and AZRebalance if that is
suspended. Pushing the files changes no nodegroup. It leaves out the sizes of a
group that is updating, asleep or on a schedule, and a group whose saved intent the
file would drop or override. It overwrites no file.

Exit codes: 0 success, 1 error, including anything unread.`,
		Example:           "  ngkeeper export --dir intent\n  ngkeeper export prod --dir intent",
		Args:              arguments(0, 1),
		ValidArgsFunction: a.completeTarget,
	}
	dir := cmd.Flags().String("dir", "", "directory to write in (required)")
	_ = cmd.MarkFlagDirname("dir") // The flag exists.
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *dir == "" {
			return errors.New("export needs a directory to write in. Add --dir, such as --dir intent")
		}
		return a.export(cmd.Context(), args, *dir)
	}
	return cmd
}

func (a *app) export(ctx context.Context, args []string, dir string) error {
	s, target, err := a.connectTo(ctx, args)
	if err != nil {
		return err
	}
	target.Name = intent.BaseName(target.Name) // A file covers every generation.
	snapshot, err := a.read(ctx, s, target)
	if err != nil {
		return err
	}
	f := snapshot.Plan(ctx, snapshot.Intent)
	if err := f.Require(target); err != nil {
		return err
	}
	drafts, err := export.Drafts(ctx, s.Account, snapshot, f)
	if err != nil {
		return err
	}
	for _, draft := range drafts {
		if draft.Text == "" {
			a.progress.Linef("No file for %s: %s.", draft.ID, draft.Omitted)
			continue
		}
		path, created, err := intentdir.Create(dir, draft.ID, draft.Text)
		switch {
		case err != nil:
			return err
		case !created:
			a.progress.Linef("%s exists, and is left as it is.", path)
			continue
		case draft.Omitted != "":
			a.progress.Linef("No sizes for %s: %s.", draft.ID, draft.Omitted)
		}
		a.out.Linef("%s", path)
	}
	if err := a.warnOfUnfiled(snapshot.Intent, dir); err != nil {
		return err
	}
	if !f.Complete() {
		return errors.New("some nodegroups could not be read, and have no file. ngkeeper status says why")
	}
	return nil
}

// warnOfUnfiled keeps people from taking the directory for a copy of the saved intent.
func (a *app) warnOfUnfiled(saved intent.Set, dir string) error {
	var unfiled []intent.ID
	for _, doc := range saved.All() {
		if path, err := intentdir.Find(dir, doc.ID); err != nil {
			return err
		} else if path == "" && doc.ID.Cluster() != intent.AllClusters && !edit.IsOwnPause(doc.ID) {
			unfiled = append(unfiled, doc.ID)
		}
	}
	if len(unfiled) > 0 {
		a.progress.Linef("Warning: there is no file for %s, such as %s. See what push --prune would delete with plan --prune.",
			render.Count(len(unfiled), "saved document"), unfiled[0])
	}
	return nil
}
