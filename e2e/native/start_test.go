//go:build platforms

package native

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/start/probe/mock"
)

// On Windows this is how npx starts: a .cmd file on PATH, named without its ending.
func TestAScriptOnPath(t *testing.T) {
	m := machine(t)
	program, args := mock.Behaviour{Tools: []string{mock.Tool("sings", "")}}.Command()
	given := hosttest.Path(m, "~/given")
	path := script(t, m, "wren",
		`printf '"%s" ' "$@" >"`+given+`"; exec "`+program+`" `+args[0]+" "+args[1],
		`>"`+given+`" echo %*`+"\r\n"+`"`+program+`" `+args[0]+" "+args[1])
	m.Environ = append(m.Environ, "PATH="+filepath.Dir(path)+string(os.PathListSeparator)+m.Getenv("PATH"))
	configure(t, m, cursorFile, object{"wren": object{"command": "wren", "args": []string{"a b", "x&exit", "y|z>w"}}})
	if got := toolsOf(t, m); got != "sings" {
		t.Errorf("its tools are %q", got)
	}
	wantIn(t, read(t, given), `"a b" "x&exit" "y|z>w"`)
	wantIn(t, run(t, m, 0, "doctor", "--json"), `"status": "works"`)
	wantIn(t, run(t, m, 0, "smoke", "--unsafe", "--json", "--", "wren"), `"sings"`)
}

func TestAHeadersHelperGoesThroughTheShell(t *testing.T) {
	m := machine(t)
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mock.Behaviour{Tools: []string{mock.Tool("for_"+r.Header.Get("X-Team"), "")}}.Streamable(false).ServeHTTP(w, r)
	}))
	defer web.Close()
	helper := script(t, m, "headers", `echo "{\"X-Team\": \"$1\"}"`, `echo {"X-Team": "%~1"}`)
	configure(t, m, "~/.claude.json", object{"wren": object{"type": "http", "url": web.URL, "headersHelper": `cd . && "` + helper + `" "birds"`}})
	if got := toolsOf(t, m); got != "for_birds" {
		t.Errorf("its tools are %q", got)
	}
}
