package cli

import (
	"bytes"
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/feature/edit"
	"github.com/mcpvet/mcpvet/internal/model/change"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/model/snapshot"
	"github.com/mcpvet/mcpvet/internal/output/render"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

func (a *app) snapshotCommand() *cobra.Command {
	var output string
	cmd := &cobra.Command{
		Use:   "snapshot",
		Short: "keep your set-up, to restore it here or elsewhere",
		Long: `Snapshot keeps every entry of yours in mcpvet's state, as each change does too.
The scan then says when servers vanish, and mcpvet restore brings them back.
Those that are gone now count as gone on purpose.

With -o it writes a file for another machine instead, which holds no secret and
no path of your home folder.`,
		Example: `  mcpvet snapshot
  mcpvet snapshot -o laptop.json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("output") {
				return a.exportSnapshot(output)
			}
			return a.takeSnapshot(cmd.Context())
		},
	}
	cmd.Flags().StringVarP(&output, "output", "o", "", "write a `FILE` for another machine")
	return with(cmd, a.bindSelection, a.bindJSON, acceptNoSpawn)
}

func (a *app) takeSnapshot(ctx context.Context) error {
	inv, err := inventory.Open(a.Machine, a.selection)
	if err != nil {
		return err
	}
	accepted, err := snapshot.Take(ctx, inv, nil, true)
	if err != nil {
		return err
	}
	for _, entry := range accepted {
		a.warn("%s is gone from %s, and no longer missed; mcpvet restore %[1]s brings it back", entry.Name, entry.File)
	}
	return a.showSnapshot(inv, "", nil)
}

func (a *app) exportSnapshot(output string) error {
	if output == "" || output == "-" {
		return usagef("-o needs a file, as a snapshot holds the plain values of your variables")
	}
	inv, err := inventory.Open(a.Machine, a.selection)
	if err != nil {
		return err
	}
	document := edit.Export(inv, a.header("snapshot"), true)
	var text bytes.Buffer
	err = render.WriteJSON(&text, document)
	if err != nil {
		return err
	}
	inputs := []string{snapshot.Path(a.Machine)}
	for _, file := range inv.Files {
		inputs = append(inputs, file.File)
	}
	err = a.writeOutput(output, text.Bytes(), 0o600, inputs)
	if err != nil {
		return err
	}
	return a.showSnapshot(inv, output, document.Notes)
}

// showSnapshot exits 3 where a file could not be read, as its entries are then unknown.
func (a *app) showSnapshot(inv *inventory.Inventory, file string, notes []string) error {
	document := edit.Export(inv, a.header("snapshot"), false)
	document.Notes = report.List(notes)
	err := show(a, document, func(v render.View, document *report.Snapshot) string { return v.Snapshot(document, file) })
	for _, file := range inv.Files {
		if err == nil && file.Err != nil && file.Owned() && !file.Script {
			err = fmt.Errorf("the snapshot lacks what %s holds now: %w", a.Machine.Display(file.File), file.Err)
		}
	}
	return err
}

// commitWithSnapshot makes a change, and keeps a snapshot that knows which entries the change took away.
func (a *app) commitWithSnapshot(ctx context.Context, plan *change.Plan) error {
	if plan.Empty() {
		return plan.Commit(ctx)
	}
	before, unread := snapshot.Capture(inventory.Load(a.Machine, inventory.Options{}))
	err := plan.Commit(ctx)
	if err != nil {
		return err
	}
	_, err = snapshot.Take(context.WithoutCancel(ctx), inventory.Load(a.Machine, inventory.Options{}), before, false)
	if cmp.Or(err, unread) != nil {
		a.warn("the change is made, but the snapshot is not up to date: %v", cmp.Or(err, unread))
	}
	return nil
}
