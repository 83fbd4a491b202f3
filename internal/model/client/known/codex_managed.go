package known

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

const codexRequirements = "<system>/requirements.toml"

// applyCodexRequirements turns off each server that an administrator's list lacks, by name and by what it runs.
func applyCodexRequirements(site *client.Site, c *client.Client, entries []*client.Entry) {
	for _, file := range site.Settings(c, codexRequirements) {
		for _, e := range entries {
			list, table, limited := codexListFor(file.Root, e)
			if !limited {
				continue
			}
			switch identity := list.Get(e.Name, "identity"); {
			case identity == nil:
				e.Off = "not listed in requirements.toml"
				e.Step = stepIn(file, fmt.Sprintf("add [%s.%q] with its identity", table, e.Name))
			case !codexIdentityMatches(identity, completed(e, entries)):
				e.Off = "requirements.toml allows this name for another command or URL"
				e.Step = fmt.Sprintf("make the entry fit the identity under [%s.%q] in %s", table, e.Name, file.Shown)
			}
		}
	}
	shutDownIfMalformed(site, c, entries, codexRequirements)
}

// codexListFor finds the list that holds for an entry. Plugins have theirs apart: one of those limits every plugin,
// and so does an empty mcp_servers.
func codexListFor(requirements *document.Node, e *client.Entry) (list *document.Node, table string, limited bool) {
	list = requirements.Get("mcp_servers")
	if e.Scope != client.Plugin || list != nil && len(list.Members()) == 0 {
		return list, "mcp_servers", list != nil
	}
	plugins, id := requirements.Get("plugins"), codexPluginOf(e.Source.File)
	list = plugins.Get(id, "mcp_servers")
	hasList := func(plugin document.Field) bool { return len(plugin.Value.Get("mcp_servers").Members()) > 0 }
	return list, fmt.Sprintf("plugins.%q.mcp_servers", id), list != nil || slices.ContainsFunc(plugins.Members(), hasList)
}

// codexPluginOf gives PLUGIN@MARKET for a file in plugins/cache/MARKET/PLUGIN, on any system.
func codexPluginOf(file string) string {
	_, below, _ := strings.Cut(host.Slashed(file), "/plugins/cache/")
	market, below, _ := strings.Cut(below, "/")
	plugin, _, _ := strings.Cut(below, "/")
	return plugin + "@" + market
}

// completed gives an entry that only changes another the command or URL of that one.
func completed(e *client.Entry, entries []*client.Entry) *client.Entry {
	for _, base := range entries {
		if e.Transport == "" && base.Transport != "" && base.Name == e.Name {
			return e.Over(base)
		}
	}
	return e
}

// codexIdentityMatches compares an entry as it is written. A command given as a plain string admits any arguments.
func codexIdentityMatches(identity *document.Node, e *client.Entry) bool {
	command := identity.Get("command")
	switch {
	case e.Transport != client.Stdio:
		return codexValueMatches(identity.Get("url"), e.URL)
	case command.Is(document.Map):
		return command.Get("executable").Scalar() == e.Command && slices.EqualFunc(command.Get("args").Elements(), e.Args, codexValueMatches)
	}
	return command.Scalar() == e.Command
}

func codexValueMatches(matcher *document.Node, text string) bool {
	switch value := matcher.Get("value").Scalar(); matcher.Get("match").Scalar() {
	case "exact":
		return text == value
	case "prefix":
		return strings.HasPrefix(text, value)
	case "regex":
		whole, err := regexp.Compile("^(?:" + matcher.Get("expression").Scalar() + ")$")
		return err == nil && whole.MatchString(text)
	}
	return matcher.Is(document.String) && matcher.Text == text
}
