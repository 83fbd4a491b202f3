package edit

import (
	"errors"
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// relocate moves the entries of a file that their client never reads into the one that it does.
func (f *fixer) relocate(e *Editor, file *inventory.File, finding rule.Finding) (causes, error) {
	if err := e.confirm(file); err != nil {
		return nil, err
	}
	m, err := f.startMove(e, file)
	if err != nil {
		f.leave(finding, err)
		return nil, nil
	}
	var inserts, cuts []remedy
	// Last first, as the entries may be the items of a list.
	for i, s := range slices.Backward(file.Servers) {
		part, words := about(finding, s, ""), s.Label()+": move it from "+e.machine.Display(file.File)+" to "+e.machine.Display(m.to.File)
		insert, err := m.insertion(e, i)
		switch {
		case f.isLeft(part):
			err = errors.New(f.reasons[f.keyOf(part)])
		case e.declines(words):
			err = errors.New(declined)
		}
		if err != nil {
			f.excuses[f.keyOf(finding)] = s.Label() + " stays: " + oneLine(err)
			continue
		}
		mends := []rule.Finding{part}
		inserts = append(inserts, remedy{&patch{source: m.to, client: s.Client, edits: []document.Edit{insert}, steps: []string{words}}, mends, file})
		cuts = append(cuts, remedy{&patch{source: file.Source, edits: []document.Edit{document.Cut(s.Route)}}, mends, file})
		f.origins[place{m.to.File, s.Project, s.Label()}] = file.File
	}
	slices.Reverse(inserts)
	if len(inserts) > 0 && m.to.InProject() {
		e.note(file.Client.AfterInstall.Project)
	}
	// Where either half fails, the move is ruled out and the run starts again.
	return f.land(e, append(inserts, cuts...))
}

// A move takes the entries of one file to another.
type move struct {
	from *inventory.File
	to   *client.Source
	// excerpts holds the text of each entry, and taken the names that are not free.
	excerpts []string
	taken    map[string]bool
}

func (f *fixer) startMove(e *Editor, file *inventory.File) (*move, error) {
	machine := e.machine
	if file.InProject() {
		machine.Project = file.Project
	}
	to, found := client.NewSite(machine, client.Everywhere).Destination(file.Client, file.InProject(), "")
	if !found {
		return nil, refusef("%s has no file for them on this system", file.Client.Name)
	}
	for _, path := range []string{file.File, to.File} {
		isInside := host.Holds(f.target(machine.Project), f.target(path))
		if file.InProject() && !isInside {
			return nil, refusef("%s is a link that leads out of the project", e.machine.Display(path))
		}
	}
	doc, err := e.open(&to)
	if err != nil {
		return nil, err
	}
	m := &move{from: file, to: &to, taken: map[string]bool{}}
	for _, present := range doc.Root.Get(to.Routes()[0]...).Members() {
		m.taken[present.Key] = true
	}
	var routes []document.Route
	for _, s := range file.Servers {
		routes = append(routes, s.Route)
	}
	content, err := e.plan.Bytes(file.File, file.Doc.Syntax)
	if err == nil {
		m.excerpts, err = document.Excerpts(content, file.Doc.Syntax, routes)
	}
	return m, err
}

// insertion gives the edit that puts an entry into its new file, or why it is better left where it is.
func (m *move) insertion(e *Editor, i int) (insert document.Edit, err error) {
	s, where := m.from.Servers[i], e.machine.Display(m.to.File)
	route := m.to.Routes()[0].To(s.Key)
	excerpt, err := document.Parse([]byte(m.excerpts[i]), m.from.Doc.Syntax)
	if err != nil {
		return insert, err
	}
	keepsText := len(s.Route) == len(route) && m.from.Doc.Syntax == document.SyntaxOf(m.to.File) && len(m.to.Refusals(excerpt)) == 0
	isDeadSwitch := func(p client.Problem) bool { return p.Fault == client.DeadSwitch }
	switch {
	case m.taken[s.Key]:
		return insert, refusef("its name is taken in %s; keep one of the two, or rename it", where)
	case !keepsText && excerpt.Comment != (document.Pos{}):
		return insert, refusef("its comments cannot go with it to %s", where)
	case m.to.InProject() && slices.ContainsFunc(rule.OnItsOwn(e.machine, s), isLeak):
		return insert, refusef("it holds a secret, and %s is meant to be shared", where)
	case slices.ContainsFunc(client.ReadEntry(m.to, s.Key, route, s.Pos, s.Node).Problems, isDeadSwitch):
		return insert, refusef("it is meant to be off, and would start from %s", where)
	}
	if err := refuse("the policy refuses it:", e.judge.AgainstEntry(s)); err != nil {
		return insert, err
	}
	m.taken[s.Key] = true
	if keepsText {
		return document.Insert(route, m.excerpts[i]), nil
	}
	return document.Set(route, s.Node), nil
}
