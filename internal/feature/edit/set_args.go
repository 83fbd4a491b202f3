package edit

import (
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// checkArgs refuses a secret among args[from:to], which the flag before it may be all that gives away.
func checkArgs(m host.Machine, args []string, from, to int) error {
	isNamed := slices.ContainsFunc(secret.InlineInArgs(args), func(n secret.Named) bool { return n.Arg >= from && n.Arg < to })
	if isNamed || slices.ContainsFunc(args[from:to], func(arg string) bool { return isSecretLike(m, "", arg) }) {
		return mistakef("--add-arg never takes a secret: export it, and pass a reference such as '${TOKEN}'")
	}
	return nil
}

func (e *Editor) setArgs(s *inventory.Server, add, remove []string) error {
	if len(add)+len(remove) == 0 || isOverlay(s) && s.Node.Get("args") == nil {
		return nil
	}
	edit := func() error { return e.changeArgs(s, add, remove) }
	return e.revise([]*client.Client{s.Client}, edit, func() string { return changesInWords("set the arguments of "+s.Label(), s, e.reread(s)) })
}

// changeArgs puts the added arguments where the first removed one stood, or else at the end.
func (e *Editor) changeArgs(s *inventory.Server, add, remove []string) error {
	if s.Merged().Endpoint() != "" {
		return refusef("a hosted server takes no arguments")
	}
	fixed := programWords(s.Launch)
	start := len(s.Args) - len(s.Launch.Args) + fixed
	needsHand := refusef("its arguments are not plainly the server's own, and need your hand")
	if s.Transport != client.Stdio || start < 0 || !slices.Equal(s.Args[start:], s.Launch.Args[fixed:]) {
		return needsHand
	}
	own, at, err := e.withoutArgs(s, start, remove)
	if err != nil {
		return err
	}
	added, edits, notes, err := s.SpellArgs(e.machine, e.placedArgs(s, add))
	if err != nil {
		return &Refusal{err.Error()}
	}
	isPresent := func(group []string) bool { return indexOfRun(own, group) >= 0 }
	added = slices.Concat(slices.DeleteFunc(optionGroups(added), isPresent)...)
	own = slices.Insert(own, at, added...)
	if err := checkArgs(e.machine, own, at, at+len(added)); err != nil {
		return err
	}
	args := slices.Concat(s.Args[:start], own)
	if slices.Equal(args, s.Args) {
		return nil
	}
	// Behind a shell's -c, say, further words would not reach the server.
	if !slices.Equal(launch.Parse(s.Command, args).Args, slices.Concat(s.Launch.Args[:fixed], own)) {
		return needsHand
	}
	e.note(notes...)
	return e.apply(s.Source, append(edits, s.Respell(s.Command, args)...)...)
}

// programWords counts those of Launch.Args that a runtime takes: all up to the script or the module.
func programWords(l launch.Launch) int {
	if script, _ := l.Files(); script != "" {
		return slices.Index(l.Args, script) + 1
	}
	if at := slices.Index(l.Args, "-m"); at >= 0 && l.Package == nil && strings.HasPrefix(launch.ProgramName(l.Program), "py") {
		return min(at+2, len(l.Args))
	}
	return 0
}

// placedArgs gives the user's words as a Portable's arguments, with paths that hold where the entry starts.
func (e *Editor) placedArgs(s *inventory.Server, words []string) []string {
	args := slices.Clone(words)
	for i, word := range words {
		args[i] = portableText(word)
	}
	if s.Launch.Container != nil || s.Cwd != "" {
		return args
	}
	return e.placed(client.Portable{Args: args}, s.Source).Args
}

// withoutArgs gives the server's own arguments without some, and the place of the first that went, or else the end.
func (e *Editor) withoutArgs(s *inventory.Server, start int, remove []string) (own []string, at int, err error) {
	own = slices.Clone(s.Args[start:])
	at = len(own)
	for _, typed := range optionGroups(remove) {
		spelled, _, _, _ := s.SpellArgs(e.machine, e.placedArgs(s, typed))
		runs := runsToRemove(own, typed)
		if runs == nil {
			runs = runsToRemove(own, spelled)
		}
		switch shown := s.Mask(launch.Join(secret.MaskArgs(typed))); {
		case runs != nil:
		case indexOfRun(s.Args[:start], typed) >= 0:
			return nil, 0, refusef("%s is part of how the server is started, and none of its own arguments; --path OLD=NEW moves a script", shown)
		default:
			e.notef("the entry in %s has no argument %s", e.machine.Display(s.File.File), shown)
		}
		for _, run := range runs {
			for i := indexOfRun(own, run); i >= 0; i = indexOfRun(own, run) {
				own, at = slices.Delete(own, i, i+len(run)), min(at, i)
			}
		}
	}
	return own, at, nil
}

// runsToRemove takes a flag and the word after it together where they stand so, and else apart if both are there.
func runsToRemove(args, group []string) [][]string {
	switch {
	case indexOfRun(args, group) >= 0:
		return [][]string{group}
	case len(lists.Without(group, args)) == 0:
		return slices.Collect(slices.Chunk(group, 1))
	}
	return nil
}

func indexOfRun(args, run []string) int {
	for i := range args {
		if slices.Equal(args[i:min(i+len(run), len(args))], run) {
			return i
		}
	}
	return -1
}
