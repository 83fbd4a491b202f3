package known

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

var claudePluginDialect = client.Dialect{
	Shape: client.Confirmed, Observed: true,
	Write:   client.Types{Stdio: "stdio", HTTP: "http", SSE: "sse"},
	Accepts: claudeTypes, NeedsType: client.RemoteEntries,
	OtherOff: client.Confirmed, OffHint: "switch the plugin off with /plugin in Claude Code",
	Variables: client.Variables{Expands: client.Braces | client.Defaulted | client.Input, Others: client.Confirmed},
	Extend:    readClaudePlaceholder, Check: func(e *client.Entry) { claudeSchema().check(e) },
}

var (
	claudePluginFile     = client.Place{Scope: client.Plugin, Bare: true, Dialect: &claudePluginDialect}
	claudePluginManifest = client.Place{Scope: client.Plugin, Settings: true, Dialect: &claudePluginDialect}
)

// discoverClaudeFiles finds the files that lie in folders of their own.
func discoverClaudeFiles(site *client.Site, c *client.Client) []client.Source {
	return slices.Concat(claudePlugins(site, c), claudeSkillPlugins(site, c), claudeNestedAgents(site, c))
}

const claudeProjectSkills = "./.claude/skills/*"

func isProjectSkill(source *client.Source) bool { return source.Path == claudeProjectSkills }

// claudeSkillPlugins finds the plugins that need no installation: each folder of skills that has a manifest.
func claudeSkillPlugins(site *client.Site, c *client.Client) []client.Source {
	var sources []client.Source
	for _, folders := range []string{"~/.claude/skills/*", claudeProjectSkills} {
		file, manifest := claudePluginFile, claudePluginManifest
		file.Path, manifest.Path = folders, folders
		for _, root := range site.Paths(c, folders) {
			if strings.HasPrefix(filepath.Base(root), ".") {
				continue
			}
			about := site.ReadSettings(c, &manifest, filepath.Join(root, ".claude-plugin", "plugin.json"))
			if about == nil {
				continue
			}
			name := cmp.Or(about.Get("name").Scalar(), filepath.Base(root))
			template := claudePlugin(site, c, name+"@skills-dir", root, !about.Get("defaultEnabled").IsFalse(), file.InProject())
			if file.InProject() {
				template.Project = site.Machine.Project
			}
			sources = append(sources, pluginSources(site, c, template, root, ".claude-plugin", &file, &manifest)...)
		}
	}
	return sources
}

// claudeNestedAgents finds the agents in subfolders of each place for agents.
func claudeNestedAgents(site *client.Site, c *client.Client) []client.Source {
	var sources []client.Source
	for i := range c.Places {
		place := &c.Places[i]
		folder, isForAgents := strings.CutSuffix(place.Path, "/*.md")
		if !isForAgents {
			continue
		}
		template := client.Source{Place: place}
		if place.InProject() {
			template.Project = site.Machine.Project
		}
		for _, dir := range site.Paths(c, folder) {
			for _, template.File = range site.Below(dir) {
				if filepath.Ext(template.File) == ".md" && filepath.Dir(template.File) != dir {
					sources = append(sources, template)
				}
			}
		}
	}
	return sources
}

// claudePlugin is what the files of the plugin NAME@MARKETPLACE share. A checkout may switch any on, and only its own off.
func claudePlugin(site *client.Site, c *client.Client, id, root string, onByDefault, inProject bool) client.Source {
	name, _, _ := strings.Cut(id, "@")
	plugin := client.Source{Prefix: "plugin:" + name + ":", Provided: map[string]string{"CLAUDE_PLUGIN_ROOT": root, "CLAUDE_PLUGIN_DATA": root}}
	for _, data := range site.Paths(c, "~/.claude/plugins/data") {
		plugin.Provided["CLAUDE_PLUGIN_DATA"] = filepath.Join(data, strings.ReplaceAll(id, "@", "-"))
	}
	if !onByDefault {
		plugin.Off, plugin.Step = "the plugin is not in enabledPlugins", "run claude plugin enable "+launch.Join([]string{id})
	}
	for _, file := range claudeSettings(site, c) {
		switch state := file.Root.Get("enabledPlugins", id); {
		case state.IsTrue():
			plugin.Off, plugin.Step = "", ""
		case state.IsFalse() && (inProject || !file.InProject):
			plugin.Off = "the plugin is switched off in enabledPlugins"
			plugin.Step = stepIn(file, fmt.Sprintf("write %q: true under enabledPlugins", id))
		}
	}
	return plugin
}

func claudePlugins(site *client.Site, c *client.Client) []client.Source {
	var sources []client.Source
	for _, index := range site.Settings(c, "~/.claude/plugins/installed_plugins.json") {
		for _, plugin := range index.Root.Get("plugins").Members() {
			// The first format of the index held one installation, and no list.
			for _, installation := range append([]*document.Node{plugin.Value}, plugin.Value.Elements()...) {
				root := installation.Get("installPath").Scalar()
				if root == "" {
					continue
				}
				if !filepath.IsAbs(root) {
					root = filepath.Join(filepath.Dir(index.File), root)
				}
				if !site.Machine.MayRead(root) {
					continue
				}
				template := claudePlugin(site, c, plugin.Key, root, false, false)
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
		if err != nil && !bareByName && findText(root, "${CLAUDE_PLUGIN_", nil) == nil {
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
