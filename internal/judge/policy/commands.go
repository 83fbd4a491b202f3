package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/launch"
)

func (p *Policy) judgeCommand(l launch.Launch, packagesKnown bool) (program string, r ruling) {
	prefix, server := l.Unwrap()
	// A denied program is denied wherever it stands in the chain.
	lines := commandLines(server)
	for _, w := range slices.Backward(prefix) {
		lines = append(lines, slices.Concat(w.Words, w.Inner), []string{w.Name})
	}
	// The server and its wrappers come first, as the program found is part of the fingerprint.
	for _, lines := range [][][]string{lines, l.Commands} {
		for _, pattern := range p.deny.commands {
			if i := slices.IndexFunc(lines, pattern.matches); i >= 0 {
				return lines[i][0], refusal(pattern.or(p.deny.source), fmt.Sprintf("the command %s is denied by %q", lines[i][0], pattern.text), "")
			}
		}
	}
	if p.allow == nil {
		return "", ruling{}
	}
	program = p.unlistedProgram(l, packagesKnown, func(line []string, by commandPattern) { r = allowance(by.source, "the command "+line[0], by.text) })
	if program == "" {
		return "", r
	}
	r = refusal(p.allow.source, "the command "+program+" is not among the allowed commands", "")
	if doesMore(l) {
		program = writtenLine(l)[0] // baselines know a script by the line's first word
	}
	return program, r
}

func doesMore(l launch.Launch) bool {
	return l.Script != nil && (len(l.Chains) > 0 || l.Script.Unparsed)
}

// commandLines lists every way in which a launch names a program, each with the arguments that follow.
func commandLines(l launch.Launch) [][]string {
	written := writtenLine(l)
	lines := [][]string{written, innermostLine(l), strings.Fields(l.Launcher)}
	for i, word := range written {
		name := launch.ProgramName(word)
		isWrapper := slices.ContainsFunc(l.Wrappers, func(w launch.Wrapper) bool { return w.Name == name })
		if isWrapper || strings.HasPrefix(l.Launcher+" ", name+" ") {
			lines = append(lines, written[i:])
		}
	}
	for _, w := range l.Wrappers {
		lines = append(lines, w.Words, w.Inner, []string{w.Name})
	}
	return lines
}

func writtenLine(l launch.Launch) []string {
	if l.Unsplit {
		return append(strings.Fields(l.Words[0]), l.Words[1:]...)
	}
	return l.Words
}

func innermostLine(l launch.Launch) []string {
	return append([]string{cmp.Or(l.Program, l.Words[0])}, l.Args...)
}

// lastStarted is what the innermost transparent wrapper starts, even behind sudo or in a script.
func lastStarted(l launch.Launch) launch.Launch {
	for _, w := range slices.Backward(l.Wrappers) {
		if w.Inner != nil {
			return launch.Parse(w.Inner[0], w.Inner[1:])
		}
	}
	return l
}

// unlistedProgram is the program that keeps a launch off the allow list, or "". admit hears of each pattern that fits.
func (p *Policy) unlistedProgram(l launch.Launch, packagesKnown bool, admit func([]string, commandPattern)) string {
	// admitted asks for a pattern that goes past the line's first words.
	admitted := func(line []string, past int) bool {
		i := slices.IndexFunc(p.allow.commands, func(c commandPattern) bool { return len(c.words) > past && c.admits(line) })
		if i >= 0 {
			admit(line, p.allow.commands[i])
		}
		return i >= 0
	}
	prefix, server := l.Unwrap()
	wrapping := 0
	for _, w := range prefix {
		wrapping += len(w.Words)
	}
	// To allow a wrapper is not to allow all that it can start.
	if admitted(writtenLine(l), wrapping) {
		return ""
	}
	// Anybody can name a script op or mcpvet.
	for _, w := range l.Wrappers {
		if mayComeWithCheckout(w.Words[0]) && !admitted(slices.Concat(w.Words, w.Inner), 0) {
			return w.Words[0]
		}
	}
	line := writtenLine(server)
	if admitted(line, 0) {
		return ""
	}
	// A launcher is judged by what it downloads, unless a script around it does more.
	if !doesMore(server) {
		// mcpvet run --url is judged by its host alone.
		onlyRelays := server.RemoteURL != "" && len(server.Wrappers) == 1 && launch.ProgramName(line[0]) == "mcpvet"
		server = lastStarted(server)
		line = innermostLine(server)
		if server.Package != nil || packagesKnown || onlyRelays || admitted(line, 0) {
			return ""
		}
	}
	return cmp.Or(line[0], `""`)
}
