package verify

import (
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/target"
	"github.com/mcpvet/mcpvet/internal/start/upstream"
)

// originsOf finds the options and variables that send a launcher to another registry for a package.
// Their values may hold a password.
func originsOf(t target.Target, l launch.Launch, variables []launch.Variable) []launch.Variable {
	var settings []string
	switch t.Kind {
	case target.NPM:
		scope, _, _ := strings.Cut(t.Name, "/")
		settings = []string{"--registry", "--" + scope + ":registry", "--userconfig", "npm_config_registry", "npm_config_" + scope + ":registry", "npm_config_userconfig", "--globalconfig", "npm_config_globalconfig"}
	case target.PyPI:
		settings = append(upstream.IndexVariables(), "--index", "--default-index", "-i", "--index-url", "--extra-index-url", "-f", "--find-links", "--config-file", "UV_CONFIG_FILE", "PIP_CONFIG_FILE")
	}
	return slices.DeleteFunc(givenBy(l, variables), func(v launch.Variable) bool {
		if v.Name == "--pip-args" {
			return !strings.Contains(v.Value, "index-url")
		}
		return !slices.ContainsFunc(settings, func(setting string) bool { return strings.EqualFold(setting, v.Name) })
	})
}

// Unaskable says why no registry of ours speaks for the subject, or gives "".
func (v Verifier) Unaskable(subject Subject) string {
	j := job{Verifier: &v, Subject: subject}
	if setting := j.elsewhere(); setting != "" {
		return setting + ownRegistry
	}
	return subject.skip
}

const ownRegistry = " takes it from a registry of its own, which is not asked"

// elsewhere names the setting that takes the package from a registry other than the one we would ask, or is "".
func (j *job) elsewhere() string {
	for _, o := range j.origins {
		usual := !j.Offline && (j.target.Kind == target.NPM && j.Services.NPM.IsAt(j.target.Name, o.Value) ||
			j.target.Kind == target.PyPI && j.Services.PyPI.IsAt(o.Value))
		if !usual {
			return o.Name
		}
	}
	return ""
}
