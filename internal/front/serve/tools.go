package serve

import (
	"context"
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpvet/mcpvet/internal/feature/doctor"
	"github.com/mcpvet/mcpvet/internal/feature/fleet"
	"github.com/mcpvet/mcpvet/internal/feature/recommend"
	"github.com/mcpvet/mcpvet/internal/feature/scan"
	"github.com/mcpvet/mcpvet/internal/feature/search"
	"github.com/mcpvet/mcpvet/internal/feature/usage"
	"github.com/mcpvet/mcpvet/internal/feature/verify"
	"github.com/mcpvet/mcpvet/internal/judge"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/configured"
)

// arguments are those of all tools. Each tool's schema admits only its own.
type arguments struct {
	Project string   `json:"project"`
	Client  string   `json:"client"`
	Name    string   `json:"name"`
	Query   string   `json:"query"`
	Targets []string `json:"targets"`
	ID      string   `json:"id"`
	Tier    string   `json:"tier"`
	Days    int      `json:"days"`
	Full    bool     `json:"full"`
}

// A tool does the work of the command of its name. Every word of its definition costs context in each conversation.
type tool struct {
	name, description string
	// properties are members of a JSON object.
	properties string
	online     bool
	run        func(*call, context.Context) (document any, err error)
}

const projectProperty = `"project":{"type":"string","description":"Project folder, if not the working directory"}`

func tools() []tool {
	return []tool{
		{
			name:        "scan",
			description: "List the MCP servers of the user's AI clients, with risks, drift between clients, entries that will not load, and remedies.",
			properties:  projectProperty + `,"client":{"type":"string","description":"One client id, such as cursor"}`,
			run:         (*call).scan,
		},
		{
			name:        "doctor",
			description: "Say why an MCP server does not work in its client, as far as configs and the client's log tell. Starts none.",
			properties:  projectProperty + `,"name":{"type":"string","description":"One server's name"}`,
			run:         (*call).doctor,
		},
		{
			name:        "usage",
			description: "Count the calls of each MCP server in the clients' local history, beside its token cost, to find unused ones.",
			properties:  projectProperty + `,"days":{"type":"integer","minimum":1,"maximum":36500,"description":"Only so many days back"}`,
			run:         (*call).usage,
		},
		{
			name:        "recommend",
			description: "Pick the few MCP servers that suit a project, from its manifests.",
			properties:  projectProperty + `,"query":{"type":"string","description":"A need, such as postgres, in place of the project's stack"}`,
			online:      true,
			run:         (*call).recommend,
		},
		{
			name:        "verify",
			description: "Check MCP server packages without running them: integrity, origin, install hooks, advisories.",
			properties: `"targets":{"type":"array","items":{"type":"string"},"maxItems":50,` +
				`"description":"Catalog names, npm:PKG[@VERSION], pypi:PKG or oci:IMAGE. Default: all that the clients launch"}`,
			online: true,
			run:    (*call).verify,
		},
		{
			name:        "audit",
			description: "Check the servers in the user's fleet registry: health endpoints, packages, README tool drift, secret rotation. Starts none of them.",
			properties: `"id":{"type":"string","description":"One server's id"},` +
				`"tier":{"type":"string","enum":["load-bearing","supporting","experimental"]}`,
			online: true,
			run:    (*call).audit,
		},
	}
}

func (t tool) definition() *mcp.Tool {
	const full = `"full":{"type":"boolean","description":"The whole JSON report"}`
	return &mcp.Tool{
		Name: t.name, Description: t.description,
		InputSchema: json.RawMessage(`{"type":"object","properties":{` + t.properties + `,` + full + `},"additionalProperties":false}`),
		Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true, OpenWorldHint: &t.online},
	}
}

// A call is one use of a tool, with the summary that it has written so far.
type call struct {
	Options
	arguments
	out lines
}

func (c *call) scan(context.Context) (any, error) {
	j, err := judge.Open(c.Machine, c.Policy, "")
	if err != nil {
		return nil, err
	}
	result, err := scan.Run(inventory.Options{Clients: listOf(c.Client)}, scan.Options{Version: c.Version, Judge: j})
	if err != nil {
		return nil, err
	}
	summariseScan(result.Report, &c.out)
	c.out.end(false, result.Notes...)
	return result.Report, nil
}

func (c *call) doctor(ctx context.Context) (document any, err error) {
	request := configured.Request{Names: listOf(c.Name), Inventory: inventory.Load(c.Machine, inventory.Options{})}
	request.Version, request.NoSpawn = c.Version, true
	request.Judge, err = judge.OpenUntrusted(c.Machine, c.Policy, "")
	if err != nil {
		return nil, err
	}
	diagnosed, err := doctor.Run(ctx, request)
	if err != nil {
		return nil, err
	}
	summariseDoctor(diagnosed, &c.out)
	c.out.end(false, diagnosed.Notes...)
	return diagnosed, nil
}

func (c *call) usage(context.Context) (any, error) {
	document, err := usage.Run(usage.Request{
		Inventory: inventory.Load(c.Machine, inventory.Options{}), Version: c.Version, Days: c.Days, Stored: configured.StoredCost, ToolTokens: c.Full,
	})
	if err != nil {
		return nil, err
	}
	summariseUsage(document, &c.out)
	c.out.end(false, document.Notes...)
	return document, nil
}

func (c *call) recommend(ctx context.Context) (any, error) {
	options := recommend.Options{Version: c.Version, Query: report.Known(c.Query)}
	advice, err := recommend.Advise(c.Machine, options)
	if err != nil {
		return nil, err
	}
	var notes []string
	for _, warning := range advice.Warnings {
		notes = append(notes, "skipped "+warning)
	}
	if advice.Miss {
		advice, err = search.Extend(ctx, c.Machine, advice, search.Options{Options: options})
	}
	if advice == nil {
		return nil, err
	}
	summariseAdvice(advice, &c.out)
	c.out.end(advice.Incomplete || err != nil, notes...)
	return advice, nil
}

func (c *call) verify(ctx context.Context) (any, error) {
	j, err := judge.OpenUntrusted(c.Machine, c.Policy, "")
	if err != nil {
		return nil, err
	}
	document, err := verify.Run(ctx, j, verify.Options{Version: c.Version, Targets: c.Targets})
	if err != nil {
		return nil, err
	}
	summariseVerification(document, &c.out)
	c.out.end(document.Incomplete, listOf(j.Unread)...)
	return document, nil
}

func (c *call) audit(ctx context.Context) (document any, err error) {
	request := fleet.Request{IDs: listOf(c.ID), Tiers: listOf(c.Tier)}
	request.Version, request.NoSpawn, request.Inventory = c.Version, true, inventory.Load(c.Machine, inventory.Options{})
	request.Judge, err = judge.OpenUntrusted(c.Machine, c.Policy, "")
	if err != nil {
		return nil, err
	}
	audit, _, err := request.Run(ctx)
	if err != nil {
		return nil, err
	}
	if audit.Registry == "" {
		audit.Notes = append(audit.Notes, request.NoRegistry())
	}
	summariseAudit(audit, &c.out)
	c.out.end(false, audit.Notes...)
	return audit, nil
}

func listOf(value string) []string {
	if value == "" {
		return nil
	}
	return []string{value}
}
