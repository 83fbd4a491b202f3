package launch

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Recipe is a launch of pinned packages that is understood word for word, so that an installed copy can take its launcher's place.
type Recipe struct {
	// Prefix holds the words of the wrappers that stay in front, and Env what they set.
	Prefix []string
	Env    []Variable
	// Launcher is spelled as in a Launch, and Command is its program as written.
	Launcher, Command string
	// Installer is the program whose choices the launcher makes: npm, uv or pip.
	Installer string
	// Packages has the server's first. Specs are the same, as the installer takes them.
	Packages []Package
	Specs    []string
	// Options say where packages come from and which ones, each as "--name" or "--name=value".
	Options []string
	Python  string
	// Program is the one to run, or "" where the package's manifest decides.
	Program string
	Args    []string
}

// A runner is a launcher with the flags that a recipe accounts for. Any other flag might change what runs.
type runner struct {
	installer, valued string
	// naming flags give a package, passed flags go to the installer, and idle flags change nothing that is installed.
	naming, passed, idle string
}

func runnerOf(launcher string) (runner, bool) {
	switch launcher {
	case "npx", "npm exec":
		return runner{
			installer: "npm", valued: npmValued, naming: "-p --package", passed: "--registry --before --userconfig --min-release-age --legacy-peer-deps",
			idle: "-y --yes -q --quiet -s --silent --loglevel --no-progress --no-color --no-audit --no-fund --no-update-notifier --prefer-offline --prefer-online --ignore-scripts",
		}, true
	case "bunx", "pnpx", "pnx", "pnpm dlx":
		return runner{installer: "npm", valued: otherManagersValued, naming: "-p --package", idle: "-y --yes -s --silent --reporter"}, true
	case "uvx", "uv tool run":
		return runner{
			installer: "uv", valued: uvValued, naming: "--from -w --with",
			passed: `--index --default-index -i --index-url --extra-index-url -f --find-links --no-index --index-strategy --keyring-provider
				--prerelease --resolution --exclude-newer --native-tls --allow-insecure-host --python-preference --managed-python --no-managed-python
				--no-python-downloads --no-config`,
			idle: "-q -qq --quiet -v --verbose --no-progress --color --isolated --no-build -n --no-cache --link-mode",
		}, true
	case "pipx run":
		return runner{installer: "pip", valued: pipValued, naming: "--spec", passed: "-i --index-url", idle: "-q --quiet -v --verbose --no-cache"}, true
	}
	return runner{}, false
}

// ErrNoPackage is the answer for a launch that downloads nothing from npm or PyPI.
var ErrNoPackage = errors.New("it runs no npm or PyPI package")

// Recipe reads the launch strictly. An error says in words why only its own launcher can start it, and quotes no value.
func (l Launch) Recipe() (Recipe, error) {
	if l.Package == nil || l.Package.Ecosystem != NPM && l.Package.Ecosystem != PyPI {
		return Recipe{}, ErrNoPackage
	}
	prefix, server := l.Unwrap()
	r := Recipe{Env: l.Env, Launcher: server.Launcher, Command: server.Words[0], Packages: server.Packages()}
	for _, w := range prefix {
		if err := r.keep(w); err != nil {
			return r, err
		}
	}
	run, known := runnerOf(r.Launcher)
	first, _, _ := strings.Cut(r.Launcher, " ")
	name := ProgramName(r.Command)
	switch {
	case l.Script != nil || l.Unsplit || l.Joined != "":
		return r, errors.New("a shell reads its command line")
	case !known:
		return r, fmt.Errorf("mcpvet cannot stand in for %s", l.Launcher)
	case name != first && name+"x" != first:
		return r, behind(name)
	}
	r.Installer = run.installer
	return r, r.read(run, server.Words)
}

func behind(wrapper string) error {
	return fmt.Errorf("it starts behind %s, which may change what runs", wrapper)
}

func (r *Recipe) keep(w Wrapper) error {
	switch {
	case w.Has(Batch) && !strings.ContainsAny(strings.Join(w.Inner, ""), `%^&|<>"`):
		// It is there only because npx is a batch file.
	case w.Has(KeepsPath) && !w.Has(SuppliesEnv|Batch):
		r.Prefix = append(r.Prefix, w.Words...)
	default:
		return behind(w.Name)
	}
	return nil
}

func (r *Recipe) read(run runner, line []string) error {
	options, operands := r.split(run, line)
	var named []word
	for _, o := range options {
		switch {
		case listed(run.naming, o.name) && o.valued:
			named = append(named, o.value)
			r.notePackageFlag(o, operands)
		case listed("-p --python", o.name) && o.valued:
			r.Python = o.value.text
		case listed(run.passed, o.name) || run.installer == "npm" && isScopeRegistry(o):
			if err := r.pass(o); err != nil {
				return err
			}
		case !listed(run.idle, o.name):
			return fmt.Errorf("mcpvet does not know what %s changes", o.name)
		}
	}
	if len(operands) == 0 {
		return errors.New("it names no program")
	}
	if r.Program == "" {
		named = append(named, operands[0])
	}
	r.Args = texts(operands[1:])
	return r.name(named)
}

// split parts the launcher's options from its operands, past any subcommand.
func (r *Recipe) split(run runner, line []string) (options []option, operands []word) {
	for _, text := range line[1:] {
		operands = append(operands, word{text: text})
	}
	verbs := strings.Count(r.Launcher, " ")
	if ProgramName(line[0]) == "bun" {
		verbs = 1
	}
	for range verbs {
		leading, rest := leadingOptions(operands, run.valued)
		options, operands = append(options, leading...), rest[min(1, len(rest)):]
	}
	read := leadingOptions
	if r.Launcher == "npm exec" {
		read = mixedOptions
	}
	own, operands := read(operands, run.valued)
	return append(options, own...), operands
}

// notePackageFlag takes the first operand for a program once a flag has named the package.
func (r *Recipe) notePackageFlag(o option, operands []word) {
	if !listed("-w --with", o.name) && len(operands) > 0 {
		r.Program = operands[0].text
	}
}

func isScopeRegistry(o option) bool {
	return o.valued && strings.HasPrefix(o.name, "--@") && strings.HasSuffix(o.name, ":registry")
}

func (r *Recipe) pass(o option) error {
	if listed("--userconfig -f --find-links --index --default-index -i --index-url --extra-index-url", o.name) && IsRelative(o.value.text) {
		return fmt.Errorf("what %s names depends on the folder that it starts in", o.name)
	}
	o.name = cmp.Or(map[string]string{"-i": "--index-url", "-f": "--find-links"}[o.name], o.name)
	r.Options = append(r.Options, o.String())
	return nil
}

// IsRelative reports whether a setting that takes a path or an address is neither an address nor a full path.
func IsRelative(place string) bool {
	return place != "" && place[0] != '/' && !strings.Contains(place, "://") && !strings.HasPrefix(place[1:], ":") && !strings.HasPrefix(place, "~/")
}

// name fills in the specs, and holds that the words name the launch's packages and no others.
func (r *Recipe) name(named []word) error {
	if r.Installer != "npm" {
		var apart []word
		for _, w := range named {
			apart = append(apart, splitRequirements(w)...)
		}
		named = apart
	}
	isStray := func(w word) bool {
		return !slices.ContainsFunc(r.Packages, func(p Package) bool { return p.Spec == w.text })
	}
	if len(named) != len(r.Packages) || slices.ContainsFunc(named, isStray) {
		return errors.New("it takes a package from elsewhere than a registry, or runs a further launcher")
	}
	for _, p := range r.Packages {
		name, extras, _, marker := splitRequirement(p.Spec)
		switch {
		case !p.Pinned:
			return fmt.Errorf("%s is not pinned", p.Name)
		case p.Ecosystem != r.Packages[0].Ecosystem, !only(p.Name, "@/._-"), isFlag(p.Name):
			return errors.New("it takes a package from elsewhere than a registry")
		case p.Ecosystem == NPM && p.Spec == p.Name+"@"+p.Version:
			r.Specs = append(r.Specs, p.Spec)
		case p.Ecosystem == PyPI && marker == "" && only(extras, "[],._- "):
			r.Specs = append(r.Specs, name+extras+"=="+p.Version)
		default:
			return fmt.Errorf("%s has an alias or a condition", p.Name)
		}
	}
	if r.Installer != "npm" {
		r.Program = cmp.Or(r.Program, r.Packages[0].Name)
	}
	if !only(r.Program, "._-") || strings.HasPrefix(r.Program, ".") {
		return errors.New("what it runs is no program of the package")
	}
	return nil
}
