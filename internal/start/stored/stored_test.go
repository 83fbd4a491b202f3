package stored

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/model/tooldef"
	"github.com/mcpvet/mcpvet/internal/start/probe"
)

func TestWhatWasSeenIsStoredMasked(t *testing.T) {
	m, subject := hosttest.New(t), Subject{Name: "heron", ID: "a"}
	token := "gh" + "p_" + strings.Repeat("a1B2", 9)
	seen := probe.Seen{Initialize: []byte(`{"serverInfo":{"title":"` + token + `"}}`), Handshake: time.Second}
	if err := Save(t.Context(), m, subject, probe.Result{Seen: seen}, Conditions{}); err != nil {
		t.Fatal(err)
	}
	record, _, err := Last(m, subject)
	got := record.Result().Seen
	if text := string(got.Initialize); err != nil || got.Handshake != time.Second || !strings.Contains(text, "title") || strings.Contains(text, token[8:]) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestFailureKeepsTheLastList(t *testing.T) {
	m := hosttest.New(t)
	day := m.Now()
	save := func(id string, days int, result probe.Result, conditions Conditions) Subject {
		m.Now = func() time.Time { return day.AddDate(0, 0, days) }
		subject := Subject{Name: "heron", ID: id, Ecosystem: "pypi", Package: "Heron_MCP"}
		if err := Save(t.Context(), m, subject, result, conditions); err != nil {
			t.Fatal(err)
		}
		return subject
	}
	listed := probe.Result{Tokens: 9, Listing: tooldef.Listing{Tools: []tooldef.Tool{{Name: "a", Raw: []byte(`{"name":"a"}`)}}}}
	save("old", 0, listed, Conditions{Version: "1"})
	save("new", 1, listed, Conditions{Version: "2", InstalledBytes: 5})
	subject := save("new", 2, probe.Result{Failure: &probe.Failure{Class: probe.Crash}}, Conditions{})

	record, found, err := Last(m, subject)
	if err != nil || !found || record.Result().Failure.Class != probe.Crash || !record.CheckedAt.Equal(day.AddDate(0, 0, 2)) {
		t.Fatalf("got %+v, %v", record, err)
	}
	if l := record.Listed; !slices.Equal(l.Names, []string{"a"}) || l.Tokens != 9 || l.InstalledBytes != 5 || !l.At.Equal(day.AddDate(0, 0, 1)) {
		t.Errorf("the last list is %+v", l)
	}
	if lists, err := ForPackage(m, "pypi", "heron-mcp"); err != nil || len(lists) != 2 || lists[0].Version != "2" {
		t.Errorf("the package has %+v, %v", lists, err)
	}
	if lists, _ := ForPackage(m, "npm", "heron-mcp"); len(lists) > 0 {
		t.Errorf("another ecosystem has %+v", lists)
	}
}
