package known

import (
	"fmt"
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

const (
	copilotManagedFile = "managed-settings.json"
	// With a larger one it runs no server.
	copilotLargestSettings = 64 << 10
)

var copilotSystem = client.SystemFolders{
	Linux: "/etc/github-copilot", MacOS: "/Library/Application Support/GitHubCopilot", Windows: "%ProgramFiles%/GitHubCopilot",
}

// applyCopilotLists reads only the administrator's lists. One bad item in them turns every server off.
func applyCopilotLists(site *client.Site, c *client.Client, entries []*client.Entry) {
	managed := site.Settings(c, "<system>/"+copilotManagedFile)
	lists := serverLists{machine: site.Machine, allowing: managed, denying: managed, fitsHost: copilotFitsHost}
	for _, e := range entries {
		lists.applyAllowed(e)
		lists.applyDenied(e)
	}
	for _, file := range managed {
		off, change := copilotShutDown(file.Root)
		if off == "" {
			continue
		}
		for _, e := range entries {
			e.Off, e.Step = off, stepIn(file, change)
		}
	}
	shutDownIfMalformed(site, c, entries, "<system>/"+copilotManagedFile)
	shutDownIfLarger(entries, managed, copilotLargestSettings)
}

// copilotShutDown says why an administrator's file turns every server off, and what to change.
func copilotShutDown(settings *document.Node) (off, change string) {
	// Unlike Claude Code, it then runs no server of the user's, listed or not.
	if settings.Get("allowManagedMcpServersOnly").IsTrue() {
		return "shut out by allowManagedMcpServersOnly", "remove allowManagedMcpServersOnly"
	}
	for _, item := range slices.Concat(settings.Get(allowedKey).Elements(), settings.Get(deniedKey).Elements()) {
		if listItemKey(item) == "" || copilotRefusesWords(item.Get(byCommand).Strings()) != "" {
			return "an administrator's list has an invalid item", fmt.Sprintf("mend the item on line %d", item.Pos.Line)
		}
	}
	return "", ""
}

func copilotRefusesWords(words []string) string {
	if slices.Contains(words, "") {
		return "it has an empty argument, which would void the whole list"
	}
	return ""
}

// copilotFitsHost compares the port as it is written, so host:443 is not host.
func copilotFitsHost(pattern, address origin) bool {
	return client.Match(pattern.authority(), address.authority())
}

// copilotItems makes the lists that VS Code reads too.
func copilotItems(r *client.Roster) *itemLists {
	readers := []*client.Client{
		{ID: "copilot", Dialect: client.Dialect{Variables: copilotVariables}}, {ID: "vscode"},
	}
	return compileItems(r, itemReader{clients: readers, fitsHost: copilotFitsHost, refuses: copilotRefusesWords, largest: copilotLargestSettings})
}

func (l *itemLists) copilotFile() client.ListFile {
	return l.file(copilotSystem, copilotManagedFile, allowedKey, deniedKey)
}

func compileCopilotLists(_ *client.Client, r *client.Roster) client.Lists {
	lists := copilotItems(r)
	return client.Lists{
		Files: []client.ListFile{lists.copilotFile()}, Stops: lists.stops, Unsure: hasVariableHost,
		Limits: append(itemLimits(r), sharedFile(copilotManagedFile)),
	}
}
