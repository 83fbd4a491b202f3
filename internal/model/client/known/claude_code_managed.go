package known

import (
	"os"
	"slices"

	"github.com/mcpvet/mcpvet/internal/model/client"
)

var claudeManagedFiles = []string{"<system>/managed-settings.json", "<system>/managed-settings.d/*.json"}

// applyClaudeLists unites the lists of all files, unless an administrator admits no allow list but their own.
func applyClaudeLists(site *client.Site, e *client.Entry, files []client.Settings) {
	lists := serverLists{machine: site.Machine, allowing: files, denying: files, starPortIsOptional: true}
	managedOnly := false
	for _, file := range files {
		if only := file.Root.Get("allowManagedMcpServersOnly"); file.Managed && only != nil {
			managedOnly = only.IsTrue()
		}
	}
	if managedOnly {
		lists.allowing = slices.DeleteFunc(slices.Clone(files), func(file client.Settings) bool { return !file.Managed })
	}
	if e.Scope != client.Managed {
		lists.applyAllowed(e)
	}
	lists.applyDenied(e)
}

// shutOutByManagedFile turns off all other entries once managed-mcp.json is there, even if it holds no server.
func shutOutByManagedFile(site *client.Site, c *client.Client, entries []*client.Entry) []client.Problem {
	isManaged := func(e *client.Entry) bool { return e.Scope == client.Managed }
	exists := func(file string) bool {
		_, err := os.Stat(file)
		return err == nil
	}
	if !slices.ContainsFunc(entries, isManaged) && !slices.ContainsFunc(site.Paths(c, "<system>/managed-mcp.json"), exists) {
		return nil
	}
	shutOut := slices.DeleteFunc(slices.Clone(entries), isManaged)
	for _, e := range shutOut {
		e.Off, e.Step = "shut out by managed-mcp.json", "ask your administrator to add it to managed-mcp.json"
	}
	return client.IgnoreFiles(shutOut, "loads only the servers of managed-mcp.json, and none from here", "ask your administrator to add them there")
}
