package inventory

import (
	"math"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/client/known"
)

// identify works out whose file a named one is: from the given client, else its path, else its shape.
func identify(site *client.Site, file string, ids []string) client.Source {
	clients := known.Clients
	if len(ids) > 0 {
		clients = []*client.Client{known.ByID(ids[0])}
	}
	if source, found := byPath(site.Machine, clients, file); found {
		return source
	}
	source := client.Source{Place: &known.Generic.Places[0], Client: known.Generic, File: file}
	if len(ids) > 0 {
		source.Client, source.Place = clients[0], &client.Place{Keys: clients[0].Places[0].Keys, Dialect: clients[0].Places[0].Dialect}
	} else if doc, err := site.Open(&source); err == nil {
		source = byShape(source, doc)
	}
	if host.Holds(site.Machine.Project, file) && site.Machine.Project != site.Machine.Home {
		source.Place = new(*source.Place)
		source.Scope, source.Project = client.Project, site.Machine.Project
	}
	return source
}

func byPath(m host.Machine, clients []*client.Client, file string) (best client.Source, found bool) {
	bestScore := 0
	for _, c := range clients {
		for i := range c.Places {
			place := &c.Places[i]
			score, dir := fit(m, place, file)
			if score <= bestScore {
				continue
			}
			bestScore, best = score, client.Source{Place: place, Client: c, File: file}
			if place.InProject() {
				best.Project = dir
			} else {
				_, best.AtHome = host.Within(m.Home, dir)
				best.AtHome = best.AtHome && (dir == m.Home || !strings.HasPrefix(place.Path, "~/"))
			}
		}
	}
	return best, bestScore > 0
}

// fit scores how well a file's path ends like a place's, and gives the folder that the place would start from.
func fit(m host.Machine, place *client.Place, file string) (score int, dir string) {
	base, tail, _ := strings.Cut(place.Path, "/")
	if tail == "" || place.Shared {
		return 0, ""
	}
	steps := strings.Split(tail, "/")
	dir = file
	matched := 0
	for _, step := range slices.Backward(steps) {
		if ok, _ := path.Match(step, filepath.Base(dir)); !ok {
			break
		}
		matched, dir = matched+1, filepath.Dir(dir)
	}
	if matched < len(steps) || base == "<system>" {
		if matched > 0 && slices.Contains(distinctiveNames, steps[len(steps)-1]) {
			return 1, ""
		}
		return 0, ""
	}
	score = 4 * matched
	if (base == "~") == (dir == m.Home) {
		score++
	}
	return score, dir
}

// distinctiveNames are those of files whose name alone says whose they are.
var distinctiveNames = []string{
	"claude_desktop_config.json", "cline_mcp_settings.json", "gemini-extension.json", "managed-mcp.json", "mcp-config.json",
}

// byShape picks, among the clients that use the file's key, the one that finds least fault with it.
// A client of which we know little finds little fault, so it is chosen only where the others cannot read the section.
// Most clients use "mcpServers", so that key alone says nothing.
func byShape(generic client.Source, doc *document.Document) client.Source {
	route, found := client.Shape(doc.Root)
	isState := doc.Root.Get("projects").Is(document.Map) && doc.Syntax == document.JSON
	if isState {
		route = document.Route{"projects", "*", "mcpServers"}
	} else if !found || slices.Equal(route, document.Route{"mcpServers"}) && doc.Root.Get(route...).Is(document.Map) {
		return generic
	}
	best, fewest := generic, []int{math.MaxInt}
	for _, c := range known.Clients {
		for _, place := range c.Places {
			candidate := client.Source{Place: &client.Place{Keys: place.Keys, Dialect: place.Dialect}, Client: c, File: generic.File}
			usesKey := slices.ContainsFunc(candidate.Routes(), func(own document.Route) bool { return slices.Equal(own, route) })
			if !usesKey || document.SyntaxOf(place.Path) != doc.Syntax {
				continue
			}
			contents := client.Read(&candidate, doc)
			inEntries := 0
			for _, entry := range contents.Entries {
				inEntries += len(entry.Problems)
			}
			faults := []int{len(contents.Problems), int(client.Confirmed - candidate.Speaks().Shape), inEntries}
			if slices.Compare(faults, fewest) < 0 {
				best, fewest = candidate, faults
			}
		}
	}
	return best
}
