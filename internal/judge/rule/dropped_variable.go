package rule

import (
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

var droppedVariable = Rule{
	ID: "dropped-variable", Severity: Medium, Traits: MayBreak,
	Summary: "sets a variable that never reaches the server",
	Fires:   "A variable of a `docker run` entry that no `-e` passes into the container, and one that the client lets no entry set, such as `PYTHONPATH` in Gemini CLI.",
	Quiet:   "The engine's own variables, such as `DOCKER_HOST`, one that an argument refers to, and a container with `--env-file`.",
	Why:     "The server says that a value is missing, while the entry plainly has it.",
	Advice:  "Pass it on as the finding says.",
	entry: func(_ *Facts, s *inventory.Server) []Finding {
		if s.Ignored || s.Refused() || s.Transport != client.Stdio {
			return nil
		}
		var findings []Finding
		var outside, flags []string
		for variable := range s.With(client.Env) {
			switch name := variable.Name; {
			case s.Client.Drops(name):
				findings = append(findings, Finding{
					Subject: name, Pos: variable.Node.Pos, Message: s.Client.Name + " lets no entry set " + name,
					Remedy: "start the server through env, with " + name + "=VALUE as its first argument",
				})
			case StaysOutside(s, name) && !slices.Contains(outside, name):
				outside, flags = append(outside, name), append(flags, "-e", name)
			}
		}
		if len(outside) == 0 {
			return findings
		}
		return append(findings, Finding{
			Subject: "container", Pos: s.Word(s.Launch.Container.ImageArg).Node.Pos,
			Message: "the container does not get " + joinAnd(outside) + ", which the entry sets only for the engine",
			Remedy:  "add " + quoted(flags) + " before the image", Edits: s.AddEngineFlags(flags...),
		})
	},
}

// StaysOutside reports whether a variable is meant for a container, and nothing takes it there.
func StaysOutside(s *inventory.Server, name string) bool {
	l := s.Launch
	if l.Container == nil || l.Container.Image == "" || len(l.Container.UnknownFlags) > 0 || l.Script != nil || l.Has(launch.SuppliesEnv) || isForEngine(name) {
		return false
	}
	passes := func(v launch.Variable) bool {
		prefix, isPattern := strings.CutSuffix(v.Name, "*")
		return v.Name == name || isPattern && strings.HasPrefix(name, prefix)
	}
	passesAny := func(arg string) bool {
		return strings.HasPrefix(arg, "--env-file") || strings.HasPrefix(arg, "--env-host")
	}
	refers := func(arg string) bool {
		return slices.ContainsFunc(s.References(arg), func(ref client.Reference) bool { return ref.Name == name })
	}
	return !slices.ContainsFunc(l.Env, passes) && !slices.ContainsFunc(s.Args, passesAny) && !slices.ContainsFunc(s.Args, refers)
}

// isForEngine picks what the engine's client, or a wrapper before it, reads itself.
func isForEngine(name string) bool {
	name = strings.ToUpper(name)
	family, _, _ := strings.Cut(name, "_")
	return strings.HasSuffix(name, "_PROXY") ||
		slices.Contains([]string{"DOCKER", "PODMAN", "CONTAINER", "CONTAINERS", "CONTAINERD", "NERDCTL", "XDG", "DBUS", "MSYS", "MSYS2", "OP"}, family) ||
		slices.Contains([]string{
			"PATH", "HOME", "USER", "TMPDIR", "SSH_AUTH_SOCK", "REGISTRY_AUTH_FILE", "WSLENV",
			"USERPROFILE", "APPDATA", "LOCALAPPDATA", "PROGRAMDATA", "PROGRAMFILES", "SYSTEMROOT",
		}, name)
}
