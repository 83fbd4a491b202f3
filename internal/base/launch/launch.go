// Package launch works out what a command line runs: the package it downloads,
// the wrappers around it, and what any shell on the way would do.
//
// It reads words and nothing else: no file, variable or network. References
// such as ${TOKEN} stay as written. Apart from package names, what it returns
// is outside text that may hold secrets, to be masked before it is shown.
package launch

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/lists"
)

// Launch is what a command line does.
type Launch struct {
	Words []string // the command and its arguments, as written

	Package *Package  // nil when nothing is downloaded
	Extras  []Package // further downloads: more -p, --with, other commands of a script
	Pinned  bool      // something is downloaded, and all of it is pinned

	Launcher     string // "npx", "pnpm dlx", "docker" …; "" for a local program
	PrefersLocal bool   // the project's own dependency is used if there is one

	Program string   // the innermost program, as written
	Args    []string // the server's own, after the package, image or Program
	// Options are the launcher's options that change what runs, each as
	// "--name" or "--name=value". A variable appears by name only.
	Options  []string
	Wrappers []Wrapper // outermost first
	Env      []Variable
	Commands [][]string // every one on the way, with its arguments: also in a script or on another host

	RemoteURL string // the server behind a bridge
	Unsplit   bool   // the command holds a whole command line
	// Joined is an argument that holds several of a launcher's words. The rest is read as if they stood apart.
	Joined string

	Script         *Script
	Chains         []string // operators that a shell would run
	StrayOperators []string // operators among the arguments that no shell will see
	Dangers        []string // phrases such as "runs sudo"
	Container      *Container
	// Opaque is set where a script does more than set the stage for one program, or cannot be read.
	Opaque bool
}

// Packages lists everything that is downloaded, the server itself first.
func (l Launch) Packages() []Package {
	if l.Package == nil {
		return l.Extras
	}
	return append([]Package{*l.Package}, l.Extras...)
}

// Variable is one that the command line sets.
type Variable struct {
	Name, Value string
	Forwarded   bool // passed on by name, as in docker -e NAME
}

// Script is code given on the command line.
type Script struct {
	Interpreter string // "sh -c", "node -e", "powershell -Command" …
	Text        string
	Unparsed    bool // what it does is known in part at best
}

// word is one word of a command, with where it came from.
type word struct {
	text   string
	arg    int    // index in the original arguments, -1 for the command
	origin origin // of the output substituted at its start
}

// command is a Launch under construction, with what a pipeline needs to know.
type command struct {
	Launch
	words  []word // the program being read, and its arguments
	depth  int
	budget *int // commands left to read in the whole launch

	output    origin // of what it prints
	runsInput bool   // it executes its standard input
	shellArgv bool   // a shell reads the original arguments as one line
	saved     string // the file it downloads to
}

// No real launch comes near these; past them the rest is reported as unparsed.
const (
	maxDepth    = 24
	maxCommands = 2000
)

// Parse reads a command and its arguments as a client would start them.
func Parse(program string, args []string) Launch {
	words := []word{{text: program, arg: -1}}
	for i, arg := range args {
		words = append(words, word{text: arg, arg: i})
	}
	c := command{Launch: Launch{Words: texts(words), Unsplit: holdsCommandLine(program)}, budget: new(maxCommands)}
	if c.Unsplit {
		c.readUnsplit(words)
	} else {
		c.read(words)
	}
	if !c.shellArgv {
		c.StrayOperators = strayOperators(args)
	}
	c.Pinned = c.Package != nil && c.Package.Pinned && !slices.ContainsFunc(c.Extras, func(p Package) bool { return !p.Pinned })
	return c.Launch
}

// read takes words as a program and its arguments.
func (c *command) read(words []word) {
	if len(words) == 0 || !c.enter(words[0].text) {
		return
	}
	defer c.leave()
	c.words, c.Program, c.Args = words, words[0].text, texts(words[1:])
	c.Commands = append(c.Commands, texts(words))
	c.runs(words[0].origin)
	name := ProgramName(words[0].text)
	args := c.separate(name, words[1:])
	if c.readLauncher(name, args) || c.readWrapper(name, args) || c.readInterpreter(name, args) || c.readUtility(name, args) {
		return
	}
	if !c.readBridge(name, args) {
		c.readUnknown(name, args)
	}
}

func (c *command) readLauncher(name string, args []word) bool {
	switch name {
	case "npx", "pnpx", "pnx", "bunx":
		c.readNodeRunner(name, args)
	case "npm", "pnpm", "yarn", "bun":
		return c.readNodeManager(name, args)
	case "deno":
		c.readDeno(args)
	case "uvx":
		c.readUVTool("uvx", args)
	case "uv":
		c.readUV(args)
	case "pipx":
		c.readPipx(args)
	case "pip", "pip3":
		c.readPip("pip install", args)
	case "docker", "podman", "nerdctl", "finch":
		c.readEngine(name, args)
	case "uvenv":
		c.readUVEnv(args)
	case "nix":
		return c.readNix(args)
	case "jbang":
		c.readJBang(args)
	case "go":
		c.readGo(args)
	case "dnx":
		c.readDotnetTool("dnx", args)
	case "dotnet":
		c.readDotnet(args)
	default:
		return false
	}
	return true
}

// enter accounts for one more level of nesting, and refuses past the limits.
func (c *command) enter(text string) bool {
	*c.budget--
	if c.depth >= maxDepth || *c.budget < 0 {
		c.unparsed("nested commands", text)
		return false
	}
	c.depth++
	return true
}

func (c *command) leave() { c.depth-- }

func (c *command) unparsed(interpreter, text string) {
	c.setScript(interpreter, text)
	c.Script.Unparsed, c.Opaque = true, true
}

// setScript keeps the outermost script, which holds any others.
func (c *command) setScript(interpreter, text string) {
	if c.Script == nil {
		c.Script = &Script{Interpreter: interpreter, Text: text}
	}
}

// child returns a command for something that c starts.
func (c *command) child() *command { return &command{words: c.words, depth: c.depth, budget: c.budget} }

func (c *command) download(p *Package) {
	switch {
	case p == nil:
	case c.Package == nil:
		c.Package = p
	default:
		c.Extras = append(c.Extras, *p)
	}
}

// adopt makes inner the server, and what c would have downloaded an extra.
func (c *command) adopt(inner *command) {
	if inner.Package != nil || c.Package == nil {
		outer := c.Package
		c.Package, inner.Package = inner.Package, outer
		c.Launcher, c.PrefersLocal, c.Options = inner.Launcher, inner.PrefersLocal, inner.Options
		c.Program, c.Args = inner.Program, inner.Args
	}
	c.Wrappers = append(c.Wrappers, inner.Wrappers...)
	c.output, c.runsInput, c.saved = inner.output, inner.runsInput, inner.saved
	c.absorb(inner)
}

// absorb adds what another command downloads, sets and risks.
func (c *command) absorb(other *command) {
	c.download(other.Package)
	c.Extras = append(c.Extras, other.Extras...)
	c.Env, c.Commands = append(c.Env, other.Env...), append(c.Commands, other.Commands...)
	c.Chains = lists.AppendNew(c.Chains, other.Chains...)
	c.Dangers = lists.AppendNew(c.Dangers, other.Dangers...)
	c.shellArgv, c.Opaque = c.shellArgv || other.shellArgv, c.Opaque || other.Opaque
	c.RemoteURL, c.Joined = cmp.Or(c.RemoteURL, other.RemoteURL), cmp.Or(c.Joined, other.Joined)
	if c.Container == nil {
		c.Container = other.Container
	} else if other.Container != nil {
		c.Container.Privileges = lists.AppendNew(c.Container.Privileges, other.Container.Privileges...)
	}
	if s := other.Script; s != nil {
		c.setScript(s.Interpreter, s.Text)
		c.Script.Unparsed = c.Script.Unparsed || s.Unparsed
	}
}

func strayOperators(args []string) []string {
	var found []string
	for i, arg := range args {
		isSeparator := i > 0 && strings.HasPrefix(args[i-1], "-") && containsAny(args[i-1], "sep", "delim")
		if isOperator(arg) && !isSeparator {
			found = lists.AppendNew(found, arg)
		}
	}
	return found
}

func isOperator(text string) bool { return text == "&&" || text == "||" || text == "|" || text == ";" }

// ProgramName is a program's name without folder, quotes, case or extension.
func ProgramName(path string) string {
	path = strings.Trim(path, "\"' \t")
	name := strings.ToLower(path[strings.LastIndexAny(path, `/\`)+1:])
	if dot := strings.LastIndexByte(name, '.'); dot > 0 && listed("exe cmd bat ps1 com", name[dot+1:]) {
		return name[:dot]
	}
	return name
}

func texts(words []word) []string {
	if len(words) == 0 {
		return nil
	}
	out := make([]string, len(words))
	for i, w := range words {
		out[i] = w.text
	}
	return out
}
