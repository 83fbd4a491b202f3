package known

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// claudeSettings lists the settings files from the weakest to the strongest.
func claudeSettings(site *client.Site, c *client.Client) []client.Settings {
	own := site.Settings(c, "~/.claude/settings.json", "./.claude/settings.json", "./.claude/settings.local.json")
	return append(own, site.Settings(c, claudeManagedFiles...)...)
}

func applyClaudeSettings(site *client.Site, c *client.Client, entries []*client.Entry) []client.Problem {
	settings, state := claudeSettings(site, c), readClaudeState(site, c)
	outsideProject := slices.DeleteFunc(slices.Clone(settings), func(file client.Settings) bool { return file.InProject })
	for _, e := range entries {
		project, files := state.here, governing(settings, e)
		if e.InOtherProject(site) {
			project.Root, files = state.projects[e.Project], outsideProject
		}
		e.AlwaysLoaded = e.Node.Get("alwaysLoad").IsTrue()
		if e.Scope == client.Plugin {
			e.Provide(c.ProjectVariable, cmp.Or(e.Project, site.Machine.Project))
		}
		for _, file := range files {
			for _, variable := range file.Root.Get("env").Members() {
				e.Provide(variable.Key, variable.Value.Scalar())
			}
		}
		applyClaudeApproval(site, e, append(slices.Clip(files), project), state.trusted)
		switchOffListedIn(e, project, "disabledMcpServers")
		applyClaudeLists(site, e, files)
	}
	applying := slices.DeleteFunc(slices.Clone(entries), func(e *client.Entry) bool { return e.InOtherProject(site) })
	for _, file := range settings {
		if file.InProject {
			applyPermissions(applying, file)
		} else {
			applyPermissions(entries, file)
		}
	}
	shutDownIfMalformed(site, c, entries, claudeManagedFiles...)
	shutDownIfLarger(entries, settings, claudeLargestSettings)
	return shutOutByManagedFile(site, c, entries)
}

// claudeState is what ~/.claude.json remembers of projects.
type claudeState struct {
	projects map[string]*document.Node
	here     client.Settings
	// trusted is set where the user has accepted this folder, or one above it.
	trusted bool
}

func readClaudeState(site *client.Site, c *client.Client) claudeState {
	state := claudeState{projects: map[string]*document.Node{}}
	for _, file := range site.Settings(c, "~/.claude.json") {
		state.here.Shown = "the project's part of " + file.Shown
		for _, project := range file.Root.Get("projects").Members() {
			state.projects[project.Key] = project.Value
			if site.IsThisProject(project.Key) {
				state.here.Root = project.Value
			}
		}
	}
	state.trusted = claudeTrusts(site, state.projects)
	return state
}

func claudeTrusts(site *client.Site, projects map[string]*document.Node) bool {
	for folder, project := range projects {
		if project.Get("hasTrustDialogAccepted").IsTrue() && site.HoldsProject(folder) {
			return true
		}
	}
	return false
}

// applyClaudeApproval notes what Claude Code asks before it starts a server that came with the project.
func applyClaudeApproval(site *client.Site, e *client.Entry, files []client.Settings, trusted bool) {
	if isProjectSkill(e.Source) && site.CanTellTrust() && !trusted {
		e.Waiting = "Claude Code does not trust this folder yet"
		e.Step = cmp.Or(e.Step, "if you trust it, run claude there and accept its question about the folder")
	}
	if e.Scope != client.Project {
		return
	}
	approved := false
	for _, file := range files {
		if slices.Contains(file.Root.Get("disabledMcpjsonServers").Strings(), e.Name) {
			switchOffListedIn(e, file, "disabledMcpjsonServers")
			e.Waiting = "you have rejected this server of the project"
			return
		}
		approves := file.Root.Get("enableAllProjectMcpServers").IsTrue() || slices.Contains(file.Root.Get("enabledMcpjsonServers").Strings(), e.Name)
		// A checkout cannot approve itself.
		approved = approved || approves && (trusted || !file.InProject)
	}
	if approved || !site.CanTellTrust() || e.Source.Optional || e.Ignored || e.Off != "" {
		return
	}
	e.Waiting, e.LoadsUnasked = "Claude Code waits for you to approve this project's servers; only claude -p loads them unasked", true
	e.Step = "if you trust them, run claude in the project and approve them when it asks"
}

// claudeToggles has no switch of its own for a user-wide entry but the deny list, which goes by name in every project.
func claudeToggles(site *client.Site, c *client.Client, e *client.Entry) []client.Toggle {
	var inProject, denying []client.Toggle
	project := site.Machine.Project
	if e.Scope == client.Local {
		project = e.Project
	}
	for _, file := range site.Paths(c, "~/.claude.json") {
		toggle := client.Listing(file, e, "projects", project, "disabledMcpServers")
		toggle.Personal = e.Scope != client.Local
		inProject = append(inProject, toggle)
	}
	for _, file := range site.Paths(c, "~/.claude/settings.json") {
		item := document.NewMap(document.Field{Key: "serverName", Value: document.NewString(e.Name)})
		denying = append(denying, client.Toggle{File: file, Route: document.Route{"deniedMcpServers"}, Item: item, Personal: true})
	}
	switch {
	case e.Source.Optional || e.Scope == client.Plugin:
		return nil
	case e.Scope == client.User:
		return append(denying, inProject...)
	case e.Scope != client.Project:
		return append(inProject, denying...)
	}
	own := client.Listing(filepath.Join(project, ".claude/settings.local.json"), e, "disabledMcpjsonServers")
	shared := client.Listing(filepath.Join(project, ".claude/settings.json"), e, "disabledMcpjsonServers")
	own.Personal, shared.Personal = true, !e.Source.InProject() || e.Source.Depth > 0
	toggles := slices.Concat([]client.Toggle{own, shared}, inProject, denying)
	for _, toggle := range inProject {
		toggle.Route = document.Route{"projects", project, "disabledMcpjsonServers"}
		toggles = append(toggles, toggle)
	}
	return toggles
}

// An allow list there only skips the question, and hides nothing from the model.
var claudeDenyList = client.OutsideFilter{
	User: "~/.claude/settings.json", Project: "./.claude/settings.json", Local: "./.claude/settings.local.json",
	NeedsNames: func(string, []string) bool { return true },
	Edits: func(settings *document.Node, server string, keep, hide []string) []document.Edit {
		route, prefix := document.Route{"permissions", "deny"}, permissionName(server)+"__"
		kept, present := plainNames(prefix, keep), settings.Get(route...).Strings()
		edits := unhideInClaude(settings, server, keep, nil)
		for _, rule := range plainNames(prefix, hide) {
			if !slices.Contains(present, rule) && !slices.Contains(kept, rule) {
				edits = append(edits, document.Append(route, document.NewString(rule)))
			}
		}
		return edits
	},
}

func unhideInClaude(settings *document.Node, server string, tools, _ []string) []document.Edit {
	return client.DeleteItems(settings.Get("permissions"), document.Route{"permissions"}, "deny", func(rule string) bool {
		owner, pattern := splitPermission(rule)
		covers := func(tool string) bool { return client.Match(pattern, tool) }
		return owner == permissionName(server) && (tools == nil || slices.ContainsFunc(plainNames("", tools), covers))
	})
}

var claudeCodeTools = client.Tools{Loading: client.Deferred, FilterHint: "permissions.deny", Outside: &claudeDenyList, Unhide: unhideInClaude}
