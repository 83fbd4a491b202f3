package inventory

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// Signature is what an entry runs, with each client's dialect and transparent wrappers taken out,
// so that copies can be compared. It holds no env or header value and no secret.
type Signature struct {
	// Endpoint is set for a remote server, whether or not a bridge leads to it. Transport is "" if it is left open.
	Endpoint  string
	Transport client.Transport
	// Line is the launcher, the package and the arguments. Version is the package's, and "" for the latest.
	Line, Version string
	// Env names the variables that are set, and Forwarded those passed on by name.
	Env, Forwarded []string
	// EnvFile is set where a file may set any other variable.
	EnvFile bool
}

// Signature describes the entry as its client loads it.
func (s *Server) Signature(m host.Machine) Signature {
	s = s.Merged()
	if s.IsBridged() {
		s = s.Plain()
	}
	if endpoint := s.Endpoint(); endpoint != "" && (s.Launch.RemoteURL == "" || s.Launch.Has(launch.Bridge)) {
		signature := Signature{Endpoint: neutralURL(secret.Mask(s.neutral(m, endpoint)))}
		if s.Explicit && s.Transport != client.Stdio {
			signature.Transport = s.Transport
		}
		return signature
	}
	var signature Signature
	var words []string
	_, l := s.Launch.Unwrap()
	for _, w := range l.Wrappers {
		if !w.Has(launch.Transparent) {
			words = append(words, strings.TrimSpace(w.Name+" "+s.neutral(m, w.Place)))
		}
	}
	if l.Package != nil {
		words = append(words, l.Launcher, l.Package.Key())
		if version := l.Package.Version; version != "latest" {
			signature.Version = strings.TrimPrefix(version, "v")
		}
	} else {
		words = append(words, neutralProgram(m, s.neutral(m, l.Program)))
	}
	for _, extra := range l.Extras {
		words = append(words, extra.Key()+"@"+extra.Version)
	}
	if l.Script != nil && (len(l.Chains) > 0 || l.Package == nil) {
		words = append(words, s.neutral(m, l.Script.Text))
	}
	for _, word := range slices.Concat(l.Options, l.Args) {
		words = append(words, s.neutral(m, word))
	}
	words = secret.MaskArgs(words)
	for i, word := range words {
		if strings.HasPrefix(word, "--") {
			words[i] = strings.Replace(word, "=", "\x00", 1)
		}
	}
	signature.Line, signature.EnvFile = strings.Join(words, "\x00"), s.EnvFile != ""
	for variable := range s.With(client.Env) {
		if variable.From != "" {
			signature.Forwarded = append(signature.Forwarded, variable.Name)
		} else if variable.Name != "PATH" { // a desktop app needs one to start the same server
			signature.Env = append(signature.Env, variable.Name)
		}
	}
	for _, variable := range s.Launch.Env {
		if !variable.Forwarded {
			signature.Env = append(signature.Env, variable.Name)
		}
	}
	return signature
}

// neutral respells references and paths in one way. A reference becomes a plain word, so that where a secret
// belongs it is masked just as a literal would be.
func (s *Server) neutral(m host.Machine, word string) string {
	word = client.Replace(secret.HideStored(word), func(ref client.Reference, _ string) string {
		if s.Client.NamesProject(ref) {
			return "."
		}
		switch ref.Name {
		case "workspaceFolder", "workspaceRoot", "PWD", "cwd":
			return "."
		case "userHome", "HOME", "USERPROFILE":
			return "~"
		case "pathSeparator", "/":
			return "/"
		}
		return "ref7Qx_" + strings.ToUpper(strings.ReplaceAll(ref.Name, "-", "_"))
	})
	flag, value, isOption := strings.Cut(word, "=")
	if !isOption || !strings.HasPrefix(flag, "-") {
		return neutralPath(m, s.Workspace, word)
	}
	return flag + "=" + neutralPath(m, s.Workspace, value)
}

// neutralURL drops what does not change an address: the host's letter case, the default port, a closing slash
// and the order of the query.
func neutralURL(address string) string {
	scheme, rest, _ := strings.Cut(address, "://")
	address, query, _ := strings.Cut(rest, "?")
	site, route, _ := strings.Cut(address, "/")
	site = strings.ToLower(scheme + "://" + site)
	if strings.HasPrefix(site, "https:") {
		site = strings.TrimSuffix(site, ":443")
	} else {
		site = strings.TrimSuffix(site, ":80")
	}
	parameters := strings.Split(query, "&")
	slices.Sort(parameters)
	return site + "/" + strings.TrimSuffix(route, "/") + "?" + strings.Join(parameters, "&")
}

func neutralPath(m host.Machine, project, word string) string {
	if strings.Contains(word, "://") {
		return word
	}
	if rest, ok := host.Within(cmp.Or(project, m.Project), word); ok && cmp.Or(project, m.Project) != m.Home {
		word = rest
	} else if rest, ok := host.Within(m.Home, word); ok {
		word = "~/" + rest
	} else if rest, ok := strings.CutPrefix(word, "~/"); ok {
		return neutralPath(m, project, filepath.Join(m.Home, rest))
	}
	if !strings.ContainsAny(word, `/\`) {
		return word
	}
	return path.Clean(strings.ReplaceAll(word, `\`, "/"))
}

// neutralProgram gives a bare name for a program that PATH leads to, as desktop apps often need its full path.
func neutralProgram(m host.Machine, program string) string {
	name := path.Base(program)
	if name != program {
		if found, _ := m.LookPath(name); filepath.ToSlash(found) != program {
			return program
		}
	}
	return launch.ProgramName(name)
}
