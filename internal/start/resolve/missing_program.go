package resolve

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

func (r *resolver) lackedProgram() *client.Problem {
	isUnsure := func(folder string) bool {
		_, set := r.ownPath()
		return set && r.Dir == "" && isRelative(folder)
	}
	if isOpen(r.Path) || len(client.References(r.serverPath())) > 0 || slices.ContainsFunc(filepath.SplitList(r.serverPath()), isUnsure) {
		return nil
	}
	program := r.MissingProgram
	if program == "" {
		return r.lackedInterpreter()
	}
	problem := &client.Problem{Message: program + " is not on PATH", Remedy: "install it, or write its full path"}
	info, err := os.Stat(r.Path)
	switch bare := strings.Trim(program, " \t\"'"); {
	case bare != program && bare != "" && program == r.entry.Command && r.lookUp(bare, r.searchPath()) != "":
		problem.Message, problem.Remedy = "the command has spaces or quotes around it, which count as part of the program's name", "write "+strconv.Quote(bare)
		problem.Edits = r.setCommand(bare)
	case isPath(program) && err == nil && info.Mode().IsRegular() && !host.MayRun(info) && r.machine.OS != host.Windows:
		problem.Message, problem.Remedy = program+" is not executable", launch.Join([]string{"chmod", "+x", r.Path})
	case isPath(program):
		problem.Message = program + " is not a program on this machine"
	default:
		return r.offPath(program, problem)
	}
	return problem
}

func (r *resolver) lackedInterpreter() *client.Problem {
	program := r.entry.Command
	switch needed := r.interpreterOf(r.Path); {
	case needed.unnamed && (!r.entry.Client.Start.FallsBackToShell || r.isBehindRun()) && r.entry.Dialect().Observed:
		return &client.Problem{
			Subject: "interpreter", Message: program + " has no #! line, so " + r.entry.Client.Name + " cannot start it",
			Remedy: "give it a first line that names its interpreter, such as #!/bin/sh",
		}
	case needed.name == "" || r.lookUp(needed.name, r.searchPath()) != "":
		return nil
	case strings.HasSuffix(needed.name, "\r"):
		return &client.Problem{Subject: "interpreter", Message: program + " has Windows line ends, which spoil its #! line", Remedy: "save it with LF line ends"}
	case isPath(needed.name):
		return &client.Problem{
			Subject: "interpreter", Message: program + " is run by " + needed.name + ", which is not on this machine",
			Remedy: "install the program again, or correct its #! line",
		}
	default:
		return r.offPath(needed.name, &client.Problem{
			Subject: "interpreter", Message: program + " is run by " + needed.name + ", which is not on PATH", Remedy: "install " + needed.name,
		})
	}
}

// offPath sharpens a problem about a program that is not on the server's PATH, where it is installed somewhere else.
func (r *resolver) offPath(name string, problem *client.Problem) *client.Problem {
	e := r.entry
	path, certain := r.findElsewhere(name, filepath.Dir(r.Path))
	if _, set := r.ownPath(); set {
		problem.Message = strings.TrimSuffix(problem.Message, "PATH") + "the PATH that the entry gives it"
		if path != "" {
			problem.Remedy = "add " + filepath.Dir(path) + " to that PATH"
		}
		return problem
	}
	if path == "" {
		return problem
	}
	if r.machine.OS == host.Windows {
		// There every program takes its PATH from the same setting.
		problem.Remedy = "add " + filepath.Dir(path) + " to your Path variable, and start " + e.Client.Name + " again"
		return problem
	}
	if r.lacksShellPath() && r.lookUp(name, r.machine.Getenv("PATH")) != "" {
		problem.Evidence = client.Reported
		problem.Message = e.Client.Verb(client.Reported, "lacks your shell's PATH") + ", so it does not find " + name + " in " + r.machine.Display(filepath.Dir(path))
	}
	searchPath := r.pathThatFinds(path)
	problem.Remedy = "add " + e.Pair("PATH", searchPath) + " to " + strconv.Quote(e.EnvKey())
	edits := []document.Edit{document.Set(e.Route.To(e.EnvKey(), "PATH"), document.NewString(searchPath))}
	if name == e.Command {
		problem.Remedy = "write " + strconv.Quote(path) + " as the program, and " + problem.Remedy
		edits = append(edits, r.setCommand(path)...)
	}
	// A project's file is shared with other machines.
	if certain && !e.Checkout {
		problem.Edits = edits
	}
	return problem
}

// pathThatFinds is a short PATH with a program, the others that the launch needs, their interpreters, and the system's folders.
func (r *resolver) pathThatFinds(program string) string {
	var folders []string
	add := func(folder string) {
		folders = lists.AppendNew(folders, folder)
	}
	for _, name := range append([]string{program}, r.entry.Launch.Programs()...) {
		path, _ := r.findElsewhere(name, filepath.Dir(program))
		runner, _ := r.findElsewhere(r.interpreterOf(path).name, filepath.Dir(path))
		for _, needed := range []string{path, runner} {
			if needed != "" && needed != r.interpreterOf(path).name {
				add(filepath.Dir(needed))
			}
		}
	}
	if r.machine.OS == host.MacOS {
		add("/opt/homebrew/bin")
	}
	for _, folder := range []string{"/usr/local/bin", "/usr/bin", "/bin"} {
		add(folder)
	}
	return joinList(folders)
}

func (r *resolver) setCommand(program string) []document.Edit {
	return []document.Edit{document.Set(r.entry.RouteTo(r.entry.Word(-1).Node), document.NewString(program))}
}
