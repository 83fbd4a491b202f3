package grants

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
)

// Variables reads NAME=value pairs, of which the last of a name counts.
func Variables(m host.Machine, environ []string) map[string]string {
	variables := map[string]string{}
	for _, pair := range environ {
		name, value, _ := strings.Cut(pair, "=")
		if name != "" {
			variables[canonical(m, name)] = value
		}
	}
	return variables
}

// Objection says how a launch differs from the granted one, or gives "" if it is that one. It quotes no text.
func (g Grant) Objection(m host.Machine, words []string, variables map[string]string) string {
	if len(words) != len(g.Words) {
		return "its command has another number of arguments"
	}
	for i, pattern := range g.Words {
		if !pattern.fitsWord(words[i]) {
			return fmt.Sprintf("word %d of its command is not the granted one", i+1)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(g.Own)) {
		value, set := variables[canonical(m, name)]
		switch {
		case g.Own[name].fits(value):
			// An empty variable may be unset, as some clients leave such a one out.
		case set:
			return "its variable " + name + " is not as it was granted"
		default:
			return "it lacks the variable " + name
		}
	}
	return ""
}

// ObjectionToJail is Objection for the jail that a launch is in, or is not in.
func (g Grant) ObjectionToJail(jail launch.Jail) string {
	switch {
	case g.Jail == nil || slices.EqualFunc(g.Jail, jail.Words(), Pattern.fitsWord):
		return ""
	case !jail.On:
		return "it is not jailed"
	}
	return "its jail is not the granted one"
}

// Owned picks the variables that the granted entry sets.
func (g Grant) Owned(m host.Machine, variables map[string]string) map[string]string {
	owned := map[string]string{}
	for name := range g.Own {
		if value, set := variables[canonical(m, name)]; set {
			owned[name] = value
		}
	}
	return owned
}

// Inherit gives what a granted launch gets beside its own variables and PATH, and names what it does not get as it came.
func (g Grant) Inherit(m host.Machine, variables map[string]string) (passed map[string]string, withheld []string) {
	variables = maps.Clone(variables)
	passed = map[string]string{}
	maps.Copy(passed, g.Basics)
	for name := range g.Own {
		delete(variables, canonical(m, name))
		delete(passed, canonical(m, name))
	}
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		value := variables[name]
		switch {
		case name == "PATH" || isOfShell(name) || isBasic(name) && value == g.Basics[name]:
		case isHarmless(name, value) || slices.Contains(g.Open, name) || slices.Contains(g.Inherited[name], sum(value)):
			passed[name] = value
		default:
			withheld = append(withheld, name)
		}
	}
	return passed, withheld
}

// isOfShell picks what a shell keeps about itself, which nobody misses.
func isOfShell(name string) bool {
	return slices.Contains([]string{"", "_", "PWD", "OLDPWD", "SHLVL"}, name)
}

// isHarmless picks the variables that differ from one login to the next, with values that lead to no code and no host.
func isHarmless(name, value string) bool {
	switch name {
	case "USER", "LOGNAME", "USERNAME", "TZ", "COLORTERM", "NO_COLOR", "SSH_AUTH_SOCK", "SSH_AGENT_PID", "XAUTHORITY", "WAYLAND_DISPLAY",
		"XDG_SESSION_ID", "XDG_SESSION_TYPE", "WSL_INTEROP":
		return true
	case "DISPLAY":
		return strings.IndexAny(value, ":/") == 0 || strings.HasPrefix(value, "localhost:")
	case "DBUS_SESSION_BUS_ADDRESS":
		return strings.HasPrefix(value, "unix:") && !strings.Contains(value, ";")
	}
	isLocale := name == "LANG" || name == "LANGUAGE" || name == "TERM" || strings.HasPrefix(name, "LC_")
	return isLocale && !strings.ContainsAny(value, `/\`)
}
