// Package scan is the one way from an inventory to a report: the rules, then the policy, then the baseline.
// Every command that shows or acts on a scan's findings goes through it, so that all of them agree.
package scan

import (
	"errors"
	"path/filepath"
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/judge/policy"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// Options shape a scan. The zero value applies the project's policy, if it has one.
type Options struct {
	// Version is mcpvet's, and Label names the machine.
	Version, Label string
	Policy         policy.Choice
	Baseline       Baseline
	// Catalog adds the catalog's rules.
	Catalog *catalog.Catalog
}

// Result is a finished scan.
type Result struct {
	Inventory *inventory.Inventory
	// Policy is nil where there is none.
	Policy *policy.Policy
	Report *report.Report
	// Findings are those of the report, with their entries and edits.
	Findings []rule.Finding
	// Notes are for stderr.
	Notes []string
}

// Run judges an inventory. Its only error is a *policy.Error.
func Run(inv *inventory.Inventory, options Options) (*Result, error) {
	p, err := policy.Open(inv.Machine, options.Policy)
	if err != nil {
		return nil, err
	}
	return finish(inv, p, []project{{inv, p, nil}}, options), nil
}

// Tree judges every project in and below the machine's own. Unless the options choose a policy, each has the nearest.
// A mistake in a policy further down is a finding, so that one checkout cannot keep the others from being reported.
func Tree(m host.Machine, clients []string, options Options) (*Result, error) {
	top, err := policy.Open(m, options.Policy)
	if err != nil {
		return nil, err
	}
	whole := &inventory.Inventory{Machine: m}
	var projects []project
	for _, inv := range inventory.LoadTree(m, clients) {
		whole.Files, whole.Servers = append(whole.Files, inv.Files...), append(whole.Servers, inv.Servers...)
		next := project{Inventory: inv, policy: top}
		if _, below := host.Within(m.Project, inv.Machine.Project); below && options.Policy == (policy.Choice{}) {
			if own, err := policy.Nearest(m, inv.Machine.Project, m.Project); !errors.As(err, &next.broken) && own != nil {
				next.policy = own
			}
		}
		projects = append(projects, next)
	}
	return finish(whole, top, projects, options), nil
}

// A project is an inventory with the policy that governs it.
type project struct {
	*inventory.Inventory
	policy *policy.Policy
	broken *policy.Error
}

func (p project) findings(db *catalog.Catalog) []rule.Finding {
	findings := rule.Scan(p.Inventory)
	if db != nil {
		findings = append(findings, rule.AgainstCatalog(p.Inventory, db)...)
	}
	for _, s := range p.Servers {
		// A checkout has no say over what you run in other projects.
		if p.policy == nil || s.Elsewhere && !p.policy.Named {
			continue
		}
		loaded := s.Merged()
		subject := policy.Server{URL: loaded.URL}
		if loaded.Transport == client.Stdio {
			subject = policy.Server{Command: loaded.Command, Args: loaded.Args}
		}
		for _, f := range p.policy.Judge(subject) {
			f.Server, f.Message = s, loaded.Mask(f.Message)
			findings = append(findings, rule.PolicyViolation.Complete(f))
		}
	}
	return findings
}

func finish(whole *inventory.Inventory, top *policy.Policy, projects []project, options Options) *Result {
	var all []rule.Finding
	var policies []string
	if top != nil {
		policies = append(policies, top.File)
	}
	governing, files := map[string]*policy.Policy{}, map[string]*inventory.File{}
	below := map[string]bool{}
	for _, p := range projects {
		all = append(all, p.findings(options.Catalog)...)
		for _, file := range p.Files {
			governing[file.File], files[file.File] = p.policy, file
			below[file.File] = p.Machine.Project != whole.Machine.Project
		}
		if p.policy != nil {
			policies = append(policies, p.policy.File)
		}
		if broken := p.broken; broken != nil && !slices.ContainsFunc(all, func(f rule.Finding) bool { return f.File == broken.File }) {
			all = append(all, rule.ByID("unreadable-config").Complete(rule.Finding{
				File: broken.File, Project: filepath.Dir(broken.File), Pos: broken.Pos,
				Message: broken.Cause, Remedy: "correct the policy; until then it is not applied",
			}))
		}
	}
	rule.Sort(all)
	// Fingerprints are made before anything is hidden, so that hiding one finding renames no other.
	r := Build(options.Version, whole, all)
	r.Label(secret.Mask(options.Label))
	slices.Sort(policies)
	r.Policies = report.List(slices.Compact(policies))

	result := &Result{Inventory: whole, Policy: top, Report: r}
	sieve, rows := Sieve{Report: r, Baseline: options.Baseline}, r.Findings
	r.Findings = rows[:0]
	for i, f := range all {
		p, known := governing[f.File]
		if !known {
			p = top
		}
		// In a tree, mcpvet fix reaches only the project at the top.
		rows[i].Fixable = rows[i].Fixable && !below[f.File]
		if sieve.Keep(&rows[i], p, locate(whole.Machine, p, f, files)) {
			f.Severity = rows[i].Severity
			result.Findings, r.Findings = append(result.Findings, f), append(r.Findings, rows[i])
		}
	}
	rule.Sort(result.Findings)
	report.SortFindings(r.Findings)
	result.Notes = sieve.Notes
	return result
}

// locate says where a finding lies, as its policy sees it.
func locate(m host.Machine, p *policy.Policy, f rule.Finding, files map[string]*inventory.File) policy.Finding {
	if p == nil {
		return policy.Finding{}
	}
	root := m.Project
	if !p.Named {
		root = filepath.Dir(p.File)
	}
	cameWithPolicy := func(file *inventory.File) bool {
		if file == nil || file.AtHome || file.Project == "" || file.Project == m.Home {
			return false
		}
		_, inside := host.Within(root, file.File)
		return inside
	}
	inCheckout := cameWithPolicy(files[f.File]) && (f.Server == nil || cameWithPolicy(f.Server.File))
	for _, related := range f.Related {
		inCheckout = inCheckout && cameWithPolicy(related.Server.File)
	}
	return policy.Finding{File: host.Portable(root, m.Home, f.File), InCheckout: inCheckout, Off: f.Server != nil && !f.Server.Enabled()}
}
