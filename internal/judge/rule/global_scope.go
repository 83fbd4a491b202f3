package rule

import (
	"slices"

	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

var globalScope = Rule{
	ID: "global-scope", Severity: Low,
	Summary: "belongs to a project, but is installed for all",
	Fires:   "A server of the category vcs, ci-cd, pm or infra in a user-wide config.",
	Quiet:   "The same server in a project's config, or in the user's settings for one project.",
	Why:     "Its credentials and its tools are then within reach of every project that you open.",
	Advice:  "Move the entry to the projects that use it.",
	entry: ifCatalogued(func(_ *Facts, s *inventory.Server, e catalog.Entry) []Finding {
		if s.Scope != client.User || !slices.Contains([]string{"vcs", "ci-cd", "pm", "infra"}, e.Category) {
			return nil
		}
		remedy, command := "this client has no project config, so switch it off while you do not need it", onEntry(s, "disable")
		if slices.ContainsFunc(s.Client.Places, func(p client.Place) bool { return p.InProject() }) {
			remedy, command = "move it to the config of each project that uses it", onEntry(s, "set", "--into-project")
		}
		return []Finding{{Message: "this " + e.Category + " server is installed user-wide", Remedy: remedy, Command: command}}
	}),
}
