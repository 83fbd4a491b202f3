package known

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/mcpvet/mcpvet/internal/model/client"
)

var copilotTools = client.Tools{Loading: client.Upfront}

func applyCopilotSettings(site *client.Site, c *client.Client, entries []*client.Entry) []client.Problem {
	for _, file := range site.Settings(c, "~/.copilot/settings.json") {
		for _, e := range entries {
			switchOffListed(e, file.Root, "disabledMcpServers")
		}
	}
	if site.Extent == client.NamedFiles {
		return nil
	}
	hidden := slices.DeleteFunc(slices.Clone(entries), func(e *client.Entry) bool {
		if e.Scope != client.Project {
			return true
		}
		_, err := os.Stat(filepath.Join(e.Project, ".mcp.json"))
		return err != nil
	})
	return client.IgnoreFiles(hidden, "skips this file when .mcp.json exists", "move them to .mcp.json")
}
