package inventory

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

func describe(m host.Machine, options Options) string {
	var found []string
	for _, s := range Load(m, options).Servers {
		found = append(found, s.Client.ID+" "+string(s.Scope)+" "+s.Name)
	}
	slices.Sort(found)
	return strings.Join(found, ", ")
}

func TestWhereItLooks(t *testing.T) {
	m := hosttest.New(t)
	named := func(name string) string { return strings.Replace(plain, "wren", name, 1) }
	hosttest.Write(t, m, "~/.cursor/mcp.json", named("mine"))
	hosttest.Write(t, m, ".mcp.json", named("above"))
	hosttest.Write(t, m, "app/.mcp.json", named("here"))
	m.Project = hosttest.Path(m, "app")
	atHome := m
	atHome.Project = m.Home
	for _, c := range []struct{ name, got, want string }{
		{"everywhere", describe(m, Options{}), "claude-code project above, claude-code project here, cursor user mine"},
		{"project only", describe(m, Options{ProjectOnly: true}), "claude-code project here"},
		{"one client", describe(m, Options{Clients: []string{"cursor"}}), "cursor user mine"},
		{"another reader", describe(m, Options{Clients: []string{"copilot"}}), "claude-code project above, claude-code project here"},
		{"a stand-in home keeps out of the real one", describe(m.WithHome(t.TempDir()), Options{}), "claude-code project here"},
		{"the home as the project", describe(atHome, Options{}), "cursor user mine"},
	} {
		if c.got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, c.got, c.want)
		}
	}
}

func TestNamedFiles(t *testing.T) {
	for _, c := range []struct{ path, content, id, want string }{
		{"~/.cursor/mcp.json", plain, "", "cursor user wren"},
		{"/srv/shop/.cursor/mcp.json", plain, "", "cursor project wren"},
		{"/backup/.claude.json", `{"numStartups": 4, "projects": {}, ` + plain[1:], "", "claude-code user wren"},
		{"/backup/claude_desktop_config.json", plain, "", "claude-desktop user wren"},
		{"/backup/a.json", `{"projects": {"/srv": ` + plain + `}}`, "", "claude-code local wren"},
		{"/backup/a.json", servers, "", "vscode user wren"},
		{"/backup/a.json", listForm, "", "opencode user wren"},
		{"/backup/a.json", `{"mcp": {"wren": {"type": "stdio", "command": "x"}}}`, "", "crush user wren"},
		{"/backup/a.toml", table, "", "codex user wren"},
		{"/backup/a.toml", "[mcp_servers.wren]\ncommand = 'x'\ndisabled = true", "", "codex user wren"},
		{"/backup/a.toml", "[[mcp_servers]]\nname = 'wren'\ncommand = 'x'", "", "vibe user wren"},
		{"/backup/a.json", `{"servers": {"wren": {"command": "x", "disabled": true}}}`, "", "vscode user wren"},
		{"/backup/a.yaml", gooseForm, "", "goose user wren"},
		{"/backup/a.yaml", continueForm, "", "continue user wren"},
		{"a.json", plain, "", "unknown project wren"},
		{"a.json", plain, "gemini", "gemini project wren"},
		{"/srv/kit/.mcp.json", `{"wren": {"command": "x"}}`, "", "claude-code plugin wren"},
	} {
		m := hosttest.New(t)
		hosttest.Write(t, m, "~/.kiro/settings/mcp.json", plain)
		options := Options{Files: []string{hosttest.Write(t, m, c.path, c.content)}, Clients: strings.Fields(c.id)}
		if got := describe(m, options); got != c.want {
			t.Errorf("%s: got %q, want %q", c.path, got, c.want)
		}
	}
}

func TestOrdinaryFormsOfAFileReadAlike(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Paths)
	const text = "{\n  \"mcpServers\": {\n    \"größe\": {\"command\": \"wren-mcp\"}\n  }\n}\n"
	wide := []byte{0xFF, 0xFE}
	for _, unit := range utf16.Encode([]rune(text)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for name, content := range map[string]string{
		"plain": text, "BOM": "\ufeff" + text, "CRLF": strings.ReplaceAll(text, "\n", "\r\n"), "UTF-16": string(wide),
		"comment": text + "// end", "trailing comma": strings.Replace(text, "\"}", "\",},", 1),
	} {
		for _, path := range []string{"~/.cursor/mcp.json", "~/.claude.json"} {
			m := hosttest.New(t)
			link := hosttest.Path(m, path)
			if err := errors.Join(os.MkdirAll(filepath.Dir(link), 0o700), os.Symlink(hosttest.Write(t, m, "/dotfiles/x", content), link)); err != nil {
				t.Fatal(err)
			}
			found := Load(m, Options{}).Servers
			if len(found) != 1 || found[0].Name != "größe" || found[0].Pos != (document.Pos{Line: 3, Column: 5}) {
				t.Errorf("%s as %s: found %+v", path, name, found)
			}
		}
	}
}

func TestMergedEntries(t *testing.T) {
	m := hosttest.New(t)
	hosttest.Write(t, m, "~/.codex/config.toml", table+"env = { A = \"1\" }\n")
	hosttest.Write(t, m, ".codex/config.toml", "[mcp_servers.wren]\nargs = [\"-x\"]\nenv = { B = \"2\" }\n")
	found := Load(m, Options{}).Servers
	user, project := found[0], found[1].Merged()
	if got := project.Signature(m); got.Line != "wren-mcp\x00-x" || !slices.Equal(got.Env, []string{"A", "B"}) || !project.Checkout {
		t.Errorf("the project's entry is %+v", got)
	}
	if got := user.Signature(m); got.Line != "wren-mcp" || !slices.Equal(got.Env, []string{"A"}) {
		t.Errorf("the checkout's keys reached the user's entry: %+v", got)
	}
}

func TestAnArgumentThatAnotherEntryNamesAsSecretIsHidden(t *testing.T) {
	const key = "tulip7harbour"
	m := hosttest.New(t)
	hosttest.Write(t, m, "~/.claude.json", `{"mcpServers": {"a": {"command": "x", "env": {"API_KEY": "`+key+`"}}}}`)
	hosttest.Write(t, m, "~/.cursor/mcp.json", `{"mcpServers": {"b": {"command": "x", "args": ["`+key+`", "--id=`+key+`", "other7value"]}}}`)
	_, args := Load(m, Options{}).Named("b")[0].Shown()
	if got, want := strings.Join(args, " "), "**** --id=**** other7value"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
