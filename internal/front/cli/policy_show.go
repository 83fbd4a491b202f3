package cli

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/output/render"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

func (a *app) policyShowCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "show [NAME|TARGET…]",
		Short: "list the layers in force, and the line that decides on each server",
		Long: `Show judges every entry as if it were switched on, or just the entries and
targets that you name. A TARGET is npm:PKG[@VERSION], pypi:PKG[@VERSION],
oci:IMAGE or a URL. It exits 1 if one that you name is refused.`,
		Example: `  mcpvet policy show
  mcpvet policy show --policy company.toml
  mcpvet policy show github npm:@playwright/mcp@0.0.41`,
		ValidArgsFunction: completeFrom(a.serverNames),
		RunE:              func(_ *cobra.Command, names []string) error { return a.showPolicy(names) },
	}
	return with(cmd, a.bindSelection, a.bindPolicy, a.bindJSON, acceptNoSpawn)
}

func (a *app) showPolicy(names []string) error {
	if len(names) == 1 && strings.EqualFold(filepath.Ext(names[0]), ".toml") && !strings.Contains(names[0], "://") {
		return usagef("to try a policy's file, pass --policy %s", launch.Join(names))
	}
	j, err := a.openJudge()
	if err != nil {
		return err
	}
	inv, err := inventory.Open(a.Machine, a.selection)
	if err != nil {
		return err
	}
	for _, file := range inv.Files {
		if file.Err != nil {
			a.warn("%s could not be read, so its entries are not judged: %v", a.Machine.Display(file.File), file.Err)
		}
	}
	document, err := j.Explain(a.header("policy"), inv, names)
	if err != nil {
		return err
	}
	err = show(a, document, render.View.Policy)
	if err == nil && len(names) > 0 && slices.ContainsFunc(document.Entries, func(e report.PolicyEntry) bool { return !e.Permitted }) {
		return exitWith(exitFailed)
	}
	return err
}
