package fleet_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/front/cli"
)

func withEnv(server object, name, value string) object {
	server["env"] = object{name: value}
	return server
}

// wantTerms compares each entry's id, tier, period and date.
func wantTerms(t *testing.T, m host.Machine, want ...string) {
	t.Helper()
	var registry struct{ Servers []object }
	if err := json.Unmarshal([]byte(read(t, hosttest.Path(m, registryFile))), &registry); err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, e := range registry.Servers {
		got = append(got, strings.ReplaceAll(fmt.Sprint(e["id"], " ", e["tier"], " ", e["secret_rotation_days"], " ", e["last_rotated"]), " <nil>", ""))
	}
	if strings.Join(got, "; ") != strings.Join(want, "; ") {
		t.Errorf(" got %q\nwant %q", got, want)
	}
}

func keyedAndPlain(t *testing.T) host.Machine {
	m := hosttest.New(t)
	write(t, m, cursorFile, object{"mcpServers": object{"keyed": withEnv(mocked(offering("a")), "API_TOKEN", "x"), "plain": mocked(offering("b"))}})
	return m
}

func TestInitTakesTermsAsFlags(t *testing.T) {
	t.Parallel()
	m := keyedAndPlain(t)
	for want, flag := range map[string]string{
		"the tiers are": "--tier=vital", "has no server": "--tier=nobody=load-bearing",
		"number of days": "--rotation-days=-1", "a past date": "--last-rotated=2999-01-01",
	} {
		wantIn(t, run(t, m, 2, "audit", "--init", "--yes", flag).Stderr, want)
	}
	wantIn(t, run(t, m, 2, "audit", "--rotation-days", "90").Stderr, "with --init")

	run(t, m, 0, "audit", "--init", "--yes", "--tier", "keyed=load-bearing,experimental", "--rotation-days", "90", "--last-rotated", "2020-01-31")
	wantTerms(t, m, "keyed load-bearing 90 2020-01-31", "plain experimental")
	wantIn(t, audit(t, m, 0, "--id", "keyed").Stdout, "OVERDUE")

	wantIn(t, run(t, m, 0, "audit", "--init", "--yes", "--tier", "supporting").Stdout, "no server is new")
	run(t, m, 0, "audit", "--init", "--yes", "--tier", "plain=supporting", "--rotation-days", "keyed=30")
	wantTerms(t, m, "keyed load-bearing 30 2020-01-31", "plain supporting")
}

func TestInitAsksForTerms(t *testing.T) {
	t.Parallel()
	m := keyedAndPlain(t)
	var out bytes.Buffer
	stream := tty.Stream{Writer: &out}
	env := cli.Env{Machine: m, Stdin: strings.NewReader("vital\nl\n90\ntoday\n\ny\n"), Interactive: true, Stdout: stream, Stderr: stream}
	if exit := cli.Run(t.Context(), env, []string{"audit", "--init"}); exit != 0 {
		t.Fatalf("exit %d\n%s", exit, &out)
	}
	wantIn(t, out.String(), "Tier of keyed?", "the tiers are", "Rotate API_TOKEN", "Tier of plain?")
	wantTerms(t, m, "keyed load-bearing 90 2026-12-25", "plain supporting")
}

func TestCopiesAreOneServer(t *testing.T) {
	t.Parallel()
	m := hosttest.New(t)
	notes := func(token string) object { return withEnv(mocked(offering("note")), "API_TOKEN", token) }
	database := func(name string) object { return withEnv(mocked(offering("query")), "DATABASE", name) }
	write(t, m, cursorFile, object{"mcpServers": object{"jot": notes("mine"), "work": notes("theirs"), "dev": database("dev"), "prod": database("prod")}})
	write(t, m, "~/.claude.json", object{"mcpServers": object{"notes": notes("mine")}})
	write(t, m, "~/.gemini/settings.json", object{"mcpServers": object{"notes": notes("mine"), "staging": database("staging")}})
	wantIn(t, run(t, m, 0, "audit", "--init", "--yes").Stdout, "jot is a copy of notes")
	wantTerms(t, m, "dev supporting", "notes supporting", "prod supporting", "staging supporting", "work supporting")
	wantIn(t, run(t, m, 0, "audit", "--init", "--yes").Stdout, "Nothing to change")
}

func TestACopyUnderAnotherNameIsAuditedToo(t *testing.T) {
	t.Parallel()
	m := hosttest.New(t)
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Api-Key") == "stale" {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		offering("note").Streamable(false).ServeHTTP(w, r)
	}))
	defer web.Close()
	write(t, m, "~/.claude.json", object{"mcpServers": object{"notes": object{"type": "http", "url": web.URL}}})
	write(t, m, cursorFile, object{"mcpServers": object{"jot": object{"url": web.URL, "headers": object{"X-Api-Key": "stale"}}}})
	write(t, m, registryFile, []object{entry("notes", web.URL, "supporting")})
	wantIn(t, audit(t, m, 0).Stdout, `"degraded"`, "configured as jot")

	write(t, m, registryFile, []object{entry("notes", web.URL, "supporting"), entry("jot", web.URL, "supporting")})
	if got := audit(t, m, 0, "--id", "notes").Servers[0]; got.Status != "healthy" {
		t.Errorf("the registry lists them apart, and notes is %s", got)
	}
}
