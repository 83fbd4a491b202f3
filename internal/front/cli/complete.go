package cli

import (
	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

func completeFrom(choices func() []string) cobra.CompletionFunc {
	return func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		return choices(), cobra.ShellCompDirectiveNoFileComp
	}
}

// serverNames lists the configured servers, for completion.
func (a *app) serverNames() []string {
	if a.settleMachine() != nil {
		return nil
	}
	var names []string
	for _, s := range inventory.Load(a.Machine, inventory.Options{}).Servers {
		names = append(names, secret.Printable(s.Label()))
	}
	return lists.SortedSet(names)
}

// catalogNames completes the names of entries.
func (a *app) catalogNames() []string {
	if a.settleMachine() != nil {
		return nil
	}
	c, err := catalog.Open(a.Machine, "")
	if err != nil {
		return nil
	}
	var names []string
	for _, e := range c.Entries() {
		names = append(names, e.Name)
	}
	return names
}
