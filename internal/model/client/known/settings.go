package known

import (
	"fmt"
	"os"
	"slices"
	"strings"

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
