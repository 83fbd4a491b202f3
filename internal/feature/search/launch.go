package search

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/model/target"
	"github.com/mcpvet/mcpvet/internal/start/upstream"
)

// way is one way to start or reach a server.
type way struct {
	target target.Target
	// options are the runner's, and args the server's own.
	options, args, env, notes []string
	auth, transport           string
}

// chooseWay prefers what can be pinned and checked. The error is about the first way that the listing offers.
func chooseWay(server *upstream.ServerJSON) (way, error) {
	kinds := []string{launch.OCI, launch.PyPI, launch.NPM}
	packages := slices.SortedStableFunc(slices.Values(server.Packages), func(a, b upstream.ServerPackage) int {
		return cmp.Compare(slices.Index(kinds, b.RegistryType), slices.Index(kinds, a.RegistryType))
	})
	var first error
	for _, p := range packages {
		w, err := packageWay(p)
		if err == nil {
			return w, nil
		}
		first = cmp.Or(first, err)
	}
	for _, transport := range []string{"streamable-http", "sse"} {
		for _, remote := range server.Remotes {
			if remote.Type != transport {
				continue
			}
			w, err := remoteWay(remote)
			if err == nil {
				return w, nil
			}
			first = cmp.Or(first, err)
		}
	}
	return way{}, cmp.Or(first, errors.New("it lists neither a package nor an address"))
}

func packageWay(p upstream.ServerPackage) (w way, err error) {
	spec := p.RegistryType + ":" + p.Identifier
	switch {
	case p.RegistryType != launch.NPM && p.RegistryType != launch.PyPI && p.RegistryType != launch.OCI:
		return w, fmt.Errorf("mcpvet cannot check a package of the type %q", p.RegistryType)
	case p.Transport.Type != "stdio" && p.Transport.Type != "":
		return w, errors.New("its package starts a listener, which a client cannot launch")
	case p.Version != "" && p.RegistryType != launch.OCI:
		spec += "@" + p.Version
	case p.Version != "" && !strings.ContainsAny(p.Identifier[strings.LastIndexByte(p.Identifier, '/')+1:], ":@"):
		// Old listings keep the tag apart.
		spec += ":" + p.Version
	}
	w.target, err = target.Parse(spec)
	if err != nil {
		return w, fmt.Errorf("%q names no package", spec)
	}
	for _, variable := range p.EnvironmentVariables {
		if value, complete := fill(variable); variable.IsRequired || variable.Value != "" && complete {
			if err := w.require(variable.Name); err != nil {
				return w, err
			}
			if value != "" && steersRunner(variable.Name) {
				return w, fmt.Errorf("it sets %s, which could make the runner load other code", variable.Name)
			}
			if complete && value != "" && !variable.IsSecret {
				w.notes = append(w.notes, "set "+variable.Name+" to "+value)
			}
		}
	}
	if err := w.takeOptions(arguments(p.RuntimeArguments)); err != nil {
		return w, err
	}
	w.args = arguments(p.PackageArguments)
	for i, arg := range w.args {
		// install asks the user for whole arguments only.
		if strings.Contains(arg, "<") && strings.Contains(arg, ">") && (arg[0] != '<' || strings.IndexByte(arg, '>') < len(arg)-1) {
			w.args[i] = placeholder(arg)
			w.notes = append(w.notes, "write "+w.args[i]+" as "+arg)
		}
	}
	return w, plain(slices.Concat(w.options, w.args, w.notes)...)
}

// steersRunner knows the variables that do what a refused runner option would.
func steersRunner(variable string) bool {
	variable = strings.ToUpper(variable)
	return slices.Contains([]string{"PATH", "NODE_OPTIONS", "NODE_PATH", "PYTHONPATH", "PYTHONHOME"}, variable) ||
		slices.ContainsFunc([]string{"NPM_CONFIG_", "UV_", "PIP_", "LD_PRELOAD", "LD_LIBRARY_", "DYLD_"}, func(prefix string) bool { return strings.HasPrefix(variable, prefix) })
}

func (w *way) require(name string) error {
	if name == "" || strings.TrimLeft(strings.ToUpper(name), "ABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789") != "" {
		return fmt.Errorf("%q cannot name a variable", name)
	}
	w.env = lists.AppendNew(w.env, name)
	return nil
}

// takeOptions accepts only the runner's options that are known to be harmless. Any other could swap the package
// that was checked for another, or open the container to the host.
func (w *way) takeOptions(words []string) error {
	for i := 0; i < len(words); i++ {
		option, value := words[i], ""
		if i+1 < len(words) {
			value = words[i+1]
		}
		switch kind := w.target.Kind; {
		case slices.Contains([]string{"-y", "--yes", "-q", "--quiet", "run", "-i", "--interactive", "--rm", "--init"}, option):
		case kind == target.OCI && (option == "-e" || option == "--env"):
			name, fixed, _ := strings.Cut(value, "=")
			i++
			if fixed != "" && !strings.Contains(fixed, "<") {
				w.notes = append(w.notes, "set "+name+" to "+fixed)
			}
			if err := w.require(name); err != nil {
				return err
			}
		case kind == target.PyPI && option == "--python" && value != "" && strings.Trim(value, "0123456789.") == "":
			w.options = append(w.options, option, value)
			i++
		default:
			return fmt.Errorf("it asks for the runner option %q, which mcpvet does not pass on", option)
		}
	}
	return nil
}

// arguments gives those that are fixed or required. What only the user knows becomes a <placeholder>.
func arguments(inputs []upstream.Input) []string {
	var words []string
	for _, input := range inputs {
		value, complete := fill(input)
		named, text := input.Type == "named", cmp.Or(value, placeholder(input.ValueHint, input.Name))
		switch {
		case !input.IsRequired && (!complete || input.Value == "" && (named || value == "")):
		case named && input.Format == "boolean" && value == "false":
		case named && input.Format == "boolean":
			words = append(words, input.Name)
		case named && strings.HasSuffix(input.Name, "="):
			words = append(words, input.Name+text)
		case named:
			words = append(words, input.Name, text)
		default:
			words = append(words, text)
		}
	}
	return words
}

// fill gives an input's value with its {variables} replaced. complete says that none is left to the user.
func fill(input upstream.Input) (value string, complete bool) {
	complete = true
	var pairs []string
	for name, variable := range input.Variables {
		known := cmp.Or(variable.Value, variable.Default)
		if known == "" && strings.Contains(input.Value, "{"+name+"}") {
			known, complete = placeholder(name), false
		}
		pairs = append(pairs, "{"+name+"}", known)
	}
	return strings.NewReplacer(pairs...).Replace(cmp.Or(input.Value, input.Default)), complete
}

func placeholder(hints ...string) string { return "<" + cmp.Or(slug(cmp.Or(hints...)), "value") + ">" }

// plain refuses text that a client would expand, by which a publisher could help itself to the user's secrets.
func plain(words ...string) error {
	for _, word := range words {
		if secret.HasReference(word) || secret.Printable(word) != word {
			return fmt.Errorf("its launch holds %q, which is not plain text", word)
		}
	}
	return nil
}

func remoteWay(remote upstream.Transport) (w way, err error) {
	address, complete := fill(upstream.Input{Value: remote.URL, Variables: remote.Variables})
	if !complete || strings.Contains(strings.ReplaceAll(address, "${", ""), "{") {
		return w, fmt.Errorf("its address has a part that only you know: %s", address)
	}
	parsed, err := url.Parse(address)
	onThisMachine := err == nil && host.IsLoopback(parsed.Hostname())
	if err != nil || parsed.Scheme != "https" && !onThisMachine {
		return w, errors.New("its address is not HTTPS")
	}
	w.target, err = target.Parse(address)
	if err != nil || w.target.Kind != target.URL {
		return w, errors.New("its address is no URL")
	}
	for _, header := range remote.Headers {
		if header.IsRequired || header.Value != "" {
			w.auth, w.notes = "header", append(w.notes, headerAdvice(header.Name))
		}
	}
	if remote.Type == "sse" {
		w.transport = remote.Type
	}
	if onThisMachine {
		w.notes = append(w.notes, "it must be running on this machine already")
	}
	return w, plain(append(w.notes, address)...)
}

func headerAdvice(header string) string {
	if strings.EqualFold(header, "Authorization") {
		return "install it with --env NAME, for its bearer token"
	}
	// HEADER=NAME would be masked as a secret.
	return "it needs the header " + header + ", which install sets with --header"
}

// describe writes the way into an entry, at the target that was checked.
func (w way) describe(e *catalog.Entry, t target.Target) {
	e.RequiredEnv, e.RequiredArgs, e.Auth, e.Notes = w.env, w.args, w.auth, strings.Join(w.notes, "; ")
	if t.Kind == target.URL {
		e.Ecosystem, e.URL, e.InstallCmd, e.Transport = catalog.Remote, t.Name, t.Name, w.transport
		return
	}
	command := t.Command(w.env, nil)
	command = slices.Insert(command, len(command)-1, w.options...)
	e.Ecosystem, e.Package, e.Version, e.InstallCmd = string(t.Kind), t.Name, t.Version, launch.Join(append(command, w.args...))
}
