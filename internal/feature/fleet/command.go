package fleet

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/feature/lock"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/configured"
	"github.com/mcpvet/mcpvet/internal/start/upstream"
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
	return DefaultPath(r.Judge.Machine)
}

// Load gives an empty registry, with no Path, where there is no file.
func (r Request) Load() (*Registry, error) {
	registry, err := Load(r.Path())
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
	header := report.NewHeader("audit", r.Version, r.Judge.Machine.Now())
	var tiers []Tier
	for _, tier := range r.Tiers {
		if !slices.Contains(TierNames(), tier) {
			return nil, nil, host.Mistakef("there is no tier %q; the tiers are %s", tier, strings.Join(TierNames(), ", "))
		}
		tiers = append(tiers, Tier(tier))
	}
	registry, err := r.Load()
	if err != nil || registry.Path == "" {
		return Report(header, "", nil, r.Judge.Decide(nil).Judged()), nil, err
	}
	entries, err := registry.Select(r.IDs, tiers)
	if err != nil {
		return nil, nil, host.Mistakef("%v", err)
	}
	results, judged, err := r.audit(ctx, r.candidates(), entries)
	return Report(header, registry.Path, results, judged), results, err
}

// Init audits the servers that the registry lacks, so that their entries start with the tools that an audit finds.
// Its notes are for the change that adds them, and its warnings for stderr.
func (r Request) Init(ctx context.Context) (results []Checkup, notes, warnings []string, err error) {
	registry, err := r.Load()
	if err != nil {
		return nil, nil, nil, err
	}
	candidates := r.candidates()
	drafts, notes := Drafts(registry, candidates)
	results, judged, err := r.audit(ctx, candidates, drafts)
	for _, result := range results {
		if result.Status != report.Healthy {
			notes = append(notes, secret.Mask(fmt.Sprintf("%s is %s: %s", result.Entry.ID, result.Status, result.Detail)))
		}
	}
	for _, f := range judged.Findings {
		notes = append(notes, fmt.Sprintf("%s has a %s finding, %s: %s", f.Server, f.Severity, f.Rule, f.Message))
	}
	switch {
	case len(drafts) > 0:
		notes = append(notes, "new entries are in the supporting tier; edit tier, and add secret_rotation_days and last_rotated where there are secrets")
	case len(candidates) == 0:
		notes = append(notes, "no client has a server to add; mcpvet scan shows where it looks")
	}
	return results, notes, judged.Notes, err
}

func (r Request) candidates() []configured.Candidate {
	return configured.Select(r.Judge, r.Inventory.Servers, r.TrustProject)
}

func (r Request) audit(ctx context.Context, candidates []configured.Candidate, entries []Entry) ([]Checkup, report.Judged, error) {
	m := r.Judge.Machine
	auditor := &Auditor{
		Machine: m, Candidates: candidates, RegistryFlag: r.File,
		Services:  upstream.New(m, upstream.Options{Version: r.Version, Timeout: r.Timeout}),
		Endpoints: upstream.New(m, upstream.Options{Version: r.Version, Timeout: HealthTimeout}),
	}
	survey := configured.NewSurvey(m, r.Version, nil)
	if !r.NoSpawn {
		auditor.Probe = func(ctx context.Context, names []string) ([]*configured.Outcome, error) {
			probed, err := r.probe(ctx, names)
			if err != nil {
				return nil, err
			}
			survey = probed
			return survey.Outcomes, nil
		}
	}
	results, err := auditor.Audit(ctx, entries)
	// Of what was not probed, only the fleet's own servers concern an audit.
	survey.Unprobed = nil
	for _, c := range candidates {
		if slices.ContainsFunc(results, func(result Checkup) bool { return slices.Contains(result.Configured, c.Entry.Label()) }) {
			survey.Unprobed = append(survey.Unprobed, c.Violations...)
		}
	}
	for _, unread := range rule.Unreadable(r.Inventory) {
		survey.Notes = append(survey.Notes, m.Display(unread.File)+" cannot be read, so its servers get no handshake; mcpvet scan says why")
	}
	return results, survey.Judged(r.Judge, r.Inventory.Files...).Judged, err
}

func (r Request) probe(ctx context.Context, names []string) (*configured.Survey, error) {
	m := &r.Judge.Machine
	// The address is a credential, and a server that inherits it may print it.
	m.Environ = slices.DeleteFunc(slices.Clone(m.Environ), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return strings.EqualFold(name, WebhookVariable)
	})
	r.Names = names
	survey, err := r.Request.Run(ctx)
	if err == nil {
		lock.NoteChanges(*m, survey)
	}
	return survey, err
}

// TierNames lists the tiers as users write them.
func TierNames() []string {
	var names []string
	for _, tier := range Tiers() {
		names = append(names, string(tier))
	}
	return names
}
