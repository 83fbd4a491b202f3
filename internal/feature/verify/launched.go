package verify

import (
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/judge"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// Launched gives a subject for each package that the clients would download, however many entries use it, and a
// skipped one for each other server. Entries that are switched off, or that their client never loads, are left out.
func Launched(j judge.Judge, inv *inventory.Inventory) []Subject {
	var subjects []Subject
	at := map[string]int{}
	add := func(subject Subject, user string, denied ...rule.Finding) {
		key := subject.Key()
		if _, seen := at[key]; !seen {
			at[key], subjects = len(subjects), append(subjects, subject)
		}
		known := &subjects[at[key]]
		known.launcher.InCheckout = known.launcher.InCheckout && subject.launcher.InCheckout
		known.denied = append(known.denied, denied...)
		known.UsedBy = lists.SortedSet(append(known.UsedBy, user))
	}
	for _, file := range inv.Files {
		if file.Err != nil {
			const why = "this config cannot be read, so its servers are unknown; see mcpvet scan"
			add(Subject{Label: inv.Machine.Display(file.File), skip: why, unknown: true}, file.Client.ID)
		}
	}
	for _, s := range inv.Servers {
		if !s.LoadsSomewhere() || s.Command == "" && s.URL == "" {
			continue
		}
		user, denied := s.Label()+" ("+s.Client.ID+")", j.AgainstEntry(s)
		for i, pkg := range s.Launch.Packages() {
			subject := InEntry(s, pkg)
			if i == 0 && s.Declared && !pkg.Pinned {
				subject = skipped(s.Label(), "the project's own dependency runs, at the version in its lock file")
			}
			subject.Label = s.Mask(subject.Label)
			add(subject, user, denied...)
		}
		switch {
		case len(s.Launch.Packages()) > 0:
		case s.Endpoint() != "":
			add(skipped(s.Mask(s.Endpoint()), hosted), user, denied...)
		default:
			add(skipped(s.Label(), "a local program has no registry to check it against"), user, denied...)
		}
	}
	return subjects
}

// InEntry is a package as one entry downloads it, which may be from a registry of that entry's choosing.
func InEntry(s *inventory.Server, pkg launch.Package) Subject {
	subject := OfPackage(pkg).As(s)
	subject.origins = originsOf(subject.target, s.Launch, variablesOf(s))
	return subject
}

func variablesOf(s *inventory.Server) []launch.Variable {
	var variables []launch.Variable
	for _, v := range s.Merged().Values {
		if v.Role == client.Env && v.Text != "" {
			variables = append(variables, launch.Variable{Name: v.Name, Value: v.Text})
		}
	}
	return variables
}
