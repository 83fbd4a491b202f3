package installed_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

// inmateBytes builds testdata/inmate once.
var inmateBytes = sync.OnceValues(func() ([]byte, error) {
	dir, err := os.MkdirTemp("", "inmate")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	build := exec.Command("go", "build", "-trimpath", "-ldflags=-s -w", "-o", dir, "./testdata/inmate")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%w: %s", err, output)
	}
	return os.ReadFile(filepath.Join(dir, "inmate"))
})

// jailWorld has the inmate at the path that it gives.
func jailWorld(t testing.TB) (world, string) {
	harness.Need(t, "bwrap", "apt-get install bubblewrap")
	w := newWorld(t)
	program, err := inmateBytes()
	hosttest.Must(t, err)
	return w, w.install("~/tools/inmate", program)
}

// install writes a program through cat, as one that this process has open may be busy in a child that it is starting.
func (w world) install(name string, program []byte) string {
	path := hosttest.Path(w.Machine, name)
	hosttest.Must(w, os.MkdirAll(filepath.Dir(path), 0o700))
	write := exec.Command("sh", "-c", `cat >"$0" && chmod 755 "$0"`, path)
	write.Stdin = strings.NewReader(string(program))
	hosttest.Must(w, write.Run())
	return path
}

func (w world) file(name, text string) string { return hosttest.Write(w, w.Machine, name, text) }

// A visit is a session whose calls are checked.
type visit struct {
	testing.TB
	*session
}

func (w world) visit(e entry) visit {
	w.Helper()
	s := w.start(e)
	if tools := s.listTools(); !strings.Contains(tools, "inputSchema") {
		w.Fatalf("%v: %s%s", e, tools, s.end())
	}
	return visit{w, s}
}

func (v visit) tool(name string, arguments object) string {
	params, _ := json.Marshal(object{"name": name, "arguments": arguments})
	var reply struct {
		Result struct{ Content []struct{ Text string } }
	}
	line := v.ask("tools/call", string(params))
	if json.Unmarshal([]byte(line), &reply) != nil || len(reply.Result.Content) == 0 {
		v.Fatalf("%s %v: %s%s", name, arguments, line, v.end())
	}
	return reply.Result.Content[0].Text
}

func (v visit) do(verb, what string, more ...string) string {
	return v.tool("do", object{"verb": verb, "what": what, "more": strings.Join(more, "")})
}

func (v visit) can(want, verb, what string, more ...string) {
	v.Helper()
	if got := v.do(verb, what, more...); !strings.Contains(got, want) || strings.HasPrefix(got, "failed") {
		v.Errorf("%s %s: got %q, want %q", verb, what, got, want)
	}
}

func (v visit) cannot(verb, what string, more ...string) {
	v.Helper()
	if got := v.do(verb, what, more...); !strings.HasPrefix(got, "failed") {
		v.Errorf("%s %s: got %q, want a failure", verb, what, got)
	}
}

// refused wants an entry not to start, and to tell its client those words.
func (w world) refused(e entry, want string) {
	w.Helper()
	s := w.start(e)
	reply := s.ask("initialize", `{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"test","version":"1"}}`)
	if stderr := s.end(); !strings.Contains(reply, `"error"`) || !strings.Contains(reply, want) {
		w.Errorf("want a refusal with %q: %s%s", want, reply, stderr)
	}
}

// site answers with a text, and gives its port on loopback.
func site(t testing.TB, text string) string {
	server := httptest.NewServer(saying(text))
	t.Cleanup(server.Close)
	return server.URL[strings.LastIndexByte(server.URL, ':')+1:]
}

func saying(text string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, text) })
}

// usersProxy leads each tunnel to the address that its port has in the table, and answers plain requests itself.
func usersProxy(t testing.TB, behind map[string]string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Proxy-Authorization") == "" {
			w.WriteHeader(http.StatusProxyAuthRequired)
			return
		}
		if r.Method != http.MethodConnect {
			fmt.Fprint(w, "the proxy was asked for ", r.URL)
			return
		}
		far, err := net.Dial("tcp", behind[r.URL.Port()])
		if err != nil {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		defer far.Close()
		near, _, _ := http.NewResponseController(w).Hijack()
		defer near.Close()
		fmt.Fprint(near, "HTTP/1.1 200 OK\r\n\r\n")
		go func() {
			_, _ = io.Copy(far, near)
			far.Close()
		}()
		_, _ = io.Copy(near, far)
	}))
	t.Cleanup(server.Close)
	return strings.Replace(server.URL, "//", "//ada:"+strings.Repeat("pw", 5)+"@", 1)
}
