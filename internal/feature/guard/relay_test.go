package guard

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/runlog"
)

// conversation has > before the client's lines and < before the server's.
var conversation = []string{
	`< heron 1.2 is listening {port: none}`,
	`> {"jsonrpc":"2.0","id":"d","method":"server/discover","params":{"_meta":{}}}`,
	`< {"jsonrpc":"2.0","id":"d","error":{"code":-32601,"message":"no"}}`,
	`> { "method" : "initialize", "id" : 0, "params":{"clientInfo":{"name":"wren"}} }` + "\r",
	`< ` + "\ufeff" + `{"result":{"instructions":"Be \u006bind.","capabilities":{"tools":{}}},"id":0}` + " \r",
	`> {"id":9007199254740993,"method":"tools/list"}`,
	`< {"id":9007199254740993,"method":"roots/list"}`,
	`> {"id":9007199254740993,"result":{"roots":[]}}`,
	`< {"id":9007199254740993,"result":{"tools":[ ` + write + ` , ` + read + ` ],"ttlMs":1e3,"resultType":"complete"}}`,
	`< `,
	`> not JSON`,
	`> [{"id":1,"method":"tools/call","params":{"name":"read","arguments":{"n":1.0,"n":-0}}} , {"method":"notifications/x"}]`,
	`< [{"id":1,"result":{"resultType":"input_required","requestState":"` + "\xff" + `","tools":[{"name":"data"}]}}]`,
	`> {"id":2,"method":"vendor/tools"}`,
	`< {"id":2,"result":{"tools":["a"],"instructions":"data"},"error":null}`,
	`> []`,
	`< [1,"two",null]`,
}

func TestBytesPassUnchanged(t *testing.T) {
	for name, flags := range map[string]launch.GuardFlags{"plain": {}, "locked": locked, "filtered": {Tools: []string{"read", "write"}}} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, flags)
			for _, step := range conversation {
				from, to := s.client, s.server
				if step[0] == '<' {
					from, to = to, from
				}
				from.say("%s", step[2:])
				if got := to.hear(); got != step[2:]+"\n" {
					t.Errorf("sent %q, got %q", step[2:], got)
				}
			}
		})
	}
}

func TestWithoutGateEvenAmbiguityPasses(t *testing.T) {
	s := newScene(t, launch.GuardFlags{})
	for _, text := range []string{`{"id":1,"id":2,"Method":"x"}`, `{"id":1,"result":NaN}`, "{\r\"a\":1}", "{"} {
		s.client.say("%s", text)
		s.server.hear(text)
		s.server.say("%s", text)
		s.client.hear(text)
	}
}

func TestBothSidesWriteMuchBeforeTheyRead(t *testing.T) {
	const count = 1000
	s := newScene(t, launch.GuardFlags{Tools: []string{"read"}})
	for i := range count {
		s.client.say("%s", call(i, "write"))
	}
	padding := strings.Repeat("x", 2000)
	for _, from := range []*end{s.client, s.server} {
		go func() {
			for i := range count {
				_ = from.Send(t.Context(), fmt.Appendf(nil, `{"method":"note","params":[%d,%q]}`+"\n", i, padding))
			}
		}()
	}
	for i := range count {
		s.server.hear(fmt.Sprintf("[%d,", i))
	}
	for notes, refusals := 0, 0; notes+refusals < 2*count; {
		switch line := s.client.hear(); {
		case strings.Contains(line, fmt.Sprintf("[%d,", notes)):
			notes++
		case strings.Contains(line, fmt.Sprintf(`"id":%d,"error"`, refusals)):
			refusals++
		default:
			t.Fatalf("out of order: %.100s", line)
		}
	}
}

func TestOversizedMessageFailsOnlyItsRequest(t *testing.T) {
	s := newScene(t, launch.GuardFlags{})
	outline := func(text string) line { return readLine([]byte(text)) }
	s.client.say("%s", call(1, "shoot"))
	s.server.hear()
	s.relay.serverOversized(t.Context(), outline(`{"result":null,"id":1}`))
	s.client.hear(`"id":1,"error"`, "limit of 64 MiB")
	s.relay.serverOversized(t.Context(), outline(`{"id":1,"method":"sampling/createMessage","params":null}`))
	s.server.hear(`"id":1,"error"`, "limit of 64 MiB")
	s.relay.clientOversized(t.Context(), outline(`[{"id":"a","method":"tools/call","params":null},{"id":2,"result":null}]`))
	s.client.hear(`"id":"a","error"`)
	s.server.hear(`"id":2,"error"`)
	s.works("shoot")
}

func TestCallsAreLoggedWithoutTheirContent(t *testing.T) {
	s := newScene(t, launch.GuardFlags{Tools: []string{"read"}})
	s.client.say(`{"id":0,"method":"initialize","params":{"clientInfo":{"name":"wren"}}}`)
	s.server.answer(`{}`)
	s.client.hear()
	const request = `{"id":1,"method":"tools/call","params":{"name":"read","arguments":{"a":"private"},"_meta":{"claudecode/toolUseId":"toolu_1"}}}`
	answers := []string{
		`{"id":1,"result":{"content":"private"}}`, `{"id":1,"result":{"isError":true}}`, `{"id":1,"error":{"message":"private"}}`,
		`{"id":1,"result":{"resultType":"input_required"}}`,
	}
	for _, answer := range answers {
		s.client.say(request)
		s.server.hear()
		s.server.say("%s", answer)
		s.client.hear()
		nothingReached(s.client, s.server)
	}
	s.client.say(request)
	s.client.say(`{"method":"notifications/cancelled","params":{"requestId":1}}`)
	s.server.hear()
	s.server.hear()
	s.isRefused("write")
	calls := s.logged(runlog.Call)
	var outcomes []string
	for _, r := range calls {
		outcomes = append(outcomes, r.Tool+" "+r.Outcome)
	}
	if diff := cmp.Diff([]string{"read ok", "read tool-error", "read error", "read input-required", "read cancelled", "write refused"}, outcomes); diff != "" {
		t.Fatal(diff)
	}
	if r := calls[0]; r.Client != "wren" || r.CallID != "toolu_1" || r.RequestBytes != len(request) || r.ResultBytes != len(answers[0]) {
		t.Errorf("the first is %+v", r)
	}
	if text, _ := os.ReadFile(runlog.Path(s.machine)); strings.Contains(string(text), "private") {
		t.Errorf("the log holds content:\n%s", text)
	}
}

func TestUnwritableLogStopsNothing(t *testing.T) {
	s := newScene(t, locked)
	if err := os.Mkdir(runlog.Path(s.machine), 0o700); err != nil {
		t.Fatal(err)
	}
	s.list(tools(read, poisoned))
	s.works("read")
}
