package edit

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

const separators = `/\`

func checkPaths(pairs []string) error {
	for _, pair := range pairs {
		old, fresh, _ := strings.Cut(pair, "=")
		if strings.Trim(old, separators) == "" || old[0] == '-' || fresh == "" {
			return mistakef("--path takes OLD=NEW: where a file or folder was, and where it is now")
		}
	}
	return nil
}

// setPath points an entry's program, arguments, folder and variables from a path, or from one below it, to a new place.
func (e *Editor) setPath(s *inventory.Server, pair string) error {
	old, fresh, _ := strings.Cut(pair, "=")
	old, fresh = strings.TrimRight(old, separators), client.ExpandTilde(e.machine, fresh)
	_, isOnPath := e.machine.LookPath(fresh)
	isProgram := isOnPath && !strings.ContainsAny(fresh, separators) && (old == s.Command || old == s.Launch.Program)
	if !s.Source.InProject() && s.Launch.Container == nil && len(client.References(fresh)) == 0 && !isRooted(fresh) && !isProgram {
		fresh = e.machine.Abs(fresh)
	}
	spelled, edits, notes, err := s.SpellArgs(e.machine, []string{portableText(fresh)})
	if err != nil {
		return &Refusal{err.Error()}
	}
	var moved []document.Edit
	for _, value := range s.Values {
		flag, below, found := e.cutPath(s, value, old)
		if !found {
			continue
		}
		place := spelled[0]
		if below != "" {
			place = strings.TrimRight(place, separators)
		}
		moved = append(moved, s.Rewrite(value, flag+place+below)...)
	}
	if len(moved) == 0 {
		if !isOverlay(s) {
			e.notef("the entry in %s has no path %s", e.machine.Display(s.File.File), old)
		}
		return nil
	}
	if s.Launch.Container == nil && len(client.References(fresh)) == 0 && filepath.IsAbs(fresh) && !exists(fresh) {
		notes = append(notes, fresh+" does not exist on this machine")
	}
	return e.step("point "+s.Label()+" at "+fresh+", in place of "+old, s.Client, func() error {
		e.note(notes...)
		return e.apply(s.Source, append(edits, moved...)...)
	})
}

// cutPath splits a value that names a path, as it is written or filled in, into what stands before and after that.
func (e *Editor) cutPath(s *inventory.Server, value client.Value, path string) (flag, below string, found bool) {
	if !slices.Contains([]client.Role{client.Command, client.Argument, client.Folder, client.Env}, value.Role) || isOfTheGuard(s, value) || isPackage(s, value) {
		return "", "", false
	}
	text := value.Text
	if at := strings.IndexByte(text, '='); at > 0 && value.Role == client.Argument && text[0] == '-' {
		flag, text = text[:at+1], text[at+1:]
	}
	filled, _ := s.Expand(e.machine, value.Role, client.ExpandTilde(e.machine, text))
	for _, forms := range [][2]string{{text, path}, {filled, client.ExpandTilde(e.machine, path)}} {
		below, found = strings.CutPrefix(forms[0], forms[1])
		// A container's mount goes on with a colon.
		isWhole := below == "" || strings.ContainsAny(below[:1], separators) || below[0] == ':' && s.Launch.Container != nil && isRooted(forms[1])
		// What a variable supplies below the path may be a secret, and stays out of the file.
		if found && isWhole && strings.HasSuffix(text, below) {
			return flag, below, true
		}
	}
	return "", "", false
}

// isOfTheGuard picks out mcpvet's own program and state folder, which only "mcpvet guard" moves.
func isOfTheGuard(s *inventory.Server, value client.Value) bool {
	guard := s.Guard()
	return guard != nil && (value.Role == client.Command || value.Text == guard.State)
}

// isPackage picks out the name of a package or image, which may look like a relative path.
func isPackage(s *inventory.Server, value client.Value) bool {
	return value.Role == client.Argument && slices.ContainsFunc(s.Launch.Packages(), func(pkg launch.Package) bool {
		return value.Text == pkg.Spec && slices.Contains([]string{launch.NPM, launch.PyPI, launch.OCI}, pkg.Ecosystem)
	})
}

// isRooted also takes the paths of other systems.
func isRooted(path string) bool {
	return strings.IndexAny(path, separators) == 0 || strings.Index(path, ":") == 1
}
