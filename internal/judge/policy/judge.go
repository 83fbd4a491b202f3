package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/target"
)

// Subject is what a policy judges: a command line or a URL.
type Subject struct {
	Command string
	Args    []string
	URL     string
	// Packages replaces those that the command line names, for a caller that knows them better.
	Packages []launch.Package
	// Env holds the variables that the entry sets. No finding shows a value.
	Env []launch.Variable
	// Helpers holds the shell lines that make its headers, each under its key in the entry.
	Helpers []launch.Variable
}

// OfTarget is a package, an image or a URL as install would write it.
func OfTarget(t target.Target, args []string) Subject {
	words := t.Command(nil, args)
	if words == nil {
		return Subject{URL: t.Name}
	}
	return Subject{Command: words[0], Args: words[1:]}
}

// A ruling is what a policy says of one package, host, command or variable of a server. It is zero where it is silent.
type ruling struct {
	source
	refuses                            bool
	subject, message, remedy, variable string
}

func refusal(from source, message, remedy string) ruling {
	return ruling{source: from, refuses: true, message: message, remedy: remedy}
}

func allowance(from source, what, pattern string) ruling {
	return ruling{source: from, message: fmt.Sprintf("%s is allowed by %q", what, pattern)}
}

// Judge gives one policy-violation for each package, host, command or variable of the server that the policy refuses.
// The findings still need their entry, and are masked by rule.PolicyViolation.Complete.
func (p *Policy) Judge(s Subject) []rule.Finding {
	var findings []rule.Finding
	for _, r := range p.rulings(s) {
		if !r.refuses {
			continue
		}
		f := rule.Finding{Subject: r.subject, Message: r.message, Remedy: r.remedy, Policy: p.at(r.source)}
		f.Policy.Variable = secret.Mask(r.variable)
		findings = append(findings, p.Signed(f))
	}
	return findings
}

// Signed adds to a finding of this policy which file it is, where that is not plain, and the line's reason and contact.
func (p *Policy) Signed(f rule.Finding) rule.Finding {
	at := f.Policy
	if p.Origin == Own || p.Origin == Machine || at.Reason != "" {
		f.Message += fmt.Sprintf("%s%s:%d", signature, p.shown, at.Line)
	}
	if at.Reason != "" {
		f.Message += ": " + at.Reason
	}
	switch {
	case at.Contact != "":
		f.Remedy = cmp.Or(f.Remedy, "switch the entry off") + ", or ask " + at.Contact
	case f.Remedy == "":
		f.Remedy = "switch the entry off, or have the policy changed"
	}
	return f
}

const signature = " in "

// Unsigned is a violation's message without what Signed has added, which can change while the violation does not.
func Unsigned(message string) string {
	message, _, _ = strings.Cut(message, signature)
	return message
}

// rulings has one for each subject, and that is a refusal if there is any.
func (p *Policy) rulings(s Subject) []ruling {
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
	var all []ruling
	add := func(subject string, r ruling) {
		r.subject = subject
		switch i := slices.IndexFunc(all, func(other ruling) bool { return other.subject == subject }); {
		case r.message == "":
		case i < 0:
			all = append(all, r)
		case !all[i].refuses:
			all[i] = r
		}
	}
	for _, pkg := range slices.Concat(s.Packages, l.Extras) {
		add(pkg.Key(), p.judgePackage(pkg))
	}
	for _, url := range urls(s, l) {
		to := addressOf(url)
		add("host:"+to.name, p.judgeHost(to, "the host "+to.name))
	}
	if s.Command != "" {
		program, r := p.judgeCommand(l, packagesKnown)
		add("command:"+launch.ProgramName(program), r)
		for _, variable := range slices.Concat(s.Env, l.Env) {
			r := p.judgeVariable(variable, l)
			r.variable = variable.Name
			add("variable:"+variable.Name, r)
		}
	}
	for _, helper := range s.Helpers {
		words := HelperWords(helper.Value)
		for _, r := range p.rulings(Subject{Command: words[0], Args: words[1:]}) {
			r.message, r.variable = "its headers helper: "+r.message, helper.Name
			add("helper:"+r.subject, r)
		}
	}
	return all
}

// HelperWords is the command line that a helper stands for. Only one that needs a shell counts as running one.
func HelperWords(line string) []string {
	words, err := launch.Split(line)
	if err != nil || len(words) == 0 || strings.Contains(words[0], "=") || strings.ContainsAny(line, "\n;&|<>()`") {
		return []string{"sh", "-c", line}
	}
	return words
}

func (p *Policy) judgePackage(pkg launch.Package) ruling {
	what := strings.TrimSpace(pkg.Ecosystem + " " + pkg.Name + " " + pkg.Version)
	for _, pattern := range p.deny.packages {
		if covered, _ := pattern.covers(pkg); covered && pattern.names(pkg) {
			r := refusal(pattern.or(p.deny.source), fmt.Sprintf("%s is denied by %q", what, pattern.text), "")
			if pattern.versions != "" {
				r.remedy = "pin a version outside " + pattern.versions
			}
			return r
		}
	}
	for _, pattern := range p.deny.packages {
		if _, known := pattern.covers(pkg); !known && pattern.names(pkg) {
			message := fmt.Sprintf("%s may be a version that %q denies", what, pattern.text)
			return refusal(pattern.or(p.deny.source), message, "pin a version outside "+pattern.versions)
		}
	}
	if p.allow == nil {
		return ruling{}
	}
	var ranges []string
	var first source
	for _, pattern := range p.allow.packages {
		if !pattern.names(pkg) {
			continue
		}
		if covered, _ := pattern.covers(pkg); covered {
			return allowance(pattern.source, what, pattern.text)
		}
		ranges, first = append(ranges, pattern.versions), cmp.Or(first, pattern.source)
	}
	if allowed := strings.Join(ranges, " or "); allowed != "" {
		return refusal(first.or(p.allow.source), what+" is allowed only at "+allowed, "pin a version within "+allowed)
	}
	return refusal(p.allow.source, what+" is not among the allowed packages", "")
}

// urls lists the server's endpoint, and any other registry or index that its launcher is told to download from.
func urls(s Subject, l launch.Launch) []string {
	var found []string
	for _, endpoint := range []string{s.URL, l.RemoteURL} {
		if endpoint != "" {
			found = append(found, endpoint)
		}
	}
	for _, option := range l.Options {
		name, value, _ := strings.Cut(option, "=")
		if strings.Contains(value, "://") && (strings.Contains(name, "registry") || strings.Contains(name, "index") || name == "--find-links") {
			found = append(found, value)
		}
	}
	return found
}

// judgeHost calls the host what.
func (p *Policy) judgeHost(to address, what string) ruling {
	const unknown, spellIt = "the policy limits hosts, and this URL does not spell out its own", "write the host in the URL, in plain letters"
	matches := func(pattern hostPattern) bool { return pattern.matches(to) }
	switch denied := slices.IndexFunc(p.deny.hosts, matches); {
	case !to.known && len(p.deny.hosts) > 0:
		return refusal(p.deny.source, unknown, spellIt)
	case denied >= 0:
		return refusal(p.deny.hosts[denied].or(p.deny.source), fmt.Sprintf("%s is denied by %q", what, p.deny.hosts[denied].text), "")
	case p.allow == nil:
		return ruling{}
	}
	switch allowed := slices.IndexFunc(p.allow.hosts, matches); {
	case allowed >= 0:
		return allowance(p.allow.hosts[allowed].source, what, p.allow.hosts[allowed].text)
	case !to.known:
		return refusal(p.allow.source, unknown, spellIt)
	}
	return refusal(p.allow.source, what+" is not among the allowed hosts", "")
}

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
