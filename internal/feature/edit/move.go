package edit

import (
	"path/filepath"
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// Move takes the user-wide entries of that name into the project, each in its own client.
func (e *Editor) Move(name string) error {
	if e.machine.Project == e.machine.Home {
		return mistakef("this is your home folder; run it in the project, or pass --project DIR")
	}
	copies, err := e.copiesToEdit(name)
	if err != nil {
		return err
	}
	copies = slices.DeleteFunc(copies, func(s *inventory.Server) bool { return s.Scope != client.User || s.Source.ParkedFrom != nil })
	if len(copies) == 0 {
		e.notef("no user-wide entry of that name is there to move")
	}
	for _, s := range copies {
		err := e.tryOrLeaveOut(name, s.Client.ID, func() error {
			return e.step("move "+s.Label()+" into the project "+filepath.Base(e.machine.Project), s.Client, func() error { return e.move(s) })
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (e *Editor) move(s *inventory.Server) error {
	isInTheWay := func(other *inventory.Server) bool {
		return other.Client == s.Client && other.Workspace != "" && !other.Elsewhere
	}
	switch {
	case !s.Client.HasProjectScope():
		return refusef("%s has no place for one project's servers", s.Client.Name)
	case s.Base != nil:
		return refusef("it builds on the entry in %s", e.machine.Display(s.Base.File.File))
	case slices.ContainsFunc(e.inventory().Named(s.Name), isInTheWay):
		return refusef("the project has an entry of this name already")
	}
	_, before := e.scan()
	err := e.copyIntoProject(s)
	if err == nil {
		err = e.apply(s.Source, s.Removal())
	}
	if err != nil {
		return err
	}
	_, after := e.scan()
	isKnown := func(f rule.Finding) bool {
		return slices.ContainsFunc(before, func(old rule.Finding) bool {
			return old.Rule == f.Rule && old.Name == f.Name && old.Severity >= f.Severity
		})
	}
	return refuse("the move would bring:", slices.DeleteFunc(after, func(f rule.Finding) bool { return f.Severity < rule.Medium || isKnown(f) }))
}

// privateSection is the project's part of the user's own file, or nil where the file has none.
func (e *Editor) privateSection(s *inventory.Server) document.Route {
	for _, section := range s.Source.Routes() {
		if at := slices.Index(section, "*"); at >= 0 {
			route := slices.Clone(section)
			route[at] = e.machine.Project
			return route
		}
	}
	return nil
}

// copyIntoProject prefers the private section, where the entry stays whole.
func (e *Editor) copyIntoProject(s *inventory.Server) error {
	if section := e.privateSection(s); section != nil {
		return e.apply(s.Source, document.Set(section.To(s.Key), s.Node))
	}
	if s.Guard() != nil {
		return refusef("it starts through mcpvet run, which a file that others share cannot name")
	}
	if slices.ContainsFunc(s.Values, func(v client.Value) bool { return isLiteralSecret(s, v) }) {
		return refusef("it holds a secret, which a file that others share must not; put a variable in its place with mcpvet set")
	}
	destinations, err := e.destinations([]*client.Client{s.Client}, false, s.Name)
	if err != nil {
		return err
	}
	to := destinations[0].source
	edits, err := e.transcribe(s, to)
	if err == nil {
		err = e.apply(to, edits...)
	}
	if err != nil {
		return err
	}
	e.notef("others who have the project get %s too, if you commit %s", s.Label(), e.machine.Display(to.File))
	e.note(s.Client.AfterInstall.Project)
	return e.checkLoads(to, s.Key)
}

// transcribe gives the edits that put an entry into another file of its client, with its comments if the two are alike.
func (e *Editor) transcribe(s *inventory.Server, to *client.Source) ([]document.Edit, error) {
	doc, err := e.open(to)
	if err != nil {
		return nil, err
	}
	isAlike := document.SyntaxOf(to.File) == document.SyntaxOf(s.File.File) && slices.Equal(to.Routes()[0], s.Route[:len(s.Route)-1])
	if !isAlike || to.Bare {
		return to.Insertion(doc, s.Key, s.Node), nil
	}
	text, err := e.excerpt(s)
	return append(to.Preamble(doc, s.Key), document.Insert(s.Route, text)), err
}
