package smoke

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/judge/policy"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/model/target"
	"github.com/mcpvet/mcpvet/internal/start/probe"
	"github.com/mcpvet/mcpvet/internal/start/stored"
)

// Subject is one server to try.
type Subject struct {
	// Name is what reports call it. It is masked.
	Name string
	// Target is a package, an image or a URL. It is zero for a local command.
	Target target.Target
	// Program is the local command, or one of a package's several programs.
	Program string
	Args    []string
	// Env holds NAME=value pairs for this server alone.
	Env []string
	// MadeUp holds pairs that are no secret, for the variables that the user does not give.
	MadeUp []string
	// Missing holds the arguments that only the user can supply, such as <connection-url>.
	Missing []string
	// Before freezes an npm package's dependencies at a date. Extras are a Python package's, with their brackets.
	Before, Extras string
	// CatalogTools is the catalog's count of its tools, or 0.
	CatalogTools int
	// Unrunnable says why it cannot be tried at all.
	Unrunnable string

	// dir is where a local command's relative paths start.
	dir string
	// words is the command line that it was made from, and denied says why the policy refuses it.
	words  []string
	denied string
	// engine is the one that its command names. localImage is not to be pulled, and startsEngine runs one that we cannot stand in for.
	engine                   string
	localImage, startsEngine bool
	// bridge holds the flags of the "mcpvet run --url" that it was made from.
	bridge launch.GuardFlags
}

// ForTarget is the subject of a package, an image or a URL.
func ForTarget(t target.Target) Subject { return Subject{Name: secret.Mask(t.String()), Target: t} }

// ForCommand is the subject of a command line. A runner such as npx cannot download in a jail with no
// network, so the package that it names is installed first, like any other.
func ForCommand(m host.Machine, words []string) (Subject, error) {
	parsed := launch.Parse(words[0], words[1:])
	if guard, flags, found := parsed.Guard(); found && guard.Arg < 0 {
		// A trial is of the server itself, and gets none of the user's secrets.
		if flags.URL != "" {
			t, err := target.Parse(flags.URL)
			subject := ForTarget(t)
			subject.bridge = flags
			return subject, err
		}
		return ForCommand(m, guard.Inner)
	}
	if parsed.Container != nil && parsed.Container.Image != "" && parsed.Script == nil {
		return forContainer(parsed, words)
	}
	pkg := parsed.Package
	if pkg == nil || !slices.Contains([]string{launch.NPM, launch.PyPI}, pkg.Ecosystem) || parsed.Script != nil {
		name := filepath.Base(words[0])
		if len(words) > 1 && filepath.Ext(words[1]) != "" && !strings.HasPrefix(words[1], "-") {
			name += " " + filepath.Base(secret.Mask(words[1]))
		}
		return Subject{Name: secret.Mask(name), Program: words[0], Args: words[1:], dir: m.WorkDir, words: words, startsEngine: engineIn(parsed) != ""}, nil
	}
	if len(parsed.Extras) > 0 {
		return Subject{}, errors.New("that command downloads several packages; smoke tries one at a time")
	}
	text := pkg.Ecosystem + ":" + pkg.Name
	if pkg.Version != "" {
		text += "@" + pkg.Version
	}
	t, err := target.Parse(text)
	if err != nil {
		return Subject{}, err
	}
	subject := ForTarget(t)
	subject.Args, subject.Env, subject.words = parsed.Args, ownVariables(parsed), words
	for _, option := range parsed.Options {
		if date, ok := strings.CutPrefix(option, "--before="); ok {
			subject.Before = date
		}
	}
	if start, end := strings.Index(pkg.Spec, "["), strings.Index(pkg.Spec, "]"); pkg.Ecosystem == launch.PyPI && 0 < start && start < end {
		subject.Extras = pkg.Spec[start : end+1]
	}
	// After -p or --from, the word before the server's own arguments names the program.
	if last := len(words) - len(parsed.Args) - 1; last > pkg.Arg+1 && !strings.HasPrefix(words[last], "-") {
		subject.Program = words[last]
	}
	return subject, nil
}

// forContainer takes the image out of a command such as "podman run -i IMAGE", to run it on the jail's terms.
func forContainer(parsed launch.Launch, words []string) (Subject, error) {
	t, err := target.Parse("oci:" + parsed.Container.Image)
	if err != nil {
		return Subject{}, err
	}
	subject := ForTarget(t)
	subject.Args, subject.Env, subject.words, subject.engine = parsed.Args, ownVariables(parsed), words, engineIn(parsed)
	if parsed.Package == nil || parsed.Package.Ecosystem != launch.OCI {
		subject.Args, subject.localImage = words[parsed.Container.ImageArg+2:], true
	}
	for _, option := range parsed.Options {
		if program, ok := strings.CutPrefix(option, "--entrypoint="); ok {
			subject.Program = program
		}
	}
	return subject, nil
}

func engineIn(parsed launch.Launch) string {
	for _, program := range parsed.Programs() {
		if name := launch.ProgramName(program); name == "docker" || name == "podman" {
			return name
		}
	}
	return ""
}

func ownVariables(parsed launch.Launch) (pairs []string) {
	for _, variable := range parsed.Env {
		if !variable.Forwarded {
			pairs = append(pairs, variable.Name+"="+variable.Value)
		}
	}
	return pairs
}

// ForEntry is the subject of a catalog entry. With placeholders, the variables and arguments that a user
// would supply get made-up values, which is enough for most servers to list their tools.
func ForEntry(m host.Machine, entry catalog.Entry, placeholders bool) Subject {
	subject, err := entrySubject(m, entry)
	if err != nil {
		subject.Unrunnable = probe.Result{}.Line(err.Error())
	}
	subject.Name = secret.Mask(entry.Name)
	if entry.Tools != nil {
		subject.CatalogTools = *entry.Tools
	}
	for i, arg := range subject.Args {
		switch {
		case !strings.HasPrefix(arg, "<") || !strings.HasSuffix(arg, ">"):
		case strings.Contains(arg, "directory") || strings.Contains(arg, "folder"):
			// The server's own empty home will do.
			subject.Args[i] = "."
		case placeholders:
			subject.Args[i] = madeUp(arg)
		default:
			subject.Missing = append(subject.Missing, arg)
		}
	}
	if placeholders {
		for _, name := range entry.RequiredEnv {
			subject.MadeUp = append(subject.MadeUp, name+"="+madeUp(name))
		}
	}
	return subject
}

func entrySubject(m host.Machine, entry catalog.Entry) (Subject, error) {
	if entry.Ecosystem == catalog.Remote {
		t, err := entry.Target()
		return ForTarget(t), err
	}
	words, err := launch.Split(entry.InstallCmd)
	if err != nil || len(words) == 0 {
		return Subject{Unrunnable: "its entry has no command that runs without a shell"}, nil
	}
	return ForCommand(m, words)
}

func madeUp(name string) string {
	name = strings.ToLower(name)
	if strings.Contains(name, "url") || strings.Contains(name, "uri") {
		return "https://placeholder.invalid"
	}
	return "placeholder"
}

// forPolicy is what was typed, or else what install would write.
func (s Subject) forPolicy() policy.Subject {
	if s.words == nil {
		return policy.OfTarget(s.Target, s.Args)
	}
	return policy.Subject{Command: s.words[0], Args: s.words[1:]}
}

func (s Subject) runsHere() bool {
	return s.Target.Kind != target.URL && s.Unrunnable == "" && s.denied == ""
}

func (s Subject) storedAs() stored.Subject {
	words := slices.Concat([]string{"smoke", s.Target.String(), s.Program, s.Before, s.Extras, s.dir}, s.Args)
	// Only the hash of an ID is stored. A password could be guessed from that, and a long key cannot,
	// so long words stay to tell apart commands that are masked alike.
	const unguessable = 32
	masked := secret.MaskArgs(words)
	for i, word := range words {
		if len(word)-len(masked[i]) >= unguessable {
			masked[i] = word
		}
	}
	subject := stored.Subject{Name: s.Name, Smoke: true, ID: launch.Join(masked)}
	if s.Target.IsPackage() {
		subject.Ecosystem, subject.Package = string(s.Target.Kind), s.Target.Name
	}
	return subject
}
