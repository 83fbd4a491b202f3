package known

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/mcpvet/mcpvet/internal/model/client"
)

// With its usual models it defers above 30 tools, of which 17 are its own.
var copilotTools = client.Tools{Loading: client.Upfront, DefersAbove: 30 - 17}

func applyCopilotSettings(site *client.Site, c *client.Client, entries []*client.Entry) []client.Problem {
	settings := site.Settings(c, "~/.copilot/settings.json")
	distrusted := site.CanTellTrust() && !copilotTrusts(site, c)
	for _, e := range entries {
		e.Filter.Admits = func(item, tool string) bool { return item == "*" || item == tool }
		if e.Scope == client.Project && distrusted {
			e.Waiting = "Copilot CLI does not trust this folder yet"
		}
		if e.Waiting != "" && e.Off == "" {
			e.Step = fmt.Sprintf("if you trust it, add %q to trustedFolders in ~/.copilot/config.json", site.Machine.Project)
		}
		for _, file := range settings {
			switchOffListedIn(e, file, "disabledMcpServers")
		}
	}
	applyCopilotLists(site, c, entries)
	if site.Extent == client.NamedFiles {
		return nil
	}
	hidden := slices.DeleteFunc(slices.Clone(entries), func(e *client.Entry) bool {
		if e.Scope != client.Project || e.Source.Borrowed {
			return true
		}
		_, err := os.Stat(filepath.Join(e.Project, ".mcp.json"))
		return err != nil
	})
	return client.IgnoreFiles(hidden, "skips this file when .mcp.json exists", "move them to .mcp.json")
}

func copilotTrusts(site *client.Site, c *client.Client) bool {
	for _, file := range site.Settings(c, "~/.copilot/config.json") {
		folders := cmp.Or(file.Root.Get("trustedFolders"), file.Root.Get("trusted_folders"))
		if slices.ContainsFunc(folders.Strings(), site.HoldsProject) {
			return true
		}
	}
	return site.Machine.Getenv("COPILOT_ALLOW_ALL") == "true"
}

func copilotToggles(site *client.Site, c *client.Client, e *client.Entry) (toggles []client.Toggle) {
	for _, file := range site.Paths(c, "~/.copilot/settings.json") {
		toggles = append(toggles, client.Listing(file, e, "disabledMcpServers"))
	}
	return toggles
}
