package installed

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/start/upstream"
)

// sources are the variables that chose what was installed, each with a digest of its value. A start cannot tell an
// entry's variables from its client's, and some clients pass on none of the user's, so an inherited one may be absent.
type sources struct {
	Own       map[string]string `json:"own,omitempty"`
	Inherited map[string]string `json:"inherited,omitempty"`
}

const (
	npmSettings = "registry userconfig before min_release_age legacy_peer_deps omit os cpu libc node_options"
	pythonNames = `UV_PYTHON UV_PYTHON_PREFERENCE UV_EXCLUDE_NEWER UV_CONSTRAINT UV_OVERRIDE UV_PRERELEASE UV_RESOLUTION UV_CONFIG_FILE
		UV_INDEX_STRATEGY UV_ENV_FILE PIP_CONSTRAINT PIP_CONFIG_FILE PIP_PRE PIPX_DEFAULT_PYTHON`
)

// settingsIn finds the variables that bear on what an installer takes.
func settingsIn(m host.Machine, installer string, environ []string) map[string]string {
	npm, python := strings.Fields(npmSettings), append(strings.Fields(pythonNames), upstream.IndexVariables()...)
	found := map[string]string{}
	for _, pair := range environ {
		name, value, _ := strings.Cut(pair, "=")
		setting, isNPM := strings.CutPrefix(strings.ReplaceAll(strings.ToLower(name), "-", "_"), "npm_config_")
		switch {
		case installer == "npm" && isNPM && (slices.Contains(npm, setting) || strings.HasSuffix(setting, ":registry")):
			found["npm_config_"+setting] = value
		case slices.Contains(python, name) && strings.HasPrefix(name, strings.ToUpper(installer)):
			found[name] = value
		}
	}
	// A client that npm has started passes on the usual place of .npmrc.
	maps.DeleteFunc(found, func(_, value string) bool { return value == "" || value == filepath.Join(m.Home, ".npmrc") })
	return found
}

func sourcesOf(given, own map[string]string) sources {
	s := sources{Own: map[string]string{}, Inherited: map[string]string{}}
	for name, value := range given {
		if _, isOwn := own[name]; isOwn {
			s.Own[name] = digest(value)
		} else {
			s.Inherited[name] = digest(value)
		}
	}
	return s
}

// admit reports whether a launcher with these settings would take its packages from the same place.
func (s sources) admit(given map[string]string) bool {
	for name, value := range given {
		if sum := digest(value); sum != s.Own[name] && sum != s.Inherited[name] {
			return false
		}
	}
	for name := range s.Own {
		if given[name] == "" {
			return false
		}
	}
	return true
}

// distance counts the variables that admitted settings lack.
func (s sources) distance(given map[string]string) int {
	return len(s.Own) + len(s.Inherited) - len(given)
}
