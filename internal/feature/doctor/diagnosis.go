package doctor

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/judge"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/configured"
	"github.com/mcpvet/mcpvet/internal/start/probe"
)

const startIt = "run mcpvet doctor without --no-spawn"

// A patient is one entry with all that is known of it.
type patient struct {
	machine host.Machine
	judge   judge.Judge
	entry   *inventory.Server
	// findings are those that may keep it from working, on its file first.
	findings []rule.Finding
	// started has no Outcome for an entry that is a part of another.
	started start
}

func (p patient) diagnosis() report.Diagnosis {
	d, s := p.examine(), p.entry
	d.Name, d.Client, d.File, d.Line = s.Label(), s.Client.ID, s.File.File, report.Place(s.Pos.Line)
	return d
}

// examine goes the way that the client does, and stops at the first obstacle.
func (p patient) examine() report.Diagnosis {
	s, status := p.entry, p.entry.Status()
	switch status.State {
	case inventory.Off:
		if p.has(isHostile) {
			return verdict(report.Off, "it is switched off: "+status.Reason, "leave it off")
		}
		if against := p.judge.Over(s).AgainstEntry(s.SwitchedOn()); len(against) > 0 {
			return verdict(report.Off, "it is switched off: "+status.Reason, "leave it off, as "+judge.Told(against[0]))
		}
		return verdict(report.Off, "it is switched off: "+status.Reason, switchOn(p.machine, s))
	case inventory.Shadowed:
		winner := s.HiddenBy
		return verdict(report.Off, status.Reason, "to change what runs, edit "+p.where(winner.File.File, winner.Pos.Line))
	}
	// Nothing else matters while the client does not read the file.
	if s.Withheld() {
		return verdict(report.Fails, s.Waiting, s.NextStep())
	}
	if status.State != inventory.Loads {
		return p.blame(report.Fails, func(f rule.Finding) bool { return f.Rule.Is(rule.Breaks) || s.Ignored }, status.Reason)
	}
	d := p.afterLoading()
	if s.Waiting != "" && d.Status != report.Fails {
		d.Detail, d.Cause, d.Remedy = cmp.Or(d.Detail, d.Cause), report.Optional(s.Waiting), report.Optional(s.NextStep())
		if d.Status == report.Works && !s.LoadsUnasked {
			d.Status = report.Off
		}
	}
	return d
}

func (p patient) afterLoading() report.Diagnosis {
	o, showPolicy := p.started.Outcome, launch.Join([]string{"mcpvet", "policy", "show", p.entry.Label()})
	switch {
	case p.has(isHostile) && o != nil && o.Skipped != "":
		return p.tooDangerous()
	case p.has(breaks) && (o == nil || !o.Listed() || !o.StoredAt.IsZero()):
		return p.blame(report.Fails, breaks, "")
	case p.has(reportedlyBreaks) && o != nil && o.Skipped != "":
		return p.blame(report.Unknown, reportedlyBreaks, "")
	case p.entry.Elsewhere:
		return verdict(report.Unknown, "it belongs to another project", launch.Join([]string{"mcpvet", "doctor", "--project", p.entry.Project}))
	case o == nil:
		return verdict(report.Off, "it is a part of another entry of this name", "")
	case o.Skipped == configured.NoLaunch:
		return verdict(report.Unknown, "it has no command or URL: only its client knows how it starts", p.askClient())
	case o.Idle:
		return verdict(report.Off, o.Skipped, "")
	case o.Skipped == configured.Untrusted:
		return verdict(report.Unknown, "it comes with the project, so it was not started", "mcpvet doctor --trust-project")
	case o.Skipped == configured.NotStored:
		return verdict(report.Unknown, "the files show no fault, and it was not started", startIt)
	case o.Skipped != "" && p.isRefusedByGuard():
		return verdict(report.Fails, o.Skipped, showPolicy)
	case o.Skipped != "" && len(p.judge.AgainstEntry(p.entry)) > 0:
		return verdict(report.Unknown, o.Skipped, showPolicy)
	case o.Skipped != "":
		return verdict(report.Unknown, o.Skipped, "")
	case !o.StoredAt.IsZero():
		return p.fromStore()
	}
	switch v := o.Verdict(p.started.entry); {
	case v.Unsure:
		return verdict(report.Unknown, v.Failure.Detail, v.Failure.Remedy)
	case v.Failure != nil:
		return p.failure(v.Failure)
	}
	return p.listing()
}

// tooDangerous leaves the details to the finding. The client would start the entry, unless the guard stands in its way.
func (p patient) tooDangerous() report.Diagnosis {
	f := p.findings[slices.IndexFunc(p.findings, isHostile)]
	d := verdict(report.Unknown, "it was not started, because of "+f.Rule.ID+", but its client would start it", f.Remedy)
	if p.entry.Guard() != nil && f.Rule.Is(rule.Malware) {
		d = verdict(report.Fails, "the guard does not start it, because of "+f.Rule.ID, f.Remedy)
	}
	d.Fixable = f.Fixable()
	return d
}

// fromStore vouches for nothing: a server that worked then may fail now.
func (p patient) fromStore() report.Diagnosis {
	o := p.started
	then := "it listed " + tty.Count(len(o.Tools), "tool")
	if f := o.Verdict(o.entry).Failure; f != nil {
		then = "it failed: " + f.Detail
	}
	return verdict(report.Unknown, "it was not started; on "+o.StoredAt.Format(time.DateOnly)+" "+then, startIt)
}

func (p patient) failure(f *probe.Failure) report.Diagnosis {
	switch {
	case f.ClientOnly && f.Login != "":
		return verdict(report.Unknown, f.Detail+"; "+p.ownLoginUnseen(), cmp.Or(f.Remedy, p.askClient()))
	case f.ClientOnly:
		return verdict(report.Unknown, f.Detail, cmp.Or(f.Remedy, p.askClient()))
	case p.started.Displaced:
		return verdict(report.Unknown, "started outside the project, it failed: "+f.Detail, "mcpvet doctor --trust-project")
	case f.Remedy == "" && isOfTheEntrysMaking(f.Class) && p.has(anyFinding):
		d := p.blame(report.Fails, anyFinding, "")
		d.Detail = report.Optional(f.Detail)
		return d
	}
	if name := withheldVariable(p.machine, p.started.entry, f); name != "" {
		d := verdict(report.Fails, p.entry.Client.Name+" does not pass your "+name+" on to the server", passOn(p.entry, name))
		d.Detail = report.Optional(f.Detail)
		return d
	}
	if name := p.ungranted(f); name != "" {
		remedy := launch.Join([]string{"mcpvet", "secret", "grant", p.entry.Label()})
		d := verdict(report.Fails, "it has a stored secret, and so does not get your "+name+", which has changed since its grant", remedy)
		d.Detail = report.Optional(f.Detail)
		return d
	}
	return verdict(report.Fails, f.Detail, cmp.Or(f.Remedy, remedyFor(p.started.entry, f)))
}

func (p patient) listing() report.Diagnosis {
	entry, o := p.started.entry, p.started.Outcome
	offered := []string{}
	for _, tool := range o.Offered(entry) {
		offered = append(offered, o.Mask(tool.Name))
	}
	slices.Sort(offered)
	d := report.Diagnosis{Status: report.Works}
	widen := "change the client's tool filter"
	if len(o.Tools) > 0 {
		widen = "change " + entry.Mask(entry.SettingThatHides(o.Tools[0].Name))
	}
	switch withholding := p.withholding(len(offered)); {
	case withholding != nil && (withholding.Status != report.Works || !p.has(reportedlyBreaks)):
		d = *withholding
	case len(offered) == 0 && len(entry.Filter.Allow)+len(entry.Filter.Guard) > 0:
		d = verdict(report.Fails, "its tool filter admits none of the server's tools", widen+"; the server has, for one, "+o.Line(o.Tools[0].Name))
	case len(offered) == 0:
		d = verdict(report.Off, "its tool filter hides every tool", widen)
	case p.has(reportedlyBreaks):
		// The server is sound, and we have only reports of what its client makes of the entry.
		d = p.blame(report.Unknown, reportedlyBreaks, "")
	case o.LoggedIn && entry.Guard() == nil:
		d = verdict(report.Unknown, "it lists its tools with mcpvet's login; "+p.ownLoginUnseen(), p.askClient())
	}
	d.Tools = &offered
	return d
}

func breaks(f rule.Finding) bool           { return f.Rule.Is(rule.Breaks) && f.Severity > report.Low }
func reportedlyBreaks(f rule.Finding) bool { return f.Rule.Is(rule.Breaks) && f.Reported }
func isHostile(f rule.Finding) bool        { return f.Rule.Is(rule.Hostile) }
func anyFinding(rule.Finding) bool         { return true }

func (p patient) has(fits func(rule.Finding) bool) bool { return slices.ContainsFunc(p.findings, fits) }

// blame takes the cause from the worst finding that fits, and says where that is if it lies outside the entry.
func (p patient) blame(status report.Health, fits func(rule.Finding) bool, fallback string) report.Diagnosis {
	causes := slices.DeleteFunc(slices.Clone(p.findings), func(f rule.Finding) bool { return !fits(f) })
	if len(causes) == 0 {
		return verdict(status, fallback, "")
	}
	f := slices.MaxFunc(causes, func(a, b rule.Finding) int { return cmp.Compare(a.Severity, b.Severity) })
	d := verdict(status, f.Message, f.Remedy)
	d.Fixable = f.Fixable()
	switch {
	case f.Server == nil:
		d.Cause += report.Optional(" (" + p.where(f.File, f.Pos.Line) + ")")
	case f.Server != p.entry:
		d.Cause = report.Optional("in " + f.Name + " (" + p.where(f.File, f.Pos.Line) + "), " + f.Message)
	}
	return d
}

func (p patient) ownLoginUnseen() string {
	return p.entry.Client.Name + " needs a login of its own, which mcpvet cannot see"
}

func (p patient) askClient() string {
	return "see how " + p.entry.Client.Name + " itself shows the server"
}

func (p patient) where(file string, line int) string {
	return p.machine.Display(file) + ":" + strconv.Itoa(line)
}

func verdict(status report.Health, cause, remedy string) report.Diagnosis {
	return report.Diagnosis{Status: status, Cause: report.Optional(cause), Remedy: report.Optional(remedy)}
}
