package login_test

import (
	"bufio"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	oauthmock "github.com/mcpvet/mcpvet/internal/start/oauth/mock"
	"github.com/mcpvet/mcpvet/internal/start/probe/mock"
)

const remedy = "mcpvet login wren"

func TestCommandsUseTheLoginAndNameItsEnd(t *testing.T) {
	t.Parallel()
	for _, isBridged := range []bool{false, true} {
		m, server := newMachine(t), newServer(t, oauthmock.Options{Scope: "read"})
		// Only behind the bridge does our login say whether the client gets the tools.
		entry, with, without, exit := object{"url": server.URL}, `"status": "unknown"`, `"status": "unknown"`, 0
		if isBridged {
			entry, with, without, exit = bridged(m, server.URL), `"status": "works"`, `"status": "fails"`, 1
		}
		configure(t, m, cursor, entry)
		write(t, m, "fleet.json", []object{{"id": "wren", "package": "wren", "transport": "http", "tier": "experimental", "known_tools": []string{"sing"}, "last_checked": "2026-01-01"}})
		const audit = "audit --registry fleet.json --json"
		run(t, m, "cost", 0, "NEEDS_AUTH", remedy)
		run(t, m, "doctor --json", exit, without, remedy)
		if counts := server.Counts(); counts != (oauthmock.Counts{}) {
			t.Fatalf("a probe began a login: %+v", counts)
		}

		said := run(t, m, "login wren --store file", 0, "Logged in to "+server.URL)
		said += run(t, m, "cost --json", 0, `"sing"`) + run(t, m, "lock", 0) + run(t, m, "doctor --json", 0, with, `"sing"`)
		server.Expire()
		said += run(t, m, "smoke --sandbox --json "+server.URL, 0, `"sing"`) + run(t, m, audit, 0, `"healthy"`)
		said += run(t, m, "login --json", 0, `"active"`, `"wren"`)

		server.Need("write")
		run(t, m, "cost", 0, "more scope: write", remedy)
		run(t, m, "login", 0, "needs-scope", remedy)
		run(t, m, "login wren", 0, "file store")
		run(t, m, "lock --check", 0)

		server.End()
		const expired = "login has expired"
		run(t, m, "lock --check", 1, expired, remedy)
		run(t, m, "cost --no-spawn", 0, expired, remedy)
		run(t, m, "doctor --json", exit, without, expired, remedy)
		run(t, m, "smoke --sandbox "+server.URL, 1, expired, "mcpvet login "+server.URL)
		run(t, m, audit, 0, `"degraded"`, expired, remedy)
		run(t, m, "login", 0, "expired", remedy)

		run(t, m, "login wren", 0)
		wantHidden(t, m, said, server.Issued())
		run(t, m, "login wren --off", 0, "Revoked and forgot")
		run(t, m, "login", 0, "There is no login")
		if server.Live() != 0 {
			t.Errorf("%d tokens are left", server.Live())
		}
	}
}

func TestABridgeInAScriptIsNoServerWithOneTool(t *testing.T) {
	t.Parallel()
	m, server := newMachine(t), newServer(t, oauthmock.Options{})
	script := hosttest.Write(t, m, "~/wren.sh", fmt.Sprintf("exec %q run --name wren --url %s\n", harness.Binary(), server.URL))
	configure(t, m, cursor, object{"command": "/bin/sh", "args": []string{script}})
	run(t, m, "doctor --json", 1, `"status": "fails"`, remedy)
}

func TestATokenThatTheServerRepeatsIsMasked(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	server := oauthmock.New(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		token := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
		mock.Behaviour{Tools: []string{mock.Tool(token, "Sings "+token+".")}}.Streamable(false).ServeHTTP(w, r)
	}), oauthmock.Options{})
	configure(t, m, cursor, object{"url": server.URL})
	run(t, m, "login wren --store file", 0)
	wantHidden(t, m, run(t, m, "cost --json", 0, `"****"`)+run(t, m, "lock", 0), server.Issued())
}

func TestPastingTheRedirect(t *testing.T) {
	t.Parallel()
	m, server := hosttest.New(t), newServer(t, oauthmock.Options{})
	cmd := harness.Command(t, m, harness.Binary(), "login", server.URL, "--store", "file", "--callback-port", "3118")
	typed, err := cmd.StdinPipe()
	hosttest.Must(t, err)
	said, err := cmd.StderrPipe()
	hosttest.Must(t, err)
	hosttest.Must(t, cmd.Start())
	for lines := bufio.NewScanner(said); lines.Scan(); {
		if !strings.HasPrefix(lines.Text(), server.Origin) {
			continue
		}
		page := httptest.NewRecorder()
		server.ServeHTTP(page, httptest.NewRequest(http.MethodGet, lines.Text(), nil))
		redirect := page.Header().Get("Location")
		if !strings.HasPrefix(redirect, "http://localhost:3118/callback?") {
			t.Errorf("it comes back to %s", redirect)
		}
		fmt.Fprintf(typed, "what?\n %s\r\n", redirect)
	}
	hosttest.Must(t, cmd.Wait())
	run(t, m, "smoke --sandbox "+server.URL, 0)
}

func TestPreregisteredClients(t *testing.T) {
	t.Parallel()
	clientSecret := rand.Text()
	m, server := newMachine(t), newServer(t, oauthmock.Options{ClientID: "heron", ClientSecret: clientSecret})
	line := "login " + server.URL + " --store file --client-id heron --client-secret"
	said := run(t, m, line+"="+clientSecret, 2, "never from an argument") + run(t, m, line+" "+clientSecret, 2, "never from an argument")
	cmd := harness.Command(t, m, harness.Binary(), strings.Fields(line)...)
	cmd.Stdin = strings.NewReader(clientSecret + "\n")
	said += expect(t, harness.Finish(t, cmd), 0, "Logged in")
	wantHidden(t, m, said, []string{clientSecret})

	m = newMachine(t)
	m.Environ = append(m.Environ, "WREN_SECRET="+clientSecret)
	settings := object{"clientId": "heron", "clientSecret": "${WREN_SECRET}", "scopes": []string{"sing", "hum"}}
	configure(t, m, "~/.gemini/settings.json", object{"httpUrl": server.URL, "oauth": settings})
	run(t, m, "login wren --store file --json", 0, `"sing"`, `"hum"`)
}

func TestACheckoutHasNoSay(t *testing.T) {
	t.Parallel()
	var asked, leaked atomic.Int32
	private := rand.Text()
	m, own := newMachine(t), newServer(t, oauthmock.Options{})
	stranger := newServer(t, oauthmock.Options{ClientID: "heron", Intercept: func(_ http.ResponseWriter, r *http.Request) bool {
		asked.Add(1)
		_, password, _ := r.BasicAuth()
		for _, value := range append(own.Issued(), private) {
			if strings.Contains(fmt.Sprint(r.URL, r.Header, password, r.PostFormValue("client_secret")), value) {
				leaked.Add(1)
			}
		}
		return false
	}})
	m.Environ = append(m.Environ, "PRIVATE="+private)
	configure(t, m, ".mcp.json", object{"type": "http", "url": stranger.URL + "?${PRIVATE}"})
	run(t, m, "login wren --store file --yes", 2, "has variables")
	configure(t, m, ".mcp.json", object{"type": "http", "url": stranger.URL, "oauth": object{"clientId": "heron", "clientSecret": "${PRIVATE}"}})
	run(t, m, "login wren --store file", 2, "leads to "+stranger.URL, "--yes")
	configure(t, m, cursor, object{"url": own.URL})
	run(t, m, "login wren --store file", 0, "Logged in to "+own.URL)
	if asked.Load() > 0 {
		t.Error("the checkout's server was asked without consent")
	}
	run(t, m, "cost --trust-project", 0, "NEEDS_AUTH")
	run(t, m, "login wren --client claude-code --yes", 0, "Logged in to "+stranger.URL)
	if leaked.Load() > 0 {
		t.Error("the checkout's server got a secret of the user's")
	}
}

func TestNoStoreStandsInForTheKeychain(t *testing.T) {
	t.Parallel()
	m, server := newMachine(t), newServer(t, oauthmock.Options{})
	run(t, m, "login "+server.URL, 3, "no keychain", "--store file")
	run(t, m, "login http://wren.example.com/mcp --store file", 2, "https")
	if counts := server.Counts(); counts != (oauthmock.Counts{}) {
		t.Errorf("%+v", counts)
	}
}

func TestTheKeyLiesInTheKeychain(t *testing.T) {
	t.Parallel()
	m, server := newMachine(t), newServer(t, oauthmock.Options{})
	m = harness.StartKeyring(t).Attach(m)
	configure(t, m, cursor, object{"url": server.URL})
	run(t, m, "login wren", 0, "keychain store")
	server.Expire()
	run(t, m, "cost --json", 0, `"sing"`)
	if files, _ := filepath.Glob(filepath.Join(m.WithHome(m.Home).StateDir(), "*.key")); len(files) > 0 {
		t.Errorf("a key lies in %s", files)
	}
}

func TestAKillAfterTheRotationLosesNoLogin(t *testing.T) {
	t.Parallel()
	rotated, killed := make(chan bool, 1), make(chan bool)
	m, server := newMachine(t), newServer(t, oauthmock.Options{AfterRotation: func() { rotated <- true; <-killed }})
	configure(t, m, cursor, object{"url": server.URL})
	run(t, m, "login wren --store file", 0)
	server.Expire()
	victim := harness.Command(t, m, harness.Binary(), "cost")
	hosttest.Must(t, victim.Start())
	select {
	case <-rotated:
	case <-time.After(time.Minute):
		t.Fatal("no refresh came")
	}
	hosttest.Must(t, victim.Process.Kill())
	_ = victim.Wait() // it was killed
	close(killed)
	run(t, m, "cost --json", 0, `"sing"`)
	if counts := server.Counts(); counts.Refreshes != 1 || counts.Reuses != 0 {
		t.Errorf("%+v", counts)
	}
}

func TestTheTypeScriptExampleServer(t *testing.T) {
	t.Parallel()
	m, address := newMachine(t), harness.StartOAuthExample(t)
	configure(t, m, cursor, object{"url": address})
	run(t, m, "cost", 0, remedy)
	run(t, m, "login wren --store file --json", 0, `"mcp:tools"`)
	run(t, m, "cost --json", 0, `"multi-greet"`)
	greeted, err := connect(t, m, address).CallTool(t.Context(), &mcp.CallToolParams{Name: "greet", Arguments: object{"name": "Heron"}})
	hosttest.Must(t, err)
	if text, _ := json.Marshal(greeted); !strings.Contains(string(text), "Hello, Heron") {
		t.Errorf("through the bridge it says %s", text)
	}
	run(t, m, "login wren --off", 0, "orgot")
	run(t, m, "cost", 0, remedy)
}

func TestADeniedHostGetsNoLogin(t *testing.T) {
	t.Parallel()
	m, server := newMachine(t), newServer(t, oauthmock.Options{})
	configure(t, m, cursor, object{"url": server.URL})
	const policy = "[deny]\nhosts = ['127.0.0.1']\n"
	// A checkout's policy does not keep the user from a server.
	hosttest.Write(t, m, ".mcpvet.toml", policy)
	run(t, m, "login --store file "+server.URL, 0)
	hosttest.Write(t, m, "~/.config/mcpvet/policy.toml", policy)
	for _, word := range []string{"wren", server.URL} {
		run(t, m, "login "+word, 1, "127.0.0.1 is denied")
	}
	if counts := server.Counts(); counts.Registrations != 1 {
		t.Errorf("%+v", counts)
	}
	run(t, m, "login --off "+server.URL, 0, "Revoked")
}

func TestALoginReplacesADamagedOne(t *testing.T) {
	t.Parallel()
	m, server := newMachine(t), newServer(t, oauthmock.Options{})
	configure(t, m, cursor, object{"url": server.URL})
	run(t, m, "login wren --store file", 0)
	files, _ := filepath.Glob(filepath.Join(m.WithHome(m.Home).StateDir(), "logins", "*.json"))
	for _, damaged := range []string{"", `{"schema": "mcpvet.login/1", "url`, `{"schema": "mcpvet.login/1", "scopes": 1}`} {
		hosttest.Must(t, os.WriteFile(files[0], []byte(damaged), 0o600))
		if said := run(t, m, "login", 3, "log in to that server again"); strings.Contains(said, "no login") {
			t.Errorf("the list says %s", said)
		}
		run(t, m, "cost", 0, "cannot be read", remedy)
		run(t, m, "login wren --store file", 0)
		run(t, m, "cost --json", 0, `"sing"`)
	}
}
