package edit

import (
	"fmt"
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/store"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// mostSnapshotEntries is the limit of a snapshot file, each of whose entries is verified.
const mostSnapshotEntries = 1000

// ReadSnapshot reads what "snapshot -o" wrote, whole or not at all.
func ReadSnapshot(m host.Machine, path string) (*report.Snapshot, error) {
	var snapshot report.Snapshot
	found, err := store.Load(m.Abs(path), "snapshot", 1, &snapshot)
	switch {
	case err != nil:
		return nil, err
	case !found:
		return nil, mistakef("there is no file %s", path)
	case snapshot.Entries == nil:
		return nil, fmt.Errorf("%s is damaged: it has no list of entries", path)
	case len(snapshot.Entries) > mostSnapshotEntries:
		return nil, fmt.Errorf("%s has more than %d entries", path, mostSnapshotEntries)
	}
	for i, entry := range snapshot.Entries {
		if lack := lackOf(entry); lack != "" {
			return nil, fmt.Errorf("%s is damaged: entry %d has no %s", path, i+1, lack)
		}
	}
	return &snapshot, nil
}

func lackOf(entry report.SnapshotEntry) string {
	transport := client.Transport(entry.Transport)
	switch {
	case entry.Name == "":
		return "name"
	case entry.Client == "":
		return "client"
	case !slices.Contains([]client.Scope{client.User, client.Project, client.Local}, client.Scope(entry.Scope)):
		return "scope that mcpvet knows"
	case !slices.Contains([]client.Transport{client.Stdio, client.HTTP, client.SSE, client.WebSocket}, transport):
		return "transport that mcpvet knows"
	case transport == client.Stdio && entry.Command == "":
		return "command"
	case transport != client.Stdio && entry.URL == "":
		return "URL"
	}
	return ""
}
