package cli

import (
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/feature/trim"
	"github.com/mcpvet/mcpvet/internal/feature/usage"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/output/render"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/configured"
)

func (a *app) usageCommand() *cobra.Command {
	var days int
	cmd := &cobra.Command{
		Use:   "usage [NAME…]",
		Short: "count the calls of each server and tool, beside what it costs",
		Long: `Usage counts the calls in your clients' own transcripts and in the guard's log,
and says how much history that is. It starts nothing and writes nothing, and it
keeps no prompt, argument or result.`,
		Example: `  mcpvet usage            every server, also those without a call
  mcpvet usage github     one server's tools and projects
  mcpvet usage --since 7  only the last week`,
		ValidArgsFunction: completeFrom(a.serverNames),
		RunE: func(_ *cobra.Command, names []string) error {
			a.verbose = a.verbose || len(names) > 0
			document, err := a.readUsage(a.selection, usage.Request{Names: names, Days: days, ToolTokens: a.json || a.verbose})
			if err != nil {
				return err
			}
			a.warnEach(document.Notes)
			document.Step = trim.Outlook(document)
			return show(a, document, render.View.Usage)
		},
	}
	bindSince(cmd, &days)
	a.bindClient(cmd)
	return with(cmd, a.bindJSON, acceptNoSpawn)
}

func bindSince(cmd *cobra.Command, days *int) {
	const century = 36500
	cmd.Flags().Func("since", "count only the last `DAYS` days", func(text string) (err error) {
		*days, err = strconv.Atoi(text)
		if err != nil || *days < 1 || *days > century {
			return fmt.Errorf("--since takes a number of days from 1 to %d", century)
		}
		return nil
	})
}

// readUsage completes a request with the selected clients' entries, and runs it.
func (a *app) readUsage(selection inventory.Options, request usage.Request) (*report.Usage, error) {
	inv, err := inventory.Open(a.Machine, selection)
	if err != nil {
		return nil, err
	}
	request.Inventory, request.Clients, request.Version, request.Stored = inv, selection.Clients, a.Version, configured.StoredCost
	return usage.Run(request)
}
