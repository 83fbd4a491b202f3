package known

import (
	"fmt"
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// Source: kiro.dev (MCP configuration, MCP security) for the fields and for the approval of variables.
// The paths, the type "registry" and the place of the approved list rest on reports.
var kiro = client.Client{
	ID: "kiro", Name: "Kiro",
	Places: []client.Place{
		{Path: "~/.kiro/settings/mcp.json", Keys: kiroKeys},
		{Path: "./.kiro/settings/mcp.json", Keys: kiroKeys},
		{Path: "~/.kiro/agents/*.json", Settings: true, Optional: true},
		{Path: "./.kiro/agents/*.json", Settings: true, Optional: true},
	},
	Dialect: client.Dialect{
		Shape: client.Confirmed,
		Off:   []client.Switch{client.Disabled}, OtherOff: client.Reported,
		DenyKey: "disabledTools", ApproveKeys: []string{"autoApprove"},
		Variables: client.Variables{Expands: client.Braces, Others: client.Reported, Approval: "in the setting " + kiroApproved},
		Extend:    takeFromRegistry,
	},
	Precedence: client.Reported,
	Apply:      applyKiroApprovals,
}

const kiroApproved = "kiroAgent.mcpApprovedEnvVars"

var kiroKeys = []document.Route{{"mcpServers"}, {"powers", "mcpServers"}}

func applyKiroApprovals(site *client.Site, c *client.Client, entries []*client.Entry) []client.Problem {
	ide := site.Settings(c, "<app>/Kiro/User/settings.json")
	var approved []string
	for _, file := range slices.Concat(ide, site.Settings(c, "~/.kiro/settings/cli.json")) {
		approved = append(approved, file.Root.Get(kiroApproved).Strings()...)
	}
	for _, e := range entries {
		e.ApprovedVariables = approved
		// Only some versions of the CLI ask for approval, so a machine without the IDE gets no finding.
		if len(ide) > 0 && !e.Ignored {
			reportUnapproved(e)
		}
	}
	return nil
}

func reportUnapproved(e *client.Entry) {
	seen := map[string]bool{}
	for _, value := range e.Values {
		if value.Role != client.Env && value.Role != client.Header {
			continue
		}
		for _, ref := range client.References(value.Text) {
			if remedy := e.Precondition(ref.Name); ref.Style == client.Braces && remedy != "" && !seen[ref.Name] {
				seen[ref.Name] = true
				e.Report("approval "+ref.Name, client.Problem{
					Fault: client.Unexpanded, Evidence: client.Reported, Pos: value.Node.Pos, Remedy: remedy,
					Message: fmt.Sprintf("%s is not approved, so %s", ref.Name, e.Source.Client.Verb(client.Reported, "passes the reference on as it is")),
				})
			}
		}
	}
}
