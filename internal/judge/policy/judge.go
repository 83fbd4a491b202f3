package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/target"
)

// Subject is what a policy judges: a command line, or a URL.
type Subject struct {
	Command string
	Args    []string
	URL     string
	// Packages replaces those that the command line names, for a caller that knows them better.
	Packages []launch.Package
}

// OfTarget is a package, an image or a URL as install would write it.
func OfTarget(t target.Target, args []string) Subject {
	words := t.Command(nil, args)
	if words == nil {
		return Subject{URL: t.Name}
	}
	return Subject{Command: words[0], Args: words[1:]}
}

// Judge gives one policy-violation for each package, host or command of the server that the policy refuses.
// The findings still need their entry, and are masked by rule.PolicyViolation.Complete.
func (p *Policy) Judge(s Subject) []rule.Finding {
	if p == nil {
		return nil
	}
	var l launch.Launch
	if s.Command != "" {
		l = launch.Parse(s.Command, s.Args)
	}
	packagesKnown := len(s.Packages) > 0
	if s.Packages == nil && l.Package != nil {
		s.Packages = []launch.Package{*l.Package}
	}
	var findings []rule.Finding
	add := func(subject, message, remedy string) {
		if message != "" && !slices.ContainsFunc(findings, func(f rule.Finding) bool { return f.Subject == subject }) {
			findings = append(findings, rule.Finding{Subject: subject, Message: message, Remedy: cmp.Or(remedy, "remove the entry, or have the policy changed")})
		}
	}
	for _, pkg := range slices.Concat(s.Packages, l.Extras) {
		message, remedy := p.judgePackage(pkg)
		add(pkg.Key(), message, remedy)
	}
	for _, url := range urls(s, l) {
		to := addressOf(url)
		message, remedy := p.judgeHost(to)
		add("host:"+to.name, message, remedy)
	}
	if s.Command != "" {
		program, message := p.judgeCommand(l, packagesKnown)
		add("command:"+launch.ProgramName(program), message, "")
	}
	return findings
}

func (p *Policy) judgePackage(pkg launch.Package) (message, remedy string) {
	what := strings.TrimSpace(pkg.Ecosystem + " " + pkg.Name + " " + pkg.Version)
	for _, pattern := range p.deny.packages {
		if covered, _ := pattern.covers(pkg); covered && pattern.names(pkg) {
			if pattern.versions != "" {
				remedy = "pin a version outside " + pattern.versions
			}
			return fmt.Sprintf("%s is denied by %q", what, pattern.text), remedy
		}
	}
	for _, pattern := range p.deny.packages {
		if _, known := pattern.covers(pkg); !known && pattern.names(pkg) {
			return fmt.Sprintf("%s may be a version that %q denies", what, pattern.text), "pin a version outside " + pattern.versions
		}
	}
	if p.allow == nil {
		return "", ""
	}
	var ranges []string
	for _, pattern := range p.allow.packages {
		if !pattern.names(pkg) {
			continue
		}
		if covered, _ := pattern.covers(pkg); covered {
			return "", ""
		}
		ranges = append(ranges, pattern.versions)
	}
	if allowed := strings.Join(ranges, " or "); allowed != "" {
		return what + " is allowed only at " + allowed, "pin a version within " + allowed
	}
	return what + " is not among the allowed packages", ""
}

// urls lists the server's endpoint, and any other registry or index that its launcher is told to download from.
func urls(s Subject, l launch.Launch) []string {
	var found []string
	if endpoint := cmp.Or(l.RemoteURL, s.URL); endpoint != "" {
		found = append(found, endpoint)
	}
	for _, option := range l.Options {
		name, value, _ := strings.Cut(option, "=")
		if strings.Contains(value, "://") && (strings.Contains(name, "registry") || strings.Contains(name, "index") || name == "--find-links") {
			found = append(found, value)
		}
	}
	return found
}

func (p *Policy) judgeHost(to address) (message, remedy string) {
	matches := func(pattern hostPattern) bool { return pattern.matches(to) }
	denied := slices.IndexFunc(p.deny.hosts, matches)
	allowed := p.allow == nil || slices.ContainsFunc(p.allow.hosts, matches)
	switch {
	case !to.known && (!allowed || len(p.deny.hosts) > 0):
		return "the policy limits hosts, and this URL does not spell out its own", "write the host in the URL, in plain letters"
	case denied >= 0:
		return fmt.Sprintf("the host %s is denied by %q", to.name, p.deny.hosts[denied].text), ""
	case !allowed:
		return "the host " + to.name + " is not among the allowed hosts", ""
	}
	return "", ""
}

func (p *Policy) judgeCommand(l launch.Launch, packagesKnown bool) (program, message string) {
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
				return lines[i][0], fmt.Sprintf("the command %s is denied by %q", lines[i][0], pattern.text)
			}
		}
	}
	if p.allow == nil {
		return "", ""
	}
	program = p.unlistedProgram(l, packagesKnown)
	if program == "" {
		return "", ""
	}
	message = "the command " + program + " is not among the allowed commands"
	if doesMore(l) {
		program = writtenLine(l)[0] // baselines know a script by the line's first word
	}
	return program, message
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

// unlistedProgram is the program that keeps a launch off the allow list, or "".
func (p *Policy) unlistedProgram(l launch.Launch, packagesKnown bool) string {
	// admitted asks for a pattern that goes past the line's first words.
	admitted := func(line []string, past int) bool {
		return slices.ContainsFunc(p.allow.commands, func(c commandPattern) bool { return len(c.words) > past && c.admits(line) })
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
