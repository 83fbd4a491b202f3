package fleet

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

const soundFields = `"id": "a", "package": "p", "transport": "stdio", "tier": "supporting", "known_tools": [], "last_checked": null`

func loadText(t *testing.T, text string) (*Registry, error) {
	return readRegistry(document.Read, hosttest.Write(t, hosttest.New(t), "registry.json", text))
}

// loadEntry reads a sound entry with further fields, which win over its own.
func loadEntry(t *testing.T, fields string) Entry {
	t.Helper()
	loaded, err := loadText(t, "[{"+soundFields+", "+fields+"}]")
	if err != nil {
		t.Fatal(err)
	}
	return loaded.Entries[0]
}

func TestShapes(t *testing.T) {
	for text, want := range map[string]int{
		"": 0, "{}": 0, "[]": 0, "\ufeff// c\r\n[{" + soundFields + "},]": 1, `{"servers": [{}, 7], "x": 1}`: 2,
		`{"mcpServers": {}}`: -1, `{"servers": {}}`: -1, `"text"`: -1, "[": -1,
	} {
		loaded, err := loadText(t, text)
		if (err != nil) != (want < 0) || err == nil && len(loaded.Entries) != want {
			t.Errorf("%q: got %v, %v; want %d entries", text, loaded, err, want)
		}
	}
}

func TestSchemaErrors(t *testing.T) {
	for fields, want := range map[string]string{
		`"tier": " Load-Bearing", "id": 7, "healthcheck_url": ""`: "",
		`"id": "", "package": null`:                               "missing id, package",
		`"package": ["p"]`:                                        "package is not text",
		`"tier": "gold"`:                                          "tier is none of load-bearing, supporting and experimental",
		`"known_tools": "a, b"`:                                   "known_tools is not a list of names",
		`"known_tools": [{"name": "a"}]`:                          "known_tools is not a list of names",
		`"healthcheck_url": "example.com/health"`:                 "healthcheck_url is not an http(s) URL",
	} {
		if got := strings.Join(loadEntry(t, fields).Invalid, "; "); got != want {
			t.Errorf("%s: got %q, want %q", fields, got, want)
		}
	}
}

func TestRotation(t *testing.T) {
	now := time.Date(2026, 12, 25, 12, 0, 0, 0, time.UTC)
	for fields, want := range map[string]string{
		`"last_rotated": "2026-12-15T11:59:59Z"`:                          "OVERDUE -1",
		`"last_rotated": "2026-12-16T11:59:59Z"`:                          "OVERDUE 0",
		`"last_rotated": "2026-12-16T12:00:00.000Z"`:                      "URGENT 1",
		`"last_rotated": "2026-12-16T13:00:00+02:00"`:                     "OVERDUE 0",
		`"last_rotated": "2026-12-23"`:                                    "URGENT 7",
		`"last_rotated": "2026-12-23 12:00"`:                              "SOON 8",
		`"last_rotated": "2026-12-25", "secret_rotation_days": "15"`:      "SOON 14",
		`"last_rotated": "2026-12-25", "secret_rotation_days": 16`:        " 15",
		`"last_rotated": null, "last_healthy": "2026-12-01"`:              "OVERDUE -15",
		`"last_rotated": "2026-12-01", "last_healthy": "2026-12-25"`:      "OVERDUE -15",
		`"last_rotated": "01/02/2026", "last_healthy": "2026-12-25"`:      "last_rotated is not a date like 2026-01-31",
		`"last_rotated": "2026/12/23"`:                                    "URGENT 7",
		`"last_rotated": "Dec 23, 2026"`:                                  "URGENT 7",
		`"last_rotated": "2062-12-01"`:                                    "last_rotated is in the future",
		`"last_rotated": "2026-12-01", "secret_rotation_days": "monthly"`: "secret_rotation_days is not a whole number of days",
		`"last_rotated": "2026-12-01", "secret_rotation_days": 0`:         "",
		`"notes": "no date"`:                                              "",
	} {
		due, got := loadEntry(t, `"secret_rotation_days": 10, `+fields).rotation(now)
		if due != nil {
			got = fmt.Sprint(due.Urgency, " ", due.DaysUntilDue)
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", fields, got, want)
		}
	}
}

func TestParseSource(t *testing.T) {
	for text, want := range map[string]source{
		"pkg":                                  {"npm", "pkg", ""},
		"@org/pkg@1.2.3":                       {"npm", "@org/pkg", "1.2.3"},
		"npm:@org/pkg@^1.2":                    {"npm", "@org/pkg", "^1.2"},
		"pypi:pkg==1.0":                        {"pypi", "pkg", "1.0"},
		"local:my server":                      {"local", "my server", ""},
		"https://me:pw@example.com/mcp/?key=1": {"url", "https://example.com/mcp", ""},
		"@acme/pkg@>=1.2 <2":                   {"npm", "@acme/pkg", ">=1.2 <2"},
		"a@^1":                                 {"npm", "a", "^1"},
		"pypi:pkg[cli]":                        {"pypi", "pkg", ""},
		"pypi:pkg[cli]==1.0":                   {"pypi", "pkg", "1.0"},
		"pypi:pkg >=1":                         {"pypi", "pkg", ">=1"},
		"docker:mcp/time:1":                    {"oci", "mcp/time", "1"},
		"github:acme/pkg#v1":                   {"git", "github:acme/pkg", "v1"},
		"git+https://example.com/acme/x.git":   {"git", "https://example.com/acme/x", ""},
		"My Server":                            {"other", "npm:My Server", ""},
		"../server.js":                         {"other", "npm:../server.js", ""},
	} {
		if got := parseSource(text); got != want {
			t.Errorf("%s: got %v, want %v", text, got, want)
		}
	}
}
