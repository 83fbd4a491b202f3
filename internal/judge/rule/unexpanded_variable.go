package rule

import (
	"slices"
	"strconv"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

var unexpandedVariable = Rule{
	ID: "unexpanded-variable", Severity: Medium, Traits: MayBreak | AsWritten,
	Summary: "has a reference that its client does not expand",
	Fires:   "A reference in another client's syntax, or in nobody's, and a command, script, working folder or mount that starts with `~` where that is not expanded.",
	Quiet:   "The client's own syntax, what a shell or `mcp-remote` expands later, and a `~` that the server may expand itself.",
	Why:     "The server gets the reference itself in place of the value, and the only sign is a failed login.",
	Advice:  "Write the reference in this client's syntax.",
	entry: func(facts *Facts, s *inventory.Server) []Finding {
		if s.Ignored {
			return nil
		}
		findings := fromProblems(s.Problems, client.Unexpanded, Medium)
		for _, value := range s.Values {
			if finding, found := unexpanded(facts, s, value); found && !isInvalidBearer(s, value) {
				findings = append(findings, finding)
			}
		}
		return append(findings, oncePerSubject(unexpandedTildes(facts, s))...)
	},
}

// isInvalidBearer reports whether the value should name a token's variable, and the client's own check has said so.
func isInvalidBearer(s *inventory.Server, value client.Value) bool {
	key := s.Dialect().Forward.Bearer
	return key != "" && value.Node == s.Node.Get(key) && slices.ContainsFunc(s.Problems, func(p client.Problem) bool { return p.Subject == key })
}

// unexpandedTildes looks only where no server gets the chance to expand a ~ itself.
func unexpandedTildes(facts *Facts, s *inventory.Server) []Finding {
	d := s.Dialect()
	script, folder := s.Launch.Files()
	var findings []Finding
	for _, value := range s.Values {
		if !strings.HasPrefix(value.Text, "~/") && value.Text != "~" || d.Variables.TildeIn(value.Role) || d.Variables.Others == client.Unknown {
			continue
		}
		finding := Finding{Severity: atMost(Medium, d.SeenRunning()), Subject: "~ " + holder(value), Pos: value.Node.Pos}
		isMounted := s.Launch.Container != nil && s.Launch.Script == nil && slices.ContainsFunc(s.Launch.Container.Mounts, func(source string) bool {
			return strings.HasPrefix(value.Text, source+":")
		})
		switch {
		case value.Role == client.Command && !d.SplitsCommand, value.Role == client.Argument && value.Node == s.Plain().Word(-1).Node:
			finding.Subject = "~"
		case value.Role == client.Folder && value.Text == s.Cwd && !d.NoCwd:
		case value.Role == client.Argument && (value.Text == script || value.Text == folder || isMounted) && !s.Launch.Has(launch.ShellWords):
		default:
			continue
		}
		finding.Message = s.Client.Verb(d.SeenRunning(), "does not expand ~ in "+holder(value))
		finding.Remedy, finding.Edits = respellTilde(facts, s, value)
		findings = append(findings, finding)
	}
	return findings
}

// respellTilde writes out the home folder, or in a file that others share, the client's variable for it.
func respellTilde(facts *Facts, s *inventory.Server, value client.Value) (remedy string, edits []document.Edit) {
	home := facts.Machine.Home
	if s.Checkout || !facts.Live {
		home = homeVariable(s, value, home)
	}
	if home == "" || value.Node.Text != value.Text || value.Role == client.Command && s.Launch.Unsplit {
		return "write the full path", nil
	}
	text := home + value.Text[1:]
	return "write " + strconv.Quote(text), s.Rewrite(value, text)
}

func unexpanded(facts *Facts, s *inventory.Server, value client.Value) (Finding, bool) {
	variables := s.Dialect().Variables
	for _, ref := range client.References(value.Text) {
		if !isStranded(facts, s, value, ref) {
			continue
		}
		evidence := variables.Others
		if variables.Doubtful&ref.Style != 0 || ref.Style == client.Misspelled && evidence == client.Unknown {
			evidence = client.Reported
		}
		if evidence == client.Unknown {
			continue
		}
		written := value.Text[ref.Start:ref.End]
		if ref.Default != "" {
			written = strings.Replace(written, ref.Default, "…", 1)
		}
		finding := Finding{
			Severity: atMost(Medium, evidence), Subject: holder(value) + " " + ref.Name, Pos: value.Node.Pos,
			Message: s.Client.Verb(evidence, "does not expand "+written) + " in " + holder(value),
		}
		finding.Remedy, finding.Edits = respellReference(facts, s, value, ref)
		return mindingUnset(facts, s, value, finding), true
	}
	return Finding{}, false
}

// mindingUnset sees to a respelling that leads to no value, where the server has made do with the reference itself.
func mindingUnset(facts *Facts, s *inventory.Server, value client.Value, finding Finding) Finding {
	var unset []string
	for _, ref := range client.References(value.Text) {
		if _, known := s.Lookup(facts.Machine, value.Role, ref); !known && isStranded(facts, s, value, ref) {
			unset = append(unset, ref.Name)
		}
	}
	switch names := joinAnd(unset); {
	case len(finding.Edits) == 0 || len(unset) == 0:
	case s.ForwardsAsBearer(value) && s.Dialect().Variables.Spell(names) == "":
		finding.Remedy, finding.Edits = "export "+names+", without which "+s.Client.Name+" would not connect; then "+finding.Remedy, nil
	default:
		finding.Caution = "export " + names + " where " + s.Client.Name + " starts, or the server gets no value, as there is none here"
	}
	return finding
}

// isStranded reports whether nothing on the way to the server fills in a reference.
func isStranded(facts *Facts, s *inventory.Server, value client.Value, ref client.Reference) bool {
	if s.Dialect().Variables.NamesOpenFile(ref) {
		return false
	}
	system := facts.Machine.OS
	if !facts.Live {
		// The file may be meant for another machine.
		system = host.Windows
	}
	return value.Role != client.Other && value.Role != client.Helper && !s.Expands(ref, value.Role, system) && !expandedLater(s, value, ref)
}

// expandedLater reports whether a shell or a bridge fills in what the client passes on.
func expandedLater(s *inventory.Server, value client.Value, ref client.Reference) bool {
	if value.Role != client.Argument {
		return false
	}
	l := s.Launch
	switch {
	case ref.Style == client.Percent:
		return l.Has(launch.Batch)
	case ref.Style == client.Misspelled:
		// PowerShell writes $env:NAME.
		return l.Script != nil
	case ref.Style&(client.Braces|client.Bare|client.Defaulted) == 0:
		return false
	}
	isHeader := l.RemoteURL != "" && ref.Style == client.Braces && strings.Contains(value.Text[:ref.Start], ":") && value.Text != l.RemoteURL
	return isHeader || l.Script != nil || l.Has(launch.ShellWords)
}

func respellReference(facts *Facts, s *inventory.Server, value client.Value, ref client.Reference) (remedy string, edits []document.Edit) {
	d := s.Dialect()
	name := strings.ReplaceAll(ref.Name, "-", "_")
	isVariable := ref.Style&client.Environment != 0 && ref.Default == ""
	if !isVariable {
		name = strings.ToUpper(name)
	}
	whole := value.Text[ref.Start:ref.End] == value.Text
	own := d.Variables.Spell(name)
	switch {
	case value.Role == client.URL && s.RefusesURL():
		return "write the URL's scheme and port themselves, and no default in its host", nil
	case ref.Style&(client.Editor|client.Computed|client.File|client.CurlyFile) != 0:
		return "write the path or value itself", nil
	case d.Variables.Visible(name) != name:
		return exportVisibly(s, name), nil
	case own != "" && d.Variables.In(value.Role):
		if text, complete := respellAll(facts, s, value); complete {
			edits = s.Rewrite(value, text)
		}
		return writeReference(s, own), edits
	case value.Role == client.Env && d.Forward.Env != "" && name != value.Name:
		return "export it as " + value.Name + ", and write " + s.Pair(d.Forward.Env, []string{value.Name}), nil
	case value.Role == client.Env && d.Forward.Env != "", value.Role == client.Header && (d.Forward.Headers != "" || d.Forward.Bearer != ""):
		if isVariable && (whole || value.Text == "Bearer "+value.Text[ref.Start:ref.End]) {
			edits = s.ForwardInstead(value, name)
		}
		return referInstead(s, client.Value{Role: value.Role, Name: value.Name, Text: value.Text, From: name}, name), edits
	}
	return "write the value itself, or start the server from a script that sets it", nil
}

// respellAll rewrites a value's references in the client's own syntax. It is complete if none is lost or left.
func respellAll(facts *Facts, s *inventory.Server, value client.Value) (text string, complete bool) {
	complete = value.Node.Text == value.Text
	text = client.Replace(value.Text, func(ref client.Reference, written string) string {
		if !isStranded(facts, s, value, ref) {
			return written
		}
		complete = complete && ref.Style&client.Environment != 0 && ref.Default == ""
		return s.Dialect().Variables.Spell(ref.Name)
	})
	return text, complete
}
