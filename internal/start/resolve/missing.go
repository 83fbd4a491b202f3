package resolve

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// Missing gives the scan's view of Entry: the first folder, program or file that an entry lacks. It keeps quiet where that is
// not certain, or where another finding gives the cause.
func Missing(inv *inventory.Inventory) func(*inventory.Server) []client.Problem {
	programs, interpreters := map[lookUp]string{}, map[string]interpreter{}
	return func(s *inventory.Server) []client.Problem {
		merged := seenThrough(s.Merged())
		isOneName := !merged.Launch.Unsplit || s.Dialect().SplitsCommand && !strings.HasPrefix(s.Command, "#")
		if !inv.CanCheck(s) || s.Transport != client.Stdio || s.Refused() || !isOneName {
			return nil
		}
		r := &resolver{machine: inv.Machine, entry: merged, scanning: true, programs: programs, interpreters: interpreters}
		// Claude Code keeps the entries of a project long after its folder is gone.
		if !s.Elsewhere || host.IsFolder(s.Project) {
			r.start = s.Project
		}
		r.readOwnVariables()
		if r.isBridged() {
			r.locateGuard()
			return r.lackedBridge()
		}
		command := r.words()[0]
		// A checkout's "cmd /c" is a matter of portability. What it wraps must still be here.
		if inner := merged.Launch.Programs(); s.Checkout && len(inner) > 1 && merged.Launch.Wrappers[0].Has(launch.Batch) {
			command = inner[1]
		}
		r.locate(command)
		if isOpen(r.Dir) {
			return nil
		}
		for _, check := range []func() *client.Problem{r.lackedGuard, r.lackedFolder, r.strandedPath, r.lackedProgram, r.lackedScript, r.lackedServedFolder} {
			if problem := check(); problem != nil {
				problem.Evidence, problem.Pos = cmp.Or(problem.Evidence, client.Confirmed), cmp.Or(problem.Pos, s.Word(-1).Node.Pos)
				if s.Base != nil {
					// The words may stand in another file.
					problem.Edits, problem.Pos = nil, s.Word(-1).Node.Pos
				}
				return []client.Problem{*problem}
			}
		}
		return nil
	}
}

func (r *resolver) lackedFolder() *client.Problem {
	problem := &client.Problem{Subject: "path", Message: r.lacks, Remedy: "create it, or name another"}
	switch {
	case r.MissingFolder != "" && r.entry.Cwd == "":
		problem.Message, problem.Remedy = r.entry.Client.Name+" takes an empty cwd for a folder that does not exist", "remove cwd"
		problem.Edits = []document.Edit{document.Delete(r.entry.Route.To("cwd"))}
	case r.MissingFolder != "":
		problem.Message = "its folder does not exist: " + r.MissingFolder
	case r.lacks == "":
		return nil
	}
	return problem
}

// strandedPath finds a relative program or script that counts on a folder in which the client does not start it.
func (r *resolver) strandedPath() *client.Problem {
	e := r.entry
	script, folder := e.Launch.Files()
	path := script
	if isPath(e.Command) && isRelative(e.Command) {
		path = e.Command
	}
	if !isRelative(path) || path == script && folder != "" || !e.Dialect().NoCwd || exists(within(cmp.Or(r.Dir, r.machine.Project), path)) {
		return nil
	}
	word := e.Word(slices.Index(e.Args, path))
	problem := &client.Problem{Subject: "relative", Pos: word.Node.Pos, Remedy: "write its absolute path"}
	cwd, _ := e.Expand(r.machine, client.Folder, client.ExpandTilde(r.machine, e.Node.Get("cwd").Scalar()))
	switch meant := filepath.Join(cwd, path); {
	case isRooted(cwd) && exists(meant):
		problem.Message = path + " is relative to a cwd in which " + e.Client.Name + " does not start the server"
		problem.Remedy = "write " + strconv.Quote(meant)
		problem.Edits = []document.Edit{document.Set(e.RouteTo(word.Node), document.NewString(meant))}
	case e.Client.Start.FromDesktop:
		problem.Message = path + " is a relative path, and " + e.Client.Name + " starts servers in no folder of yours, whatever cwd says"
	default:
		return nil
	}
	return problem
}

func (r *resolver) lackedScript() *client.Problem {
	script, folder := r.entry.Launch.Files()
	// Without a folder in the entry, a relative script may be one that a build or another project supplies.
	dir := ""
	if r.entry.Cwd != "" && !r.entry.Dialect().NoCwd {
		dir = r.Dir
	}
	if folder != "" {
		if r.isGone(dir, folder) {
			return r.gone("script", "folder", folder)
		}
		dir = within(dir, r.expand(client.Argument, folder))
	}
	if script != "" && r.isGone(dir, script) {
		return r.gone("script", "script", script)
	}
	return nil
}

// lackedServedFolder is minor while one folder is left: the server then starts, unless it is an old release.
func (r *resolver) lackedServedFolder() *client.Problem {
	served := r.entry.Launch.Served()
	gone := slices.DeleteFunc(slices.Clone(served), func(folder string) bool { return !r.isGone("", client.ExpandTilde(r.machine, folder)) })
	if len(gone) == 0 {
		return nil
	}
	problem := r.gone("served", "folder", gone[0])
	problem.Minor = len(gone) < len(served)
	return problem
}

func (r *resolver) gone(subject, what, arg string) *client.Problem {
	remedy := "put it back, or write the path at which it is now"
	if source := r.entry.Source; source.Owned() && !source.Named {
		remedy = "put it back, or run " + launch.Join([]string{"mcpvet", "set", r.entry.Name, "--path", arg + "=NEW"})
	}
	return &client.Problem{
		Subject: subject, Pos: r.entry.Word(slices.IndexFunc(r.entry.Args, func(own string) bool { return strings.HasSuffix(own, arg) })).Node.Pos,
		Message: "the " + what + " " + arg + " does not exist", Remedy: remedy,
	}
}

// isGone reports whether an argument is a path that certainly leads nowhere.
func (r *resolver) isGone(dir, arg string) bool {
	expanded := r.expand(client.Argument, arg)
	// On Windows a path without a drive may be one of WSL or Git Bash.
	if isOpen(expanded) || isOpen(dir) || r.machine.OS == host.Windows && strings.HasPrefix(expanded, "/") {
		return false
	}
	path := within(dir, expanded)
	return filepath.IsAbs(path) && !exists(path)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, fs.ErrNotExist)
}
