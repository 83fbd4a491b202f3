package rule

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strings"
	"sync"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// Finding is one problem, with where it is and what to do. Once complete, its texts hold no secret.
type Finding struct {
	Rule            *Rule
	Severity        Severity
	Message, Remedy string
	// OwnRemedy is set where the rule's SharedRemedy would not mend it.
	OwnRemedy bool
	// Subject tells apart one rule's findings on one entry: a variable's name or a package, never a value.
	Subject string
	// Tool names the tool whose definition is at fault, as Probed.Line shows it.
	Tool string
	// Secret says which secret it is about.
	Secret report.Secret
	// Reported is set where it rests on others' reports of a client.
	Reported bool
	// Advisories holds the ids of those that the message names.
	Advisories []string
	// Stored is set where it rests on an advisory that is not built in.
	Stored bool

	// Policy is the line of a policy that the finding comes from.
	Policy *report.PolicyLine
	// Acceptable stands for what may differ on purpose between copies. Difference is the same where nothing else does.
	Acceptable, Difference string

	// Server is nil for a finding about a whole file, or about a server that no file names.
	Server *inventory.Server
	// Name, Client, File, Project and Pos follow from Server unless they are set.
	Name, Client  string
	File, Project string
	Pos           document.Pos
	Related       []Related

	// Edits carry out the remedy where that takes no further knowledge: in EditsIn, or else in File.
	Edits   []document.Edit
	EditsIn string
	// Successor is the variable that Edits refer to, where that holds another value than the secret.
	Successor string
	// Caution is to be said before those edits are made.
	Caution string
	// Repin is the package whose version is the remedy, once one has been verified.
	Repin *launch.Package
	// Relocates is set where the remedy is to move the file's entries into the one that its client reads.
	Relocates bool
	// Lifts is set where the remedy is to give the related copies one version.
	Lifts bool
	// Offer gives the edits, in File, of a remedy that changes what the user may have meant. Only a fix that names
	// the rule makes them.
	Offer func(file *document.Document) []document.Edit
	// Command carries out the remedy, with capitals for what only the user knows. A scan adds it to Remedy.
	Command string
	// Moves is set where the secret can go into a store.
	Moves bool
}

// at puts a finding on the entry or file that was being checked.
func (f Finding) at(place Finding) Finding {
	f.Server, f.Client = cmp.Or(place.Server, f.Server), cmp.Or(place.Client, f.Client)
	f.File, f.Project = cmp.Or(place.File, f.File), cmp.Or(place.Project, f.Project)
	return f
}

// Fixable reports whether "mcpvet fix" has a remedy to try. That command has no FILE argument, so a named file has none.
func (f Finding) Fixable() bool {
	return f.Lifts || (f.Server == nil || isEditable(f.Server)) && (len(f.Edits) > 0 || f.Repin != nil || f.Relocates)
}

func isEditable(s *inventory.Server) bool { return s.Source.Owned() && !s.Source.Named }

// Related is another entry that takes part in a finding.
type Related struct {
	Server *inventory.Server
	// Runs says what sets this copy apart, and Note marks it as "older" or "differs".
	Runs, Note string
}

// Complete fills in what follows from the rule and the entry, and masks the texts.
func (r *Rule) Complete(f Finding) Finding {
	f.Rule, f.Severity = r, cmp.Or(f.Severity, r.Severity)
	mask := secret.Mask
	if s := f.Server; s != nil {
		mask = s.Mask
		f.Name, f.Client = cmp.Or(f.Name, s.Name), cmp.Or(f.Client, s.Client.ID)
		f.File, f.Project, f.Pos = cmp.Or(f.File, s.File.File), cmp.Or(f.Project, s.Project), cmp.Or(f.Pos, s.Pos)
		if !s.Enabled() {
			f.Severity = r.SeverityIfOff(f.Severity)
		}
	}
	f.Name, f.Subject, f.Message, f.Remedy = mask(f.Name), mask(f.Subject), mask(f.Message), mask(f.Remedy)
	f.Caution, f.Command = mask(f.Caution), mask(f.Command)
	return f
}

// Sort puts findings worst first, then by rule and place.
func Sort(findings []Finding) {
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(
			cmp.Compare(b.Severity, a.Severity), strings.Compare(a.Rule.ID, b.Rule.ID), strings.Compare(a.File, b.File),
			cmp.Compare(a.Pos.Line, b.Pos.Line), cmp.Compare(a.Pos.Column, b.Pos.Column), strings.Compare(a.Name, b.Name),
		)
	})
}

// fromProblems turns the problems that a client's reader saw into findings of one severity at most.
func fromProblems(problems []client.Problem, fault client.Fault, severity Severity) []Finding {
	var findings []Finding
	for _, p := range problems {
		if p.Fault != fault {
			continue
		}
		finding := Finding{
			Severity: atMost(severity, p.Evidence), Message: p.Message, Remedy: p.Remedy, Subject: p.Subject,
			File: p.File, Pos: p.Pos, Edits: p.Edits, EditsIn: p.EditsIn, Reported: p.Evidence != client.Confirmed,
		}
		if p.Minor {
			finding.Severity = min(finding.Severity, Low)
		}
		findings = append(findings, finding)
	}
	return findings
}

// oncePerSubject keeps the first of the findings on one entry that have the same subject.
func oncePerSubject(findings []Finding) []Finding {
	type key struct {
		server  *inventory.Server
		subject string
	}
	seen := map[key]bool{}
	return slices.DeleteFunc(findings, func(f Finding) bool {
		repeated := seen[key{f.Server, f.Subject}]
		seen[key{f.Server, f.Subject}] = true
		return repeated
	})
}

// secretSeed is new in each process, so that a secret's mark is of no use outside it.
var secretSeed = sync.OnceValue(maphash.MakeSeed)

// secretOf lets the copies of a secret be counted as one. kind is as in a secret.Match.
func secretOf(kind, literal string) report.Secret {
	_, noun, _ := strings.Cut(kind, " ")
	return report.Secret{
		Noun: strings.TrimSuffix(noun, " in a URL"), Mark: maphash.String(secretSeed(), strings.TrimPrefix(literal, "Bearer ")),
	}
}

// holder names a value for a message without showing it.
func holder(value client.Value) string {
	switch value.Role {
	case client.Command:
		return "the command"
	case client.Argument:
		return "an argument"
	case client.URL:
		return "the URL"
	case client.Header:
		return "the " + value.Name + " header"
	}
	return cmp.Or(value.Name, "the entry")
}

// joinAnd lists words as "a, b and c".
func joinAnd(words []string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " and " + words[len(words)-1]
}

// Severity is how much a finding matters.
type Severity = report.Severity

// The severities. In a finding, the zero value stands for its rule's.
const (
	Info     = report.Info
	Low      = report.Low
	Medium   = report.Medium
	High     = report.High
	Critical = report.Critical
)

// atMost lowers a severity to what the evidence bears.
func atMost(severity Severity, evidence client.Evidence) Severity {
	if evidence == client.Confirmed {
		return severity
	}
	return min(severity, Low)
}
