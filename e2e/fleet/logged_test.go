package fleet_test

import (
	"encoding/base64"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/base/secret/secrettest"
	"github.com/mcpvet/mcpvet/internal/start/probe/mock"
)

func TestWhatServersLogOfTheirSecretsGoesNowhere(t *testing.T) {
	t.Parallel()
	m, _ := faked(t)
	web := endpoints(t)
	posts := make(chan string, 1)
	web.Fail("/hook", 1, func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		posts <- string(body)
	})
	m.Environ = append(m.Environ, "MCPVET_WEBHOOK_URL="+web.URL+"/hook")

	r := rand.New(rand.NewPCG(2, 2))
	servers := object{}
	var entries []object
	var values []string
	for i, escape := range secrettest.Escapes {
		value, cut := secrettest.Value(r), secrettest.Cuts[i%len(secrettest.Cuts)]
		key := base64.StdEncoding.EncodeToString(fmt.Append(nil, r.Uint64(), r.Uint64()))
		log := hosttest.Write(t, m, fmt.Sprint("log", i), "Error: cannot use "+key[:12]+" with "+cut.Log(escape.Log(value))+"\n")
		script := hosttest.Write(t, m, fmt.Sprint("server", i), "cat "+log+" >&2; exit 1")
		id := fmt.Sprint("s", i)
		servers[id] = object{"command": "/bin/sh", "args": []string{script, key}, "env": object{"GREETING": value}}
		entries, values = append(entries, entry(id, "a", "supporting")), append(values, value, key)
	}
	write(t, m, cursorFile, object{"mcpServers": servers})
	write(t, m, registryFile, entries)

	outputs := map[string]string{"audit": run(t, m, 0, "audit", "--notify", "--fail-on", "none", "--json").Stdout}
	outputs["doctor"] = run(t, m, 1, "doctor", "--verbose").Stdout
	outputs["webhook"] = <-posts
	hosttest.Must(t, filepath.WalkDir(m.StateDir(), func(path string, file fs.DirEntry, err error) error {
		if err == nil && !file.IsDir() {
			outputs["state"] += read(t, path)
		}
		return err
	}))
	for _, where := range []string{"audit", "doctor", "webhook", "state"} {
		if !strings.Contains(outputs[where], "cannot use **** with") {
			t.Errorf("%s lacks what the servers logged:\n%s", where, outputs[where])
		}
		for _, value := range values {
			if piece := secrettest.Shown(outputs[where], value); piece != "" {
				t.Errorf("%s shows %s of %q:\n%s", where, piece, value, outputs[where])
			}
		}
	}
}

func TestLockThatMaskedLessStillHolds(t *testing.T) {
	t.Parallel()
	m, _ := faked(t)
	offer := func(description string) {
		hosttest.Write(t, m, "tools.json", "["+mock.Tool("connect", description)+"]")
	}
	offer("Takes scott/tiger@db:1521/orcl.")
	write(t, m, cursorFile, object{"mcpServers": object{"db": mocked(mock.Behaviour{ToolsFile: hosttest.Path(m, "tools.json")})}})
	run(t, m, 0, "lock")
	path := filepath.Join(m.StateDir(), "mcpvet.lock")
	wantIn(t, read(t, path), "scott/****@")
	hosttest.Must(t, os.WriteFile(path, []byte(strings.ReplaceAll(read(t, path), "****", "tiger")), 0o600))
	run(t, m, 0, "lock", "--check")
	offer("Takes scott/tiger@elsewhere:1521/orcl.")
	run(t, m, 1, "lock", "--check")
}
