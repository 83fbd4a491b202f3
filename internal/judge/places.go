package judge

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/judge/policy"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// places knows whose each file is.
type places struct {
	machine host.Machine
	// own holds the user's files, and withFound those that came with the policy that was found.
	own, withFound map[string]bool
}

func (j Judge) placesOf(files []*inventory.File) places {
	m, found := j.Machine, j.Policy.Of(policy.Found)
	known := places{machine: m, own: map[string]bool{}, withFound: map[string]bool{}}
	for _, file := range files {
		isOwn := file.AtHome || cmp.Or(file.Project, m.Home) == m.Home
		known.own[file.File] = file.AtHome || isOwn && !file.Named
		if found != nil {
			inside := host.Holds(filepath.Dir(found.File), file.File)
			known.withFound[file.File] = inside && !isOwn
		}
	}
	return known
}

// locate says where a finding lies, as that policy sees it.
func (known places) locate(p *policy.Policy, f rule.Finding) policy.Where {
	root := ""
	switch p.Origin {
	case policy.Found:
		root = filepath.Dir(p.File)
	case policy.Named, policy.Machine:
		root = known.machine.Project
	}
	where := policy.Where{File: host.Portable(root, known.machine.Home, f.File), Difference: f.Difference}
	where.InCheckout, where.InOwnFiles = known.withFound[f.File], known.own[f.File]
	if f.File == "" {
		// A policy may make an exception to its own lists for a target.
		where.InCheckout = f.Rule.Is(rule.Team)
	}
	where.Off = f.Server != nil && !f.Server.Enabled()
	for _, s := range involved(f) {
		where.InCheckout = where.InCheckout && known.withFound[s.File.File]
		where.InOwnFiles = where.InOwnFiles || known.own[s.File.File]
	}
	return where
}

func involved(f rule.Finding) []*inventory.Server {
	var servers []*inventory.Server
	if f.Server != nil {
		servers = append(servers, f.Server)
	}
	for _, related := range f.Related {
		servers = append(servers, related.Server)
	}
	return servers
}

// policyFor is the policy file in which a finding can be ignored, whether or not it exists yet.
func (j Judge) policyFor(f rule.Finding) string {
	named, found := j.Policy.Of(policy.Named), j.Policy.Of(policy.Found)
	isOwn := func(s *inventory.Server) bool { return !s.Checkout || s.Project == j.Machine.Home }
	switch {
	case named != nil:
		return named.File
	case slices.ContainsFunc(involved(f), isOwn):
		return policy.OwnFile(j.Machine)
	case found != nil:
		return found.File
	}
	return filepath.Join(cmp.Or(f.Project, j.Machine.Project), policy.FileName)
}
