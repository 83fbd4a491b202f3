package serve

import (
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// arguments are those of all tools. Each tool's schema admits only its own.
type arguments struct {
	Project string   `json:"project"`
	Client  string   `json:"client"`
	Query   string   `json:"query"`
	Targets []string `json:"targets"`
	ID      string   `json:"id"`
	Tier    string   `json:"tier"`
	Full    bool     `json:"full"`
}

// A tool is the command of its name. Every word of its definition costs context in each of the user's conversations.
type tool struct {
	name, description string
	// properties are members of a JSON object.
	properties string
	flags      []string
	online     bool
	summarise  func(document []byte, out *lines) error
}

const projectProperty = `"project":{"type":"string","description":"Project folder, if not the working directory"}`

func tools() []tool {
	return []tool{
		{
			name:        "scan",
			description: "List the MCP servers of the user's AI clients, with risks, drift between clients, entries that will not load, and remedies.",
			properties:  projectProperty + `,"client":{"type":"string","description":"One client id, such as cursor"}`,
			summarise:   decoding(summariseScan),
		},
		{
			name:        "recommend",
			description: "Pick the few MCP servers that suit a project, from its manifests.",
			properties:  projectProperty + `,"query":{"type":"string","description":"A need, such as postgres, in place of the project's stack"}`,
			online:      true,
			summarise:   decoding(summariseAdvice),
		},
		{
			name:        "verify",
			description: "Check MCP server packages without running them: integrity, origin, install hooks, advisories.",
			properties: `"targets":{"type":"array","items":{"type":"string"},"maxItems":50,` +
				`"description":"Catalog names, npm:PKG[@VERSION], pypi:PKG or oci:IMAGE. Default: all that the clients launch"}`,
			online:    true,
			summarise: decoding(summariseVerification),
		},
		{
			name:        "audit",
			description: "Check the servers in the user's fleet registry: health endpoints, packages, README tool drift, secret rotation. Starts none of them.",
			properties: `"id":{"type":"string","description":"One server's id"},` +
				`"tier":{"type":"string","enum":["load-bearing","supporting","experimental"]}`,
			flags:     []string{"--no-spawn"},
			online:    true,
			summarise: decoding(summariseAudit),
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

// commandLine joins each value to its flag and puts targets after "--", so that none can be read as a flag.
func (t tool) commandLine(given arguments) []string {
	args := append([]string{t.name, "--json"}, t.flags...)
	for _, option := range [][2]string{{"project", given.Project}, {"client", given.Client}, {"query", given.Query}, {"id", given.ID}, {"tier", given.Tier}} {
		if option[1] != "" {
			args = append(args, "--"+option[0]+"="+option[1])
		}
	}
	return append(append(args, "--"), given.Targets...)
}

func decoding[Document any](summarise func(*Document, *lines)) func([]byte, *lines) error {
	return func(data []byte, out *lines) error {
		var decoded Document
		if err := json.Unmarshal(data, &decoded); err != nil {
			return err
		}
		summarise(&decoded, out)
		return nil
	}
}
