package known

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

var claudePluginDialect = client.Dialect{
	Shape: client.Confirmed, Observed: true,
	Write:   client.Types{Stdio: "stdio", HTTP: "http", SSE: "sse"},
	Accepts: claudeTypes, NeedsType: client.RemoteEntries,
	OtherOff: client.Confirmed, OffHint: "switch the plugin off with /plugin in Claude Code",
	Variables: client.Variables{Expands: client.Braces | client.Defaulted | client.Input, Others: client.Confirmed},
	Extend:    readClaudePlaceholder, Check: claudeSchema.check,
}

var (
	claudePluginFile     = client.Place{Scope: client.Plugin, Bare: true, Dialect: &claudePluginDialect}
	claudePluginManifest = client.Place{Scope: client.Plugin, Settings: true, Dialect: &claudePluginDialect}
)

func claudePlugins(site *client.Site, c *client.Client) []client.Source {
	var sources []client.Source
	for _, index := range site.Settings(c, "~/.claude/plugins/installed_plugins.json") {
		settings := claudeSettings(site, c)
		for _, plugin := range index.Root.Get("plugins").Members() {
			name, _, _ := strings.Cut(plugin.Key, "@")
			off := "the plugin is not in enabledPlugins"
			for _, file := range settings {
				if state := file.Root.Get("enabledPlugins", plugin.Key); state.IsTrue() {
					off = ""
				} else if state.IsFalse() {
					off = "the plugin is switched off in enabledPlugins"
				}
			}
			// The first format of the index held one installation, and no list.
			for _, installation := range append([]*document.Node{plugin.Value}, plugin.Value.Elements()...) {
				root := installation.Get("installPath").Scalar()
				if root == "" {
					continue
				}
				if !filepath.IsAbs(root) {
					root = filepath.Join(filepath.Dir(index.File), root)
				}
				if !site.MayRead(root) {
					continue
				}
				template := client.Source{
					Prefix: "plugin:" + name + ":", Off: off,
					Provided: map[string]string{
						"CLAUDE_PLUGIN_ROOT": root,
						"CLAUDE_PLUGIN_DATA": filepath.Join(filepath.Dir(index.File), "data", strings.ReplaceAll(plugin.Key, "@", "-")),
					},
				}
				sources = append(sources, pluginSources(site, c, template, root, ".claude-plugin", &claudePluginFile, &claudePluginManifest)...)
			}
		}
	}
	return sources
}

// pluginSources lists a plugin's .mcp.json, its manifest, and any further files that the manifest names.
func pluginSources(site *client.Site, c *client.Client, template client.Source, root, manifestDir string, file, manifest *client.Place) []client.Source {
	at := func(place *client.Place, name string) client.Source {
		source := template
		source.Place, source.File = place, filepath.Join(root, name)
		return source
	}
	sources := []client.Source{at(file, ".mcp.json"), at(manifest, filepath.Join(manifestDir, "plugin.json"))}
	named := site.ReadSettings(c, manifest, sources[1].File).Get("mcpServers")
	for _, name := range append(named.Strings(), named.Scalar()) {
		if filepath.IsLocal(name) {
			sources = append(sources, at(file, name))
		}
	}
	return sources
}

// recogniseClaudePlugin tells a plugin's own .mcp.json from a project's, which follows stricter rules.
func recogniseClaudePlugin(site *client.Site, source *client.Source, root *document.Node) {
	dir := filepath.Dir(source.File)
	switch filepath.Base(source.File) {
	case "plugin.json":
		dir = filepath.Dir(dir)
	case ".mcp.json":
		_, err := os.Lstat(filepath.Join(dir, ".claude-plugin"))
		route, hasServers := client.Shape(root)
		bareByName := site.Extent == client.NamedFiles && hasServers && len(route) == 0
		if err != nil && !bareByName && !mentions(root, "${CLAUDE_PLUGIN_") {
			return
		}
		if source.Scope != client.Plugin {
			place := claudePluginFile
			place.Path = source.Path
			source.Place = &place
		}
	default:
		return
	}
	if source.Provided == nil {
		source.Provided = map[string]string{"CLAUDE_PLUGIN_ROOT": dir, "CLAUDE_PLUGIN_DATA": dir}
	}
}

func mentions(node *document.Node, text string) bool {
	return strings.Contains(node.Scalar(), text) ||
		slices.ContainsFunc(node.Elements(), func(item *document.Node) bool { return mentions(item, text) }) ||
		slices.ContainsFunc(node.Members(), func(field document.Field) bool { return mentions(field.Value, text) })
}
