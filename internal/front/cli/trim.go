package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/feature/edit"
	"github.com/mcpvet/mcpvet/internal/feature/trim"
	"github.com/mcpvet/mcpvet/internal/feature/usage"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

func (a *app) trimCommand() *cobra.Command {
	var force bool
	var days int
	cmd := &cobra.Command{
		Use:   "trim [NAME…]",
		Short: "take the servers and tools that you never use out of the context",
		Long: `Trim switches off the servers that a client never called, and hides the uncalled
tools of heavy ones. It spares what is new, what it has no history of, and a
project's shared files unless you name the server. On fewer than 10 sessions or
14 days it only explains. It starts a server as cost does, if no list of its
tools is stored from the last week. undo, enable and set --tools reverse it.`,
		Example: `  mcpvet trim --dry-run
  mcpvet trim github --client codex
  mcpvet trim --force --since 7`,
		ValidArgsFunction: completeFrom(a.serverNames),
		RunE:              func(cmd *cobra.Command, names []string) error { return a.trim(cmd.Context(), names, days, force) },
	}
	flags := cmd.Flags()
	flags.BoolVar(&force, "force", false, "cut all that was unused: on little history, if new, and in light servers")
	flags.BoolVar(&a.noSpawn, "no-spawn", false, "start no server; use the stored results")
	flags.BoolVar(&a.trustProject, "trust-project", false, "list the tools of the project's servers too")
	bindSince(cmd, &days)
	a.bindServerTimeout(cmd)
	a.bindClient(cmd)
	return with(cmd, a.bindPolicy, a.bindConsent, a.bindJSON)
}

func (a *app) trim(ctx context.Context, names []string, days int, force bool) error {
	request, err := a.ownServers(names)
	if err != nil {
		return err
	}
	// The lists come first, as they tell which tool an encoded name stands for.
	notes, err := untilInterrupted(ctx, a, func(ctx context.Context) ([]string, error) { return trim.Probe(ctx, request) })
	if err != nil {
		return err
	}
	a.warnEach(notes)
	// All clients count, as one that is not asked for may load the same file.
	used, err := a.readUsage(inventory.Options{}, usage.Request{Days: days, Signs: true})
	if err != nil {
		return err
	}
	a.warnEach(used.Notes)
	title := strings.Join(append([]string{"trim"}, names...), " ")
	return a.editConfigs(ctx, title, func(editor *edit.Editor, result *report.Change) error {
		request.Inventory = inventory.Load(a.Machine, inventory.Options{}).ByReader()
		proposal, err := trim.Propose(ctx, trim.Request{Request: request, Clients: a.selection.Clients, Force: force, Usage: used})
		if err == nil {
			result.Trim, err = editor.Trim(ctx, *proposal, used)
		}
		return err
	})
}
