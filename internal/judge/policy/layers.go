package policy

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
)

// Layers are the policies in force, which add up. A later one has the last word on a severity, and the machine's come last.
type Layers []*Policy

// OwnFile is where the user's own policy lies, on every system.
func OwnFile(m host.Machine) string {
	return filepath.Join(m.ConfigDir(), "policy.toml")
}

// OpenLayers reads the machine's policies and the chosen ones. Every error is an *Error.
func OpenLayers(m host.Machine, choice Choice) (Layers, error) {
	var pointed pointer
	var err error
	if choice.Pointed {
		pointed, err = readPointer(m)
	}
	if err != nil {
		return nil, err
	}
	machine, err := machineLayers(m, choice, pointed.Machine)
	if err != nil {
		return nil, err
	}
	var files []string
	if choice.File == "" && !choice.None && !choice.WithoutOwn {
		files = append(files, OwnFile(m))
	}
	if filepath.IsAbs(pointed.File) && !slices.Contains(files, pointed.File) {
		files = append(files, pointed.File)
	}
	var layers Layers
	for _, file := range files {
		p, err := read(m, file)
		if err != nil {
			return nil, err
		}
		if p != nil && !machine.has(p) {
			p.Origin, layers = Own, append(layers, p)
		}
	}
	chosen, err := Open(m, choice)
	layers = append(layers, machine...).InProject(chosen)
	if layers.AdmitsProjects() {
		choice.File = ""
		chosen, err = Open(m, choice)
		layers = layers.InProject(chosen)
	}
	return layers, err
}

func (l Layers) has(p *Policy) bool {
	return slices.ContainsFunc(l, func(other *Policy) bool { return other.File == p.File })
}

// AdmitsProjects reports whether a named policy leaves each project's own in force.
func (l Layers) AdmitsProjects() bool {
	named := l.Of(Named)
	return named != nil && len(named.projectExceptions) > 0
}

// InProject puts a policy in place of the one that was found. Nil changes nothing.
func (l Layers) InProject(p *Policy) Layers {
	switch {
	case p == nil:
		return l
	case l.Vouched().has(p):
		return l.Vouched()
	}
	p.grantedBy = l.Of(Named)
	return append(Layers{p}, l.Vouched()...)
}

// Vouched leaves out the policy that was merely found.
func (l Layers) Vouched() Layers {
	return slices.DeleteFunc(slices.Clone(l), func(p *Policy) bool { return p.Origin == Found })
}

// AtStart leaves the layers that "mcpvet run" reads.
func (l Layers) AtStart() Layers {
	return slices.DeleteFunc(l.Vouched(), func(p *Policy) bool { return p.Origin == Named })
}

// OfMachine leaves the machine's layers.
func (l Layers) OfMachine() Layers {
	return slices.DeleteFunc(slices.Clone(l), func(p *Policy) bool { return p.Origin != Machine })
}

// Of is the layer of that origin, or nil.
func (l Layers) Of(origin Origin) *Policy {
	for _, p := range l {
		if p.Origin == origin {
			return p
		}
	}
	return nil
}

// Files lists the layers' files.
func (l Layers) Files() []string {
	var files []string
	for _, p := range l {
		files = append(files, p.File)
	}
	return files
}

// Judge gives each layer's violations apart, since an exception to one layer's lists is none to another's.
func (l Layers) Judge(s Subject) []rule.Finding {
	var findings []rule.Finding
	for _, p := range l {
		findings = append(findings, p.Judge(s)...)
	}
	return findings
}

// Budget is the tightest of the layers' budgets, or 0 for no limit.
func (l Layers) Budget() int {
	tightest := 0
	for _, p := range l {
		if p.budget > 0 {
			tightest = min(cmp.Or(tightest, p.budget), p.budget)
		}
	}
	return tightest
}
