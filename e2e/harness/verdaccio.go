package harness

import (
	"bytes"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

// With no uplinks it asks no other registry.
const verdaccioConfig = `storage: ./storage
uplinks: {}
web: {enable: false}
max_body_size: 100mb
log: {type: stdout, level: error}
packages:
  "**": {access: $all, publish: $all, unpublish: $all}
`

// Verdaccio is a real npm registry on loopback, empty at first. It signs nothing.
type Verdaccio struct {
	URL string
	// Storage holds a folder for each package, with its tarballs.
	Storage string

	machine host.Machine
}

// StartVerdaccio runs one until the test ends.
func StartVerdaccio(t testing.TB) *Verdaccio {
	t.Helper()
	program := filepath.Join(NodeModules(t, "registry"), "verdaccio/bin/verdaccio")
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address := listener.Addr().String()
	listener.Close()

	m := hosttest.New(t)
	v := &Verdaccio{URL: "http://" + address, Storage: hosttest.Path(m, "storage"), machine: m}
	server := Command(t, m, Need(t, "node", "apt-get install nodejs"), program, "-c", hosttest.Write(t, m, "config.yaml", verdaccioConfig), "-l", address)
	var output bytes.Buffer
	server.Stdout, server.Stderr = &output, &output
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan struct{})
	go func() {
		_ = server.Wait()
		close(ended)
	}()
	t.Cleanup(func() { <-ended })
	for deadline := time.After(2 * time.Minute); ; {
		if reply, err := http.Get(v.URL + "/-/ping"); err == nil {
			reply.Body.Close()
			return v
		}
		select {
		case <-ended:
			t.Fatalf("verdaccio ended:\n%s", &output)
		case <-deadline:
			t.Fatal("verdaccio does not answer")
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// Attach returns the machine with this as the registry of npm and of mcpvet.
func (v *Verdaccio) Attach(m host.Machine) host.Machine {
	m.Environ = append(slices.Clone(m.Environ), "npm_config_registry="+v.URL)
	return m
}

// NPM runs the real npm against the registry, signed in, and fails the test if npm fails.
func (v *Verdaccio) NPM(t testing.TB, args ...string) {
	t.Helper()
	token := "--" + strings.TrimPrefix(v.URL, "http:") + "/:_authToken=test"
	args = append(slices.Clone(args), "--ignore-scripts", "--no-update-notifier", "--registry", v.URL, token)
	if result := Finish(t, Command(t, v.machine, Need(t, "npm", "apt-get install npm"), args...)); result.Exit != 0 {
		t.Fatalf("npm %s:\n%s", args[0], result.Stderr)
	}
}

// Publish publishes a tarball or a package's folder, and makes it the latest version.
func (v *Verdaccio) Publish(t testing.TB, path string) {
	t.Helper()
	v.NPM(t, "publish", path, "--provenance=false", "--tag", "latest")
}

// Tarball is the path of a real package, given as NAME@VERSION and listed in e2e/testdata/npm/registry/tarballs.txt.
func Tarball(t testing.TB, spec string) string {
	t.Helper()
	name := strings.NewReplacer("/", "-", "@", "-").Replace(strings.TrimPrefix(spec, "@"))
	path := filepath.Join(hosttest.Repository(t), ".tools/tarballs", name+".tgz")
	if _, err := os.Stat(path); err != nil {
		Missing(t, "the tarball of "+spec, "make tarballs")
	}
	return path
}
