package rule

import (
	"slices"
	"strconv"

	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// Loss is what one file held at the last snapshot, and holds no more.
type Loss struct {
	Source *client.Source
	Names  []string
}

var vanishedServers = Rule{
	ID: "vanished-servers", Severity: Medium,
	Summary: "has lost servers since the last snapshot",
	Fires: "Entries of the last snapshot that are gone, and that mcpvet did not take out. " +
		"It is low where the file has other servers left, or is a project's.",
	Quiet:        "An entry that was renamed, or moved to another file of its client. A machine with no snapshot.",
	Why:          "Clients have been known to wipe their config in an update or a crash, and to say nothing.",
	Advice:       "Run `mcpvet restore`, or `mcpvet snapshot` if they went on purpose.",
	SharedRemedy: "mcpvet restore; if that was meant, mcpvet snapshot",
	whole: func(facts *Facts) []Finding {
		var findings []Finding
		for _, loss := range facts.Losses {
			source := loss.Source
			finding := Finding{
				Client: source.Client.ID, File: source.File, Project: source.Project,
				Message: source.Client.Name + " has lost " + tty.Count(len(loss.Names), "server") + " since the last snapshot: " + someOf(loss.Names),
				Remedy:  "mcpvet restore --client " + source.Client.ID + "; if that was meant, mcpvet snapshot",
			}
			hasOthers := slices.ContainsFunc(facts.Servers, func(s *inventory.Server) bool { return s.File.File == source.File })
			if hasOthers || source.InProject() {
				finding.Severity = Low
			}
			findings = append(findings, finding)
		}
		return findings
	},
}

func someOf(names []string) string {
	const most = 5
	if len(names) > most {
		names = append(names[:most-1:most-1], strconv.Itoa(len(names)-most+1)+" more")
	}
	return joinAnd(names)
}
