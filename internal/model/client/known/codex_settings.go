package known

import (
	"fmt"
	"strings"

	"github.com/mcpvet/mcpvet/internal/model/client"
)

var codexTools = client.Tools{Loading: client.Deferred}

func applyCodexSettings(site *client.Site, c *client.Client, entries []*client.Entry) []client.Problem {
	config := site.Settings(c, "<system>/config.toml", "~/.codex/config.toml", "<system>/managed_config.toml")
	for _, e := range entries {
		e.Filter.Admits = func(item, tool string) bool { return item == tool }
		switch {
		case e.Scope == client.Managed && e.Off != "":
			e.Step = stepIn(client.Settings{Managed: true, Shown: site.Machine.Display(e.Source.File)}, e.Step)
		case e.Scope == client.Project && site.CanTellTrust():
			applyCodexTrust(site, e, config)
		}
	}
	applyCodexRequirements(site, c, entries)
	return nil
}

// applyCodexTrust notes that a project's file loads only once the user trusts the folder. Codex asks on its
// first start there, so only a refusal counts as off.
func applyCodexTrust(site *client.Site, e *client.Entry, config []client.Settings) {
	folder, trust := e.Project, codexTrustLevel(site, config, e.Project)
	if trust == "" {
		folder, trust = site.GitRoot(), codexTrustLevel(site, config, site.GitRoot())
	}
	if trust == "trusted" {
		return
	}
	e.Waiting = "Codex CLI does not trust this project yet"
	if trust != "" {
		e.Off = "the project is marked as untrusted"
	}
	if trust != "" || e.Off == "" {
		e.Step = fmt.Sprintf(`if you trust it, write trust_level = "trusted" under [projects.%q] in ~/.codex/config.toml`, folder)
	}
}

func codexTrustLevel(site *client.Site, config []client.Settings, folder string) (level string) {
	for _, file := range config {
		for _, project := range file.Root.Get("projects").Members() {
			// Codex looks the path up as it is, so a slash at its end spoils it.
			if !strings.HasSuffix(project.Key, "/") && site.Names(project.Key, folder) {
				level = project.Value.Get("trust_level").Scalar()
			}
		}
	}
	return level
}
