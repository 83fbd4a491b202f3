package configured

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/start/probe"
	"github.com/mcpvet/mcpvet/internal/start/process"
)

const claudeProject = "CLAUDE_PROJECT_DIR"

// A resolver fills in one entry as its client would.
type resolver struct {
	machine host.Machine
	entry   *client.Entry
	// dir is where the server starts, unless its entry says otherwise.
	dir string

	// set holds the variables that the entry itself sets, as opposed to those it inherits.
	set      map[string]string
	secrets  []string
	settings []string
	unknown  []string
	// prompted counts the unknown values that the client would supply.
	prompted int
}

// resolved is an entry made ready to probe. It holds secrets.
type resolved struct {
	spec probe.Spec
	// identity is the same for entries that start the same thing, whatever their clients pass on besides.
	identity string
	// inherited is the same for clients that pass on the same variables.
	inherited string
	failure   *probe.Failure
}

func resolve(m host.Machine, entry *client.Entry, dir string) resolved {
	r := &resolver{machine: m, entry: entry, dir: dir, set: map[string]string{}}
	var spec probe.Spec
	var failure *probe.Failure
	if entry.Transport == client.Stdio {
		spec.Program, failure = r.program()
	} else {
		spec = probe.Spec{URL: r.expand(client.URL, entry.URL), Transport: string(entry.Transport), Headers: r.headers()}
	}
	if spec.Secrets, spec.Settings = r.secrets, r.settings; len(r.unknown) > 0 {
		slices.Sort(r.unknown)
		failure = fail(probe.NeedsEnv, strings.Join(slices.Compact(r.unknown), "; "))
		failure.ClientOnly = r.prompted == len(r.unknown)
	}
	words := slices.Concat([]string{spec.Program.Path, spec.Program.Dir, spec.URL}, withoutConsent(spec.Program), pairs(r.set), pairs(spec.Headers))
	if failure != nil {
		words = append(words, failure.Error())
	}
	inherited := slices.DeleteFunc(slices.Clone(spec.Program.Env), func(pair string) bool { return strings.HasPrefix(pair, claudeProject) })
	return resolved{spec: spec, identity: strings.Join(words, "\x00"), inherited: strings.Join(inherited, "\x00"), failure: failure}
}

// withoutConsent drops npx's -y, which changes nothing where there is no terminal.
func withoutConsent(program process.Command) []string {
	if strings.HasPrefix(filepath.Base(program.Path), "npx") && len(program.Args) > 0 && (program.Args[0] == "-y" || program.Args[0] == "--yes") {
		return program.Args[1:]
	}
	return program.Args
}

func fail(class probe.Class, detail string) *probe.Failure {
	return &probe.Failure{Class: class, Detail: probe.Result{}.Line(detail), Unreached: class == probe.NotFound}
}

func pairs(values map[string]string) []string {
	var list []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		list = append(list, name+"="+values[name])
	}
	return list
}

func (r *resolver) expand(role client.Role, text string) string {
	for _, ref := range client.References(text) {
		if value, known := r.entry.Lookup(r.machine, ref); known && ref.Style != client.Editor && ref.Name != "HOME" {
			r.remember(ref.Name, value)
		}
	}
	expanded, unknown := r.entry.Expand(r.machine, role, text)
	for _, ref := range unknown {
		switch {
		case ref.Style&client.Environment != 0:
			r.unknown = append(r.unknown, ref.Name+" is not set here")
		case ref.Style&(client.File|client.CurlyFile) != 0:
			r.unknown = append(r.unknown, "cannot read "+ref.Name)
		default:
			r.prompted++
			r.unknown = append(r.unknown, "only "+r.entry.Source.Client.Name+" knows the value of "+ref.Name)
		}
	}
	return expanded
}

// value is that of a variable or header. A forwarded variable that is unset is left out, as its client leaves it out.
func (r *resolver) value(v client.Value) (text string, present bool) {
	if v.From == "" {
		text, present = r.expand(v.Role, v.Text), true
	} else if text, present = r.machine.LookupEnv(v.From); present {
		text = v.Text + text
	} else if v.Text != "" || r.entry.Dialect().Forward.FromKeyring {
		r.unknown = append(r.unknown, v.From+" is not set here")
	}
	r.remember(v.Name, text)
	if v.Role == client.Header {
		// A server may repeat a token without its "Bearer".
		r.remember(v.Name, text[strings.LastIndexByte(text, ' ')+1:])
	}
	return text, present
}

// remember notes a value to mask. A short plain word under a plain name, as in TOOLSETS=issues, is only
// a setting: masking it everywhere would garble the names of tools.
func (r *resolver) remember(name, value string) {
	const longestWord = 12
	if secret.SensitiveName(name) || len(value) > longestWord || strings.Trim(value, "abcdefghijklmnopqrstuvwxyz") != "" {
		r.secrets = append(r.secrets, value)
	} else {
		r.settings = append(r.settings, value)
	}
}

func (r *resolver) headers() map[string]string {
	headers := map[string]string{}
	for header := range r.entry.With(client.Header) {
		if text, present := r.value(header); present {
			headers[header.Name] = text
		}
	}
	return headers
}

func (r *resolver) program() (process.Command, *probe.Failure) {
	e, m := r.entry, r.machine
	words := []string{e.Command}
	if split, err := launch.Split(e.Command); e.Dialect().SplitsCommand && err == nil && len(split) > 0 {
		words = split
	}
	command := process.Command{Dir: r.dir}
	name := r.expand(client.Command, words[0])
	for _, arg := range slices.Concat(words[1:], e.Args) {
		command.Args = append(command.Args, r.expand(client.Argument, arg))
	}
	for _, variable := range launch.Parse(name, command.Args).Env {
		r.remember(variable.Name, variable.Value)
	}
	if e.Cwd != "" {
		command.Dir = within(r.dir, r.expand(client.Folder, e.Cwd))
	}
	command.Env = r.environment()
	if info, err := os.Stat(command.Dir); err != nil || !info.IsDir() {
		return command, fail(probe.NotFound, "its folder does not exist: "+e.Cwd)
	}
	if strings.ContainsAny(name, `/\`) {
		name = within(command.Dir, name)
	}
	// The entry's own PATH decides, where it sets one.
	own := host.Machine{OS: m.OS, Environ: command.Env}
	path, found := own.LookPath(name)
	if command.Path = path; !found {
		command.Path = name
		return command, fail(probe.NotFound, "no such program: "+words[0])
	}
	return command, nil
}

func within(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// environment is what the client passes on, then envFile, then the entry's own variables.
func (r *resolver) environment() []string {
	e, m := r.entry, r.machine
	env := map[string]string{}
	for _, pair := range process.Environ(m) {
		name, value, _ := strings.Cut(pair, "=")
		// A shell's idea of the working directory would point back into the checkout.
		if inherits := e.Source.Client.Inherits; name != "" && name != "PWD" && (inherits == nil || inherits(name, m.OS)) {
			if env[name] = value; secret.SensitiveName(name) {
				r.secrets = append(r.secrets, value)
			}
		}
	}
	maps.Copy(env, e.Provided)
	if e.Source.Client.ID == "claude-code" {
		env[claudeProject] = r.dir
	}
	if e.EnvFile != "" {
		r.readEnvFile()
	}
	for variable := range e.With(client.Env) {
		if variable.Node.Is(document.Null) {
			delete(env, variable.Name)
			delete(r.set, variable.Name)
		} else if text, present := r.value(variable); present {
			r.set[variable.Name] = text
		}
	}
	for name, value := range r.set {
		if e.Source.Client.ID == "vscode" && strings.EqualFold(name, "PATH") {
			value = m.Getenv("PATH") + string(os.PathListSeparator) + value
		}
		if m.OS == host.Windows {
			maps.DeleteFunc(env, func(other, _ string) bool { return strings.EqualFold(other, name) })
		}
		env[name] = value
	}
	return pairs(env)
}

// readEnvFile takes NAME=value lines and, like the editors, expands nothing in them.
func (r *resolver) readEnvFile() {
	text, err := document.ReadFile(within(cmp.Or(r.entry.Project, r.dir), r.expand(client.Folder, r.entry.EnvFile)))
	if err != nil {
		r.unknown = append(r.unknown, "cannot read its envFile "+r.entry.EnvFile)
	}
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\ufeff")) {
		name, value, paired := strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "export "), "=")
		if name = strings.TrimSpace(name); paired && name != "" && name[0] != '#' {
			r.set[name] = unquote(strings.TrimSpace(value))
			r.remember(name, r.set[name])
		}
	}
}

func unquote(value string) string {
	if value != "" && strings.ContainsAny(value[:1], "\"'`") {
		if inner, _, closed := strings.Cut(value[1:], value[:1]); closed && value[0] == '"' {
			return strings.ReplaceAll(inner, `\n`, "\n")
		} else if closed {
			return inner
		}
	}
	value, _, _ = strings.Cut(value, " #")
	return strings.TrimSpace(value)
}
