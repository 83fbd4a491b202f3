package known

import (
	"strconv"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// Source: opencode.ai/docs/config, and 1.19 as run.
var opencode = client.Client{
	ID: "opencode", Name: "opencode", InTerminal: true,
	Log: &opencodeLog,
	Places: []client.Place{
		{Path: "~/.config/opencode/opencode.json", Settings: true, Keys: opencodeKeys, Rank: 1},
		{Path: "~/.config/opencode/opencode.jsonc", Settings: true, Keys: opencodeKeys, Rank: 2},
		{Path: "~/.config/opencode/config.json", Settings: true, Keys: opencodeKeys},
		{Path: "./opencode.json", Settings: true, Keys: opencodeKeys, Upwards: client.ToGitRoot, Readers: []string{"kilo"}},
		{Path: "./opencode.jsonc", Settings: true, Keys: opencodeKeys, Upwards: client.ToGitRoot, Rank: 1, Readers: []string{"kilo"}},
		{Path: "./.opencode/opencode.json", Settings: true, Keys: opencodeKeys, Rank: 2},
		{Path: "./.opencode/opencode.jsonc", Settings: true, Keys: opencodeKeys, Rank: 3},
		{Path: "~/.opencode/opencode.json", Settings: true, Keys: opencodeKeys, Rank: 4},
		{Path: "~/.opencode/opencode.jsonc", Settings: true, Keys: opencodeKeys, Rank: 5},
		{Path: "$OPENCODE_CONFIG", Settings: true, Keys: opencodeKeys, Rank: 3},
		{Path: "<system>/opencode.json", Settings: true, Keys: opencodeKeys},
		{Path: "<system>/opencode.jsonc", Settings: true, Keys: opencodeKeys, Rank: 1},
	},
	Moves: []client.Move{{Variable: "XDG_CONFIG_HOME", From: "~/.config"}, {Variable: "XDG_DATA_HOME", From: "~/.local/share"}},
	System: client.SystemFolders{
		Linux: "/etc/opencode", MacOS: "/Library/Application Support/opencode", Windows: "%ProgramData%/opencode",
	},
	Dialect: client.Dialect{
		Shape: client.Confirmed, Observed: true, Fatal: true,
		CommandList: true, EnvKey: "environment",
		Write:   client.Types{Stdio: "local", HTTP: "remote", SSE: "remote"},
		Accepts: []string{"local", "remote"}, NeedsType: client.AllEntries,
		Off: []client.Switch{client.Enabled, client.Disabled}, OtherOff: client.Confirmed,
		Variables: opencodeVariables,
		Extend:    extendOpencode, Check: checkOpencode, Loses: opencodeLoses,
	},
	Tools:      opencodeTools,
	Protocol:   opencodeProtocol,
	Start:      opencodeStart,
	Precedence: client.Confirmed,
	Merges:     true,
	Discover:   opencodeInlineConfig,
	Apply:      applyOpencodeTools,
}

var opencodeKeys = []document.Route{{"mcp"}, {"mcp", "servers"}}

func opencodeInlineConfig(site *client.Site, _ *client.Client) []client.Source {
	content := site.Machine.Getenv("OPENCODE_CONFIG_CONTENT")
	if content == "" || site.Machine.StandIn {
		return nil
	}
	place := &client.Place{Settings: true, Keys: opencodeKeys, Rank: 25}
	return []client.Source{{Place: place, File: "$OPENCODE_CONFIG_CONTENT", Content: content}}
}

// opencode logs no reason.
var opencodeLog = client.Log{
	Files: []string{"~/.local/share/opencode/log/*.log"},
	Failure: func(lines []string, server string) (string, time.Time) {
		line := lines[len(lines)-1]
		_, fields, _ := strings.Cut(line, `message="server unavailable" key=`)
		if !strings.HasPrefix(fields, server+" ") && !strings.HasPrefix(fields, strconv.Quote(server)+" ") {
			return "", time.Time{}
		}
		return "server unavailable: " + fields, timeOf(strings.TrimPrefix(line, "timestamp="))
	},
}
