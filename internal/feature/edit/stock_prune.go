package edit

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/model/client/known"
	"github.com/mcpvet/mcpvet/internal/model/disabled"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/model/snapshot"
	"github.com/mcpvet/mcpvet/internal/start/installed"
)

// PruneStore deletes the installed copies that no entry, and none of the spared launches, uses. It gives notes.
func PruneStore(ctx context.Context, m host.Machine, spared []launch.Launch) (notes []string) {
	if installed.IsEmpty(m) {
		return nil
	}
	used, err := guardedEverywhere(m)
	if err == nil {
		var saved []string
		saved, err = installed.Prune(ctx, m, append(used, spared...))
		for _, dir := range saved {
			notes = append(notes, "an installed copy that is no longer used held new or changed files, which are now in "+m.Display(dir))
		}
	}
	if err != nil {
		notes = append(notes, "unused copies may be left in the package store: "+oneLine(err))
	}
	return notes
}

// GuardedIn lists the command lines that go through "mcpvet run".
func GuardedIn(inv *inventory.Inventory) (launches []launch.Launch) {
	for _, s := range inv.Servers {
		if l := s.Merged().Launch; l.Has(launch.Guard) {
			launches = append(launches, l)
		}
	}
	return launches
}

// guardedEverywhere also reads each project and file that our own state knows of, whatever this command's folder and variables.
func guardedEverywhere(m host.Machine) ([]launch.Launch, error) {
	origins, err := knownOrigins(m)
	if err != nil {
		return nil, err
	}
	all := []*inventory.Inventory{inventory.Load(m, inventory.Options{})}
	var projects []string
	for _, s := range all[0].Servers {
		projects = append(projects, s.Project)
	}
	for _, origin := range origins {
		projects = append(projects, m.Unstored(origin.Project))
	}
	for _, project := range lists.SortedSet(projects) {
		if there, err := m.WithProject(project); err == nil && there.Project != m.Project {
			all = append(all, inventory.Load(there, inventory.Options{ProjectOnly: true}))
		}
	}
	for _, origin := range origins {
		path := m.Unstored(origin.File)
		if _, err := os.Stat(path); err == nil && !slices.ContainsFunc(all, func(inv *inventory.Inventory) bool { return hasFile(inv, path) }) {
			all = append(all, inventory.Load(m, inventory.Options{Files: []string{path}, Clients: []string{origin.Client}}))
		}
	}
	var launches []launch.Launch
	for _, inv := range all {
		if at := slices.IndexFunc(inv.Files, func(file *inventory.File) bool { return file.Err != nil }); at >= 0 {
			return nil, fmt.Errorf("%s cannot be read, and may need them", m.Display(inv.Files[at].File))
		}
		launches = append(launches, GuardedIn(inv)...)
	}
	return launches, nil
}

func hasFile(inv *inventory.Inventory, path string) bool {
	return slices.ContainsFunc(inv.Files, func(file *inventory.File) bool { return file.File == path })
}

// knownOrigins lists the files of the last snapshot, and the copies of parked entries.
func knownOrigins(m host.Machine) (origins []known.Origin, err error) {
	last, err := snapshot.Load(m)
	if err != nil {
		return nil, err
	}
	for _, entry := range last.Entries {
		origins = append(origins, entry.Origin)
	}
	ledger, err := disabled.Load(m)
	for _, parked := range ledger.Parked {
		parked.File = parked.CopyPath(m)
		origins = append(origins, parked.Origin)
	}
	return origins, err
}
