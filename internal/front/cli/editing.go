package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/feature/edit"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/model/change"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/client/known"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// editConfigs carries out one change to clients' configs.
func (a *app) editConfigs(ctx context.Context, title string, fill func(*edit.Editor, *report.Change) error) error {
	if err := known.Check(a.selection.Clients...); err != nil {
		return err
	}
	j, err := a.openJudge()
	if err != nil {
		return err
	}
	stranded := edit.Stranded(ctx, a.Machine)
	var editor *edit.Editor
	err = a.carryOut(ctx, title, func(plan *change.Plan, result *report.Change) error {
		editor = edit.New(j, a.selection, plan)
		err := fill(editor, result)
		if err == nil {
			err = editor.KeepJails(ctx)
		}
		if err == nil {
			err = editor.CarryGrants()
		}
		editor.NoteGuards()
		result.Notes, result.Refused = editor.Notes, report.List(editor.Refused)
		return err
	})
	if err == nil && !editor.Installs {
		err = a.restockJails(ctx, stranded)
	}
	switch {
	case err != nil:
		return err
	case editor.Unfinished:
		return exitWith(exitUnfinished)
	case len(editor.Refused) > 0:
		return exitWith(exitFailed)
	}
	return nil
}

// bindPinning binds the flags of the commands that verify a version before they write it.
func (a *app) bindPinning(cmd *cobra.Command, p *edit.Pinner) {
	cmd.Flags().BoolVar(&p.Offline, "offline", false, "ask no outside service; take only versions whose hash the catalog holds")
	a.bindVerifying(cmd, p)
}

func (a *app) bindVerifying(cmd *cobra.Command, p *edit.Pinner) {
	cmd.Flags().BoolVar(&p.NoAudit, "no-audit", false, "do not ask OSV for advisories")
	cmd.Flags().BoolVar(&p.Strict, "strict", false, strictMeans+"write no version with an install hook, a WARN or any known flaw")
	with(cmd, a.bindDB, a.bindServiceTimeout)
}

// equip gives a pinner what it verifies with.
func (a *app) equip(p *edit.Pinner) (err error) {
	p.Services, p.Now = a.services(), a.Machine.Now
	p.Catalog, err = catalog.Open(a.Machine, a.db)
	a.verifier = p.Verifier
	return err
}

func clientsByID(ids ...string) ([]*client.Client, error) {
	var clients []*client.Client
	for _, id := range ids {
		clients = append(clients, known.ByID(id))
	}
	return clients, known.Check(ids...)
}
