package known

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// switchOffListedIn turns an entry off if the list under keys names it.
func switchOffListedIn(e *client.Entry, file client.Settings, keys ...string) {
	if list := strings.Join(keys, "."); slices.Contains(file.Root.Get(keys...).Strings(), e.Name) {
		e.Off, e.Step = "listed in "+list, stepIn(file, fmt.Sprintf("remove %q from %s", e.Name, list))
	}
}

// stepIn words a change to a settings file, which may not be the user's to make.
func stepIn(file client.Settings, change string) string {
	if file.Managed {
		change = "ask your administrator to " + change
	}
	if file.Shown != "" {
		change += " in " + file.Shown
	}
	return change
}

// shutDownIfMalformed turns all entries off, for a client that will not run them without its administrator's files.
func shutDownIfMalformed(site *client.Site, c *client.Client, entries []*client.Entry, templates ...string) {
	file := site.Malformed(c, templates...)
	if file == "" {
		return
	}
	for _, e := range entries {
		e.Off, e.Step = "an administrator's file is malformed", "ask your administrator to mend "+site.Machine.Display(file)
	}
}

// shutDownIfLarger is for a client that takes a large file of its administrator's for a broken one.
func shutDownIfLarger(entries []*client.Entry, files []client.Settings, largest int) {
	for _, file := range files {
		if !file.Managed {
			continue
		}
		info, err := os.Stat(file.File)
		if err != nil || info.Size() <= int64(largest) {
			continue
		}
		for _, e := range entries {
			e.Off, e.Step = "an administrator's file is too large", stepIn(file, fmt.Sprintf("keep to %d KiB", largest>>10))
		}
	}
}

// withOwnFile adds the entry's file, where that was named and so is none of the usual ones.
func withOwnFile(settings []client.Settings, e *client.Entry) []client.Settings {
	if slices.ContainsFunc(settings, func(file client.Settings) bool { return file.Root == e.Root }) {
		return settings
	}
	return append(slices.Clip(settings), client.Settings{Root: e.Root})
}

// governing leaves out the files that have no say over the entry.
func governing(settings []client.Settings, e *client.Entry) []client.Settings {
	return slices.DeleteFunc(slices.Clone(settings), func(file client.Settings) bool { return !file.Governs(e) })
}

func switchOffUnallowed(e *client.Entry, file client.Settings) {
	e.Off, e.Step = "not listed in mcp.allowed", stepIn(file, fmt.Sprintf("add %q to mcp.allowed", e.Name))
}

// plainName puts _ for each character that is no ASCII letter or digit, no - and none of also.
func plainName(name, also string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || r >= '0' && r <= '9' || r < 0x80 && r|0x20 >= 'a' && r|0x20 <= 'z' || strings.ContainsRune(also, r) {
			return r
		}
		return '_'
	}, name)
}

// plainNames gives the names that a client makes of a server's tools.
func plainNames(prefix string, tools []string) []string {
	var names []string
	for _, tool := range tools {
		names = append(names, prefix+plainName(tool, ""))
	}
	return names
}

// addToolPattern reads a pattern for the names that a client gives to tools: prefix, and then the tool's plain name.
func addToolPattern(e *client.Entry, prefix, pattern string, match func(pattern, name string) bool, rule client.ToolRule) {
	fixed := pattern
	if wildcard := strings.IndexAny(pattern, "*?"); wildcard >= 0 {
		fixed = pattern[:min(wildcard, len(prefix))]
	}
	switch {
	case strings.HasSuffix(pattern, "*") && match(pattern, prefix):
		e.Filter.Add(rule)
	case strings.HasPrefix(pattern, prefix), fixed != pattern && strings.HasPrefix(prefix, fixed):
		rule.Covers = func(tool string) bool { return match(pattern, prefix+plainName(tool, "")) }
		e.Filter.Add(rule)
	}
}

// permissionName is how permission rules name a server. Its tools follow after two more underscores.
func permissionName(server string) string { return "mcp__" + plainName(server, "") }

// applyPermissions reads permissions.allow and permissions.deny, whose rules look like mcp__server__tool.
func applyPermissions(entries []*client.Entry, file client.Settings) {
	permissions := file.Root.Get("permissions")
	if permissions == nil {
		return
	}
	byName := map[string][]*client.Entry{}
	for _, e := range entries {
		byName[permissionName(e.Name)] = append(byName[permissionName(e.Name)], e)
	}
	hiding := client.ToolRule{Hides: true, Setting: "permissions.deny in " + file.Shown}
	for _, rule := range permissions.Get("deny").Strings() {
		server, tool := splitPermission(rule)
		concerned := byName[server]
		if rule == "*" || strings.Contains(server, "*") {
			concerned = entries
		} else {
			rule = server + "__" + tool
		}
		for _, e := range concerned {
			addToolPattern(e, permissionName(e.Name)+"__", rule, client.Match, hiding)
		}
	}
	for _, rule := range permissions.Get("allow").Elements() {
		// A wildcard for the server works only to deny or to ask.
		if server, tool := splitPermission(rule.Text); tool == "*" {
			for _, e := range byName[server] {
				approveAll(e, file, rule, client.Confirmed, "allow single tools instead, as "+server+"__TOOL")
			}
		}
	}
}

func splitPermission(rule string) (server, tool string) {
	name, isMCP := strings.CutPrefix(rule, "mcp__")
	if !isMCP {
		return "", ""
	}
	name, tool, _ = strings.Cut(name, "__")
	return "mcp__" + name, cmp.Or(tool, "*")
}

func approveAll(e *client.Entry, file client.Settings, rule *document.Node, evidence client.Evidence, remedy string) {
	e.Report(rule.Text, client.Problem{
		Fault: client.Approved, Evidence: evidence, File: file.File, Pos: rule.Pos, Remedy: remedy,
		Message: "with " + rule.Text + ", " + e.Source.Client.Verb(evidence, "runs every tool of this server unasked"),
	})
}

// namesToolOf reports whether a tool's full name is that server's, and not that of another with a longer name.
func namesToolOf(name, server string, others []string, prefixOf func(server string) string) bool {
	prefix := prefixOf(server)
	return strings.HasPrefix(name, prefix) && !slices.ContainsFunc(others, func(other string) bool {
		return len(prefixOf(other)) > len(prefix) && strings.HasPrefix(name, prefixOf(other))
	})
}
