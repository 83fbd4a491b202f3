// Package policy reads .mcpvet.toml, judges servers by it, and decides what it makes of each finding.
// A policy that was merely found may be a stranger's: it can tighten anything, but it cannot hide or lower a critical
// finding, or one outside its own checkout. No policy can hide malware, set an address or start a program.
package policy

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// FileName is the policy's name in a project.
const FileName = ".mcpvet.toml"

// Policy is one policy file. A nil Policy allows every server and changes no finding.
type Policy struct {
	File   string
	Origin Origin

	// shown is File as the user would write it.
	shown string
	// allow is nil where everything is allowed.
	allow    *lists
	deny     lists
	severity map[string]rule.Severity
	budget   int
	ignores  []ignore
}

// Origin is how a policy came to apply, which decides how much say it has.
type Origin uint8

// The origins. A Found policy may be a stranger's, and the user vouches for the others.
const (
	Found Origin = iota
	Own
	Named
)

type lists struct {
	packages []packagePattern
	hosts    []hostPattern
	commands []commandPattern
}

// Choice says which policies apply. The zero value takes the project's and the user's own, where they exist.
type Choice struct {
	File string
	None bool
	// WithoutOwn is for a run that is not about this user's files, and WithoutFound for one that does without the project's.
	WithoutOwn, WithoutFound bool
	// Pointed adds the own policy that the state folder points at, for a run with a client's variables.
	Pointed bool
}

// Error is a mistake in a policy file, or the reason why it cannot be read.
type Error struct {
	File  string
	Pos   document.Pos
	Cause string
}

func (e *Error) Error() string {
	if e.Pos.Line == 0 {
		return e.File + ": " + e.Cause
	}
	return fmt.Sprintf("%s:%d: %s", e.File, e.Pos.Line, e.Cause)
}

// Open reads the chosen policy, or else the nearest one from the project up to the top of its repository.
// It gives nil where there is none. Every error is an *Error.
func Open(m host.Machine, choice Choice) (*Policy, error) {
	switch {
	case choice.File != "":
		p, err := read(m, m.Abs(choice.File))
		if err != nil || p == nil {
			return nil, cmp.Or[error](err, &Error{File: m.Abs(choice.File), Cause: "there is no such file"})
		}
		p.Origin = Named
		return p, nil
	case choice.None || choice.WithoutFound || m.Project == "":
		return nil, nil
	}
	return Nearest(m, m.Project, client.NewSite(m, client.ProjectOnly).GitRoot())
}

// Nearest reads the first policy on the way from a folder up to top, or gives nil.
func Nearest(m host.Machine, dir, top string) (*Policy, error) {
	for ; ; dir = filepath.Dir(dir) {
		if p, err := read(m, filepath.Join(dir, FileName)); p != nil || err != nil || dir == top || dir == filepath.Dir(dir) {
			return p, err
		}
	}
}

func read(m host.Machine, file string) (*Policy, error) {
	doc, err := document.Read(file, document.TOML)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	p := &Policy{File: file, shown: m.Display(file)}
	if err == nil {
		err = p.parse(doc.Root)
	}
	if mistake, ok := errors.AsType[*document.Error](err); ok {
		return nil, &Error{File: file, Pos: mistake.Pos, Cause: mistake.Cause}
	}
	return p, err
}

// Denials is the policy with nothing but its [deny] table.
func (p *Policy) Denials() *Policy { return &Policy{deny: p.deny} }

// Budget is the most tokens that one client may spend on tool definitions, or 0 for no limit.
func (p *Policy) Budget() int {
	if p == nil {
		return 0
	}
	return p.budget
}
