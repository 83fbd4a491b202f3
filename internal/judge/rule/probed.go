package rule

import (
	"strings"
	"sync"

	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/model/tooldef"
)

// Probed is what one server offers.
type Probed struct {
	Name string
	// Entries is empty for a server that no config names.
	Entries []*inventory.Server
	tooldef.Listing
	// Line makes the server's own text masked, short and printable.
	Line func(string) string
	// Offered lists the tools that an entry's client puts before the model, and Dropped the faults for which it leaves out others.
	Offered func(*inventory.Server) []tooldef.Tool
	Dropped func(*inventory.Server) []tooldef.Problem
}

// Tools runs the rules of every probe on servers that were probed together.
func Tools(servers []Probed) []Finding {
	return judgeEach(servers, overLimits(servers), Probed.refusedTools)
}

// Texts runs only the rules on what the definitions say.
func Texts(servers []Probed) []Finding {
	return judgeEach(servers, nil, func(Probed) []Finding { return nil })
}

func judgeEach(servers []Probed, findings []Finding, more func(Probed) []Finding) []Finding {
	each := make([][]Finding, len(servers))
	var judging sync.WaitGroup
	for i, p := range servers {
		judging.Go(func() {
			each[i] = append(each[i], p.findings(&toolPoisoning, tooldef.Poisoning(p.Listing, foreignTools(p, servers)))...)
			each[i] = append(each[i], p.findings(&hiddenCharacters, tooldef.Hidden(p.Listing))...)
			each[i] = append(each[i], more(p)...)
		})
	}
	judging.Wait()
	for _, own := range each {
		for _, f := range own {
			findings = append(findings, f.Rule.Complete(f))
		}
	}
	Sort(findings)
	return findings
}

func (p Probed) finding(r *Rule, subject, message string) Finding {
	f := Finding{Rule: r, Name: p.Name, Subject: subject, Message: message, Remedy: r.SharedRemedy}
	for i, entry := range p.Entries {
		if i == 0 {
			f.Server = entry
		} else {
			f.Related = append(f.Related, Related{Server: entry})
		}
	}
	return f
}

func (p Probed) findings(r *Rule, problems []tooldef.Problem) []Finding {
	var findings []Finding
	for _, problem := range problems {
		subject := "its instructions text"
		if problem.Tool != "" {
			subject = p.Line(problem.Place) + " of " + p.Line(problem.Tool)
		}
		message := subject + " " + p.Line(problem.What)
		if problem.Quote != "" {
			message += `: "` + p.Line(problem.Quote) + `"`
		}
		finding := p.finding(r, subject, message)
		finding.Tool = p.Line(problem.Tool)
		findings = append(findings, finding)
	}
	return findings
}

// foreignTools maps the other servers' tools to their names.
func foreignTools(own Probed, servers []Probed) map[string]string {
	foreign := map[string]string{}
	for _, other := range servers {
		for _, tool := range other.Tools {
			if other.Name != own.Name {
				foreign[strings.ToLower(tool.Name)] = other.Name
			}
		}
	}
	return foreign
}

// RefusedMalware is the finding on a package that smoke would not run.
func RefusedMalware(name, advisoryURL string) Finding {
	return knownMaliciousPackage.Complete(Finding{
		Name: name, Message: "it is listed as malware: " + advisoryURL,
		Remedy: "do not install it; if it ever ran, rotate every credential that it could read",
	})
}
