package known

import (
	"slices"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// Kilo Code follows opencode today, and followed Roo Code before. Source: the bundle of 7.7, and that as run.
var kilo = client.Client{
	ID: "kilo", Name: "Kilo Code",
	Key: document.Route{"mcp"},
	Places: []client.Place{
		{Path: "~/.config/kilo/kilo.json", Settings: true},
		{Path: "~/.config/kilo/kilo.jsonc", Settings: true},
		{Path: "~/.config/kilo/config.json", Settings: true},
		{Path: "~/.config/kilo/opencode.json", Settings: true},
		{Path: "~/.config/kilo/opencode.jsonc", Settings: true},
		// A project's opencode.json is listed under opencode.
		{Path: "./kilo.json", Settings: true, Dialect: &kiloProjectDialect, Upwards: client.ToGitRoot},
		{Path: "./kilo.jsonc", Settings: true, Dialect: &kiloProjectDialect, Upwards: client.ToGitRoot},
		{Path: "./.kilo/kilo.json", Settings: true, Dialect: &kiloProjectDialect, Upwards: client.ToGitRoot},
		{Path: "./.kilo/kilo.jsonc", Settings: true, Dialect: &kiloProjectDialect, Upwards: client.ToGitRoot},
		{Path: "./.kilo/opencode.json", Settings: true, Dialect: &kiloProjectDialect, Upwards: client.ToGitRoot},
		{Path: "./.kilo/opencode.jsonc", Settings: true, Dialect: &kiloProjectDialect, Upwards: client.ToGitRoot},
		{Path: "./.kilocode/kilo.json", Settings: true, Dialect: &kiloProjectDialect, Upwards: client.ToGitRoot},
		{Path: "./.kilocode/kilo.jsonc", Settings: true, Dialect: &kiloProjectDialect, Upwards: client.ToGitRoot},
		{Path: "./.kilocode/opencode.json", Settings: true, Dialect: &kiloProjectDialect, Upwards: client.ToGitRoot},
		{Path: "./.kilocode/opencode.jsonc", Settings: true, Dialect: &kiloProjectDialect, Upwards: client.ToGitRoot},
		{Path: "~/.kilo/kilo.json", Settings: true},
		{Path: "~/.kilo/kilo.jsonc", Settings: true},
		{Path: "~/.kilo/opencode.json", Settings: true},
		{Path: "~/.kilo/opencode.jsonc", Settings: true},
		{Path: "~/.kilocode/kilo.json", Settings: true},
		{Path: "~/.kilocode/kilo.jsonc", Settings: true},
		{Path: "~/.kilocode/opencode.json", Settings: true},
		{Path: "~/.kilocode/opencode.jsonc", Settings: true},
		{Path: "<system>/kilo.json", Settings: true},
		{Path: "<system>/kilo.jsonc", Settings: true},
		{Path: "<system>/opencode.json", Settings: true},
		{Path: "<system>/opencode.jsonc", Settings: true},
		{Path: "$KILO_CONFIG", Settings: true},
		{Path: "./.kilo/mcp.json", Legacy: true, Keys: kiloLegacyKeys, Dialect: &kiloLegacyDialect, Rejects: &strictJSON},
		{Path: "./.kilocode/mcp.json", Legacy: true, Keys: kiloLegacyKeys, Dialect: &kiloLegacyDialect, Rejects: &strictJSON},
		{Path: "<app>/*/User/globalStorage/kilocode.kilo-code/settings/mcp_settings.json", Legacy: true, Keys: kiloLegacyKeys, Dialect: &kiloLegacyDialect, Rejects: &strictJSON},
	},
	Moves:   []client.Move{{Variable: "XDG_CONFIG_HOME", From: "~/.config"}},
	System:  client.SystemFolders{Linux: "/etc/kilo", MacOS: "/Library/Application Support/kilo", Windows: "%ProgramData%/kilo"},
	Dialect: kiloDialect(client.Variables{Expands: client.CurlyEnv | client.CurlyFile}),
	Protocol: client.Protocol{
		Fallback: client.ToSSE,
		Limit:    client.Limit{Default: 30 * time.Second, Keys: timeoutIn(time.Millisecond)},
	},
	Apply: refuseKiloProjectReferences,
}

var kiloProjectDialect = kiloDialect(client.Variables{
	Expands: client.CurlyFile, Only: []client.Role{client.Command, client.Argument, client.Env, client.URL},
})

func kiloDialect(variables client.Variables) client.Dialect {
	variables.Others = client.Confirmed
	return client.Dialect{
		Shape: client.Confirmed, CommandList: true, EnvKey: "environment", EnvAlias: "env", NoCwd: true,
		Write:   client.Types{Stdio: "local", HTTP: "remote", SSE: "remote"},
		Accepts: []string{"local", "remote"}, NeedsType: client.AllEntries,
		Off: []client.Switch{client.Enabled}, OtherOff: client.Confirmed,
		Variables: variables,
		Extend: func(e *client.Entry) {
			e.Cwd, e.Partial = "", e.Node.Get("enabled").Is(document.Bool)
			e.SwitchOnly = e.Partial
		},
		Check: checkKilo,
		Loses: kiloLoses,
	}
}

func kiloKinds() kinds { return kinds{"enabled": aSwitch, "timeout": anAmount} }

func kiloStdioKinds() kinds { return kinds{"command": aList, "environment": aMap, "env": aMap} }

func kiloRemoteKinds() kinds { return kinds{"headers": aMap} }

func checkKilo(e *client.Entry) {
	if e.Transport == client.Stdio {
		if e.Node.Get("command").Is(document.List) {
			startsAnyway(e, "command", `Kilo Code ignores "args"`)
		}
		kiloStdioKinds().check(e)
	} else {
		kiloRemoteKinds().check(e)
	}
	kiloKinds().check(e)
	if e.Source.InProject() && skipsForHeaders(e.Node) {
		e.Refuse(kiloHeaderReference, "a header in a project's file holds a reference", "move the entry to ~/.config/kilo/kilo.json")
	}
}

const kiloHeaderReference = "header reference"

// kiloLoses spares the file where the faulty entry still passes for a bare switch, or fails only after parsing.
func kiloLoses(e *client.Entry, key string) client.Loss {
	if e.Partial || key == kiloHeaderReference || key == "url" {
		return client.LosesEntry
	}
	return client.LosesFile
}

func skipsForHeaders(entry *document.Node) bool {
	return findText(entry.Get("headers"), "{env:", nil) != nil || findText(entry.Get("headers"), "{file:", nil) != nil
}

// refuseKiloProjectReferences finds a project's files that hold {env:X} anywhere but in an entry skipped for its headers.
func refuseKiloProjectReferences(_ *client.Site, _ *client.Client, entries []*client.Entry) []client.Problem {
	var problems []client.Problem
	for i, e := range entries {
		if e.Dialect() != &kiloProjectDialect || i > 0 && entries[i-1].Source == e.Source {
			continue
		}
		if found := findText(e.Root, "{env:", skipsForHeaders); found != nil {
			problems = append(problems, client.Problem{
				Evidence: client.Confirmed, Subject: "reference", File: e.Source.File, Pos: found.Pos,
				Message: "a project's file holds an {env:…} reference, so Kilo Code loads no server from it",
				Remedy:  "remove it, as a server gets the shell's variables anyway, or move the setting to ~/.config/kilo/kilo.json",
			})
		}
	}
	return problems
}

// findText gives the first string below a node that holds the text.
func findText(node *document.Node, text string, skip func(*document.Node) bool) *document.Node {
	if node.Is(document.String) && strings.Contains(node.Text, text) {
		return node
	}
	if skip != nil && skip(node) {
		return nil
	}
	parts := slices.Clone(node.Elements())
	for _, field := range node.Members() {
		parts = append(parts, field.Value)
	}
	for _, part := range parts {
		if found := findText(part, text, skip); found != nil {
			return found
		}
	}
	return nil
}

var kiloLegacyKeys = []document.Route{{"mcpServers"}}

// Kilo Code converts these entries at each start, and fills in nothing.
var kiloLegacyDialect = client.Dialect{
	Shape: client.Confirmed, NoCwd: true,
	Write: client.Types{HTTP: "streamable-http", SSE: "sse"}, Accepts: []string{"stdio", "streamable-http", "sse"}, NeedsType: client.RemoteEntries,
	Off: []client.Switch{client.Disabled}, OtherOff: client.Confirmed,
	Variables: client.Variables{Others: client.Confirmed},
}
