package history

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/sqlite"
)

type opencodePart struct {
	Type   string `json:"type"`
	Tool   string `json:"tool"`
	CallID string `json:"callID"`
	State  struct {
		Status string `json:"status"`
		Output size   `json:"output"`
		Error  size   `json:"error"`
		Time   struct {
			Start moment `json:"start"`
			End   moment `json:"end"`
		} `json:"time"`
	} `json:"state"`
}

// Source: opencode 1.19 as run. Its other release channels have databases of their own.
func readOpencode(c *collector) {
	for _, path := range c.site.Paths(c.client, "~/.local/share/opencode/opencode*.db") {
		size := sizeOf(path) + sizeOf(path+"-wal")
		if !c.affords(size) {
			c.note(skipped, path)
			continue
		}
		c.spend(size)
		before := *c
		err := sqlite.Read(path, func(db *sqlite.DB) error {
			// An earlier try may have seen pages that did not belong together.
			c.sessions, c.calls = maps.Clone(before.sessions), slices.Clone(before.calls)
			c.places, c.mishaps = maps.Clone(before.places), maps.Clone(before.mishaps)
			return c.readOpencodeTables(db, path)
		})
		switch {
		case err == nil, errors.Is(err, fs.ErrNotExist):
		case errors.Is(err, sqlite.ErrBusy), errors.Is(err, sqlite.ErrDamaged), errors.Is(err, sqlite.ErrShape):
			c.unknown = err.Error()
		default:
			c.note(unreadable, path)
		}
	}
}

func sizeOf(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Size()
}

// readOpencodeTables keeps to these three. The same file has the user's logins.
func (c *collector) readOpencodeTables(db *sqlite.DB, path string) error {
	folders := map[string]string{}
	_, err := db.Rows("session", []string{"id", "directory"}, func(row []sqlite.Value) { folders[string(row[0].Bytes)] = string(row[1].Bytes) })
	if err != nil {
		return err
	}
	parents := map[string]string{}
	_, _ = db.Rows("session", []string{"id", "parent_id"}, func(row []sqlite.Value) { parents[string(row[0].Bytes)] = string(row[1].Bytes) }) // without the column there are no subagents
	withParts := map[string]bool{}
	tooLarge, err := db.Rows("part", []string{"session_id", "time_created", "data"}, func(row []sqlite.Value) {
		id, at, data := string(row[0].Bytes), fromMilliseconds(row[1].Int), row[2].Bytes
		withParts[id] = true
		if parents[id] == "" && !at.IsZero() {
			c.addSession(id, Session{folders[id], at, at})
		}
		var part opencodePart
		switch {
		case !bytes.Contains(data, []byte(`"tool"`)):
		case unmarshal(data, &part) != nil:
			c.note(brokenLine, path)
		case part.Type == "tool" && strings.Contains(part.Tool, "_"):
			c.add(path, record{
				Target: Target{Encoded: part.Tool, Project: folders[id]}, id: part.CallID,
				from: cmp.Or(part.State.Time.Start.Time, at), to: part.State.Time.End.Time,
				bytes: int(part.State.Output + part.State.Error), failed: part.State.Status == "error",
			})
		}
	})
	for range tooLarge {
		c.note(hugeLine, path)
	}
	if err != nil {
		return err
	}
	// A session that has its messages only in this newer table has calls that we do not see.
	hasNewer := false
	_, _ = db.Rows("session_message", []string{"session_id", "type"}, func(row []sqlite.Value) { // older files lack it
		hasNewer = hasNewer || !withParts[string(row[0].Bytes)] && string(row[1].Bytes) == "assistant"
	})
	if hasNewer {
		return sqlite.ErrShape
	}
	return nil
}

// isOpencodesOwn lists those of its tools that have an underscore, as each server's has.
func isOpencodesOwn(name string) bool {
	return slices.Contains([]string{
		"apply_patch", "plan_enter", "plan_exit", "lsp_diagnostics", "lsp_hover", "task_status", "repo_clone", "repo_overview",
		"list_mcp_resources", "list_mcp_resource_templates", "read_mcp_resource",
	}, name)
}
