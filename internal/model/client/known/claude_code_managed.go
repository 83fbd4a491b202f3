package known

import (
	"os"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/model/client"
)

var claudeManagedFiles = []string{"<system>/managed-settings.json", "<system>/managed-settings.d/*.json"}

// With a larger managed file it does not start.
const claudeLargestSettings = 2 << 20

// applyClaudeLists unites the lists of all files, unless an administrator admits no allow list but their own.
func applyClaudeLists(site *client.Site, e *client.Entry, files []client.Settings) {
	lists := serverLists{machine: site.Machine, allowing: files, denying: files, fitsHost: claudeFitsHost}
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

// claudeFitsHost takes a name with a * and no port, or the scheme's usual one, for that name at any port.
func claudeFitsHost(pattern, address origin) bool {
	pattern, address = pattern.parsed(), address.parsed()
	anyPort := pattern.port == "" && strings.Contains(pattern.name, "*")
	return client.Match(pattern.name, address.name) && (anyPort || client.Match(pattern.port, address.port))
}

// compileClaudeLists writes a drop-in, which leaves the administrator's other settings alone.
func compileClaudeLists(c *client.Client, r *client.Roster) client.Lists {
	lists := compileItems(r, itemReader{clients: []*client.Client{c}, fitsHost: claudeFitsHost, exempt: client.Managed, largest: claudeLargestSettings})
	var more []string
	limits := itemLimits(r)
	if r.Closed {
		// Without this, a user's own allow list adds to ours.
		more = []string{`"allowManagedMcpServersOnly": true`}
		limits = append(limits, "An allow list in another of its managed files adds to this one.")
	}
	return client.Lists{
		Files: []client.ListFile{lists.file(c.System, "managed-settings.d/mcpvet.json", allowedKey, deniedKey, more...)},
		Stops: lists.stops, Unsure: hasVariableHost,
		Limits: append(limits, "Settings that come from the server or a device profile take the place of this file."),
	}
}
