package policy

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
)

// Layers are the policies in force, which add up. A later one has the last word on a severity.
type Layers []*Policy

// OwnFile is where the user's own policy lies, on every system.
func OwnFile(m host.Machine) string {
	return filepath.Join(m.Folder("XDG_CONFIG_HOME", ".config"), "mcpvet", "policy.toml")
}

// OpenLayers reads the chosen policies. Every error is an *Error.
func OpenLayers(m host.Machine, choice Choice) (Layers, error) {
	var own *Policy
	var err error
	if choice.File == "" && !choice.None && !choice.WithoutOwn {
		own, err = read(m, OwnFile(m))
	}
	if err != nil {
		return nil, err
	}
	var pointed *Policy
	if choice.Pointed {
		pointed, err = pointedAt(m)
	}
	if err != nil {
		return nil, err
	}
	var layers Layers
	for _, p := range []*Policy{own, pointed} {
		if p != nil {
			p.Origin, layers = Own, append(layers, p)
		}
	}
	chosen, err := Open(m, choice)
	return layers.InProject(chosen), err
}

// InProject puts a policy in place of the one that was found. Nil changes nothing.
func (l Layers) InProject(p *Policy) Layers {
	if p == nil {
		return l
	}
	return append(Layers{p}, l.Vouched()...)
}

// Vouched leaves out the policy that was merely found.
func (l Layers) Vouched() Layers {
	return slices.DeleteFunc(slices.Clone(l), func(p *Policy) bool { return p.Origin == Found })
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
		for _, f := range p.Judge(s) {
			f.RaisedBy = p.File
			if p.Origin == Own {
				f.Message += " in " + p.shown
			}
			findings = append(findings, f)
		}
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
