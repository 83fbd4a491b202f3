package known

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// Source for an extension's manifest: modelcontextprotocol/mcpb (MANIFEST.md, shared/config.ts).
var claudeExtensionDialect = client.Dialect{
	BundledRuntime: true,
	Variables:      client.Variables{Expands: client.Braces | client.Input | client.Editor},
	// The app itself works out how to run an extension of the type "uv".
	Extend: func(e *client.Entry) { e.Partial = e.Node.Get("type").Scalar() == "uv" },
}

func claudeDesktopExtensions(site *client.Site, c *client.Client) []client.Source {
	var sources []client.Source
	for _, app := range []string{"<app>/Claude", "<app>/claude", claudeStoreFolder} {
		for _, index := range site.Settings(c, app+"/extensions-installations.json") {
			dir := filepath.Dir(index.File)
			for _, extension := range index.Root.Get("extensions").Members() {
				id := filepath.Base(extension.Key)
				route := document.Route{"extensions", extension.Key, "manifest", "server"}
				if server := index.Root.Get(route...); server.Get("mcp_config") != nil || server.Get("type").Scalar() != "uv" {
					route = route.To("mcp_config")
				}
				place := &client.Place{Scope: client.Plugin, Dialect: &claudeExtensionDialect, Keys: []document.Route{route}}
				source := client.Source{
					Place: place, File: index.File,
					Single: cmp.Or(extension.Value.Get("manifest", "name").Scalar(), extension.Key),
					Reshape: func(config *document.Node) *document.Node {
						return withOverrides(config, extensionPlatform(site.Machine, dir))
					},
					Provided: map[string]string{
						"__dirname": filepath.Join(dir, "Claude Extensions", id),
						"HOME":      site.Machine.Home,
						"DESKTOP":   filepath.Join(site.Machine.Home, "Desktop"),
						"DOCUMENTS": filepath.Join(site.Machine.Home, "Documents"),
						"DOWNLOADS": filepath.Join(site.Machine.Home, "Downloads"),
					},
				}
				if site.ReadSettings(c, place, filepath.Join(dir, "Claude Extensions Settings", id+".json")).Get("isEnabled").IsFalse() {
					source.Off, source.Step = "the extension is switched off", "switch it on under Extensions in Claude Desktop's settings"
				}
				sources = append(sources, source)
			}
		}
	}
	return sources
}

// extensionPlatform is a manifest's word for the system that an app's folder is from: a stand-in home may be from any.
func extensionPlatform(m host.Machine, dir string) string {
	switch filepath.Dir(dir) {
	case appDirOn(m, host.Linux):
		return "linux"
	case appDirOn(m, host.MacOS):
		return "darwin"
	}
	return "win32"
}

// withOverrides swaps a platform's command, args and env in. What they replace stays in the entry, as it may hold a secret.
func withOverrides(config *document.Node, platform string) *document.Node {
	overrides := config.Get("platform_overrides", platform)
	if !overrides.Is(document.Map) {
		return config
	}
	used, unused := document.NewMap(), document.NewMap()
	for _, field := range overrides.Fields {
		if slices.Contains([]string{"command", "args", "env"}, field.Key) && !field.Value.Is(document.Null) {
			used.Fields = append(used.Fields, field)
		}
	}
	for _, field := range config.Fields {
		switch {
		case field.Key == "platform_overrides":
			unused.Fields = append(unused.Fields, slices.DeleteFunc(slices.Clone(field.Value.Fields), func(f document.Field) bool { return f.Key == platform })...)
		case used.Get(field.Key) != nil:
			unused.Fields = append(unused.Fields, field)
		default:
			used.Fields = append(used.Fields, field)
		}
	}
	used.Pos, used.Fields = config.Pos, append(used.Fields, document.Field{Key: "platform_overrides", Value: unused})
	return used
}
