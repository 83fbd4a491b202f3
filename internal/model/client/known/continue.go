package known

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// Source: continuedev/continue (deep-dives/mcp.mdx, loadLocalAssistants.ts, loadJsonMcpConfigs.ts, schemas/mcp), and the CLI 1.5 as run.
var continueDev = client.Client{
	ID: "continue", Name: "Continue",
	Places: []client.Place{
		{Path: "~/.continue/config.yaml", Settings: true},
		{Path: "./.continue/mcpServers/*.yaml"},
		{Path: "./.continue/mcpServers/*.yml"},
		{Path: "./.continue/mcpServers/*.json", Legacy: true, Dialect: &continueJSONDialect},
		{Path: "./.continue/mcpServers/**/*.yaml"},
		{Path: "./.continue/mcpServers/**/*.yml"},
		{Path: "./.continue/mcpServers/**/*.json", Legacy: true, Dialect: &continueJSONDialect},
		{Path: "~/.continue/mcpServers/*.yaml"},
		{Path: "~/.continue/mcpServers/*.yml"},
		{Path: "~/.continue/mcpServers/*.json", Legacy: true, Dialect: &continueJSONDialect},
		{Path: "~/.continue/mcpServers/**/*.yaml"},
		{Path: "~/.continue/mcpServers/**/*.yml"},
		{Path: "~/.continue/mcpServers/**/*.json", Legacy: true, Dialect: &continueJSONDialect},
	},
	Moves: []client.Move{{Variable: "CONTINUE_GLOBAL_DIR", From: "~/.continue"}},
	Dialect: client.Dialect{
		Shape: client.Confirmed, Listed: true, HeadersIn: "requestOptions",
		Write:   client.Types{HTTP: "streamable-http", SSE: "sse"},
		Accepts: []string{"stdio", "sse", "streamable-http"},
		// Its fallback to SSE fails.
		Untyped:  client.HTTP,
		OtherOff: client.Confirmed, OffHint: "comment the entry out, or remove it",
		Variables: client.Variables{Expands: client.Secrets, Others: client.Confirmed},
		Preamble: func(name string) []document.Field {
			return []document.Field{
				{Key: "name", Value: document.NewString(name)}, {Key: "version", Value: document.NewString("0.0.1")},
				{Key: "schema", Value: document.NewString("v1")},
			}
		},
		// "uses" names a block that is defined elsewhere.
		Extend: func(e *client.Entry) { e.Partial = e.Node.Get("uses") != nil },
		Check:  checkContinue,
		Loses:  continueLoses,
	},
	Protocol:  client.Protocol{Fallback: client.IfUntyped},
	Recognise: recogniseBareContinueEntry,
	Apply:     checkContinueHeaders,
}

// JSON files there are copies from other clients. They go past the step that fills in secrets.
var continueJSONDialect = client.Dialect{
	Shape: client.Confirmed, NoCwd: true,
	Write: client.Types{HTTP: "http", SSE: "sse"}, Accepts: []string{"stdio", "http", "sse"},
	Variables: client.Variables{Others: client.Reported},
	Extend:    func(e *client.Entry) { e.Cwd = "" },
	Check:     checkContinue,
	Loses:     continueLoses,
}

func continueStdioKinds() kinds { return kinds{"args": aList, "env": aMap} }

func continueYAMLKinds() kinds {
	return kinds{"connectionTimeout": {name: "a number above 0", outer: document.Number, parses: func(text string) bool {
		milliseconds, err := strconv.ParseFloat(text, 64)
		return err == nil && milliseconds > 0
	}}}
}

func continueLoses(_ *client.Entry, key string) client.Loss {
	// The URL's form and the file's own keys are no part of the entry's schema.
	if key == "url" || key == "header" {
		return client.LosesEntry
	}
	return client.LosesFile
}

func checkContinue(e *client.Entry) {
	if e.Transport == client.Stdio {
		continueStdioKinds().check(e)
	}
	if !e.Dialect().Listed {
		return
	}
	continueYAMLKinds().check(e)
	if e.Transport != client.Stdio && len(e.Node.Get("headers").Members()) > 0 {
		e.Withhold("headers")
		e.Report("headers", client.Problem{
			Fault: client.Unread, Message: `Continue ignores "headers" outside "requestOptions"`, Remedy: `move it under "requestOptions"`,
		})
	}
}

// recogniseBareContinueEntry spots a JSON file that is one entry, which takes the file's name.
func recogniseBareContinueEntry(_ *client.Site, source *client.Source, root *document.Node) {
	isEntry := root.Get("command").Is(document.String) || root.Get("url").Is(document.String)
	if source.Dialect != &continueJSONDialect || !isEntry || root.Get("mcpServers") != nil {
		return
	}
	source.Place = new(*source.Place)
	source.Keys, source.Single = []document.Route{{}}, strings.TrimSuffix(filepath.Base(source.File), ".json")
}

func checkContinueHeaders(_ *client.Site, _ *client.Client, entries []*client.Entry) []client.Problem {
	for _, e := range entries {
		if e.Ignored || !e.Dialect().Listed {
			continue
		}
		for _, key := range []string{"name", "version"} {
			if e.Root.Get(key) == nil {
				e.Refuse("header", fmt.Sprintf("the file has no %q of its own", key), "start the file with name, version and schema: v1")
				break
			}
		}
		if e.Node.Get("name") == nil && !e.Partial {
			e.Refuse("name", "the entry has no name", "add "+e.Pair("name", "NAME"))
		}
	}
	return nil
}
