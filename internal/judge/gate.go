package judge

import (
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/judge/policy"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// AgainstStart says why an entry is not started, or gives "". Its violations, binding or not, are still to be judged.
// A policy that was merely found never stops one of the user's own servers.
func (j Judge) AgainstStart(s *inventory.Server) (reason string, violations []rule.Finding) {
	forms := []*inventory.Server{s, s.Expanded(j.Machine)}
	for _, helper := range j.subjectOf(s).Helpers {
		words := policy.HelperWords(j.Machine.OS, helper.Value)
		forms = append(forms, inventory.Proposed(s.Name, client.Portable{Transport: client.Stdio, Command: words[0], Args: words[1:]}))
	}
	for _, form := range forms {
		for _, f := range rule.OnItsOwn(j.Machine, form) {
			if f.Rule.Is(rule.Hostile) {
				return notStarted + f.Rule.ID, nil
			}
		}
	}
	j = j.Over(s)
	violations = j.violations(s, true)
	return whyDenied(j.binding(violations, s.File)), violations
}

// Over is the judge with those policies that may stop an entry.
func (j Judge) Over(s *inventory.Server) Judge {
	if !s.Checkout {
		j.Policy = j.Policy.Vouched()
	}
	return j
}

// isEnforced reports whether "mcpvet fix" switches an entry off for a finding that has been judged.
func isEnforced(f rule.Finding) bool {
	s := f.Server
	return f.Rule.Is(rule.Team) && f.Severity >= rule.High && s != nil && s.Enabled() && s.Source.Owned() && !s.Source.Named &&
		(s.Checkout || f.Policy.Layer != report.ProjectLayer)
}

// Stands reports whether a violation in a machine's report outlasts the policy that a merge names: that of the
// machine's own policy, and one that rests on a variable's value or a helper, which no report holds.
func Stands(f report.Finding) bool {
	return f.Policy != nil && (f.Policy.Layer == report.MachineLayer || f.Policy.Variable != "")
}

// AgainstTrial is AgainstStart for a server that no file holds. A jail is there for all but known malware,
// which the trial itself looks for once it knows the version.
func (j Judge) AgainstTrial(name string, subject policy.Subject) (reason string, violations []rule.Finding) {
	violations = j.targetViolations(name, subject)
	return whyDenied(j.binding(violations)), violations
}

const notStarted = "never started, because of "

func whyDenied(violations []rule.Finding) string {
	if len(violations) == 0 {
		return ""
	}
	return notStarted + violations[0].Rule.ID + ": " + Told(violations[0])
}

// Told is a finding's message, with whom to ask, for a refusal that shows no remedy.
func Told(f rule.Finding) string {
	if f.Policy == nil || f.Policy.Contact == "" {
		return f.Message
	}
	return f.Message + "; ask " + f.Policy.Contact
}

// AgainstInstall lists the findings for which a server is neither downloaded nor written to any file.
func (j Judge) AgainstInstall(name string, server client.Portable) []rule.Finding {
	return j.AgainstWriting(inventory.Proposed(name, server))
}

// AgainstWriting is AgainstInstall for an entry that is already spelled for its client.
func (j Judge) AgainstWriting(s *inventory.Server) []rule.Finding {
	return slices.DeleteFunc(rule.OnItsOwn(j.Machine, s), func(f rule.Finding) bool { return f.Severity < rule.High })
}

// AgainstSpread lists the findings for which an entry is not copied. A copy gets neither its secrets nor its spelling.
func (j Judge) AgainstSpread(s *inventory.Server) []rule.Finding {
	return rule.AgainstSpread(j.Machine, s)
}

// AgainstEntry lists the violations for which the policy refuses an entry where it stands, or is about to.
func (j Judge) AgainstEntry(s *inventory.Server) []rule.Finding {
	return j.binding(j.violations(s, true), s.File)
}

// AgainstTarget lists the violations for which the policy refuses a server that no file holds.
func (j Judge) AgainstTarget(name string, subject policy.Subject) []rule.Finding {
	return j.binding(j.targetViolations(name, subject))
}

func (j Judge) targetViolations(name string, subject policy.Subject) []rule.Finding {
	findings := j.Policy.Judge(subject)
	for i, f := range findings {
		f.Name = name
		findings[i] = rule.PolicyViolation.Complete(f)
	}
	return findings
}

// binding drops the violations that the policy itself excepts or rates below high. A baseline permits nothing.
func (j Judge) binding(violations []rule.Finding, files ...*inventory.File) []rule.Finding {
	j.Baseline = nil
	return slices.DeleteFunc(j.Decide(violations, files...).Findings, func(f rule.Finding) bool { return f.Severity < rule.High })
}

// violations holds an entry to the policy's lists as it is written. With expand, its references may not lead to
// something denied either. Only a policy that the user vouches for gets to know that, as a checkout's could guess at a secret by it.
func (j Judge) violations(s *inventory.Server, expand bool) []rule.Finding {
	layers := j.Policy
	if s.Elsewhere {
		// A checkout has no say over what you run in other projects.
		layers = layers.Vouched()
	}
	if len(layers) == 0 {
		return nil
	}
	loaded := s.Merged()
	findings := layers.Judge(j.subjectOf(loaded))
	for _, p := range layers.Vouched() {
		if !expand || slices.ContainsFunc(findings, func(f rule.Finding) bool { return f.Policy.File == p.File }) {
			continue
		}
		if denied := p.Denials().Judge(j.subjectOf(loaded.Expanded(j.Machine))); denied != nil {
			// The name of a variable may be a part of what a reference stood for.
			denied[0].Policy.Variable = ""
			findings = append(findings, p.Signed(rule.Finding{Subject: "references", Message: "what its references lead to here is denied", Policy: denied[0].Policy}))
		}
	}
	for i, f := range findings {
		f.Server, f.Message = s, loaded.Mask(f.Message)
		findings[i] = rule.PolicyViolation.Complete(f)
	}
	return findings
}

func (j Judge) subjectOf(s *inventory.Server) policy.Subject {
	if s.Transport == client.Stdio {
		return policy.Subject{Command: s.Command, Args: s.Args, Env: rule.Variables(s)}
	}
	subject := policy.Subject{URL: s.URL, OS: j.Machine.OS}
	for helper := range s.With(client.Helper) {
		subject.Helpers = append(subject.Helpers, launch.Variable{Name: helper.Name, Value: helper.Text})
	}
	return subject
}
