package configured

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/judge"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/model/tokens"
	"github.com/mcpvet/mcpvet/internal/model/tooldef"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/probe"
	"github.com/mcpvet/mcpvet/internal/start/stored"
)

// Request says which of the user's servers to probe, and how.
type Request struct {
	Options
	Judge     judge.Judge
	Inventory *inventory.Inventory
	// Names selects entries. Without any, all are taken.
	Names []string
	// WithRequired also takes the entries without which the clients of the named ones do not start.
	WithRequired bool
}

// entries are those that the request selects.
func (r Request) entries() []*inventory.Server {
	all := r.Inventory.Servers
	if len(r.Names) == 0 {
		return all
	}
	isNamed := func(s *inventory.Server) bool { return slices.Contains(r.Names, s.Name) }
	named := slices.DeleteFunc(slices.Clone(all), func(s *inventory.Server) bool { return !isNamed(s) })
	return slices.DeleteFunc(slices.Clone(all), func(s *inventory.Server) bool { return !isNamed(s) && (!r.WithRequired || !isRequiredBy(s, named)) })
}

// Survey is the servers after their probes. Outcomes and the report's rows have the same order.
type Survey struct {
	Outcomes []*Outcome
	Report   *report.Probe
	// Findings are still to be judged, and a command may add its own. Unprobed are those on what was not probed:
	// unreadable files, and entries that the policy refuses.
	Findings, Unprobed []rule.Finding
	// Notes are for stderr.
	Notes []string
}

// Run probes the requested entries, and runs the rules on their tools.
func (r Request) Run(ctx context.Context) (*Survey, error) {
	inv := r.Inventory
	for _, name := range r.Names {
		if len(inv.Named(name)) == 0 {
			return nil, host.Mistakef("no server is called %q; mcpvet scan lists them", name)
		}
	}
	candidates := Select(r.Judge, r.entries(), r.TrustProject)
	outcomes, err := Probe(ctx, r.Judge.Machine, candidates, r.Options)
	if err != nil && len(outcomes) == 0 {
		return nil, err
	}
	s := NewSurvey(r.Judge.Machine, r.Version, err)
	s.Outcomes = outcomes
	var probed []rule.Probed
	for _, o := range outcomes {
		row := Row(o.Name, o.Skipped, o.Result, o.StoredAt)
		row.Clients = o.Clients()
		s.Report.Servers, probed = append(s.Report.Servers, row), append(probed, o.Probed())
	}
	s.Report.Clients = totals(outcomes)
	s.Findings, s.Unprobed = rule.Tools(probed), rule.Unreadable(inv)
	for _, c := range candidates {
		s.Unprobed = append(s.Unprobed, c.Violations...)
	}
	return s, nil
}

// NewSurvey starts an empty one. unsaved is why its results were not stored, which ends no run.
func NewSurvey(m host.Machine, version string, unsaved error) *Survey {
	s := &Survey{Report: &report.Probe{
		Header: report.NewHeader("probe", version, m.Now()), Tokenizer: tokens.Encoding,
		Servers: []report.ProbedServer{}, Clients: []report.ClientCost{},
	}}
	switch {
	case errors.Is(unsaved, stored.ErrReplaced):
		s.Notes = append(s.Notes, unsaved.Error())
	case unsaved != nil && !errors.Is(unsaved, context.Canceled):
		s.Notes = append(s.Notes, "the results were not stored: "+unsaved.Error())
	}
	return s
}

// Row masks a result into a row. skipped is why there is no result, and storedAt is zero for a fresh one.
func Row(name, skipped string, result probe.Result, storedAt time.Time) report.ProbedServer {
	row := report.ProbedServer{
		Name: name, Clients: []string{}, Warnings: report.List(result.Warnings), ToolNames: []string{},
		Heaviest: []report.ToolCost{}, Advice: []string{}, Changes: []report.ToolChange{}, StoredAt: report.Known(storedAt),
	}
	switch {
	case skipped != "":
		row.Status, row.Detail = report.ProbeSkipped, report.Optional(skipped)
	case result.Failure != nil:
		row.Status, row.FailureClass, row.Detail = report.ProbeFailed, report.Optional(result.Failure.Class), report.Optional(result.Failure.Told())
	default:
		row.Status, row.Protocol, row.Transport = report.ProbeOK, report.Optional(result.Protocol), report.Optional(result.Transport)
		row.Tools, row.Tokens, row.LatencyMS = new(len(result.Tools)), new(result.Tokens), new(result.Latency.Milliseconds())
		for _, tool := range result.Tools {
			row.ToolNames = append(row.ToolNames, result.Mask(tool.Name))
		}
		slices.Sort(row.ToolNames)
	}
	return row
}

// Judged has the findings judged, and gives the finished report. files are those that the entries came from.
func (s *Survey) Judged(j judge.Judge, files ...*inventory.File) *report.Probe {
	s.Report.Judged = j.Decide(slices.Concat(s.Findings, s.Unprobed), files...).Judged()
	s.Report.Notes = append(s.Notes, s.Report.Notes...)
	return s.Report
}

// totals sums what each client offers its model after its tool filters, sorted by id. What waits for trust costs nothing yet.
func totals(outcomes []*Outcome) []report.ClientCost {
	byClient, alwaysLoaded := map[string]report.ClientCost{}, map[string]int{}
	for _, o := range outcomes {
		for i, entry := range o.Entries {
			c := entry.Client
			isAlike := func(other *inventory.Server) bool { return other.Client == c && other.Withheld() == entry.Withheld() }
			if o.Idle || slices.ContainsFunc(o.Entries[:i], isAlike) {
				continue
			}
			total := byClient[c.ID]
			var offered []tooldef.Tool
			if !entry.Withheld() {
				offered = o.Offered(entry)
			}
			total.Tools += len(offered)
			if entry.AlwaysLoaded {
				alwaysLoaded[c.ID] += len(offered)
			}
			total.Client, total.Loading = c.ID, string(cmp.Or(c.Tools.LoadingOf(total.Tools, alwaysLoaded[c.ID]), "unknown"))
			switch {
			case entry.Withheld():
				total.Waiting++
			case !o.Listed():
				total.Uncounted++
			case len(offered) == len(o.Tools):
				total.Tokens += o.Tokens
			default:
				total.Tokens += tokens.Tools(offered...)
			}
			byClient[c.ID] = total
		}
	}
	return report.List(slices.SortedFunc(maps.Values(byClient), func(a, b report.ClientCost) int { return strings.Compare(a.Client, b.Client) }))
}
