package probe

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

type symptom struct {
	class Class
	// All of these must match in one line.
	patterns []*regexp.Regexp
}

// symptoms are in order of how much they prove.
var symptoms = sync.OnceValue(func() []symptom {
	all := func(class Class, patterns ...string) symptom {
		s := symptom{class: class}
		for _, pattern := range patterns {
			s.patterns = append(s.patterns, regexp.MustCompile(pattern))
		}
		return s
	}
	const wanted = `(?i)\b(set|required?|requires|provided?|missing|must|needs?|undefined|not (found|defined|configured)|specify|pass|KeyError|empty|unset|no \S+ (was )?(found|given))\b`
	return []symptom{
		all(NeedsNet, `\b(EAI_AGAIN|ENOTFOUND|ENETUNREACH|EHOSTUNREACH|ECONNREFUSED|ETIMEDOUT|ENOTCACHED)\b|`+
			`(?i:fetch failed|network is unreachable|name resolution|no such host|could not resolve host|connection refused|dns error|name or service not known)`),
		all(NotFound, `\b(E404|ETARGET)\b|(?i:404 not found|command not found|: not found$|No matching version|not found in the package registry|no version of|`+
			`could not determine executable|pull access denied|manifest unknown|can't open file|(execvp|failed to execute|^env:|/env:) .*No such file)`),
		// A usage line names its arguments in capitals too.
		all(NeedsArgs, `(?i)\barguments are required\b`),
		all(NeedsEnv, variablePattern, wanted),
		all(NeedsEnv, `^KeyError: '[A-Z][A-Z0-9]+'`),
		all(NeedsEnv, `(?i)\benv(ironment)? var`, wanted),
		all(NeedsAuth, `\bE40[13]\b|(?i:\b(http|status|code|error)\W{1,3}40[13]\b|\bunauthori[sz]ed\b|403 forbidden|invalid (api key|token)|authentication (failed|required)|authorize this client)`),
		all(NeedsArgs, `(?i)^\W*usage\b|(missing|required|requires|provide|specify|expected|not enough)\b.*(\b(arguments?|options?|flags?|url|dsn|connection string|director(y|ies))\b| --\w)|`+
			`(\b(arguments?|url|dsn|connection string|configuration)|--[\w-]+)\b.*\b(required|missing)\b|unknown (option|argument|command)`),
		all(NeedsEnv, `(?i)(\b|_)(api[ _-]?key|token|credentials?)\b`, `(?i)\b(required|missing|not (set|provided)|must be (set|provided))\b`),
	}
})

const variablePattern = `\b[A-Z][A-Z0-9]*(_[A-Z0-9]+)+\b`

var variable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(variablePattern) })

// readSymptoms finds the line of a program's output that says what it lacked.
func readSymptoms(output string) (class Class, evidence string) {
	lines := slices.DeleteFunc(withDetails(messageLines(output)), aside().MatchString)
	for _, s := range symptoms() {
		for i, line := range lines {
			if slices.ContainsFunc(s.patterns, func(p *regexp.Regexp) bool { return !p.MatchString(withoutErrorCodes(line)) }) {
				continue
			}
			// Installers give a bare code first, and then say what it is about.
			if strings.HasPrefix(line, "npm error code") && i+1 < len(lines) {
				line += ": " + strings.TrimPrefix(lines[i+1], "npm error ")
			}
			if s.class == NeedsEnv {
				line = namingVariables(line, lines[i+1:])
			}
			return s.class, line
		}
	}
	for _, line := range lines {
		if _, module, found := strings.Cut(line, "Cannot find module "); found {
			if strings.Contains(module, ".node'") {
				return Crash, "lacks a native module, which an install script builds: " + line
			}
			return NotFound, line
		}
		if strings.Contains(line, "No module named") {
			return NotFound, line
		}
	}
	return "", ""
}

// aside matches lines that mention a variable without asking for it: a fallback, or a fault in the program itself.
var aside = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)[,;.(-] *(using|defaulting|defaults? to|falling back|skipping|continuing)\b|^TypeError: Cannot read propert`)
})

// withDetails joins a complaint with the list under it, and a setting's name with the complaint under it.
func withDetails(lines []string) []string {
	var joined []string
	for _, line := range lines {
		last := len(joined) - 1
		listed := strings.HasPrefix(line, "- ") || strings.HasPrefix(line, "* ")
		switch {
		case last >= 0 && listed && strings.HasSuffix(joined[last], ":"):
			joined[last] += " " + line[2:]
		case last >= 0 && listed && strings.Contains(joined[last], ": ") && len(joined[last]) < longestLine:
			joined[last] += ", " + line[2:]
		case last >= 0 && strings.HasPrefix(line, "Field required"):
			joined[last] += " is a required setting"
		default:
			joined = append(joined, line)
		}
	}
	return joined
}

// namingVariables adds the names where a server lists them under its complaint.
func namingVariables(line string, following []string) string {
	if variable().MatchString(withoutErrorCodes(line)) {
		return line
	}
	near := strings.Join(following[:min(len(following), 4)], " ")
	if names := variable().FindAllString(withoutErrorCodes(near), 4); names != nil {
		return line + " (" + strings.Join(names, ", ") + ")"
	}
	return line
}

// withoutErrorCodes drops Node's codes, which look like the names of variables.
func withoutErrorCodes(line string) string {
	return strings.NewReplacer("ERR_", "err", "MODULE_NOT_FOUND", "").Replace(line)
}

// messageLines leaves out stack frames, warnings of the runtime and the source that Node quotes above a caret.
func messageLines(output string) []string {
	var lines []string
	for line := range strings.Lines(output) {
		line = strings.TrimSpace(line)
		switch {
		case line != "" && strings.Trim(line, "^~") == "":
			lines = lines[:max(len(lines)-1, 0)]
		case len(line) < 2:
		case slices.ContainsFunc([]string{"at ", "File \"", "Node.js v", "npm warn", "npm notice", "(node:", "(Use `node", "Traceback ", "raise ", "npm error A complete log"},
			func(prefix string) bool { return strings.HasPrefix(line, prefix) }):
		default:
			lines = append(lines, line)
		}
	}
	return lines
}

// tellingLine is the first line that reads like an error, or else the last one.
func tellingLine(output string) (line string) {
	for _, line = range withDetails(messageLines(output)) {
		lower := strings.ToLower(line)
		if strings.Contains(lower, "error") || strings.Contains(lower, "fatal") || strings.Contains(lower, "panic") {
			break
		}
	}
	return line
}
