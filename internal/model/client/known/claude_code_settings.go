package known

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// claudeSettings lists the settings files from the weakest to the strongest.
func claudeSettings(site *client.Site, c *client.Client) []client.Settings {
	return site.Settings(c, "~/.claude/settings.json", "./.claude/settings.json", "./.claude/settings.local.json", "<system>/managed-settings.json")
}

func applyClaudeSettings(site *client.Site, c *client.Client, entries []*client.Entry) []client.Problem {
	settings := claudeSettings(site, c)
	projects := map[string]*document.Node{}
	var here *document.Node
	for _, state := range site.Settings(c, "~/.claude.json") {
		for _, project := range state.Root.Get("projects").Members() {
			projects[project.Key] = project.Value
			if site.IsThisProject(project.Key) {
				here = project.Value
			}
		}
	}
	for _, e := range entries {
		project, elsewhere := here, e.InOtherProject(site)
		if elsewhere {
			project = projects[e.Project]
		}
		e.Provide(c.ProjectVariable, cmp.Or(e.Project, site.Machine.Project))
		switchOffListed(e, project, "disabledMcpServers")
		if e.Scope == client.Project {
			switchOffListed(e, project, "disabledMcpjsonServers")
		}
		for _, file := range settings {
			if !file.InProject || !elsewhere {
				applyClaudeFile(e, file)
			}
		}
		offerClaudeSwitch(e)
	}
	applying := slices.DeleteFunc(slices.Clone(entries), func(e *client.Entry) bool { return e.InOtherProject(site) })
	for _, file := range settings {
		if file.InProject {
			applyPermissions(applying, file)
		} else {
			applyPermissions(entries, file)
		}
	}
	return shutOutByManagedFile(entries)
}

// offerClaudeSwitch knows none for a user-wide entry, which Claude Code switches off only project by project.
func offerClaudeSwitch(e *client.Entry) {
	name := document.NewString(e.Name)
	switch {
	case e.Scope == client.Local:
		e.OfferSwitch("", document.Append(document.Route{"projects", e.Project, "disabledMcpServers"}, name))
	case e.Scope == client.Project && e.Source.InProject() && e.Source.Depth == 0 && !e.Source.Optional:
		e.OfferSwitch(filepath.Join(e.Project, ".claude/settings.json"), document.Append(document.Route{"disabledMcpjsonServers"}, name))
	}
}

// An allow list there only skips the question, and hides nothing from the model.
var claudeDenyList = client.OutsideFilter{
	User: "~/.claude/settings.json", Project: "./.claude/settings.json", NeedsNames: true,
	Edits: func(settings *document.Node, server string, keep, hide []string) []document.Edit {
		route, prefix := document.Route{"permissions", "deny"}, permissionName(server)+"__"
		rules := settings.Get(route...).Elements()
		var edits []document.Edit
		for i, rule := range slices.Backward(rules) {
			if tool, ok := strings.CutPrefix(rule.Text, prefix); ok && slices.Contains(keep, tool) {
				edits = append(edits, document.Delete(route.To(strconv.Itoa(i))))
			}
		}
		for _, tool := range hide {
			if !slices.Contains(settings.Get(route...).Strings(), prefix+tool) {
				edits = append(edits, document.Append(route, document.NewString(prefix+tool)))
			}
		}
		return edits
	},
}

func applyClaudeFile(e *client.Entry, file client.Settings) {
	if !file.Governs(e) {
		return
	}
	if e.Scope == client.Project {
		switchOffListed(e, file.Root, "disabledMcpjsonServers")
	}
	for _, variable := range file.Root.Get("env").Members() {
		e.Provide(variable.Key, variable.Value.Scalar())
	}
	matches := func(item *document.Node) bool { return claudeListMatches(item, e) }
	if slices.ContainsFunc(file.Root.Get("deniedMcpServers").Elements(), matches) {
		e.Off = "listed in deniedMcpServers"
	}
	if allowed := file.Root.Get("allowedMcpServers"); allowed.Is(document.List) && !slices.ContainsFunc(allowed.Items, matches) {
		e.Off = "not listed in allowedMcpServers"
	}
}

func claudeListMatches(item *document.Node, e *client.Entry) bool {
	return item.Get("serverName").Scalar() == e.Name ||
		e.URL != "" && client.Match(item.Get("serverUrl").Scalar(), e.URL) ||
		e.Command != "" && slices.Equal(item.Get("serverCommand").Strings(), append([]string{e.Command}, e.Args...))
}

func shutOutByManagedFile(entries []*client.Entry) []client.Problem {
	isManaged := func(e *client.Entry) bool { return e.Scope == client.Managed }
	if !slices.ContainsFunc(entries, isManaged) {
		return nil
	}
	shutOut := slices.DeleteFunc(slices.Clone(entries), isManaged)
	for _, e := range shutOut {
		e.Off = "shut out by managed-mcp.json"
	}
	return client.IgnoreFiles(shutOut, "loads only the servers of managed-mcp.json, and none from here", "ask your administrator to add them there")
}

var claudeCodeTools = client.Tools{Loading: client.Deferred, FilterHint: "permissions.deny", Outside: &claudeDenyList}
