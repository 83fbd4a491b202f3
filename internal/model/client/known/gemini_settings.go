package known

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

var geminiTools = client.Tools{Loading: client.Upfront, MaxCount: 512, CountEvidence: client.Reported, MaxName: 63}

func applyGeminiSettings(site *client.Site, c *client.Client, entries []*client.Entry) []client.Problem {
	settings := site.Settings(c, "<system>/system-defaults.json", "~/.gemini/settings.json", "./.gemini/settings.json", "<system>/settings.json")
	enablement := site.Settings(c, "~/.gemini/mcp-server-enablement.json")
	extensions := site.Settings(c, "~/.gemini/extensions/extension-enablement.json")
	distrusted := geminiDistrusts(site, c)
	for _, e := range entries {
		applyAllowedAndExcluded(e, settings)
		for _, file := range enablement {
			if file.Root.Get(e.Name, "enabled").IsFalse() || file.Root.Get(strings.ToLower(e.Name), "enabled").IsFalse() {
				e.Off = "switched off in mcp-server-enablement.json"
			}
		}
		if e.Scope == client.Plugin {
			applyGeminiExtension(site, e, extensions)
		}
		for _, file := range site.Paths(c, "~/.gemini/mcp-server-enablement.json") {
			if e.Scope == client.User {
				e.OfferSwitch(file, document.Set(document.Route{strings.ToLower(e.Name), "enabled"}, document.NewBool(false)))
			}
		}
		if e.Scope == client.Project {
			e.OfferSwitch("", document.Append(document.Route{"mcp", "excluded"}, document.NewString(e.Name)))
		}
		if distrusted {
			e.Waiting = "this folder is marked as untrusted"
		}
	}
	return nil
}

func applyAllowedAndExcluded(e *client.Entry, settings []client.Settings) {
	var allowed *document.Node
	for _, file := range append(settings[:len(settings):len(settings)], client.Settings{Root: e.Root}) {
		if !file.Governs(e) {
			continue
		}
		switchOffListed(e, file.Root, "mcp", "excluded")
		if list := file.Root.Get("mcp", "allowed"); len(list.Elements()) > 0 && (allowed == nil || file.File != "") {
			allowed = list
		}
	}
	if allowed != nil && !slices.Contains(allowed.Strings(), e.Name) {
		e.Off = "not listed in mcp.allowed"
	}
}

func applyGeminiExtension(site *client.Site, e *client.Entry, enablement []client.Settings) {
	e.Provide("extensionPath", filepath.Dir(e.Source.File))
	e.Provide("workspacePath", site.Machine.Project)
	e.Provide("/", string(filepath.Separator))
	e.Provide("pathSeparator", string(filepath.Separator))
	folder := filepath.ToSlash(site.Machine.Project) + "/"
	for _, file := range enablement {
		// The last rule that matches the folder decides, and "!" means off.
		for _, rule := range file.Root.Get(e.Root.Get("name").Scalar(), "overrides").Strings() {
			if pattern, off := strings.CutPrefix(rule, "!"); client.Match(pattern, folder) && off {
				e.Off = "the extension is switched off"
			} else if client.Match(pattern, folder) && e.Off == "the extension is switched off" {
				e.Off = ""
			}
		}
	}
}

func geminiDistrusts(site *client.Site, c *client.Client) bool {
	for _, file := range site.Settings(c, "~/.gemini/trustedFolders.json") {
		for _, folder := range file.Root.Members() {
			if folder.Value.Scalar() == "DO_NOT_TRUST" && site.IsThisProject(folder.Key) {
				return site.Machine.Getenv("GEMINI_CLI_TRUST_WORKSPACE") != "true"
			}
		}
	}
	return false
}
