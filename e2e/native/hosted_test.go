//go:build platforms

package native

import (
	"os"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/e2e/harness"
	oauthmock "github.com/mcpvet/mcpvet/internal/start/oauth/mock"
	"github.com/mcpvet/mcpvet/internal/start/probe/mock"
)

func TestALoginServesTheGuardAndIsRenewed(t *testing.T) {
	m := machine(t)
	browser := harness.Browser()
	// A path without spaces needs no quotes, on Windows too.
	if self, _ := os.Executable(); !strings.Contains(self, " ") {
		browser = strings.ReplaceAll(browser, "'", "")
	}
	m.Environ = append(m.Environ, browser)
	server := oauthmock.New(t, mock.Behaviour{Tools: []string{mock.Tool("sings", "")}}.Streamable(false), oauthmock.Options{})
	configure(t, m, cursorFile, object{"wren": object{"url": server.URL}})
	run(t, m, 0, "login", "wren", "--store", "file")
	run(t, m, 0, "guard", "wren", "--yes", "--offline")
	server.Expire()
	_, _, tools := connect(t, m)
	wantIn(t, tools, `"sings"`)
	if counts := server.Counts(); counts.Logins != 1 || counts.Refreshes != 1 {
		t.Errorf("the server counts %+v", counts)
	}
	if run(t, m, 0, "login", "wren", "--off"); server.Counts().Revocations == 0 {
		t.Error("the login was not revoked")
	}
}
