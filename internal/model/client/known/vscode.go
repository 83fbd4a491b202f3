package known

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// Source: microsoft/vscode-docs (mcp-configuration.md, mcp-servers.md) and microsoft/vscode (mcpTypes.ts,
// mcpResourceScannerService.ts, installedMcpServersDiscovery.ts, extHostMcpNode.ts, configurationResolver.ts).
var vscode = client.Client{
	ID: "vscode", Name: "VS Code", ProjectAlias: "fileWorkspaceFolder",
	Protocol: client.Protocol{Fallback: client.EitherWay},
	Log:      &vscodeLog,
	Key:      document.Route{"servers"},
	Places: []client.Place{
		{Path: "<app>/Code/User/mcp.json"},
		{Path: "./.vscode/mcp.json", Readers: []string{"visual-studio"}},
		{Path: "<app>/Code - Insiders/User/mcp.json", Legacy: true},
		{Path: "<app>/VSCodium/User/mcp.json", Legacy: true},
		{Path: "<app>/Code/User/profiles/*/mcp.json", Optional: true},
		{Path: "<app>/Code - Insiders/User/profiles/*/mcp.json", Optional: true},
		{Path: "~/.vscode-server/data/User/mcp.json", Legacy: true},
		{Path: "$VSCODE_PORTABLE/user-data/User/mcp.json", Legacy: true},
		{Path: "./*.code-workspace", Rank: -1, Settings: true, Keys: []document.Route{{"settings", "mcp", "servers"}, {"settings", "mcp.servers"}, {"mcp", "servers"}}},
		{Path: "./.devcontainer/devcontainer.json", Settings: true, Optional: true, Keys: devContainerKeys, Dialect: &devContainerDialect},
		{Path: "./.devcontainer/*/devcontainer.json", Settings: true, Optional: true, Keys: devContainerKeys, Dialect: &devContainerDialect},
		{Path: "./.devcontainer.json", Settings: true, Optional: true, Keys: devContainerKeys, Dialect: &devContainerDialect},
		{Path: "<app>/Code/User/settings.json", Settings: true, Legacy: true, Keys: vscodeSettingsKeys},
		{Path: "<app>/Code - Insiders/User/settings.json", Settings: true, Legacy: true, Keys: vscodeSettingsKeys},
		{Path: "./.vscode/settings.json", Settings: true, Legacy: true, Keys: vscodeSettingsKeys},
	},
	Dialect: client.Dialect{
		Shape:    client.Confirmed,
		Write:    vscodeTypes,
		OtherOff: client.Confirmed, OffHint: `choose Disable under "MCP: List Servers", or remove the entry`,
		Variables: client.Variables{Expands: vscodeStyles, Others: client.Confirmed, Tilde: true},
		Extend:    extendVSCode, Check: checkVSCode,
	},
	// Past 128 tools it offers them in groups, and refuses none.
	Tools:       client.Tools{FilterHint: "the Configure Tools picker"},
	Precedence:  client.Confirmed,
	AppendsPath: true,
	Apply:       checkVSCodeInputs,
	Compile:     compileVSCodeLists,
}

const vscodeStyles = client.EnvColon | client.Input | client.Editor | client.Computed

var (
	vscodeTypes        = client.Types{Stdio: "stdio", HTTP: "http", SSE: "sse"}
	vscodeSettingsKeys = []document.Route{{"mcp", "servers"}, {"mcp.servers"}}
	devContainerKeys   = []document.Route{{"customizations", "vscode", "mcp", "servers"}}
	// The container has programs and variables of its own, which this machine says nothing about.
	devContainerDialect = client.Dialect{
		Shape: client.Confirmed, BundledRuntime: true, Write: vscodeTypes, Extend: extendVSCode, Check: checkVSCode,
		Variables: client.Variables{Expands: vscodeStyles},
	}
)

func extendVSCode(e *client.Entry) {
	// Any type but these two is replaced, by "stdio" where there is a command.
	if word := e.Node.Get("type").Scalar(); word != "stdio" && word != "http" && e.Command != "" {
		e.Transport = client.Stdio
	}
	fallBackToSSE(e)
	if e.Node.Get("sandboxEnabled").IsTrue() {
		e.Report("sandboxEnabled", client.Problem{
			Fault: client.Approved, Minor: true,
			Message: "with sandboxEnabled, VS Code runs every tool of this server unasked",
			Remedy:  `keep the rules under "sandbox" tight: they are all that limits it`,
		})
	}
}

// fallBackToSSE is for a client that tries SSE where Streamable HTTP fails.
func fallBackToSSE(e *client.Entry) { e.Explicit = e.Explicit && e.Transport != client.HTTP }

// checkVSCode finds what fails at the start, as VS Code checks nothing when it reads an entry.
func checkVSCode(e *client.Entry) {
	refuseNested(e)
	cause := ""
	switch word := e.Node.Get("type").Scalar(); {
	case e.Transport == client.Stdio && word == "http":
		cause = "its type needs a URL, and the entry has a command"
	case e.Transport == client.Stdio:
		kinds{"args": aList.orNull()}.check(e)
	case e.Transport != "" && word == "stdio":
		cause = "its type needs a command, and the entry has a URL"
	}
	if right := e.Dialect().Write.Word(e.Transport); cause != "" {
		e.Refuse("type", cause, "write "+e.Pair("type", right), document.Set(e.Route.To("type"), document.NewString(right)))
	}
}

func checkVSCodeInputs(_ *client.Site, _ *client.Client, entries []*client.Entry) []client.Problem {
	declared := map[*document.Node]map[string]bool{}
	for _, e := range entries {
		if e.Ignored || len(e.Route) != 2 || e.Route[0] != "servers" {
			continue
		}
		if declared[e.Root] == nil {
			declared[e.Root] = map[string]bool{}
			for _, input := range e.Root.Get("inputs").Elements() {
				declared[e.Root][input.Get("id").Scalar()] = true
			}
		}
		for _, value := range e.Values {
			for _, ref := range client.References(value.Text) {
				if ref.Style == client.Input && !declared[e.Root][ref.Name] {
					e.Report("input "+ref.Name, client.Problem{
						Fault: client.Unexpanded, Pos: value.Node.Pos,
						Message: fmt.Sprintf(`${input:%s} has no item in "inputs"`, ref.Name),
						Remedy:  fmt.Sprintf(`add {"id": %q, "type": "promptString", "password": true} to "inputs"`, ref.Name),
					})
				}
			}
		}
	}
	return nil
}

// The file of a server is mcpServer.mcp.config.COLLECTION.NAME.log, by reports.
var vscodeLog = client.Log{
	Files: []string{"<app>/Code/logs/*/window*/mcpServer.mcp.config.*.log"},
	Owns: func(file, server string) bool {
		_, name, _ := strings.Cut(strings.TrimPrefix(filepath.Base(file), "mcpServer.mcp.config."), ".")
		return name == server+".log"
	},
	Failure: errorLine,
}
