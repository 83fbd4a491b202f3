package inventory

import (
	"slices"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// An outcome is what becomes of an entry, and of a sound one beside it.
type outcome [2]State

var (
	accepted  = outcome{Loads, Loads}
	skipped   = outcome{Refused, Loads}
	losesFile = outcome{Refused, Dropped}
)

func TestWhatEachDocumentedClientMakesOfASlip(t *testing.T) {
	const url = `"url": "https://wren.example/mcp"`
	const sound = `{"type": "stdio", "command": "x", "args": []}`
	for _, c := range []struct {
		file, key, sound string
		slips            map[string]outcome
	}{
		{"~/.aws/amazonq/mcp.json", "mcpServers", sound, map[string]outcome{
			`"type": "http", ` + url:                  accepted,
			`"type": "registry", "env": {"A": "1"}`:   accepted,
			`"command": "x", "env": null, "other": 1`: accepted,
			url:                                   skipped,
			`"type": "http", "command": "x"`:      skipped,
			`"args": []`:                          skipped,
			`"type": "sse", ` + url:               losesFile,
			`"type": "streamable-http", ` + url:   losesFile,
			`"command": ["x"]`:                    losesFile,
			`"command": "x", "args": null`:        losesFile,
			`"command": "x", "env": {"PORT": 1}`:  losesFile,
			`"command": "x", "timeout": 1.5`:      losesFile,
			`"command": "x", "disabled": "false"`: losesFile,
		}},
		{"~/.aws/amazonq/agents/default.json", "mcpServers", sound, map[string]outcome{
			url: accepted, `"type": "sse", ` + url: accepted, `"command": "x", "args": [1], "timeout": "5"`: accepted,
		}},
		{"~/.kiro/settings/mcp.json", "mcpServers", sound, map[string]outcome{`"type": "registry"`: accepted, `"type": "stdio"`: skipped}},
		{".roo/mcp.json", "mcpServers", sound, map[string]outcome{
			url:                                   accepted,
			`"command": "x", "timeout": 1.5`:      accepted,
			`"url": "https://a.example/${env:A}"`: accepted,
			`"url": "https://${env:A}/sse"`:       losesFile,
			`"url": "${env:A}"`:                   losesFile,
			`"type": "http", ` + url:              losesFile,
			`"type": "sse", "env": {}, ` + url:    losesFile,
			`"command": "x", "headers": {}`:       losesFile,
			`"command": "x", "env": {"A": 1}`:     losesFile,
			`"command": "x", "timeout": 60000`:    losesFile,
			`"command": "x", "alwaysAllow": "a"`:  losesFile,
		}},
		{"~/.config/Code/User/globalStorage/rooveterinaryinc.roo-cline/settings/mcp_settings.json", "mcpServers", sound, map[string]outcome{
			`"command": "x", "env": {"A": 1}`: skipped,
		}},
		{"~/.config/goose/config.yaml", "extensions", `{"type": "stdio", "cmd": "x", "args": [], "enabled": true}`, map[string]outcome{
			`"enabled": true, "type": "stdio", "cmd": "x", "args": [], "env": {"A": "1"}, "timeout": null`: accepted,
			`"enabled": true, "type": "streamable_http", "uri": "https://wren.example/mcp"`:                accepted,
			`"enabled": true, "type": "sse", "uri": "https://wren.example/sse"`:                            skipped,
			`"enabled": true, "type": "http", "uri": "https://wren.example/mcp"`:                           skipped,
			`"enabled": true, "type": "stdio", "cmd": "x"`:                                                 skipped,
			`"type": "stdio", "cmd": "x", "args": []`:                                                      skipped,
			`"enabled": true, "type": "stdio", "cmd": "x", "args": [8080]`:                                 skipped,
			`"enabled": true, "type": "stdio", "cmd": "x", "args": [], "envs": {"A": true}`:                skipped,
			`"enabled": true, "type": "stdio", "cmd": "x", "args": [], "envs": {}, "env": {}`:              skipped,
		}},
		{"~/.config/zed/settings.json", "context_servers", sound, map[string]outcome{
			`"command": "x"`:                    accepted,
			`"settings": {}`:                    accepted,
			`"command": "x", "env": {"A": 1}`:   accepted,
			`"command": "x", "timeout": "5"`:    accepted,
			`"headers": {"A": 1}, ` + url:       skipped,
			`"command": ["x"]`:                  losesFile,
			`"command": "x", "args": [1]`:       losesFile,
			`"command": "x", "enabled": "true"`: losesFile,
		}},
		{".vscode/mcp.json", "servers", sound, map[string]outcome{
			`"type": "streamable-http", ` + url:             accepted,
			`"type": "sse", "command": "x"`:                 accepted,
			`"command": "x", "env": {"A": 1}, "args": null`: accepted,
			`"type": "http", "command": "x"`:                skipped,
			`"type": "stdio", ` + url:                       skipped,
			`"command": "x", "args": [8080]`:                skipped,
			`"transport": {"command": "x"}`:                 skipped,
		}},
		{"~/.config/crush/crush.json", "mcp", sound, map[string]outcome{
			`"type": "stdio", "command": "x", "args": null, "env": {"A": null}`: accepted,
			`"command": "x"`:                                   skipped,
			`"type": "streamable-http", ` + url:                skipped,
			`"disabled": false`:                                skipped,
			`"type": "stdio", "command": "x", "env": {"A": 1}`: losesFile,
			`"type": "stdio", "command": "x", "timeout": "5"`:  losesFile,
			`"type": "http", "oauth": {}, ` + url:              losesFile,
		}},
	} {
		m := hosttest.New(t)
		for slip, want := range c.slips {
			hosttest.Write(t, m, c.file, `{"`+c.key+`": {"slip": {`+slip+`}, "sound": `+c.sound+`}}`)
			found := Load(m, Options{}).Servers
			if got := (outcome{found[0].Status().State, found[1].Status().State}); got != want {
				t.Errorf("%s, %s: got %v, want %v; %+v", c.file, slip, got, want, found[0].Problems)
			}
		}
	}
}

func TestStrictParsersLoseAFileOverAComment(t *testing.T) {
	for file, key := range map[string]string{"~/.aws/amazonq/mcp.json": "mcpServers", ".roo/mcp.json": "mcpServers", "crush.json": "mcp"} {
		for _, comment := range []string{"/* why */", `"//": "why",`} {
			m := hosttest.New(t)
			hosttest.Write(t, m, file, `{"`+key+`": {`+comment+` "wren": {"type": "stdio", "command": "x"}}}`)
			if status := Load(m, Options{}).Servers[0].Status(); status.State != Dropped {
				t.Errorf("%s with %s: got %+v", file, comment, status)
			}
		}
	}
}

func TestOneBadFileStopsCrushAltogether(t *testing.T) {
	for _, bad := range []string{`{/* why */}`, `{"mcp": {"lark": {"type": "stdio", "command": "x", "args": [1]}}}`} {
		m := hosttest.New(t)
		hosttest.Write(t, m, "~/.config/crush/crush.json", bad)
		hosttest.Write(t, m, "crush.json", `{"mcp": {"wren": {"type": "stdio", "command": "x"}}}`)
		if status := Load(m, Options{}).Named("wren")[0].Status(); status.State != Dropped {
			t.Errorf("%s: got %+v", bad, status)
		}
	}
}

func TestAProjectChangesACrushEntryKeyByKey(t *testing.T) {
	for change, want := range map[string]State{`"disabled": true`: Off, `"command": "y"`: Loads} {
		m := hosttest.New(t)
		hosttest.Write(t, m, "~/.config/crush/crush.json", `{"mcp": {"wren": {"type": "stdio", "command": "x"}}}`)
		hosttest.Write(t, m, "crush.json", `{"mcp": {"wren": {`+change+`}}}`)
		if s := Load(m, Options{}).Servers[1]; s.Status().State != want || len(s.Problems) > 0 {
			t.Errorf("%s: got %+v, %+v", change, s.Status(), s.Problems)
		}
	}
}

func TestEachClientFillsInItsOwnReferences(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Paths)
	const amazonQ, roo = "~/.aws/amazonq/mcp.json", ".roo/mcp.json"
	const goose, remote = "~/.config/goose/config.yaml", `{extensions: {w: {uri: "https://w", env_keys: [A], envs: {B: own}}}}`
	for _, c := range []struct {
		file, content string
		role          client.Role
		text, want    string
	}{
		{amazonQ, plain, client.Env, "${env:A} ${A}", "a ${A}"},
		{amazonQ, plain, client.Header, "${env:A}", "a"},
		{amazonQ, plain, client.Argument, "~/${env:A}", "~/${env:A}"},
		{amazonQ, plain, client.Command, "~/$CCC/${A}/${env:A}", "HOME/c/a/${env:A}"},
		{roo, plain, client.Argument, "${workspaceFolder} ${userHome} ${env:A}", "HOME/project ${userHome} a"},
		{goose, remote, client.Header, "${A} ${B} ${CCC}", "a own ${CCC}"},
		{goose, remote, client.Argument, "${A}", "${A}"},
	} {
		m := hosttest.New(t)
		m.Environ = append(m.Environ, "A=a", "B=b", "CCC=c")
		hosttest.Write(t, m, c.file, c.content)
		if got, _ := Load(m, Options{}).Servers[0].Expand(m, c.role, c.text); got != strings.ReplaceAll(c.want, "HOME", m.Home) {
			t.Errorf("%s: %s gives %s, want %s", c.file, c.text, got, c.want)
		}
	}
}

func TestZedHonoursXDGOnLinuxAlone(t *testing.T) {
	for system, want := range map[string]string{host.Linux: "zed user moved", host.MacOS: "zed user usual"} {
		m := hosttest.New(t)
		m.OS, m.Environ = system, append(m.Environ, "XDG_CONFIG_HOME="+hosttest.Path(m, "/moved"))
		hosttest.Write(t, m, "/moved/zed/settings.json", `{"context_servers": {"moved": {"command": "x"}}}`)
		hosttest.Write(t, m, "~/.config/zed/settings.json", `{"context_servers": {"usual": {"command": "x"}}}`)
		if got := describe(m, Options{}); got != want {
			t.Errorf("%s: got %q, want %q", system, got, want)
		}
	}
}

func TestAnExtensionRunsWhatItsManifestSaysForThatSystem(t *testing.T) {
	const index = `{"extensions": {
		"a": {"manifest": {"server": {"mcp_config": {"command": "base", "args": ["one"], "env": {"BASE": "displaced"},
			"platform_overrides": {"win32": {"command": "base.exe"}, "darwin": {"args": ["two"], "env": {"MAC": "1"}}}}}}},
		"b": {"manifest": {"server": {"type": "uv", "entry_point": "src/server.py"}}}}}`
	for app, want := range map[string]string{
		"~/.config": "base one BASE", "~/Library/Application Support": "base two MAC", "~/AppData/Roaming": "base.exe one BASE",
	} {
		m := hosttest.New(t)
		hosttest.Write(t, m, app+"/Claude/extensions-installations.json", index)
		found := Load(m.WithHome(m.Home), Options{}).Servers
		if len(found) != 2 || found[1].Status().State != Loads || len(found[1].Problems) > 0 {
			t.Fatalf("%s: the extension of type uv is missing or faulted: %+v", app, found)
		}
		words := append([]string{found[0].Command}, found[0].Args...)
		for variable := range found[0].With(client.Env) {
			words = append(words, variable.Name)
		}
		if got := strings.Join(words, " "); got != want {
			t.Errorf("%s: got %q, want %q", app, got, want)
		}
		if !slices.ContainsFunc(found[0].Values, func(v client.Value) bool { return v.Text == "displaced" }) {
			t.Errorf("%s: a value that another system uses is no longer searched for secrets", app)
		}
	}
}
