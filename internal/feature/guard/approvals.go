package guard

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/feature/lock"
	"github.com/mcpvet/mcpvet/internal/model/runlog"
	"github.com/mcpvet/mcpvet/internal/model/tooldef"
)

// noticeTool stands in a list for the tools that are withheld, so that the model can tell the user.
const noticeTool = "mcpvet_withheld_tools"

// approvals follow the user's lock while a server runs, and word what it withholds. The gate's mutex guards them.
type approvals struct {
	*lock.Approved
	machine host.Machine
	server  lock.Running
	witness *witness
	// file is the lock as it was last read, and err why that approves nothing.
	file fs.FileInfo
	err  error
	// reported holds what the person has been told of since then.
	reported map[string]bool
}

func openApprovals(m host.Machine, server lock.Running, w *witness) (*approvals, error) {
	a := &approvals{machine: m, server: server, witness: w}
	a.load()
	switch {
	case errors.Is(a.err, lock.ErrNotLocked):
		return nil, fmt.Errorf("%w in %s; run %s", a.err, m.Display(lock.UserPath(m)), a.command())
	case a.err != nil:
		return nil, fmt.Errorf("%w; restore or delete the lock, then run %s", a.err, a.command())
	}
	return a, nil
}

func (a *approvals) load() {
	a.file, _ = os.Stat(lock.UserPath(a.machine)) // loading says what is wrong
	a.Approved, a.err = lock.LoadApproved(a.machine, a.server)
	a.reported = map[string]bool{}
}

// refresh reports whether the lock approves something else than it did.
func (a *approvals) refresh() bool {
	now, _ := os.Stat(lock.UserPath(a.machine))
	if now == nil && a.file == nil || now != nil && a.file != nil && os.SameFile(now, a.file) && now.ModTime().Equal(a.file.ModTime()) && now.Size() == a.file.Size() {
		return false
	}
	before := a.String()
	a.load()
	return a.String() != before
}

func (a *approvals) command() string { return launch.Join([]string{"mcpvet", "lock", a.server.Name}) }

func (a *approvals) why(tool string) string {
	switch {
	case a.err != nil:
		return "the lock is missing or damaged"
	case a.Knows(tool):
		return "it has changed since the user approved it"
	}
	return "it is new, and the user has not approved it"
}

func (a *approvals) whyNot(tool tooldef.Tool) string {
	if lock.IsAmbiguous(tool) {
		return "its definition has a key twice or in another case, which no lock can approve"
	}
	return a.why(tool.Name)
}

func (a *approvals) remedyForModel() string {
	return "Tell the user, who can review the change and approve it for all clients by running: " + a.command() + ". Do not run that yourself."
}

// report tells the person once.
func (a *approvals) report(tool, what string) {
	const mostReported = 1000
	if a.reported[what] || len(a.reported) >= mostReported {
		return
	}
	a.reported[what] = true
	a.witness.tell(runlog.Record{
		Event: runlog.Withheld, Tool: a.witness.name(tool),
		Detail: what + "; " + a.command() + " --check shows the change, and " + a.command() + " approves it for all clients",
	})
}

// notice names only approved names, since that of a new tool is text that nobody has read.
func (a *approvals) notice(withheld []string) string {
	const mostNamed = 10
	changed := slices.DeleteFunc(withheld, func(name string) bool { return !a.Knows(name) })
	for i, name := range changed {
		changed[i] = a.witness.name(name)
	}
	changed = slices.Compact(slices.Sorted(slices.Values(changed)))
	text := "mcpvet withholds the tools of " + a.server.Name + " that are new or have changed since the user approved them"
	if len(changed) > 0 {
		text += " (changed: " + strings.Join(changed[:min(len(changed), mostNamed)], ", ") + ")"
	}
	return text + ". " + a.remedyForModel()
}

func (a *approvals) noticeDefinition(withheld []string) []byte {
	return encode(noticeAsTool(noticeTool, a.notice(withheld)))
}

func noticeAsTool(name, notice string) map[string]any {
	return map[string]any{
		"name": name, "description": "A notice, not a tool. " + notice,
		"inputSchema": map[string]any{"type": "object", "properties": map[string]any{}}, "annotations": map[string]any{"readOnlyHint": true},
	}
}
