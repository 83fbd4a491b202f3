// Package policy reads the layers of policy, judges servers by them, and decides what they make of each finding.
// Nothing loosens the machine's.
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
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// FileName is the policy's name in a project.
const FileName = ".mcpvet.toml"

// Policy is one policy file. A nil Policy allows every server and changes no finding.
type Policy struct {
	File   string
	Origin Origin

	// shown is File as the user would write it.
	shown string
	// blank is set for a file without a key.
	blank bool
	// allow is nil where everything is allowed.
	allow    *lists
	deny     lists
	severity map[string]rating
	budget   int
	ignores  []ignore
	// lock is the file of the tools that it approves, and lockSource where it says so.
	lock       string
	lockSource source
	// projectExceptions lists the rules to which a project may make exceptions. On a project's policy, grantedBy is
	// the named one that lets it.
	projectExceptions []string
	grantedBy         *Policy
}

// Origin is how a policy came to apply, which decides how much say it has.
type Origin uint8

// The origins. A Found policy may be a stranger's, and the user vouches for the others.
const (
	Found Origin = iota
	Own
	Named
	Machine
)

// String is the layer's name in a report.
func (o Origin) String() string {
	return [...]string{report.ProjectLayer, report.UserLayer, report.NamedLayer, report.MachineLayer}[o]
}

// A source is the line of a pattern or a table, with what the policy's author has to say about it.
type source struct {
	line            int
	reason, contact string
}

// or fills in what a pattern leaves to its table.
func (s source) or(table source) source {
	return source{cmp.Or(s.line, table.line), cmp.Or(s.reason, table.reason), cmp.Or(s.contact, table.contact)}
}

func (p *Policy) at(s source) *report.PolicyLine {
	return &report.PolicyLine{Layer: p.Origin.String(), File: p.File, Line: report.Place(s.line), Reason: s.reason, Contact: s.contact}
}

type rating struct {
	rule.Severity
	line int
}

type lists struct {
	source
	packages []packagePattern
	hosts    []hostPattern
	commands []commandPattern
}

// Choice says which policies apply. The zero value takes the project's and the user's own, where they exist.
// The machine's apply whatever File and None say.
type Choice struct {
	File string
	None bool
	// WithoutOwn is for a run that is not about this user's files, and WithoutFound for one that does without the project's.
	WithoutOwn, WithoutFound bool
	// WithoutMachine is for a command that only takes servers away, which no broken policy may stop.
	WithoutMachine bool
	// Pointed adds the policies that the state folder points at, for a run with a client's variables.
	Pointed bool
}

// Error is a mistake in a policy file, or the reason why it cannot be read.
type Error struct {
	File  string
	Pos   document.Pos
	Cause string
	// OfMachine is set for a machine's policy, which nobody can go without.
	OfMachine bool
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
func (p *Policy) Denials() *Policy {
	return &Policy{File: p.File, Origin: p.Origin, shown: p.shown, deny: p.deny}
}

// Lock is the file of the tools that the policy approves, or "", and the line that names it.
func (p *Policy) Lock() (file string, at *report.PolicyLine) { return p.lock, p.at(p.lockSource) }

// Budget is the most tokens that one client may spend on tool definitions, or 0 for no limit.
func (p *Policy) Budget() int {
	if p == nil {
		return 0
	}
	return p.budget
}
