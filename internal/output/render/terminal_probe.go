package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

func probedName(s report.ProbedServer) string { return s.Name }

// distinctServers gives the rows of one status, with those copies of a server as one that fared alike.
func distinctServers(p *report.Probe, status string) []report.ProbedServer {
	alike := lists.GroupBy(withStatus(p, status), func(s report.ProbedServer) string {
		tokens := 0
		if s.Tokens != nil {
			tokens = *s.Tokens
		}
		return fmt.Sprintf("%q %d %q %q %q %q", s.Name, tokens, s.ToolNames, s.Detail, s.Version, s.Changes)
	})
	return each(alike, func(copies []report.ProbedServer) report.ProbedServer {
		s := copies[0]
		for _, other := range copies[1:] {
			s.Clients = lists.SortedSet(slices.Concat(s.Clients, other.Clients))
			s.Warnings = lists.SortedSet(slices.Concat(s.Warnings, other.Warnings))
			s.Advice = lists.SortedSet(slices.Concat(s.Advice, other.Advice))
		}
		return s
	})
}

func withStatus(p *report.Probe, status string) []report.ProbedServer {
	return slices.DeleteFunc(slices.Clone(p.Servers), func(s report.ProbedServer) bool { return s.Status != status })
}

// probedLabel names the clients too, where one name stands for several of the servers.
func probedLabel(servers []report.ProbedServer, s report.ProbedServer) string {
	if slices.ContainsFunc(servers, func(other report.ProbedServer) bool {
		return other.Name == s.Name && slices.ContainsFunc(other.Clients, func(id string) bool { return !slices.Contains(s.Clients, id) })
	}) {
		return secret.Printable(s.Name) + " (" + strings.Join(s.Clients, ", ") + ")"
	}
	return secret.Printable(s.Name)
}

// notes gives what there is to say about each server that listed its tools. A date that all share is said once.
func (v View) notes(listed []report.ProbedServer) string {
	var out strings.Builder
	oneDate := len(lists.SortedSet(each(listed, storedOn))) == 1
	if oneDate && storedOn(listed[0]) != "" {
		out.WriteString(v.Dim(storedOn(listed[0])) + "\n")
	}
	for _, s := range listed {
		if oneDate {
			s.StoredAt = nil
		}
		lines := remarks(v, s)
		if s.Version != "" && s.InstalledBytes != nil {
			lines = v.Wrap("  ", "    ", fmt.Sprintf("version %s, %.1f MB installed",
				secret.Printable(string(s.Version)), float64(*s.InstalledBytes)/1e6)) + lines
		}
		for _, tool := range s.Heaviest {
			lines += v.Wrap(fmt.Sprintf("  %7s  ", tty.Thousands(tool.Tokens)), "           ", secret.Printable(tool.Name))
		}
		lines += join(s.Descriptions, "", v.description)
		if v.Verbose && len(s.Heaviest)+len(s.Descriptions) == 0 {
			lines += v.Wrap("  ", "  ", secret.Printable(strings.Join(s.ToolNames, ", ")))
		}
		if len(s.Advice) > 0 {
			lines += v.Next("  ", "offer fewer tools with "+strings.Join(s.Advice, ", or "))
		}
		if lines != "" {
			out.WriteString(v.Wrap("", "  ", v.Bold(probedLabel(listed, s))) + lines)
		}
	}
	return out.String()
}

// description puts a bar before each line of a server's text, so that none can pass for ours.
func (v View) description(d report.ToolDescription) string {
	bar := "    " + v.Dim("|") + " "
	quoted := func(text string) string {
		return join(slices.Collect(strings.Lines(strings.TrimSpace(text))), "", func(line string) string {
			return v.Wrap(bar, bar, secret.Printable(strings.Trim(strings.ReplaceAll(line, "\t", " "), " \r\n")))
		})
	}
	text := v.Wrap("  ", "  ", v.Cyan(secret.Printable(string(cmp.Or(d.Tool, "(instructions)"))))) + quoted(d.Description)
	for _, parameter := range d.Parameters {
		text += quoted(lists.JoinFilled(": ", "("+parameter.Name+")", parameter.Description))
	}
	return text
}

func storedOn(s report.ProbedServer) string {
	if s.StoredAt == nil {
		return ""
	}
	return "as stored on " + s.StoredAt.Format(time.DateOnly)
}

func remarks(v View, s report.ProbedServer) string {
	var out strings.Builder
	if s.StoredAt != nil {
		out.WriteString("  " + v.Dim(storedOn(s)) + "\n")
	}
	for _, warning := range s.Warnings {
		out.WriteString(v.Wrap("  "+v.Yellow("!")+" ", "    ", secret.Printable(warning)))
	}
	return out.String()
}

// troubles shows all that went wrong or has changed, the worst last.
func (v View) troubles(p *report.Probe) string {
	return paragraphs(v.hiddenList(p.Policies, p.Hidden), v.unlisted(p), v.changesAndFindings(p))
}

// unlisted shows the skipped servers by reason, then each failure.
func (v View) unlisted(p *report.Probe) string {
	var out strings.Builder
	skipped := distinctServers(p, report.ProbeSkipped)
	slices.SortStableFunc(skipped, func(a, b report.ProbedServer) int { return cmp.Compare(a.Detail, b.Detail) })
	for _, alike := range runs(skipped, func(a, b report.ProbedServer) bool { return a.Detail == b.Detail }) {
		names := join(alike, ", ", func(s report.ProbedServer) string { return probedLabel(p.Servers, s) })
		out.WriteString(v.Wrap(v.Dim("skipped")+"  ", "  ", names))
		out.WriteString(v.detail(string(alike[0].Detail)))
	}
	for _, s := range distinctServers(p, report.ProbeFailed) {
		out.WriteString(v.Wrap("", "  ", v.status(probeStatus(s))+"  "+v.Bold(probedLabel(p.Servers, s))+"  "+string(s.FailureClass)))
		out.WriteString(v.detail(string(s.Detail)) + remarks(v, s))
	}
	return out.String()
}

func probeStatus(s report.ProbedServer) string {
	if s.Unchecked {
		return string(report.Unchecked)
	}
	return s.Status
}

// ProbeClosing is the counts, the command's conclusion and one next step.
func (v View) ProbeClosing(p *report.Probe) string {
	named := lists.GroupBy(p.Servers, func(s report.ProbedServer) [2]string { return [2]string{s.Name, probeStatus(s)} })
	counts := countBy(named, func(copies []report.ProbedServer) string { return probeStatus(copies[0]) })
	others := tally(counts, report.ProbeFailed, string(report.Unchecked), report.ProbeSkipped)
	servers := lists.JoinFilled(", ", tty.Count(counts[report.ProbeOK], "server")+" listed", others)
	text := v.Wrap("", "", v.Bold(servers+" · "+Summary(p.Findings, p.Hidden)))
	if p.Summary != "" {
		text += v.Wrap("", "", secret.Printable(p.Summary))
	}
	switch {
	case p.Step != "":
		text += v.Next("", p.Step)
	case counts[report.ProbeFailed] > 0 && len(p.Clients) > 0:
		text += v.Next("", toDoctor)
	}
	return text
}
