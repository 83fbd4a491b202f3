package guard

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"slices"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

// A sink keeps what it is sent.
type sink struct{ got []byte }

func (s *sink) Send(_ context.Context, message []byte) error {
	s.got = append(s.got, message...)
	return nil
}

func (*sink) Receive() ([]byte, error) { return nil, io.EOF }

// A loose message is what encoding/json reads: keys in any case, and repeated ones merged.
type loose struct {
	Method string
	Params struct{ Name string }
	Result struct {
		Instructions string
		Tools        []struct{ Name, Description string }
	}
}

// readLoosely takes every message that a stream decoder finds, from each place where some reader sees a line begin.
func readLoosely(data []byte) (messages []loose) {
	for _, text := range append(bytes.Split(data, []byte("\r")), data) {
		decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(text, []byte("\ufeff"))))
		for raw := (json.RawMessage{}); decoder.Decode(&raw) == nil; {
			var one loose
			var batch []loose
			_, _ = json.Unmarshal(raw, &one), json.Unmarshal(raw, &batch) // a wrong type leaves the rest decoded
			messages = append(append(messages, one), batch...)
		}
	}
	return messages
}

// FuzzRelay holds that without a gate every line passes as it is, and that with one no looser reader finds an
// unapproved call, tool or instruction in what passes.
func FuzzRelay(f *testing.F) {
	for _, seed := range slices.Concat(disguisedCalls, disguisedLists, conversation) {
		f.Add([]byte(seed))
	}
	m := hosttest.New(f)
	approve(f, m, "Be kind.", read, write)
	w := newWitness(host.Machine{Now: m.Now}, "heron", io.Discard)
	defer w.close()
	approvals := gateOn(f, m, locked, w).lock
	f.Fuzz(func(t *testing.T, data []byte) {
		data = withLineBreak(bytes.ReplaceAll(data, []byte("\n"), nil))
		pass := func(g *gate) (toClient, toServer []byte) {
			client, server := &sink{}, &sink{}
			r := &relay{client: client, server: server, gate: g, witness: w, ownID: "ours-", replies: make(chan []byte, len(data))}
			r.tryToPass(t.Context(), readLine(bytes.Clone(data)), &fetched{sightings: sightings{"read": true, "write": false}})
			toServer = server.got
			r.server, r.open.byID = &sink{}, nil
			r.apologies.SetLimit(0)
			r.fromServer(t.Context(), readLine(bytes.Clone(data)))
			return client.got, toServer
		}
		toClient, toServer := pass(nil)
		if !bytes.Equal(toServer, data) || !bytes.Equal(toClient, data) && !bytes.Contains(data, []byte("ours-")) {
			t.Fatalf("%q became %q and %q", data, toClient, toServer)
		}
		toClient, toServer = pass(&gate{lock: approvals, witness: w, seen: sightings{}})
		for _, got := range readLoosely(toServer) {
			if got.Method == methodCall && got.Params.Name != "read" {
				t.Fatalf("the server got %q", toServer)
			}
		}
		for _, got := range readLoosely(toClient) {
			isApproved := slices.Contains([]string{"", "Be kind."}, got.Result.Instructions) || bytes.Contains(toClient, []byte("instructions are withheld"))
			for _, tool := range got.Result.Tools {
				isApproved = isApproved && (tool.Name == noticeTool || slices.Contains([]string{"read Reads.", "write Writes."}, tool.Name+" "+tool.Description))
			}
			if !isApproved {
				t.Fatalf("the client got %q", toClient)
			}
		}
	})
}
