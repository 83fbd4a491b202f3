// Package doctor says whether each entry works in its own client, and gives the one cause and its remedy.
// It learns nothing by itself: it puts in order what the inventory, the scan's rules and a probe already know.
package doctor

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/feature/lock"
	"github.com/mcpvet/mcpvet/internal/feature/scan"
	"github.com/mcpvet/mcpvet/internal/judge"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/configured"
)

// Run diagnoses the requested entries. It starts what cost would.
func Run(ctx context.Context, request configured.Request) (*report.Doctor, error) {
	request.Inventory, request.WithRequired = request.Inventory.ByReader(), true
	inv, m := request.Inventory, request.Judge.Machine
	request.Withholds = lock.Withholding(request.Judge)
	survey, err := request.Run(ctx)
	if err != nil {
		return nil, err
	}
	// A policy can hide a finding, but the cause remains.
	known := scan.Findings(inv, scan.Options{Judge: judge.Judge{Machine: m}}).Findings
	known = slices.DeleteFunc(known, func(f rule.Finding) bool { return !f.Rule.Is(rule.Breaks | rule.MayBreak | rule.Hostile) })
	onEntry := map[*inventory.Server][]rule.Finding{}
	onFile := map[string][]rule.Finding{}
	for _, f := range known {
		if f.Server != nil {
			onEntry[f.Server] = append(onEntry[f.Server], f)
		} else {
			onFile[f.File] = append(onFile[f.File], f)
		}
	}
	outcomes := outcomesByPlace(survey.Outcomes)
	document := &report.Doctor{Header: report.NewHeader("doctor", request.Version, m.Now()), Entries: []report.Diagnosis{}}
	files, logs := map[string]bool{}, newLogReader(inv)
	for _, s := range inv.Servers {
		if len(request.Names) > 0 && !slices.Contains(request.Names, s.Name) {
			continue
		}
		p := patient{machine: m, judge: request.Judge, entry: s, started: outcomes[placeOf(s)], findings: bearingOn(s, onEntry, onFile)}
		d := p.diagnosis()
		switch lastRun := logs.lastRun(s); {
		case d.Status == report.Fails || d.Status == report.Unknown:
			d.Log = cmp.Or(lastRun, logs.lastFailure(s))
		case d.Status == report.Works && lastRun != nil:
			d.Log, d.Cause = lastRun, cmp.Or(d.Cause, "it starts from here, but the last run for a client failed")
			d.Remedy = cmp.Or(d.Remedy, "restart the client; if it fails there again, mend what the log says")
		case d.Status == report.Works && d.Cause == "":
			d.Cause, d.Remedy = p.detour(ctx)
		}
		logs.noteRefusals(p, &d)
		document.Entries = append(document.Entries, d)
		survey.Findings, files[s.File.File] = append(survey.Findings, onEntry[s]...), true
	}
	for _, f := range known {
		switch {
		case f.Rule == &rule.UnreadableConfig:
			// The survey has the unreadable files already, but knows no snapshot.
			at := slices.IndexFunc(survey.Unprobed, func(other rule.Finding) bool { return other.Rule == f.Rule && other.File == f.File })
			if at >= 0 {
				survey.Unprobed[at].Remedy = f.Remedy
			}
		case f.Server == nil && (len(request.Names) == 0 || files[f.File]):
			survey.Findings = append(survey.Findings, f)
		}
	}
	slices.SortStableFunc(document.Entries, func(a, b report.Diagnosis) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.Client, b.Client), strings.Compare(a.File, b.File))
	})
	survey.Notes = append(survey.Notes, logs.notes...)
	document.Judged = survey.Judged(request.Judge, inv.Files...).Judged
	return document, nil
}

// bearingOn picks the findings that may say why an entry does not work.
func bearingOn(s *inventory.Server, onEntry map[*inventory.Server][]rule.Finding, onFile map[string][]rule.Finding) []rule.Finding {
	own := slices.Clone(onFile[s.File.File])
	sibling := slices.IndexFunc(s.File.Servers, func(other *inventory.Server) bool { return other.Causes(client.LosesFile) })
	switch state, culprit := s.Status().State, s.DroppedFor; {
	case state == inventory.Ignored:
		// A section's finding stands on its first entry.
		own = slices.DeleteFunc(own, func(f rule.Finding) bool { return f.Pos.Line > s.Pos.Line || !f.Rule.Is(rule.MayBreak) })
		return own[max(len(own)-1, 0):]
	case state == inventory.Dropped && sibling >= 0:
		return onEntry[s.File.Servers[sibling]]
	case state == inventory.Dropped && culprit != nil && culprit.Entry != nil:
		return onEntry[culprit.Entry]
	case state == inventory.Dropped && culprit != nil:
		return onFile[culprit.File.File]
	}
	return append(slices.DeleteFunc(own, func(f rule.Finding) bool { return !f.Rule.Is(rule.Breaks) }), onEntry[s]...)
}

// Failed reports whether an entry fails or is too dangerous to start, or a config cannot be read.
func Failed(document *report.Doctor) bool {
	isGrave := func(f report.Finding) bool {
		r := rule.ByID(f.Rule)
		return r == &rule.UnreadableConfig && f.Severity > report.Info || r.Is(rule.Hostile) && f.Severity >= report.High
	}
	return slices.ContainsFunc(document.Findings, isGrave) ||
		slices.ContainsFunc(document.Entries, func(d report.Diagnosis) bool { return d.Status == report.Fails })
}

// A place knows an entry again after it has been merged with those below it.
type place struct {
	file  *inventory.File
	route string
}

func placeOf(s *inventory.Server) place { return place{s.File, strings.Join(s.Route, "\x00")} }

// A start is an entry as it was probed, and what came of that.
type start struct {
	*configured.Outcome
	entry *inventory.Server
}

func outcomesByPlace(outcomes []*configured.Outcome) map[place]start {
	starts := map[place]start{}
	for _, o := range outcomes {
		for _, entry := range o.Entries {
			starts[placeOf(entry)] = start{o, entry}
		}
	}
	return starts
}
