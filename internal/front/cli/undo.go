package cli

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/base/store"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/feature/edit"
	"github.com/mcpvet/mcpvet/internal/model/change"
	"github.com/mcpvet/mcpvet/internal/output/render"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

func (a *app) undoCommand() *cobra.Command {
	var list bool
	var folder string
	cmd := &cobra.Command{
		Use:   "undo [ID]",
		Short: "reverse the last change, or an earlier one",
		Long: `Undo gives each file its old bytes back. Where a client has rewritten the file
since, it reverses only mcpvet's own edit, or refuses and names the backup.`,
		Example: `  mcpvet undo
  mcpvet undo --list`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if list && len(args) > 0 {
				return usagef("--list takes no ID; mcpvet undo ID --dry-run shows one change")
			}
			if list {
				return a.listChanges()
			}
			return a.undo(cmd.Context(), args, folder)
		},
	}
	cmd.Flags().BoolVar(&list, "list", false, "list the changes that can be undone")
	cmd.Flags().StringVar(&folder, "copy-to", "", "only write the files as they were before the change into a new `DIR`")
	return with(cmd, a.bindConsent, a.bindJSON, acceptNoSpawn)
}

func (a *app) undo(ctx context.Context, args []string, folder string) error {
	id := change.Latest
	if folder != "" && (len(args) == 0 || a.dryRun || a.json) {
		return usagef("--copy-to takes an ID, and neither --dry-run nor --json")
	}
	if len(args) > 0 {
		past, err := change.History(a.Machine)
		if err != nil {
			return err
		}
		id, _ = strconv.Atoi(args[0])
		if !slices.ContainsFunc(past, func(entry change.Entry) bool { return entry.ID == id }) {
			return usagef("there is no change %q; mcpvet undo --list shows the ids\nonly the last %d keep their backups: %s", args[0], change.Kept, change.WayBack)
		}
	} else {
		plan, err := change.New(ctx, a.Machine, "undo")
		if err != nil {
			return err
		}
		if plan.Interrupted != nil {
			return a.showRollback(plan)
		}
	}
	if folder != "" {
		return a.copyBackups(id, a.Machine.Abs(folder))
	}
	stranded := edit.Stranded(ctx, a.Machine)
	// No policy stops an undo, nor does a broken one. It says what it brings back.
	j, _ := a.openJudgeOfOwn()
	refused := edit.Refused(j)
	err := a.commit(ctx, func(*report.Change, []string) (*change.Plan, error) {
		plan, err := change.Undo(ctx, a.Machine, id)
		if errors.Is(err, change.ErrNothingToUndo) {
			a.warn("%v", err)
			return change.New(ctx, a.Machine, "undo")
		}
		return plan, err
	})
	if err != nil {
		return err
	}
	for _, sentence := range edit.Refused(j) {
		if !slices.Contains(refused, sentence) {
			a.warn("%s; mcpvet fix switches it off", sentence)
		}
	}
	return a.restockJails(ctx, stranded)
}

// copyBackups is the way to a sealed backup that undo cannot apply.
func (a *app) copyBackups(id int, folder string) error {
	contents, err := change.Former(a.Machine, id)
	if err != nil {
		return err
	}
	if err := os.Mkdir(folder, 0o700); err != nil {
		return usagef("--copy-to needs a folder that it can make: %v", err)
	}
	for name, content := range contents {
		if err := store.WriteFile(filepath.Join(folder, name), content, 0o600); err != nil {
			return err
		}
	}
	a.warn("wrote %s to %s; they may hold secrets, so delete them once you are done", tty.Count(len(contents), "file"), a.Machine.Display(folder))
	return nil
}

// showRollback ends an undo whose last change was interrupted, and so has been taken back without a question.
func (a *app) showRollback(plan *change.Plan) error {
	done := plan.Interrupted
	a.warnEach(plan.Notes)
	if len(done.Left) > 0 {
		return exitWith(exitUnfinished)
	}
	result := &report.Change{Header: a.header("change"), Title: "undo " + done.Title, Status: report.Written, Files: report.List(done.Restored), Steps: []report.Step{}}
	result.Notes, result.Fixed, result.Left = report.List(result.Notes), report.List(result.Fixed), report.List(result.Left)
	return show(a, result, render.View.Outcome)
}

func (a *app) listChanges() error {
	past, err := change.History(a.Machine)
	if err != nil {
		return err
	}
	history := &report.History{Header: a.header("history"), Changes: []report.PastChange{}}
	for _, entry := range past {
		history.Changes = append(history.Changes, report.PastChange{
			ID: entry.ID, Title: entry.Title, Time: entry.Time.In(a.Machine.Now().Location()), Files: report.List(entry.Paths(a.Machine)),
		})
	}
	return show(a, history, render.View.History)
}
