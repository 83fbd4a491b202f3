package known

import (
	"fmt"

	"github.com/mcpvet/mcpvet/internal/model/client"
)

var codexTools = client.Tools{Loading: client.Deferred}

// applyCodexTrust notes that a project's file loads only once the user trusts the folder. Codex asks on its
// first start there, so only a refusal counts as off.
func applyCodexTrust(site *client.Site, c *client.Client, entries []*client.Entry) []client.Problem {
	if site.Extent != client.Everywhere {
		return nil
	}
	trust := ""
	for _, file := range site.Settings(c, "~/.codex/config.toml") {
		for _, project := range file.Root.Get("projects").Members() {
			if site.IsThisProject(project.Key) {
				trust = project.Value.Get("trust_level").Scalar()
			}
		}
	}
	for _, e := range entries {
		if e.Scope != client.Project || trust == "trusted" {
			continue
		}
		e.Waiting = "Codex CLI does not trust this project yet"
		e.Step = fmt.Sprintf(`if you trust it, write trust_level = "trusted" under [projects.%q] in ~/.codex/config.toml`, site.GitRoot())
		if trust != "" {
			e.Off = "the project is marked as untrusted"
		}
	}
	return nil
}
