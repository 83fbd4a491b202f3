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
	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/feature/lock"
	"github.com/mcpvet/mcpvet/internal/model/runlog"
	"github.com/mcpvet/mcpvet/internal/model/tooldef"
)

// noticeTool stands in a list for the tools that are withheld, so that the model can tell the user.
const noticeTool = "mcpvet_withheld_tools"

// approvals follow the locks while a server runs, and word what they withhold. The gate's mutex guards them.
type approvals struct {
	*lock.Approved
	machine host.Machine
	server  lock.Running
	witness *witness
	// files are the locks as they were last read, and err is why those approve nothing.
	files []fs.FileInfo
	err   error
	// reported holds what the person has been told of since then.
	reported map[string]bool
}

// openApprovals gives nil for a server that no lock holds, unless it asks for one.
func openApprovals(m host.Machine, server lock.Running, w *witness) (*approvals, error) {
	a := &approvals{machine: m, server: server, witness: w}
	a.load()
	switch {
	case errors.Is(a.err, lock.ErrTeamLock):
		return nil, host.Mistakef("%v", a.err)
	case errors.Is(a.err, lock.ErrNotLocked) && server.Unlocked:
		return nil, nil
	case errors.Is(a.err, lock.ErrNotLocked):
		return nil, fmt.Errorf("%w in %s; run %s", a.err, m.Display(lock.UserPath(m)), a.command())
	case a.err != nil:
		return nil, fmt.Errorf("%w; restore or delete the lock, then run %s", a.err, a.command())
	}
	return a, nil
}

func (a *approvals) load() {
	a.files = a.stat()
	a.Approved, a.err = lock.LoadApproved(a.machine, a.server)
	a.reported = map[string]bool{}
}

// stat has nil for a lock that is not there. Loading says what is wrong.
func (a *approvals) stat() (files []fs.FileInfo) {
	add := func(path string) {
		file, _ := os.Stat(path)
		files = append(files, file)
	}
	if !a.server.Unlocked {
		add(lock.UserPath(a.machine))
	}
	for _, p := range a.server.Policy {
		if path, _ := p.Lock(); path != "" {
			add(path)
		}
	}
	return files
}

// refresh reports whether the locks approve something else than they did.
func (a *approvals) refresh() bool {
	if slices.EqualFunc(a.files, a.stat(), func(was, now fs.FileInfo) bool {
		return now == nil && was == nil || now != nil && was != nil && os.SameFile(now, was) && now.ModTime().Equal(was.ModTime()) && now.Size() == was.Size()
	}) {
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
		return "it has changed since " + a.approver() + " approved it"
	}
	return "it is new, and " + a.approver() + " has not approved it"
}

func (a *approvals) approver() string {
	if a.Team() != nil {
		return "the policy's owner"
	}
	return "the user"
}

func (a *approvals) whyNot(tool tooldef.Tool) string {
	if lock.IsAmbiguous(tool) {
		return "its definition has a key twice or in another case, which no lock can approve"
	}
	return a.why(tool.Name)
}

func (a *approvals) remedyForModel() string {
	if a.Team() != nil {
		return "Tell the user: " + a.remedy() + ". Do not run that yourself."
	}
	return "Tell the user, who can review the change and approve it for all clients by running: " + a.command() + ". Do not run that yourself."
}

func (a *approvals) remedy() string {
	shows, team := a.command()+" --check shows the change", a.Team()
	if team == nil {
		return shows + ", and " + a.command() + " approves it for all clients"
	}
	return shows + ", and " + a.TeamRemedy(a.server.Name)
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
		Detail: what + "; " + a.remedy(),
	})
}

// notice names only approved names, since that of a new tool is text that nobody has read.
func (a *approvals) notice(withheld []string) string {
	const mostNamed = 10
	changed := slices.DeleteFunc(withheld, func(name string) bool { return !a.Knows(name) })
	for i, name := range changed {
		changed[i] = a.witness.name(name)
	}
	changed = lists.SortedSet(changed)
	text := "mcpvet withholds the tools of " + a.server.Name + " that are new or have changed since " + a.approver() + " approved them"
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
