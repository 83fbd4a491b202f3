package known

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

const (
	clineFile    = "~/.cline/data/settings/cline_mcp_settings.json"
	clineStorage = "<app>/*/User/globalStorage/saoudrizwan.claude-dev"
)

// Source: cline/cline (schemas.ts, paths.ts, envExpansion.ts, McpHub.ts, mcp-settings-legacy-migration.ts), and the CLI 3.0 as run.
var cline = client.Client{
	ID: "cline", Name: "Cline",
	Places: []client.Place{
		{Path: clineFile, Variant: clineCLIIfAlone},
		{Path: clineStorage + "/settings/cline_mcp_settings.json", Legacy: true},
	},
	Moves: []client.Move{
		{Variable: "CLINE_MCP_SETTINGS_PATH", From: clineFile},
		{Variable: "CLINE_DATA_DIR", From: "~/.cline/data"},
		{Variable: "CLINE_DIR", From: "~/.cline"},
	},
	Dialect:  clineExtension,
	Rejects:  strictJSON,
	Protocol: client.Protocol{Fallback: client.IfUntyped},
	Inherits: inheritsBasics,
	Apply: func(site *client.Site, c *client.Client, entries []*client.Entry) []client.Problem {
		migrated := ignoreMigratedCline(site, c, entries)
		return append(migrated, refuseRemarks(entries)...)
	},
}

var clineExtension = client.Dialect{
	Shape: client.Confirmed,
	Write: client.Types{HTTP: "streamableHttp", SSE: "sse"}, Accepts: []string{"stdio", "sse", "streamableHttp"}, Untyped: client.SSE,
	Off: []client.Switch{client.Disabled}, OtherOff: client.Confirmed,
	Variables: client.Variables{Expands: client.EnvColon, Others: client.Confirmed},
	Check:     checkCline,
	Loses:     func(*client.Entry, string) client.Loss { return client.LosesFile },
}

// clineCLIIfAlone gives the CLI's dialect where the CLI has left its log, and no editor has the extension.
func clineCLIIfAlone(site *client.Site, c *client.Client) *client.Dialect {
	exists := func(path string) bool {
		_, err := os.Lstat(path)
		return err == nil
	}
	if !slices.ContainsFunc(site.Paths(c, "~/.cline/data/logs/cline.log"), exists) || slices.ContainsFunc(site.Paths(c, clineStorage), exists) {
		return nil
	}
	cli := clineExtension
	cli.Variables.Expands, cli.InheritsAll = 0, true
	return &cli
}

func clineKinds() kinds { return kinds{"type": aString, "disabled": aSwitch, "metadata": anyMap} }

func clineStdioKinds() kinds { return kinds{"args": aList, "env": aMap, "cwd": aString} }

func clineRemoteKinds() kinds { return kinds{"headers": aMap} }

func checkCline(e *client.Entry) {
	// Cline approves tools by name alone, so "*" approves none.
	e.Problems = slices.DeleteFunc(e.Problems, func(p client.Problem) bool { return p.Fault == client.Approved })
	if e.Transport == "" {
		return
	}
	clineKinds().check(e)
	nested := e.Node.Get("transport")
	if !nested.Is(document.Map) || e.Node.Get("command") != nil || e.Node.Get("url") != nil {
		checkClineTransport(e)
		return
	}
	inner := *e
	inner.Node, inner.Route = nested, e.Route.To("transport")
	if accepts := e.Dialect().Accepts; !slices.Contains(accepts, nested.Get("type").Scalar()) {
		inner.Refuse("type", `the type in "transport" is not one of `+strings.Join(accepts, ", "), "write one of them")
	}
	checkClineTransport(&inner)
	e.Problems = inner.Problems
}

func checkClineTransport(e *client.Entry) {
	if e.Transport != client.Stdio {
		e.Problems = withoutSubject(e.Problems, "env")
		clineRemoteKinds().check(e)
		return
	}
	e.Problems = withoutSubject(e.Problems, "headers")
	clineStdioKinds().check(e)
	if e.Node.Get("cwd").Is(document.String) && e.Cwd == "" {
		e.Refuse("cwd", `"cwd" is empty`, "remove it", document.Delete(e.Route.To("cwd")))
	}
}

// ignoreMigratedCline finds the editors' files that Cline has copied into its shared one, and reads no more.
func ignoreMigratedCline(site *client.Site, c *client.Client, entries []*client.Entry) []client.Problem {
	const key = "__vscodeLegacyMcpSettingsMigration"
	old := slices.DeleteFunc(slices.Clone(entries), func(e *client.Entry) bool { return !e.Source.Legacy })
	if len(old) == 0 {
		return nil
	}
	migrated := map[string]bool{}
	for _, file := range site.Paths(c, "~/.cline/data/globalState.json") {
		state := site.ReadSettings(c, &client.Place{Keep: []document.Route{{key}}}, file)
		for _, source := range state.Get(key, "sources").Members() {
			migrated[editorOf(source.Value.Get("path").Scalar())] = true
		}
	}
	old = slices.DeleteFunc(old, func(e *client.Entry) bool { return !migrated[editorOf(e.Source.File)] })
	return client.IgnoreFiles(old, "has migrated this file, and reads it no more", "keep its servers in "+clineFile+", and delete it")
}

// editorOf names the editor that a stored file belongs to, which holds in a copy of the home too.
func editorOf(file string) string {
	folder, _, _ := strings.Cut(strings.ReplaceAll(file, `\`, "/"), "/User/globalStorage/")
	return filepath.Base(folder)
}
