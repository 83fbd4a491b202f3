package known

import (
	"cmp"
	"slices"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// Qwen Code began as a fork of Gemini CLI. Source: the bundle of 0.24, and that as run.
var qwen = client.Client{
	ID: "qwen", Name: "Qwen Code", ProjectAlias: "workspacePath", InTerminal: true,
	Places: []client.Place{
		{Path: "~/.qwen/settings.json", Settings: true},
		// It resets a project's file that it cannot parse, and goes on.
		{Path: "./.qwen/settings.json", Settings: true, Rejects: &client.Rejects{TrailingComma: client.Confirmed, Effect: "loads no server from it"}},
		{Path: "<system>/settings.json", Settings: true},
		{Path: "<system>/system-defaults.json", Settings: true, Rank: -35},
		{Path: "~/.qwen/extensions/*/qwen-extension.json", Scope: client.Plugin, Settings: true, Rejects: &client.Rejects{}},
	},
	Moves: []client.Move{
		{Variable: "QWEN_HOME", From: "~/.qwen"},
		{Variable: "QWEN_CODE_SYSTEM_SETTINGS_PATH", From: "<system>/settings.json"},
		{Variable: "QWEN_CODE_SYSTEM_DEFAULTS_PATH", From: "<system>/system-defaults.json"},
	},
	System: client.SystemFolders{
		Linux: "/etc/qwen-code", MacOS: "/Library/Application Support/QwenCode", Windows: "%ProgramData%/qwen-code",
	},
	Dialect: client.Dialect{
		Shape:   client.Confirmed,
		URLKeys: []string{"httpUrl", "url"}, SSEKey: "url", Untyped: client.SSE,
		OtherOff: client.Confirmed, OffHint: "list it in mcp.excluded",
		AllowKey: "includeTools", DenyKey: "excludeTools", ApproveKeys: []string{"trust"},
		Variables: client.Variables{Expands: client.Braces | client.Bare, Others: client.Confirmed, BareAnywhere: true, Unset: client.StaysAsText},
		Extend:    chooseQwenTransport,
		Check: func(e *client.Entry) {
			startsAnyway(e, "args", `"args" is not a list, so the server does not get the arguments that were meant`)
		},
	},
	Rejects:      client.Rejects{TrailingComma: client.Confirmed, Effect: "will not start", Fatal: true},
	AfterInstall: client.Reminders{Project: `Qwen Code starts a project's server once you approve it`},
	Protocol: client.Protocol{
		Fallback: client.IfUntyped,
		Limit:    client.Limit{Default: 30 * time.Second, Keys: []client.LimitKey{{Name: "discoveryTimeoutMs", Unit: time.Millisecond}}},
	},
	Precedence: client.Confirmed,
	Toggles:    qwenToggles,
	Apply:      applyQwenSettings,
}

// chooseQwenTransport goes by the keys alone: "httpUrl" before "url", and either before a command.
func chooseQwenTransport(e *client.Entry) {
	httpURL, sseURL := e.Node.Get("httpUrl").Scalar(), e.Node.Get("url").Scalar()
	meantHTTP := e.Transport == client.HTTP
	if httpURL == "" && sseURL == "" {
		return
	}
	e.URL, e.Transport, e.Explicit = cmp.Or(httpURL, sseURL), client.HTTP, true
	if httpURL != "" {
		return
	}
	e.Transport = client.SSE
	if meantHTTP {
		e.Report("type", client.Problem{
			Fault: client.Unread, Message: `Qwen Code ignores the type, and takes a "url" for SSE`, Remedy: `rename "url" to "httpUrl"`,
			Edits: []document.Edit{document.Rename(e.Route.To("url"), "httpUrl")},
		})
	}
}

func applyQwenSettings(site *client.Site, c *client.Client, entries []*client.Entry) []client.Problem {
	settings := site.Settings(c, "<system>/system-defaults.json", "~/.qwen/settings.json", "./.qwen/settings.json", "<system>/settings.json")
	extensions := site.Settings(c, "~/.qwen/extensions/extension-enablement.json")
	approvals := site.Settings(c, "~/.qwen/mcpApprovals.json")
	for _, e := range entries {
		applyQwenLists(e, slices.Concat(settings, []client.Settings{{Root: e.Root}}))
		switch e.Scope {
		case client.Plugin:
			applyGeminiExtension(site, e, extensions)
		case client.Project:
			applyQwenApproval(site, e, approvals)
		}
	}
	return nil
}

func qwenToggles(site *client.Site, c *client.Client, e *client.Entry) []client.Toggle {
	if e.Source.Client != c || e.Scope == client.Plugin {
		return nil
	}
	return excludedIn(site, c, e, "~/.qwen/settings.json")
}

// applyQwenLists reads mcp.allowed and mcp.excluded, whose items are patterns. The files' lists add up.
func applyQwenLists(e *client.Entry, settings []client.Settings) {
	var allowed, excluded []string
	for _, file := range governing(settings, e) {
		allowed = append(allowed, file.Root.Get("mcp", "allowed").Strings()...)
		excluded = append(excluded, file.Root.Get("mcp", "excluded").Strings()...)
	}
	matches := func(pattern string) bool { return client.Match(pattern, e.Name) }
	switch {
	case slices.ContainsFunc(excluded, matches):
		e.Off, e.Step = "listed in mcp.excluded", "take it off that list"
	case len(allowed) > 0 && !slices.ContainsFunc(allowed, matches):
		e.Off, e.Step = "not listed in mcp.allowed", "add it to that list"
	}
}

func applyQwenApproval(site *client.Site, e *client.Entry, approvals []client.Settings) {
	if site.Extent != client.Everywhere {
		return
	}
	for _, file := range approvals {
		for _, project := range file.Root.Members() {
			if site.IsThisProject(project.Key) && project.Value.Get(e.Name, "status").Scalar() == "approved" {
				return
			}
		}
	}
	e.Waiting = "Qwen Code has no approval for it"
	e.Step = cmp.Or(e.Step, `approve it at the next start, or with "qwen mcp approve"`)
}
