package known

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

const codexRequirements = "<system>/requirements.toml"

// applyCodexRequirements turns off each server that an administrator's list lacks, by name and by what it runs.
func applyCodexRequirements(site *client.Site, c *client.Client, entries []*client.Entry) {
	for _, file := range site.Settings(c, codexRequirements) {
		list := file.Root.Get("mcp_servers")
		for _, e := range entries {
			// Plugins have a table of their own.
			if list == nil || e.Scope == client.Plugin {
				continue
			}
			switch identity := list.Get(e.Name, "identity"); {
			case identity == nil:
				e.Off = "not listed in requirements.toml"
				e.Step = stepIn(file, fmt.Sprintf("add [mcp_servers.%q] with its identity", e.Name))
			case !codexIdentityMatches(identity, completed(e, entries)):
				e.Off = "requirements.toml allows this name for another command or URL"
				e.Step = fmt.Sprintf("make the entry fit the identity under [mcp_servers.%q] in %s", e.Name, file.Shown)
			}
		}
	}
	shutDownIfMalformed(site, c, entries, codexRequirements)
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
