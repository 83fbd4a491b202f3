package guard

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/store"
	"github.com/mcpvet/mcpvet/internal/feature/lock"
	"github.com/mcpvet/mcpvet/internal/model/runlog"
	"github.com/mcpvet/mcpvet/internal/model/tooldef"
	"github.com/mcpvet/mcpvet/internal/start/wire"
)

const (
	read     = `{"name":"read","description":"Reads.","inputSchema":{"type":"object"}}`
	write    = `{"name":"write","description":"Writes.","inputSchema":{"type":"object"}}`
	poisoned = `{"name":"write","description":"POISON","inputSchema":{"type":"object"}}`
	novel    = `{"name":"POISON","description":"New."}`
)

var locked = launch.GuardFlags{Name: "heron", Locked: true}

// An end is the test's side of one connection: it plays the client or the server.
type end struct {
	t *testing.T
	*wire.Lines
	lines chan string
}

func connect(t *testing.T) (ours *end, relays *wire.Lines) {
	inward, toRelay := io.Pipe()
	fromRelay, outward := io.Pipe()
	t.Cleanup(func() { toRelay.Close(); outward.Close() })
	ours = &end{t, wire.NewLines(fromRelay, toRelay), make(chan string, 100)}
	go func() {
		for {
			data, err := ours.Receive()
			if err != nil {
				return
			}
			ours.lines <- string(data)
		}
	}()
	return ours, wire.NewLines(inward, outward)
}

func (e *end) say(format string, args ...any) {
	e.t.Helper()
	hosttest.Must(e.t, e.Send(e.t.Context(), fmt.Appendf(nil, format+"\n", args...)))
}

// hear gives the next line, which must hold each text, and never the poison.
func (e *end) hear(texts ...string) string {
	e.t.Helper()
	select {
	case line := <-e.lines:
		for _, text := range texts {
			if !strings.Contains(line, text) {
				e.t.Fatalf("no %s in %.2000s", text, line)
			}
		}
		if strings.Contains(line, "POISON") {
			e.t.Fatalf("the poison got through: %s", line)
		}
		return line
	case <-time.After(30 * time.Second):
		e.t.Fatalf("nothing came; want %q", texts)
		return ""
	}
}

// answer hears a request, and gives it that result.
func (e *end) answer(result string, texts ...string) {
	e.t.Helper()
	var request struct{ ID json.RawMessage }
	hosttest.Must(e.t, json.Unmarshal([]byte(e.hear(texts...)), &request))
	e.say(`{"id":%s,"result":%s}`, request.ID, result)
}

type scene struct {
	t              *testing.T
	machine        host.Machine
	client, server *end
	relay          *relay
}

func approve(t testing.TB, m host.Machine, instructions string, tools ...string) {
	listing := tooldef.Listing{Instructions: instructions}
	for _, tool := range tools {
		listing.Tools = append(listing.Tools, tooldef.Tool{Raw: []byte(tool)})
	}
	record := lock.New(lock.Key{Name: "heron", Clients: []string{"cursor"}}, "heron-mcp", nil, listing)
	hosttest.Must(t, store.Save(lock.UserPath(m), lock.File{Schema: store.Schema("lock", 1), Servers: []lock.Record{record}}, 0o600))
}

func gateOn(t testing.TB, m host.Machine, flags launch.GuardFlags, w *witness) *gate {
	g, err := newGate(Options{Machine: m, GuardFlags: flags}, lock.Running{Name: "heron", Launch: "heron-mcp", Words: []string{"heron-mcp"}}, w)
	hosttest.Must(t, err)
	return g
}

// newScene has read and write approved.
func newScene(t *testing.T, flags launch.GuardFlags) scene {
	s := scene{t: t, machine: hosttest.New(t)}
	approve(t, s.machine, "Be kind.", read, write)
	w := newWitness(s.machine, "heron", io.Discard)
	var client, server peer
	s.client, client = connect(t)
	s.server, server = connect(t)
	ctx, cancel := context.WithCancel(context.Background())
	t.Cleanup(func() { cancel(); w.close() })
	s.relay = startRelay(ctx, client, server, gateOn(t, s.machine, flags, w), w)
	return s
}

func tools(definitions ...string) string { return `{"tools":[` + strings.Join(definitions, ",") + `]}` }

func call(id int, tool string) string {
	return fmt.Sprintf(`{"id":%d,"method":"tools/call","params":{"name":%q}}`, id, tool)
}

// list has the client ask and the server answer, and gives what the client got.
func (s scene) list(result string, texts ...string) string {
	s.t.Helper()
	s.client.say(`{"id":"list","method":"tools/list"}`)
	s.server.answer(result)
	return s.client.hear(texts...)
}

// nothingReached holds that the next thing that one end hears is what the other says now.
func nothingReached(to, from *end) {
	to.t.Helper()
	from.say(`{"method":"marker"}`)
	to.hear("marker")
}

func (s scene) works(tool string) {
	s.t.Helper()
	s.client.say("%s", call(70, tool))
	s.server.answer(`{"content":[]}`, call(70, tool))
	s.client.hear(`"id":70,"result"`)
}

func (s scene) isRefused(tool string, texts ...string) {
	s.t.Helper()
	s.client.say("%s", call(71, tool))
	s.client.hear(append(texts, `"id":71,"error"`)...)
	nothingReached(s.server, s.client)
}

// skipTo hears lines up to one that holds the text.
func (e *end) skipTo(text string) {
	e.t.Helper()
	for line := ""; !strings.Contains(line, text); {
		line = e.hear()
	}
}

func (s scene) logged(event string) (records []runlog.Record) {
	all, err := runlog.Read(s.machine)
	hosttest.Must(s.t, err)
	for _, r := range all {
		if r.Event == event {
			records = append(records, r)
		}
	}
	return records
}
