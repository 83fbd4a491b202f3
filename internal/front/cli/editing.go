package cli

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/feature/edit"
	"github.com/mcpvet/mcpvet/internal/feature/verify"
	"github.com/mcpvet/mcpvet/internal/judge"
	"github.com/mcpvet/mcpvet/internal/judge/policy"
	"github.com/mcpvet/mcpvet/internal/model/change"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/client/known"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// editing holds the flags that the commands which change clients' configs share. Each binds those that it has.
type editing struct {
	consent   consent
	selection selection
	policy    policy.Choice
}

// bindEditing binds the flags of a command whose whole output is a change.
func (c *consent) bindEditing(cmd *cobra.Command) {
	c.bind(cmd)
	bindJSON(cmd, &c.asJSON)
}

// editConfigs carries out one change to clients' configs.
func (a *app) editConfigs(ctx context.Context, c editing, title string, fill func(*edit.Editor, *report.Change) error) error {
	if err := known.Check(c.selection.clients...); err != nil {
		return err
	}
	j, err := judge.Open(a.Machine, c.policy, "")
	if err != nil {
		return err
	}
	_, err = a.carryOut(ctx, c.consent, title, func(plan *change.Plan, result *report.Change) error {
		editor := edit.New(j, c.selection.options(), plan)
		err := fill(editor, result)
		result.Notes = editor.Notes
		return err
	})
	return a.editError(err)
}

// editError gives a refusal the exit code 1.
func (a *app) editError(err error) error {
	if _, refused := errors.AsType[*edit.Refusal](err); refused {
		a.warn("%v", err)
		return exitWith(exitFailed)
	}
	return err
}

// pinning holds the flags of the commands that verify a version before they write it.
type pinning struct {
	db                       string
	timeout                  time.Duration
	offline, noAudit, strict bool
}

func (p *pinning) bind(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&p.offline, "offline", false, "take only versions whose hash the catalog holds")
	cmd.Flags().BoolVar(&p.noAudit, "no-audit", false, "do not ask OSV for advisories")
	cmd.Flags().BoolVar(&p.strict, "strict", false, "refuse a version with install hooks, a warning or any known flaw")
	bindDB(cmd, &p.db)
	bindServiceTimeout(cmd, &p.timeout)
}

func (a *app) pinner(p pinning) (*edit.Pinner, error) {
	db, err := a.openCatalog(p.db)
	if err != nil {
		return nil, err
	}
	return &edit.Pinner{Strict: p.strict, Verifier: verify.Verifier{
		Services: a.services(p.timeout), Catalog: db, Now: a.Machine.Now, Offline: p.offline, NoAudit: p.noAudit,
	}}, nil
}

func clientsByID(ids ...string) ([]*client.Client, error) {
	var clients []*client.Client
	for _, id := range ids {
		clients = append(clients, known.ByID(id))
	}
	return clients, known.Check(ids...)
}
