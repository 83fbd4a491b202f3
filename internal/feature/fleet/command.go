package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/configured"
)

// WebhookVariable holds the address that alerts are posted to.
const WebhookVariable = "MCPVET_WEBHOOK_URL"

// Request says what to audit, and how the configured servers may be probed.
type Request struct {
	configured.Request
	// File is the fleet registry as the user named it, or "" for the usual one.
	File       string
	IDs, Tiers []string
}

// Path is where the fleet registry is.
func (r Request) Path() string {
	if r.File != "" {
		return r.Judge.Machine.Abs(r.File)
	}
	return filepath.Join(r.Judge.Machine.Home, ".claude", "mcp-registry.json")
}

// Load gives an empty registry, with no Path, where there is no file.
func (r Request) Load() (*Registry, error) {
	registry, err := readRegistry(document.Read, r.Path())
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return &Registry{}, nil
	case err != nil:
		return nil, fmt.Errorf("cannot read %s: %w", r.Judge.Machine.Display(r.Path()), err)
	}
	return registry, nil
}

// NoRegistry says that there is none, and how to build one.
func (r Request) NoRegistry() string {
	words := []string{"mcpvet", "audit", "--init"}
	if r.File != "" {
		words = append(words, "--registry", r.File)
	}
	return fmt.Sprintf("there is no registry at %s; to build one, run: %s", r.Judge.Machine.Display(r.Path()), launch.Join(words))
}

// Run audits the selected entries. The report names no registry where there is none.
func (r Request) Run(ctx context.Context) (*report.Audit, []Checkup, error) {
	a := &report.Audit{
		Header:  report.NewHeader("audit", r.Version, r.Judge.Machine.Now()),
		Servers: []report.AuditedServer{}, Alerts: []report.Alert{}, Judged: r.Judge.Decide(nil).Judged(),
	}
	for _, tier := range r.Tiers {
		if !slices.Contains(Tiers(), tier) {
			return nil, nil, host.Mistakef("there is no tier %q; the tiers are %s", tier, strings.Join(Tiers(), ", "))
		}
	}
	registry, err := r.Load()
	if err != nil || registry.Path == "" {
		return a, nil, err
	}
	entries, err := registry.Select(r.IDs, r.Tiers)
	if err != nil {
		return nil, nil, host.Mistakef("%v", err)
	}
	results, judged, err := r.audit(ctx, r.setups(registry), entries)
	a.Registry, a.Judged = report.Optional(registry.Path), judged
	for _, result := range results {
		a.Servers, a.Alerts = append(a.Servers, result.AuditedServer), append(a.Alerts, result.alerts()...)
	}
	slices.SortStableFunc(a.Alerts, func(x, y report.Alert) int {
		return cmp.Or(cmp.Compare(x.Priority, y.Priority), strings.Compare(x.ID, y.ID))
	})
	a.Summary = summarise(a.Servers)
	return a, results, err
}

func summarise(servers []report.AuditedServer) report.AuditSummary {
	s := report.AuditSummary{Total: len(servers)}
	counters := map[report.AuditStatus]*int{
		report.Healthy: &s.Healthy, report.Degraded: &s.Degraded, report.Unreachable: &s.Unreachable,
		report.SchemaError: &s.SchemaErrors, report.Unchecked: &s.Unchecked,
	}
	for _, server := range servers {
		*counters[server.Status]++
		if server.Drift.Changed() {
			s.Drift++
		}
		if server.Rotation != nil {
			s.RotationDue++
		}
	}
	return s
}

// Init audits the servers that the registry lacks, so that their entries start with the tools that an audit finds.
// Its notes are for the change that adds them, and its warnings for stderr.
func (r Request) Init(ctx context.Context, terms Terms) (results []Checkup, notes, warnings []string, err error) {
	registry, err := r.Load()
	if err != nil {
		return nil, nil, nil, err
	}
	setups := r.setups(registry)
	drafts, notes := registry.drafts(setups)
	named := slices.DeleteFunc(slices.Sorted(maps.Keys(terms)), func(id string) bool { return id == "" })
	if _, err := (&Registry{Entries: slices.Concat(registry.Entries, drafts)}).Select(named, nil); err != nil {
		return nil, nil, nil, host.Mistakef("%v", err)
	}
	results, judged, err := r.audit(ctx, setups, drafts)
	for _, result := range results {
		if result.Status != report.Healthy {
			notes = append(notes, secret.Mask(fmt.Sprintf("%s is %s: %s", result.Entry.ID, result.Status, result.Detail)))
		}
	}
	for _, f := range judged.Findings {
		notes = append(notes, fmt.Sprintf("%s has a %s finding, %s: %s", f.Server, f.Severity, f.Rule, f.Message))
	}
	switch {
	case len(drafts) == 0 && terms[""] != nil:
		notes = append(notes, "no server is new; to change one that is listed, name it, as in --tier ID=load-bearing")
	case len(setups) == 0:
		notes = append(notes, "no client has a server to add; mcpvet scan shows where it looks")
	}
	return results, notes, judged.Notes, err
}
