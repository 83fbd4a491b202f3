package guard

import (
	"crypto/rand"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/runlog"
	"github.com/mcpvet/mcpvet/internal/start/wire"
)

func TestBridgeKeepsBytesAndEndsTheSession(t *testing.T) {
	c := cross(t, launch.GuardFlags{Headers: []string{"X-Team: marsh"}})
	c.greet()
	const asked = `{ "id":9007199254740993, "method":"tools/call","params":{"name":"read","n":1.50,"s":"\u00e9<"}}`
	c.client.say(asked)
	v := c.post("X-Team: marsh")
	if v.body != asked {
		t.Errorf("the server got %s", v.body)
	}
	v.stream("\ufeff: hi\r\rdata: not JSON\n\ndata: {\"id\":9007199254740993,\r\ndata:   \"result\": {\"n\":1e400}}\r\r")
	if got := c.client.hear(); got != `{"id":9007199254740993,  "result": {"n":1e400}}`+"\n" {
		t.Errorf("the client got %q", got)
	}
	c.client.say("%s", call(2, "write"))
	c.post()
	c.close()
	c.client.hear(`"id":2,"error"`, mayHave)
	if c.deleted.Load() != "s1" {
		t.Errorf("deleted %v", c.deleted.Load())
	}
}

func TestBridgeDoesNotWaitForASilentCall(t *testing.T) {
	c := cross(t, launch.GuardFlags{})
	c.greet()
	c.client.say("%s", call(1, "read"))
	c.post()
	c.isIdle()
}

func TestBridgeRunsCallsTogetherAndSendsThemInOrder(t *testing.T) {
	c := cross(t, launch.GuardFlags{})
	// On a busy machine the site itself may take longer than that to see a request.
	c.bridge.headStart = time.Minute
	c.greet()
	const calls = 20
	for id := range calls {
		c.client.say("%s", call(id, "read"))
	}
	var open []*visit
	for id := range calls {
		open = append(open, c.post(call(id, "read")).stream(": taken\n\n"))
	}
	for id := calls - 1; id >= 0; id-- {
		open[id].stream("data: " + open[id].answer(`{}`) + "\n\n")
		c.client.hear(fmt.Sprintf(`"id":%d,`, id))
	}
	if logged := c.logged(runlog.Call); len(logged) < calls-1 {
		t.Errorf("%d calls are in the log", len(logged))
	}
}

func TestBridgeHearsTheServersOwnStream(t *testing.T) {
	c := cross(t, launch.GuardFlags{})
	c.streams.Store(true)
	c.greet()
	own := c.get("Mcp-Session-Id: s1").stream("id: e1\ndata: {\"id\":0,\"method\":\"roots/list\"}\n\n")
	c.client.hear("roots/list")
	c.client.say(`{"id":0,"result":{"roots":[]}}`)
	c.post(`"roots":[]`, "s1").accept()
	own.drop()
	own = c.get("Last-Event-Id: e1").stream("data: {\"method\":\"" + methodListChanged + "\"}\n\n")
	c.client.hear(methodListChanged)

	// After a restart the session is renewed though the client asks nothing.
	own.drop()
	c.get("e1").reply(http.StatusNotFound, "")
	c.get("s1").reply(http.StatusNotFound, "")
	c.welcome("s2")
	c.get("s2")
	c.client.hear(methodListChanged)
}

func TestBridgeResumesACall(t *testing.T) {
	c := cross(t, launch.GuardFlags{})
	c.greet()
	c.client.say("%s", call(1, "write"))
	v := c.post().stream("id: e1\nretry: 150\ndata:\n\nid: e2\ndata: {\"id\":1,\"res")
	dropped := time.Now()
	close(v.acts)
	c.get("Last-Event-Id: e1").reply(http.StatusBadGateway, "")
	c.get("Last-Event-Id: e1").stream("data: " + v.answer(`{}`) + "\n\n")
	c.client.hear(`"id":1,"result"`)
	if waited := time.Since(dropped); waited < 300*time.Millisecond {
		t.Errorf("two tries within %s", waited)
	}
	c.isIdle()
}

func TestBridgeNeverRepeatsWhatMayHaveRun(t *testing.T) {
	for name, fail := range map[string]func(crossing, *visit){
		"dropped":        func(_ crossing, v *visit) { v.drop() },
		"stream dropped": func(_ crossing, v *visit) { v.stream(": taken\n\n").drop() },
		"gateway":        func(_ crossing, v *visit) { v.reply(http.StatusServiceUnavailable, "session lost") },
		"crash":          func(_ crossing, v *visit) { v.reply(500, `{"id":null,"error":{"code":-32603,"message":"oops"}}`) },
		"no message":     func(_ crossing, v *visit) { v.reply(http.StatusOK, `{"ok":true}`) },
		"see other":      func(_ crossing, v *visit) { v.header("Location", "/mcp").reply(http.StatusSeeOther, "") },
		"session gone": func(c crossing, v *visit) {
			v.stream("id: e1\ndata:\n\n").drop()
			c.get("e1").reply(http.StatusNotFound, "")
		},
	} {
		t.Run(name, func(t *testing.T) {
			// With this header net/http would itself send again over a connection that it has reused.
			c := cross(t, launch.GuardFlags{Headers: []string{"Idempotency-Key: 1"}})
			c.greet()
			c.isIdle()
			c.client.say("%s", call(1, "write"))
			fail(c, c.post("write"))
			c.client.hear(`"id":1,"error"`, mayHave)
			c.isIdle()
		})
	}
}

func TestBridgeRepeatsWhatChangesNothing(t *testing.T) {
	c := cross(t, launch.GuardFlags{})
	c.greet()
	c.client.say(`{"id":1,"method":"tools/list"}`)
	c.post().drop()
	c.post().reply(http.StatusBadGateway, "")
	c.post().result(tools(read))
	c.client.hear(read)
}

func TestBridgePassesTheServersRefusal(t *testing.T) {
	c := cross(t, launch.GuardFlags{})
	c.greet()
	const fault = `{"code":-32602,"message":"no such session in the calendar"}`
	for _, status := range []int{http.StatusOK, http.StatusBadRequest, http.StatusNotFound} {
		c.client.say("%s", call(1, "read"))
		c.post().reply(status, `{"id":null,"error":`+fault+`}`)
		c.client.hear(`"id":1,"error":` + fault)
	}
	c.client.say("[%s,%s]", call(1, "read"), call(2, "read"))
	c.post().reply(http.StatusTooManyRequests, "")
	c.client.hear(`[{`, `"id":1,"error"`, `"id":2,"error"`, "has not run: HTTP 429")
	c.isIdle()
}

func TestBridgeRenewsASessionUnseen(t *testing.T) {
	for status, body := range map[int]string{404: "", 400: `{"error":{"code":-32000,"message":"No valid session ID provided"}}`} {
		c := cross(t, launch.GuardFlags{})
		c.greet()
		for _, wish := range []string{
			`"logging/setLevel","params":{"level":"debug"}`, `"resources/subscribe","params":{"uri":"a:1"}`,
			`"resources/subscribe","params":{"uri":"a:2"}`, `"resources/unsubscribe","params":{"uri":"a:1"}`,
		} {
			c.client.say(`{"id":1,"method":%s}`, wish)
			c.post().result(`{}`)
			c.client.hear()
		}
		c.client.say("%s", call(2, "write"))
		c.post("s1").reply(status, body)
		c.welcome("s2", `"clientInfo":{"name":"wren"}`)
		c.post("s2", `{"level":"debug"}`).result(`{}`)
		c.post("s2", `"resources/subscribe"`, "a:2").result(`{}`)
		c.post("s2", call(2, "write")).result(`{}`)
		c.client.hear(methodListChanged)
		c.client.hear(`"id":2,"result"`)
	}
}

func TestBridgeChecksTheLockInANewSession(t *testing.T) {
	c := cross(t, locked)
	c.greet()
	c.client.say(`{"id":1,"method":"tools/list"}`)
	c.post().result(tools(read, write, novel))
	c.client.hear(write, noticeTool)
	c.client.say("%s", call(2, "write"))
	c.post("write").reply(http.StatusNotFound, "")
	c.welcome("s2")
	c.post("tools/list").result(tools(read, poisoned))
	c.client.hear(methodListChanged)
	c.client.hear(`"id":2,"error"`, "withheld")
	c.client.say("%s", call(3, "read"))
	c.post(call(3, "read")).result(`{}`)
	c.client.hear(`"id":3,"result"`)
}

func TestBridgeWaitsForARestart(t *testing.T) {
	s := newSite(t)
	first := httptest.NewServer(s)
	first.Config.SetKeepAlivesEnabled(false)
	c := crossTo(t, s, hosttest.New(t), launch.GuardFlags{URL: first.URL})
	c.bridge.headStart = time.Minute
	c.greet()
	c.isIdle()
	first.Close()
	c.client.say("%s", call(1, "write"))
	c.client.say("%s", call(2, "write"))
	for !c.bridge.doubted.Load() {
		time.Sleep(time.Millisecond)
	}
	listener, err := net.Listen("tcp", first.Listener.Addr().String())
	hosttest.Must(t, err)
	second := &httptest.Server{Listener: listener, Config: &http.Server{Handler: s}}
	second.Start()
	serveSite(t, second)
	for id := 1; id <= 2; id++ {
		c.post(call(id, "write")).result(`{}`)
		c.client.hear(fmt.Sprintf(`"id":%d,"result"`, id))
	}
}

func TestBridgeSaysThatNobodyListensWithoutTheKey(t *testing.T) {
	t.Parallel()
	gone, key := httptest.NewServer(nil), rand.Text()
	gone.Close()
	c := crossTo(t, newSite(t), hosttest.New(t), launch.GuardFlags{URL: gone.URL + "/?api_key=" + key})
	c.client.say("%s", call(1, "write"))
	if said := c.client.hear("has not run", "refused") + fmt.Sprint(c.logged(runlog.Start), c.logged(runlog.Dropped)); strings.Contains(said, key) {
		t.Errorf("the key is in %s", said)
	}
}

func TestBridgeFallsBackToSSE(t *testing.T) {
	for _, transport := range []string{"", "sse"} {
		c := cross(t, launch.GuardFlags{Transport: transport})
		c.streams.Store(true)
		refuse := func(methods ...string) {
			for _, method := range methods {
				if transport == "" {
					c.post(method).reply(http.StatusMethodNotAllowed, "")
				}
			}
		}
		open := func(session string) *visit {
			refuse(methodInitialize, methodDiscover)
			stream := c.get().stream("event: endpoint\ndata: /messages?s=" + session + "\n\n")
			v := c.post(methodInitialize)
			if v.URL.String() != "/messages?s="+session {
				t.Errorf("posted to %s", v.URL)
			}
			v.accept()
			return stream.stream("data: " + v.answer(welcome) + "\n\n")
		}
		c.client.say(`{"id":"d","method":"server/discover","params":{%s}}`, modernMeta)
		refuse(methodDiscover)
		c.client.hear(`"id":"d"`, "-32601")
		c.client.say(hello)
		stream := open("1")
		c.client.hear(welcome)
		c.client.say("%s", call(1, "write"))
		c.post("write").accept()
		stream.drop()
		c.client.hear(`"id":1,"error"`, mayHave)
		open("2")
		c.post(initialized).accept()
		c.client.hear(methodListChanged)
	}
}

func TestBridgeKeepsHeadersFromAnotherOrigin(t *testing.T) {
	elsewhere := newSite(t)
	address := serveSite(t, httptest.NewServer(elsewhere))
	c := cross(t, launch.GuardFlags{Headers: []string{"X-Team: marsh", "Authorization: Bearer marsh"}})
	c.greet()
	c.client.say("%s", call(1, "read"))
	c.post("marsh").header("Location", address).reply(http.StatusTemporaryRedirect, "")
	v := elsewhere.post("read")
	if strings.Contains(v.all(), "marsh") || strings.Contains(v.all(), "s1") {
		t.Errorf("the other origin got %s", v.all())
	}
	v.result(`{}`)
	c.client.hear(`"id":1,"result"`)
}

func TestBridgeOverTLS(t *testing.T) {
	s, m := newSite(t), hosttest.New(t)
	server := httptest.NewUnstartedServer(s)
	server.EnableHTTP2 = true
	server.StartTLS()
	flags := launch.GuardFlags{URL: serveSite(t, server)}
	c := crossTo(t, s, m, flags)
	c.client.say(hello)
	c.client.hear(`"error"`, "certificate")

	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	m.Environ = append(m.Environ, "NODE_EXTRA_CA_CERTS="+hosttest.Write(t, m, "~/ca.pem", string(authority)))
	c = crossTo(t, s, m, flags)
	c.greet()
	c.client.say("%s", call(1, "write"))
	c.post().drop()
	c.client.hear(mayHave)
	c.client.say("%s", call(2, "write"))
	c.post().header("Location", serveSite(t, httptest.NewServer(s))).reply(http.StatusTemporaryRedirect, "")
	c.client.hear(`"id":2,"error"`, "plain HTTP")
	c.isIdle()
}

func TestBridgeUsesTheProxy(t *testing.T) {
	proxy, m := newSite(t), hosttest.New(t)
	m.Environ = append(m.Environ, "HTTP_PROXY="+serveSite(t, httptest.NewServer(proxy)))
	c := crossTo(t, proxy, m, launch.GuardFlags{URL: "http://heron.invalid/mcp", Headers: []string{"Authorization: Bearer " + rand.Text()}})
	c.greet()
	if notes := fmt.Sprint(c.logged(runlog.Note)); !strings.Contains(notes, "plain HTTP") {
		t.Errorf("no warning in %s", notes)
	}
}

func TestBridgeFailsOnlyTheOversizedAnswer(t *testing.T) {
	c := cross(t, launch.GuardFlags{})
	c.greet()
	c.client.say("%s", call(1, "read"))
	v := c.post().stream(`data: {"result":"`)
	piece := strings.Repeat("a", 1<<20)
	for range wire.MaxLine >> 20 {
		v.stream(piece)
	}
	v.stream(`","id":1}` + "\n\n")
	c.client.hear(`"id":1,"error"`, "64 MiB")
	c.isIdle()
}
