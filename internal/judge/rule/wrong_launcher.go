package rule

import (
	"slices"
	"strconv"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

var wrongLauncher = Rule{
	ID: "wrong-launcher", Severity: Medium, Traits: Breaks,
	Summary: "names a package that its launcher cannot get",
	Fires:   "An npm package as the command itself or after `uvx`, and a reference server that exists only on PyPI under an npm name.",
	Quiet:   "A package from a registry that the entry names.",
	Why:     "The start ends in \"not found\", and to guess another name is to risk malware.",
	Advice:  "Write the command line that the finding gives.",
	entry: func(_ *Facts, s *inventory.Server) []Finding {
		l, pkg := s.Launch, s.Launch.Package
		switch {
		case s.Ignored || s.Refused():
		case launch.IsNPMSpec(s.Command):
			return relaunch(s, -1, s.Command+" is an npm package, and no program", s.Args, "npx", "-y", s.Command)
		case s.Command == "uvx" && len(s.Args) > 0 && strings.HasPrefix(s.Args[0], "@") && launch.IsNPMSpec(s.Args[0]):
			message := s.Args[0] + " is an npm name, and uvx takes packages from PyPI"
			if genuine := onPyPI(*launch.Parse("npx", s.Args[:1]).Package); genuine != "" {
				return relaunch(s, 0, message, s.Args[1:], "uvx", genuine)
			}
			return relaunch(s, 0, message, s.Args[1:], "npx", "-y", s.Args[0])
		case pkg != nil && onPyPI(*pkg) != "" && !namesRegistry(l):
			return relaunch(s, pkg.Arg, "npm has no "+pkg.Name+": that server is "+onPyPI(*pkg)+" on PyPI", l.Args, "uvx", onPyPI(*pkg))
		}
		return nil
	},
}

// onPyPI gives the real name of a reference server that is written in Python, for the npm name that people guess.
func onPyPI(pkg launch.Package) string {
	name, isReference := strings.CutPrefix(pkg.Name, "@modelcontextprotocol/server-")
	if pkg.Ecosystem != launch.NPM || !isReference || !slices.Contains([]string{"fetch", "git", "time", "sqlite", "sentry"}, name) {
		return ""
	}
	return "mcp-server-" + name
}

// relaunch is the finding, on one argument, whose remedy puts other words before the server's own arguments.
func relaunch(s *inventory.Server, arg int, message string, own []string, words ...string) []Finding {
	finding := Finding{Pos: s.Word(arg).Node.Pos, Message: message}
	finding.Remedy = "write " + s.Pair("command", words[0]) + ", and start the arguments with " + quoted(words[1:])
	if s.Dialect().CommandList {
		finding.Remedy = "start the command with " + quoted(words)
	}
	if len(s.Launch.Wrappers) == 0 && !s.Launch.Unsplit {
		finding.Edits = s.Respell(words[0], slices.Concat(words[1:], own))
	}
	return []Finding{finding}
}

// quoted writes words as the items of a list, which JSON, TOML and YAML all read.
func quoted(words []string) string {
	items := make([]string, len(words))
	for i, word := range words {
		items[i] = strconv.Quote(word)
	}
	return strings.Join(items, ", ")
}
