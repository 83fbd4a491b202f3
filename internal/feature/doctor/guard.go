package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/feature/lock"
	"github.com/mcpvet/mcpvet/internal/model/grants"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/model/runlog"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/configured"
	"github.com/mcpvet/mcpvet/internal/start/probe"
)

// withholding is the diagnosis of a guarded server that lists tools which its client does not get, or nil.
func (p patient) withholding(offered int) *report.Diagnosis {
	entry, o := p.started.entry, p.started.Outcome
	var names []string
	for _, tool := range o.Withheld(entry) {
		names = append(names, o.Mask(tool.Name))
	}
	if len(names) == 0 {
		return nil
	}
	status := report.Works
	if offered == 0 {
		status = report.Fails
	}
	command := func(name string) string { return launch.Join([]string{"mcpvet", name, entry.Label()}) }
	cause := o.Line("the guard withholds " + tty.Count(len(names), "tool") + ", as new or changed since the lock: " + strings.Join(names, ", "))
	remedy := command("lock") + " shows and approves them; with --check it only shows them"
	approved, err := lock.ApprovedFor(p.judge, entry)
	switch {
	case approved.Team() != nil:
		remedy = command("lock") + " --check shows them, and " + approved.TeamRemedy(entry.Label())
	case errors.Is(err, lock.ErrTeamLock):
		cause, remedy = o.Line("the guard does not start it: "+err.Error()), "have the policy's owner restore that lock"
	case configured.StateOf(p.machine, entry).StateDir() != p.machine.StateDir() || cmp.Or(entry.Guard().Name, entry.Label()) != entry.Label():
		cause, remedy = cause+"; it follows the lock of another name or state folder", command("guard")
	case err != nil:
		cause = o.Line("the guard withholds every tool: " + err.Error())
	}
	return new(verdict(status, cause, remedy))
}

// isRefusedByGuard reports whether a policy that "mcpvet run" reads keeps the entry from starting in its client too.
func (p patient) isRefusedByGuard() bool {
	j := p.judge
	j.Policy = j.Policy.AtStart()
	return p.entry.Guard() != nil && len(j.AgainstEntry(p.entry)) > 0
}

// grant is nil for an entry without one. A start tells of one that is damaged.
func (p patient) grant() *grants.Grant {
	if len(p.entry.SecretKeys()) == 0 {
		return nil
	}
	all, _ := grants.LoadFor(configured.StateOf(p.machine, p.entry), grants.Wishes(p.entry))
	return grants.For(all, p.entry)
}

// ungranted finds a variable that a failure names, and that the shell has got or changed since the grant.
func (p patient) ungranted(f *probe.Failure) string {
	g := p.grant()
	if g == nil {
		return ""
	}
	_, withheld := g.Inherit(p.machine, grants.Variables(p.machine, p.machine.Environ))
	for _, name := range variablesIn(f.Detail) {
		if slices.Contains(withheld, name) {
			return name
		}
	}
	return ""
}

// detour tells of a server that works, but not on this project.
func (p patient) detour(ctx context.Context) (cause, remedy report.Optional) {
	g := p.grant()
	if g == nil {
		return "", ""
	}
	file := configured.Detour(ctx, p.machine, p.entry, *g)
	if file == "" {
		return "", ""
	}
	cause = report.Optional("it has a stored secret, so it starts in an empty folder: this project could steer it by " + file)
	return cause, report.Optional("if it needs this folder: " + launch.Join([]string{"mcpvet", "secret", "grant", p.entry.Label(), "--trust-project"}))
}

// lastRun quotes what ended the newest run of a server behind "mcpvet run", if that was a failure.
func (r *logReader) lastRun(s *inventory.Server) *report.LogQuote {
	guard := s.Merged().Guard()
	if guard == nil || s.Checkout || !r.inv.Live {
		return nil
	}
	m := configured.StateOf(r.inv.Machine, s.Merged())
	path := runlog.Path(m)
	if _, isRead := r.runs[path]; !isRead {
		records, err := runlog.Read(m)
		if err != nil {
			r.notes = append(r.notes, "the log "+m.Display(path)+" cannot be read: "+err.Error())
		}
		r.runs[path] = records
	}
	for _, record := range slices.Backward(r.runs[path]) {
		if record.Server != cmp.Or(guard.Name, s.Label()) {
			continue
		}
		text := record.Detail
		switch {
		case record.Event == runlog.Failure:
		case record.Event == runlog.Exit && record.Code != nil && *record.Code != 0 && !record.Stopped:
			text = strings.TrimSuffix(fmt.Sprintf("it exited with status %d: %s", *record.Code, text), ": ")
		case record.Event == runlog.Start:
			return nil
		default:
			continue
		}
		return &report.LogQuote{File: s.Mask(path), At: new(record.Time.Truncate(time.Second)), Text: r.mask(s, text), ByRun: true}
	}
	return nil
}
