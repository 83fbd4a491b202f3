//go:build registry

package choose

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/start/upstream"
)

// Every port is free in the tests' own network namespace.
const registryAddress = "127.0.0.1:8080"

func TestRealRegistry(t *testing.T) {
	old, wanted := listing("com.example/ledger"), listing("com.example/ledger", upstream.Input{Type: "named", Name: "--mode", Value: "ro"})
	old.Version, wanted.Version = "1.2.0", "1.10.0"
	wanted.Packages[0].EnvironmentVariables = []upstream.Input{{Name: "LEDGER_TOKEN", IsRequired: true, IsSecret: true}}
	hosted := upstream.ServerJSON{Name: "com.example/s3", Description: "Buckets", Version: "1.0.0", Remotes: []upstream.Transport{{Type: "streamable-http", URL: "https://mcp.example.com/s3"}}}
	servers := []upstream.ServerJSON{old, wanted, hosted, listing("com.retired/ledger")}
	// These sort first, and push the wanted one to the third page.
	for i := range 230 {
		servers = append(servers, upstream.ServerJSON{Name: fmt.Sprintf("com.aaa/my-ledger-copy-%d", i), Description: "Nothing to run", Version: "1.0.0"})
	}
	sql := startRegistry(t, servers)
	sql("UPDATE servers SET status = 'deprecated' WHERE server_name = 'com.retired/ledger'")
	m := ledgerServices(t).Attach(hosttest.New(t))
	m.Environ = append(m.Environ, "MCPVET_REGISTRY_URL=http://"+registryAddress)

	found := advice(t, m, "search", "ledger", "--save")
	if len(found.Sources) != 1 || found.Sources[0].Matches != 231 || len(found.Recommended) != 1 {
		t.Fatalf("want the 231 latest active versions and one viable, got %+v", found)
	}
	if s := found.Recommended[0]; s.InstallCmd != "npx -y @example/ledger@1.0.0 --mode ro" || fmt.Sprint(s.RequiredEnv) != "[LEDGER_TOKEN]" || statuses(s.Discovery) != "passed, passed, not run, passed, passed" {
		t.Errorf("got %+v", s)
	}
	contains(t, run(t, m, 0, "catalog", "show", "ledger").Stdout, "--mode ro")
	// The registry refuses a word this short.
	contains(t, run(t, m, 0, "search", "s3").Stdout, "the MCP registry: 1 matching", "https://mcp.example.com/s3")
	contains(t, run(t, m, 0, "search", "abacus").Stdout, "the MCP registry: 0 matching")
}

// startRegistry runs the real server with these listings, and gives a way to run SQL on its database.
func startRegistry(t *testing.T, servers []upstream.ServerJSON) (sql func(string)) {
	program := os.Getenv("MCPVET_TEST_REGISTRY")
	if program == "" {
		t.Fatal("run this with make test-registry")
	}
	sql = startPostgres(t)
	type serverJSON struct {
		Schema string `json:"$schema"`
		upstream.ServerJSON
	}
	var seed []serverJSON
	for _, server := range servers {
		seed = append(seed, serverJSON{"https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json", server})
	}
	text, err := json.Marshal(seed)
	must(t, err)
	m, key := hosttest.New(t), make([]byte, 32)
	_, _ = rand.Read(key)
	for _, setting := range []string{
		"SERVER_ADDRESS=" + registryAddress, "DATABASE_URL=postgres://postgres@127.0.0.1:5432/postgres?sslmode=disable",
		"SEED_FROM=" + hosttest.Write(t, m, "servers.json", string(text)), fmt.Sprintf("JWT_PRIVATE_KEY=%x", key),
		"ENABLE_REGISTRY_VALIDATION=false", "MALWARE_CHECK_MODE=off",
	} {
		m.Environ = append(m.Environ, "MCP_REGISTRY_"+setting)
	}
	serve(t, harness.Command(t, m, program), func() bool {
		reply, err := http.Get("http://" + registryAddress + "/v0.1/health")
		return err == nil && reply.Body.Close() == nil
	})
	return sql
}

func startPostgres(t *testing.T) (sql func(string)) {
	const nobody = 65534
	folders, _ := filepath.Glob("/usr/lib/postgresql/*/bin")
	if folders == nil {
		t.Fatal("PostgreSQL is missing; install it with: apt-get install postgresql")
	}
	// The folders of t.TempDir are closed to other users.
	data, err := os.MkdirTemp("", "mcpvet-postgres")
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(data) })
	unprivileged := syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	if os.Chown(data, nobody, nobody) != nil {
		// We are root only inside the tests' user namespace, so a second one undoes that.
		ids := []syscall.SysProcIDMap{{ContainerID: nobody, HostID: 0, Size: 1}}
		unprivileged = syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWUSER, UidMappings: ids, GidMappings: ids}
	}
	command := func(name string, args ...string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), filepath.Join(folders[len(folders)-1], name), args...)
		cmd.Dir, cmd.Env, cmd.SysProcAttr = data, []string{"HOME=" + data, "PGHOST=127.0.0.1", "PGUSER=postgres"}, &unprivileged
		return cmd
	}
	succeed := func(cmd *exec.Cmd) {
		if result := harness.Finish(t, cmd); result.Exit != 0 {
			t.Fatalf("%v:\n%s", cmd.Args, result.Stderr)
		}
	}
	succeed(command("initdb", "-D", data, "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-sync"))
	serve(t, command("postgres", "-D", data, "-h", "127.0.0.1", "-k", "", "-F"), func() bool { return command("pg_isready").Run() == nil })
	return func(statement string) { succeed(command("psql", "-c", statement)) }
}

// serve runs a server until the test ends, and waits until it is ready.
func serve(t *testing.T, cmd *exec.Cmd, ready func() bool) {
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	must(t, err)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = log, log, 20*time.Second
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	must(t, cmd.Start())
	t.Cleanup(func() { _, _ = cmd.Wait(), log.Close() })
	for deadline := time.Now().Add(2 * time.Minute); !ready(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			output, _ := os.ReadFile(log.Name())
			t.Fatalf("%s does not answer:\n%s", cmd.Path, output)
		}
	}
}
