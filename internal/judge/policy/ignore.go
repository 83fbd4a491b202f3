package policy

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/client/known"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// An ignore hides the findings that fit all that it names.
type ignore struct {
	line                                    int
	rule, server, client, file, fingerprint string
	difference, reason                      string
	// expires is the last day on which it holds, or zero.
	expires time.Time
}

func (p *Policy) parseIgnores(list document.Field) error {
	if !list.Value.Is(document.List) {
		return mistake(list.Pos, "write each ignore under [[ignore]], with two brackets")
	}
	for _, item := range list.Value.Items {
		entry, err := parseIgnore(item)
		if err != nil {
			return err
		}
		p.ignores = append(p.ignores, entry)
	}
	return nil
}

func parseIgnore(item *document.Node) (ignore, error) {
	i := ignore{line: item.Pos.Line}
	text := func(name string, into *string) key {
		return key{name, func(f document.Field) error { return readText(f, into) }}
	}
	err := readTable("[[ignore]]", document.Field{Key: "an ignore", Pos: item.Pos, Value: item},
		text("rule", &i.rule), text("server", &i.server), text("client", &i.client), text("file", &i.file),
		text("fingerprint", &i.fingerprint), text("difference", &i.difference), text("reason", &i.reason), key{"expires", i.parseExpiry},
	)
	switch {
	case err != nil:
		return i, err
	case i.reason == "":
		return i, mistake(item.Pos, "an ignore needs a reason: add reason = \"…\"")
	case i.rule+i.server+i.file+i.fingerprint+i.difference == "":
		return i, mistake(item.Pos, "an ignore needs a rule, a server, a file or a fingerprint")
	case i.client != "" && known.ByID(i.client) == nil:
		return i, mistake(item.Get("client").Pos, "%v", known.Check(i.client))
	case i.rule != "":
		return i, checkRule(item.Get("rule").Pos, i.rule)
	}
	return i, nil
}

func (i *ignore) parseExpiry(field document.Field) (err error) {
	day := strings.TrimSpace(field.Value.Text)
	i.expires, err = time.Parse(time.DateOnly, day[:strings.IndexAny(day+" ", "Tt ")])
	if err != nil {
		return mistake(field.Pos, "expires must be a date with the year first, such as 2027-03-31")
	}
	return nil
}

func (i ignore) fits(f report.Finding, where Where) bool {
	fits := func(pattern, text string) bool { return pattern == "" || text != "" && client.Match(pattern, text) }
	return fits(i.rule, f.Rule) && fits(i.server, string(f.Server)) && fits(i.client, string(f.Client)) &&
		fits(i.fingerprint, f.Fingerprint) && fits(i.difference, where.Difference) &&
		fits(strings.TrimPrefix(slashed(i.file), "./"), where.File)
}

// Where is a finding's place, as a policy sees it.
type Where struct {
	// File has forward slashes. It is relative to the policy's project, or starts with ~/, or is absolute.
	File string
	// InCheckout is set where the finding concerns only files that came with the policy.
	InCheckout bool
	// InOwnFiles is set where it concerns one of the user's own files.
	InOwnFiles bool
	// Difference is all that a drift consists of.
	Difference string
	// Off is set on an entry that is switched off.
	Off bool

	// held is set where the machine's policy has the say.
	held bool
}

// Decision is what a policy makes of a finding.
type Decision struct {
	Severity rule.Severity
	// HiddenFor is the reason of the ignore that hides the finding.
	HiddenFor string
	// Note says why a part of the policy that fits the finding had no effect.
	Note string

	// line is that of the ignore, or else of the severity.
	line int
}

// Decide applies the severity overrides and the ignores.
func (p *Policy) Decide(f report.Finding, where Where, now time.Time) Decision {
	decision := Decision{Severity: f.Severity}
	if p == nil {
		return decision
	}
	refusal := p.refusal(f, where)
	switch wanted := p.severity[f.Rule].Severity; {
	case wanted == 0 || wanted > f.Severity && where.Off && f.Severity <= rule.Low:
	case wanted > f.Severity && rule.ByID(f.Rule) != nil && wanted < rule.ByID(f.Rule).Severity:
		// To lower a rule is not to raise those of its findings that were lower still.
	case wanted < f.Severity && refusal != "":
		decision.Note = fmt.Sprintf("%s: %s keeps its severity: %s", p.shown, f.Rule, refusal)
	default:
		decision.Severity, decision.line = wanted, p.severity[f.Rule].line
	}
	for _, i := range p.ignores {
		switch {
		case !i.fits(f, where):
		case !i.expires.IsZero() && !now.Before(i.expires.AddDate(0, 0, 1)):
			decision.Note = fmt.Sprintf("%s:%d: this ignore expired on %s", p.shown, i.line, i.expires.Format(time.DateOnly))
		case refusal != "":
			decision.Note = fmt.Sprintf("%s:%d: %s stays: %s", p.shown, i.line, f.Rule, refusal)
		default:
			return Decision{Severity: decision.Severity, HiddenFor: secret.Mask(i.reason), line: i.line}
		}
	}
	return decision
}

// refusal says why this policy may not soften the finding, or gives "".
func (p *Policy) refusal(f report.Finding, where Where) string {
	isOthers := f.Policy != nil && !p.raised(f)
	switch {
	case rule.ByID(f.Rule).Is(rule.Malware):
		return "no policy can hide malware"
	case where.held:
		return "nothing loosens the machine's policy"
	case p.Origin == Machine && isOthers:
		return "the machine's policy makes no exception to another policy's lists"
	case p.Origin == Named, p.Origin == Machine, p.Origin == Own && (where.InOwnFiles || p.raised(f)):
		return ""
	case p.Origin == Own:
		return "your own policy can hide only a finding in your own files"
	case p.grantedBy != nil && !p.raised(f) && !p.grantedBy.letsProjectsExcept(f):
		return p.grantedBy.shown + " lets no project make an exception to that rule"
	case p.grantedBy == nil && isOthers:
		return "a project's policy makes no exception to another policy's lists"
	case f.Severity == rule.Critical:
		return "only a policy named with --policy can hide a critical finding"
	case !where.InCheckout:
		return "only a policy named with --policy can hide a finding outside its checkout"
	}
	return ""
}

func (p *Policy) raised(f report.Finding) bool { return f.Policy != nil && f.Policy.File == p.File }

// letsProjectsExcept takes * for every rule but those of the policy's own lists and lock, which must be named.
func (p *Policy) letsProjectsExcept(f report.Finding) bool {
	return slices.Contains(p.projectExceptions, f.Rule) || f.Policy == nil && slices.Contains(p.projectExceptions, "*")
}

// Acceptance is the text that accepts one difference between a server's copies, to be added to that file.
func Acceptance(file, server, difference string) string {
	// The lines are shown unwrapped, so a name that could overrun one is left out.
	const longest = 40
	if len(strconv.QuoteToASCII(server)) > longest || secret.Printable(server) != server {
		server = "this server"
	}
	reason := server + " differs on purpose"
	return fmt.Sprintf("# If on purpose, add to %s:\n[[ignore]]\ndifference = %q\nreason = %q\n", secret.Printable(file), difference, reason)
}
