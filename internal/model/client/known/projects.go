package known

import (
	"errors"
	"io/fs"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// A projectList is where a client remembers the folders that it was used in: as the keys or the items at a route.
type projectList struct {
	client *client.Client
	path   string
	route  document.Route
}

func projectLists() []projectList {
	editor := func(c *client.Client, folder string) projectList {
		return projectList{c, "<app>/" + folder + "/User/globalStorage/storage.json", document.Route{"profileAssociations", "workspaces"}}
	}
	return []projectList{
		{&claudeCode, "~/.claude.json", document.Route{"projects"}},
		{&codex, "~/.codex/config.toml", document.Route{"projects"}},
		{&gemini, "~/.gemini/trustedFolders.json", nil},
		{&gemini, "~/.gemini/projects.json", document.Route{"projects"}},
		{&copilot, "~/.copilot/config.json", document.Route{"trustedFolders"}},
		{&copilot, "~/.copilot/config.json", document.Route{"trusted_folders"}},
		editor(&vscode, "Code"), editor(&vscode, "Code - Insiders"), editor(&vscode, "VSCodium"),
		editor(&cursor, "Cursor"), editor(&windsurf, "Windsurf"), editor(&kiro, "Kiro"), editor(&trae, "Trae"),
	}
}

// Projects lists the folders that these clients, or else all, name, whether or not they still exist, and the lists that cannot be read.
// The site has read the configs already, so none is parsed twice.
func Projects(site *client.Site, ids []string) (folders []string, unread map[string]error) {
	unread = map[string]error{}
	for _, list := range projectLists() {
		if len(ids) > 0 && !slices.Contains(ids, list.client.ID) {
			continue
		}
		for _, file := range site.Paths(list.client, list.path) {
			doc, err := site.Open(&client.Source{Place: &client.Place{}, Client: list.client, File: file})
			if errors.Is(err, fs.ErrNotExist) {
				continue
			}
			if err != nil {
				unread[file] = err
				continue
			}
			node := doc.Root.Get(list.route...)
			names := node.Strings()
			for _, member := range node.Members() {
				names = append(names, member.Key)
			}
			for _, name := range names {
				if folder := localFolder(site.Machine, name); folder != "" {
					folders = append(folders, folder)
				}
			}
		}
	}
	return lists.SortedSet(folders), unread
}

// localFolder reads a path or a file: URI. It gives "" for a folder on another machine, as looking there would connect to it.
func localFolder(m host.Machine, name string) string {
	if rest, isURI := strings.CutPrefix(name, "file:///"); isURI {
		name, _ = url.PathUnescape(rest)
		if m.OS != host.Windows && name != "" {
			name = "/" + name
		}
	}
	if !filepath.IsAbs(name) || m.OS == host.Windows && strings.HasPrefix(strings.ReplaceAll(name, `\`, "/"), "//") {
		return ""
	}
	return filepath.Clean(name)
}
