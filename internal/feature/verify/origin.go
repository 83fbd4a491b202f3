package verify

import (
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/target"
	"github.com/mcpvet/mcpvet/internal/start/upstream"
)

// origin is a registry that a command line or its entry chooses for itself. The address may hold a password.
type origin struct{ setting, address string }

// originsOf finds the options and variables that send a launcher to another registry for a package.
func originsOf(t target.Target, l launch.Launch, variables []launch.Variable) []origin {
	var settings []string
	switch t.Kind {
	case target.NPM:
		scope, _, _ := strings.Cut(t.Name, "/")
		settings = []string{"--registry", "--" + scope + ":registry", "--userconfig", "npm_config_registry", "npm_config_" + scope + ":registry", "npm_config_userconfig"}
	case target.PyPI:
		settings = append(upstream.IndexVariables(), "--index", "--default-index", "-i", "--index-url", "--extra-index-url", "-f", "--find-links")
	}
	given := slices.Concat(variables, l.Env)
	for _, option := range l.Options {
		name, value, _ := strings.Cut(option, "=")
		if name == "--pip-args" && strings.Contains(value, "index-url") {
			settings = append(settings, name)
		}
		given = append(given, launch.Variable{Name: name, Value: value})
	}
	var origins []origin
	for _, v := range given {
		if slices.ContainsFunc(settings, func(setting string) bool { return strings.EqualFold(setting, v.Name) }) {
			origins = append(origins, origin{v.Name, v.Value})
		}
	}
	return origins
}

// elsewhere names the setting that takes the package from a registry other than the one we would ask, or is "".
func (j *job) elsewhere() string {
	for _, o := range j.origins {
		usual := !j.Offline && (j.target.Kind == target.NPM && j.Services.NPM.IsAt(j.target.Name, o.address) ||
			j.target.Kind == target.PyPI && j.Services.PyPI.IsAt(o.address))
		if !usual {
			return o.setting
		}
	}
	return ""
}
