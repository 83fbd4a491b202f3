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
	// OS is the system that runs those lines.
	OS string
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
		f.Remedy = cmp.Or(f.Remedy, "switch off or remove the entry") + ", or ask " + at.Contact
	case f.Remedy == "":
		f.Remedy = "switch off or remove the entry, or have the policy changed"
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
		words := HelperWords(s.OS, helper.Value)
		for _, r := range p.rulings(Subject{Command: words[0], Args: words[1:]}) {
			r.message, r.variable = "its headers helper: "+r.message, helper.Name
			add("helper:"+r.subject, r)
		}
	}
	return all
}

// HelperWords is the command line that a helper stands for. Only one that needs a shell counts as running one.
func HelperWords(system, line string) []string {
	words, err := launch.SplitOn(system, line)
	if err != nil || len(words) == 0 || strings.Contains(words[0], "=") || strings.ContainsAny(line, "\n;&|<>()`") {
		return []string{"sh", "-c", line}
	}
	return words
}
