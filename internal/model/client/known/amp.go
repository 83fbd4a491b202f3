package known

import (
	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// Source: Amp's help, and its list of tools as run.
var amp = client.Client{
	ID: "amp", Name: "Amp", InTerminal: true,
	Key: document.Route{"amp.mcpServers"},
	Places: []client.Place{
		{Path: "~/.config/amp/settings.json", Settings: true},
		{Path: "~/.config/amp/settings.jsonc", Settings: true},
		{Path: "./.amp/settings.json", Settings: true},
		{Path: "./.amp/settings.jsonc", Settings: true},
	},
	Moves: []client.Move{
		{Variable: "AMP_SETTINGS_FILE", From: "~/.config/amp/settings.json"},
		{Variable: "XDG_CONFIG_HOME", From: "~/.config"},
	},
	Dialect: client.Dialect{
		Shape: client.Confirmed, NoCwd: true,
		OtherOff: client.Confirmed, OffHint: `remove the entry, or run "amp mcp remove NAME"`,
		Variables: client.Variables{Expands: client.Braces, Others: client.Confirmed},
		Extend:    func(e *client.Entry) { e.Cwd = "" },
		Check:     checkAmp,
	},
	Tools:        client.Tools{FilterHint: "amp.tools.disable"},
	AfterInstall: client.Reminders{Project: `Amp starts a project's server once you run "amp mcp approve NAME"`},
	Apply:        applyAmpApprovals,
}

func ampStdioKinds() kinds { return kinds{"args": aList.orNull(), "env": aMap.orNull()} }

func checkAmp(e *client.Entry) {
	if e.Transport == client.Stdio {
		ampStdioKinds().check(e)
		refuseKeys(e, "a command", "url")
	}
}

func applyAmpApprovals(site *client.Site, c *client.Client, entries []*client.Entry) []client.Problem {
	if site.Extent != client.Everywhere {
		return nil
	}
	approved, hasRules := map[string]bool{}, false
	for _, file := range site.Settings(c, "~/.config/amp/settings.json", "~/.config/amp/settings.jsonc") {
		for _, answer := range file.Root.Get("amp.mcpTrustedServers").Elements() {
			approved[answer.Get("serverName").Scalar()] = answer.Get("allow").IsTrue()
		}
		// One of these may allow the server, and we do not read them.
		hasRules = hasRules || len(file.Root.Get("amp.mcpPermissions").Elements()) > 0
	}
	for _, e := range entries {
		if e.Scope == client.Project && !approved[e.Name] && !hasRules {
			e.Waiting, e.Step = "Amp has no approval for it", `run "amp mcp approve NAME" in the project`
		}
	}
	return nil
}
