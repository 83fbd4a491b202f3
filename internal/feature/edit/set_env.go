package edit

import (
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// setVariable changes a variable where the entry has it, which may be in its command line.
func (e *Editor) setVariable(s *inventory.Server, setting client.Setting) error {
	switch isRemote := s.Merged().Transport != client.Stdio; {
	case isOverlay(s) && len(s.UnsetVariable(setting.Name)) == 0:
		return nil
	case isRemote && !s.Dialect().Variables.OwnOnly:
		return refusef("a hosted server has no environment")
	case s.Client.Drops(setting.Name) && !s.Launch.Sets(setting.Name):
		return refusef("%s lets no entry set %s", s.Client.Name, setting.Name)
	}
	setting = e.placed(client.Portable{Command: s.Command, Args: s.Args, Env: []client.Setting{setting}}, s.Source).Env[0]
	if isAssigned(s, setting.Name) {
		if len(client.References(setting.Text)) == 0 {
			return e.rewriteAssignments(s, setting.Name, setting.Name+"="+setting.Text)
		}
		// A reference may be to a secret, which every user could read in a command line.
		if err := e.rewriteAssignments(s, setting.Name, ""); err != nil {
			return err
		}
		s = e.reread(s)
	}
	edits, notes, err := s.SetVariable(e.machine, setting)
	if err != nil {
		return &Refusal{err.Error()}
	}
	e.note(notes...)
	if err := e.apply(s.Source, edits...); err != nil {
		return err
	}
	s = e.reread(s)
	if !rule.StaysOutside(s, setting.Name) {
		return nil
	}
	return e.apply(s.Source, s.AddEngineFlags("-e", setting.Name)...)
}

func (e *Editor) unsetVariable(s *inventory.Server, name string) error {
	before := e.plan.Revision()
	if err := e.apply(s.Source, s.UnsetVariable(name)...); err != nil {
		return err
	}
	err := e.rewriteAssignments(e.reread(s), name, "")
	if e.plan.Revision() == before && !isOverlay(s) {
		e.notef("the entry in %s has no %s", e.machine.Display(s.File.File), name)
	}
	return err
}

// isAssigned reports whether the command line gives the variable a value, as env NAME=value and -e NAME=value do.
func isAssigned(s *inventory.Server, name string) bool {
	return slices.ContainsFunc(s.Launch.Env, func(v launch.Variable) bool { return v.Name == name && !v.Forwarded })
}

// rewriteAssignments puts other words in place of each mention of a variable before the server's own arguments.
// With none, its -e goes too.
func (e *Editor) rewriteAssignments(s *inventory.Server, name, fresh string) error {
	args := slices.Clone(s.Args)
	for _, v := range s.Launch.Env {
		written := v.Name + "=" + v.Value
		if v.Forwarded {
			written = v.Name
		}
		if v.Name != name || written == fresh {
			continue
		}
		at, flag := findAssignment(args[:max(len(args)-len(s.Launch.Args), 0)], written)
		switch {
		case at < 0:
			return refusef("%s is set inside a script, which needs your hand", name)
		case fresh != "":
			args[at] = flag + fresh
		case flag == "" && at > 0 && isEnvFlag(args[at-1]):
			args = slices.Delete(args, at-1, at+1)
		default:
			args = slices.Delete(args, at, at+1)
		}
	}
	if slices.Equal(args, s.Args) {
		return nil
	}
	return e.apply(s.Source, s.Respell(s.Command, args)...)
}

// findAssignment gives the index of the word, or -1, and the flag that is joined to it.
func findAssignment(args []string, written string) (at int, flag string) {
	for i, arg := range args {
		flag, found := strings.CutSuffix(arg, written)
		standsAlone := flag == "" && (strings.Contains(written, "=") || i > 0 && isEnvFlag(args[i-1]))
		if found && (standsAlone || isEnvFlag(strings.TrimSuffix(flag, "="))) {
			return i, flag
		}
	}
	return -1, ""
}

func isEnvFlag(arg string) bool { return arg == "-e" || arg == "--env" }
