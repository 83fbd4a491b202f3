package known

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

const geminiLongestName = 63

var geminiTools = client.Tools{Loading: client.Upfront, MaxCount: 512, CountEvidence: client.Reported, MaxName: geminiLongestName, Unhide: unhideInGemini}

func applyGeminiSettings(site *client.Site, c *client.Client, entries []*client.Entry) []client.Problem {
	settings := site.Settings(c, "<system>/system-defaults.json", "~/.gemini/settings.json", "./.gemini/settings.json", "<system>/settings.json")
	enablement := site.Settings(c, "~/.gemini/mcp-server-enablement.json")
	extensions := site.Settings(c, "~/.gemini/extensions/extension-enablement.json")
	policies := geminiPolicies(site, c)
	waiting, step := geminiDistrust(site, c, settings)
	for _, e := range entries {
		files := withOwnFile(settings, e)
		if e.Scope == client.Plugin {
			applyGeminiExtension(site, e, extensions)
		}
		for _, file := range enablement {
			if file.Root.Get(e.Name, "enabled").IsFalse() || file.Root.Get(strings.ToLower(e.Name), "enabled").IsFalse() {
				e.Off, e.Step = "switched off in mcp-server-enablement.json", "run gemini mcp enable "+launch.Join([]string{e.Name})
			}
		}
		applyGeminiLists(e, governing(files, e))
		applyGeminiToolRules(e, files, policies)
		provideGeminiDotEnv(site, c, e)
		e.Waiting, e.WaitsOnlyHere = waiting, waiting == geminiWillAsk && !e.Source.InProject()
		if e.Off == "" {
			e.Step = step
		}
	}
	return nil
}

func geminiToggles(site *client.Site, c *client.Client, e *client.Entry) []client.Toggle {
	var enablement []client.Toggle
	for _, file := range site.Paths(c, "~/.gemini/mcp-server-enablement.json") {
		route := document.Route{strings.ToLower(e.Name), "enabled"}
		enablement = append(enablement, client.Toggle{File: file, Route: route, Key: client.Enabled})
	}
	excluded := excludedIn(site, c, e, "~/.gemini/settings.json")
	switch e.Scope {
	case client.User:
		return append(enablement, excluded...)
	case client.Project:
		return append(excluded, enablement...)
	}
	return nil
}

// excludedIn gives mcp.excluded in the entry's own file, and then in the user's.
func excludedIn(site *client.Site, c *client.Client, e *client.Entry, userFile string) []client.Toggle {
	var toggles []client.Toggle
	for _, file := range slices.Compact(append([]string{e.Source.File}, site.Paths(c, userFile)...)) {
		toggles = append(toggles, client.Listing(file, e, "mcp", "excluded"))
	}
	return toggles
}

// applyGeminiLists adds up mcp.excluded, and intersects mcp.allowed. Where that leaves no name, every server runs.
func applyGeminiLists(e *client.Entry, files []client.Settings) {
	allowing := slices.DeleteFunc(slices.Clone(files), func(file client.Settings) bool { return !file.Root.Get("mcp", "allowed").Is(document.List) })
	// The administrator's list comes first. Its spelling must be exact, while the others may differ in case.
	if last := len(allowing) - 1; last > 0 && allowing[last].Managed {
		allowing = slices.Concat(allowing[last:], allowing[:last])
	}
	var allowed []string
	blamed := 0
	for i, file := range allowing {
		names := file.Root.Get("mcp", "allowed").Strings()
		if i == 0 {
			allowed = slices.Clone(names)
		}
		if slices.Contains(allowed, e.Name) {
			blamed = i
		}
		allowed = slices.DeleteFunc(allowed, func(name string) bool {
			return !slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(strings.TrimSpace(name), strings.TrimSpace(other)) })
		})
	}
	if len(allowed) > 0 && !slices.Contains(allowed, e.Name) {
		switchOffUnallowed(e, allowing[blamed])
	}
	for _, file := range files {
		switchOffListedIn(e, file, "mcp", "excluded")
	}
}

func applyGeminiExtension(site *client.Site, e *client.Entry, enablement []client.Settings) {
	e.Provide("extensionPath", filepath.Dir(e.Source.File))
	e.Provide("workspacePath", site.Machine.Project)
	e.Provide("/", string(filepath.Separator))
	e.Provide("pathSeparator", string(filepath.Separator))
	name, folder, off := e.Root.Get("name").Scalar(), filepath.ToSlash(site.Machine.Project)+"/", false
	for _, file := range enablement {
		// The last rule that matches the folder decides, and "!" means off.
		for _, rule := range file.Root.Get(name, "overrides").Strings() {
			if pattern, negated := strings.CutPrefix(rule, "!"); client.Match(pattern, folder) {
				off = negated
			}
		}
	}
	if off {
		e.Off, e.Step = "the extension is switched off", "run gemini extensions enable "+launch.Join([]string{name})
	}
}

// geminiDistrust says why Gemini CLI starts no server in this folder, not even the user's own, and what to do.
func geminiDistrust(site *client.Site, c *client.Client, settings []client.Settings) (reason, step string) {
	m, asks := site.Machine, true
	for _, file := range settings {
		if enabled := file.Root.Get("security", "folderTrust", "enabled"); enabled.Is(document.Bool) && !file.InProject {
			asks = enabled.IsTrue()
		}
	}
	const untrusted = "Gemini CLI starts no server in a folder that it does not trust"
	switch {
	case !site.CanTellTrust():
		return "", ""
	case m.Getenv("GEMINI_RESTRICTED_MODE") == "true":
		return untrusted, "unset GEMINI_RESTRICTED_MODE"
	case m.Getenv("GEMINI_CLI_TRUST_WORKSPACE") == "false":
		return untrusted, "unset GEMINI_CLI_TRUST_WORKSPACE"
	case m.Getenv("GEMINI_CLI_TRUST_WORKSPACE") == "true", !asks:
		return "", ""
	}
	list := "~/.gemini/trustedFolders.json"
	if m.PathVariable("GEMINI_CLI_TRUSTED_FOLDERS_PATH") != "" {
		list = "$GEMINI_CLI_TRUSTED_FOLDERS_PATH"
	}
	for _, file := range site.Settings(c, list) {
		switch geminiTrustRule(site, file.Root) {
		case "":
		case "TRUST_FOLDER", "TRUST_PARENT":
			return "", ""
		default:
			return untrusted, fmt.Sprintf(`if you trust this one, write %q: "TRUST_FOLDER" in %s`, m.Project, list)
		}
	}
	return geminiWillAsk, "if you trust it, run gemini here and accept its question"
}

const geminiWillAsk = "Gemini CLI starts no server in this folder until you trust it"

// geminiTrustRule is the longest rule that covers the project, or "".
func geminiTrustRule(site *client.Site, rules *document.Node) string {
	var longest document.Field
	for _, rule := range rules.Members() {
		folder := rule.Key
		if rule.Value.Scalar() == "TRUST_PARENT" {
			folder = filepath.Dir(filepath.Clean(folder))
		}
		if len(rule.Key) > len(longest.Key) && site.HoldsProject(folder) {
			longest = rule
		}
	}
	return longest.Value.Scalar()
}

// unhideInGemini leaves a bare name in tools.exclude, as that hides the tool of every server.
func unhideInGemini(settings *document.Node, server string, tools, others []string) []document.Edit {
	prefixOf := func(server string) string { return GeminiToolName(server, "") }
	return client.DeleteItems(settings.Get("tools"), document.Route{"tools"}, "exclude", func(name string) bool {
		covers := func(tool string) bool { return name == GeminiToolName(server, tool) || name == prefixOf(server)+"*" }
		return namesToolOf(name, server, others, prefixOf) && (tools == nil || slices.ContainsFunc(tools, covers))
	})
}
