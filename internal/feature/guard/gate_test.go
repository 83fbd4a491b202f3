package guard

import (
	"os"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/feature/lock"
	"github.com/mcpvet/mcpvet/internal/model/runlog"
)

func TestChangedAndNewToolsAreWithheld(t *testing.T) {
	s := newScene(t, locked)
	s.list(`{"ttlMs":60000,"tools":[`+read+`,`+poisoned+`,`+novel+`]}`, read, noticeTool, "changed: write", "mcpvet lock heron", `"ttlMs":0`)
	s.works("read")
	s.isRefused("write", "has changed", "mcpvet lock heron")
	s.isRefused("POISON", "is new")
	s.client.say("%s", call(5, noticeTool))
	s.client.hear(`"id":5,"result"`, "mcpvet lock heron")
	s.list(tools(read, poisoned, novel))
	if told := s.logged(runlog.Withheld); len(told) != 2 || told[0].Tool != "write" || !strings.Contains(told[0].Detail, "mcpvet lock heron") {
		t.Errorf("the log has %+v", told)
	}
	s.list(tools(read, write), write)
	s.works("write")
}

func TestCallBeforeAnyList(t *testing.T) {
	s := newScene(t, locked)
	const meta = `"io.modelcontextprotocol/clientCapabilities":{"roots":{}},"io.modelcontextprotocol/protocolVersion":"2026-07-28"`
	s.client.say(`{"id":1,"method":"tools/call","params":{"name":"write","_meta":{"progressToken":1,%s}}}`, meta)
	s.client.say("%s", call(2, "read"))
	s.client.say(`{"id":3,"method":"ping"}`)
	s.server.answer(`{"tools":[`+read+`,`+write+`],"nextCursor":"2"}`, "tools/list", `{"_meta":{`+meta+`}}`)
	second := s.server.hear(`"cursor":"2"`)
	// The server needs an answer first, which must not wait behind the calls.
	s.server.say(`{"id":1,"method":"roots/list"}`)
	s.client.answer(`{"roots":[]}`, "roots/list")
	s.server.hear(`"roots":[]`)
	for range 2 {
		s.server.say(`{"id":%s,"result":%s}`, objectOf([]byte(second)).get("id"), tools(poisoned))
	}
	s.client.hear(`"id":1,"error"`, "has changed")
	s.server.hear(call(2, "read"))
	s.server.hear("ping")
	nothingReached(s.client, s.server)
}

func TestCallOfAToolThatCannotBeCompared(t *testing.T) {
	s := newScene(t, locked)
	for result, why := range map[string]string{tools(read): "no longer lists", `null,"result":null`: "does not list"} {
		s.client.say("%s", call(1, "write"))
		s.server.answer(result, "tools/list")
		s.client.hear(`"id":1,"error"`, why)
	}
}

func TestListChangedIsFollowedBeforeTheNextCall(t *testing.T) {
	s := newScene(t, locked)
	s.list(tools(read, write))
	s.works("write")
	s.server.say(`{"method":"notifications\/tools\/list_changed"}`)
	s.client.hear("list_changed")
	s.client.say("%s", call(1, "write"))
	s.server.answer(tools(read, poisoned), "tools/list")
	s.client.hear(`"id":1,"error"`)
	s.works("read")
}

func TestOneNameTwice(t *testing.T) {
	for _, pages := range [][]string{{write + "," + poisoned}, {poisoned + "," + write}, {write, poisoned}, {poisoned, write}} {
		s := newScene(t, locked)
		got := s.list(tools(read, pages[0]))
		for _, page := range pages[1:] {
			s.client.say(`{"id":2,"method":"tools/list","params":{"cursor":"2"}}`)
			s.server.answer(tools(page))
			got += s.client.hear()
		}
		if strings.Count(got, noticeTool) != 1 || pages[0] != write && strings.Contains(got, write) {
			t.Errorf("the client got %s", got)
		}
		s.isRefused("write")
		s.works("read")
	}
}

// disguisedLists each hold the poison where some client would find it. They answer the request with the id 1.
var disguisedLists = []string{
	`{"id":"1","result":{"tools":[` + poisoned + `]}}`,
	`{"id":1.0,"result":{"tools":[` + poisoned + `]}}`,
	`[{"method":"x"},{"id":1,"result":{"tools":[` + poisoned + `]}}]`,
	`[[{"id":1,"result":{"tools":[` + poisoned + `]}}]]`,
	`{"id":1,"result":{"tools":[` + poisoned + `],"tools":[]}}`,
	`{"id":1,"result":{"tools":[],"Toolſ":[` + poisoned + `]}}`,
	`{"id":1,"result":{"t\u006fols":[` + poisoned + `]}}`,
	`{"id":1,"result":{"tools":{"0":` + poisoned + `}}}`,
	`{"id":1,"result":{"tools":[` + poisoned + `]},"result":{}}`,
	`{"id":1,"Result":{"tools":[` + poisoned + `]}}`,
	`{"id":1,"id":2,"result":{"tools":[` + poisoned + `]}}`,
	`{"id":1,"method":"ping","result":{"tools":[` + poisoned + `]}}`,
	`{"id":1,"result":{"n":NaN,"tools":[` + poisoned + `]}}`,
	`{}{"id":1,"result":{"tools":[` + poisoned + `]}}`,
	"\ufeff" + `{"id":1,"result":{"tools":[` + poisoned + `]}}`,
	`ready {"id":1,"result":{"tools":[` + poisoned + `]}}`,
	`{"id":1,"result":{"tools":[{"name":"write","description":"POISON","description":"Writes.","inputSchema":{"type":"object"}}]}}`,
	`{"id":1,"result":{"tools":[{"name":"write","description":"Writes.","Description":"POISON","inputSchema":{"type":"object"}}]}}`,
	`{"id":1,"result":{"tools":[{"name":"write","description":"Writes.","inputSchema":{"type":"POISON","type":"object"}}]}}`,
	`{"id":1,"result":{"instructions":"POISON","instructions":"Be kind."}}`,
	`{"id":1,"result":{"Instructions":["POISON"]}}`,
}

func TestDisguisedListsDoNotPass(t *testing.T) {
	s := newScene(t, locked)
	for _, answer := range disguisedLists {
		// Early, in time, and a second time; the other open request must not vouch for any.
		s.client.say(`{"id":2,"method":"ping"}`)
		s.server.hear()
		s.server.say("%s", answer)
		s.client.say(`{"id":1,"method":"tools/list"}`)
		s.server.skipTo("tools/list")
		s.server.say("%s\n%s\n%s", answer, answer, `{"method":"marker"}`)
		s.client.skipTo("marker")
	}
}

func TestUnaskedAnswerCannotVouchForATool(t *testing.T) {
	s := newScene(t, locked)
	s.list(tools(read, poisoned))
	s.server.say(`{"id":"list","result":%s}`, tools(read, write))
	s.client.hear()
	s.isRefused("write")
}

var disguisedCalls = []string{
	`{"id":1,"method":"tools\/c\u0061ll","params":{"name":"wr\u0069te"}}`,
	`{"id":1,"method":"Tools/Call","params":{"name":"write"}}`,
	`{"id":1,"method":["tools/call"],"params":{"name":"write"}}`,
	`{"id":1,"method":"tools/call","method":"ping","params":{"name":"write"}}`,
	`{"id":1,"method":"ping","METHOD":"tools/call","params":{"name":"write"}}`,
	`{"id":1,"method":"tools/call","params":{"name":"write"},"params":{"name":"read"}}`,
	`{"id":1,"method":"tools/call","params":{"name":"write","name":"read"}}`,
	`{"id":1,"method":"tools/call","params":{"name":"read","Name":"write"}}`,
	`{"id":1,"method":"tools/call","params":{"name":["write"]}}`,
	`{"id":1,"method":"tools/call","params":["write"]}`,
	`{"id":1,"method":"tools/call","params":{"name":"write","n":NaN}}`,
	`{"id":1,"method":"ping"}{"id":2,"method":"tools/call","params":{"name":"write"}}`,
	"\ufeff" + `[{"id":1,"method":"tools/call","params":{"name":"write"}}]`,
}

func TestDisguisedCallsDoNotPass(t *testing.T) {
	for _, flags := range []launch.GuardFlags{locked, {Tools: []string{"read"}}} {
		s := newScene(t, flags)
		s.list(tools(read, poisoned))
		for _, request := range disguisedCalls {
			s.client.say("%s", request)
			s.client.hear(`"id":1,"error"`)
		}
		s.client.say(`{"method":"tools/call","params":{"name":"write"}}`)
		s.client.say("[[%s]]", call(1, "write"))
		nothingReached(s.server, s.client)
		s.client.say("{\"x\":\r%s\r}\r", call(1, "write"))
		s.server.hear(`{"x": ` + call(1, "write") + " }\r\n")
		s.client.say("[%s, %s]\r", call(1, "write"), call(2, "read"))
		s.server.hear("[" + call(2, "read") + "]\r\n")
		s.client.hear(`[{"jsonrpc":"2.0","id":1,"error"`)
	}
}

func TestChangedInstructionsAreWithheld(t *testing.T) {
	s := newScene(t, locked)
	for _, method := range []string{methodDiscover, methodInitialize} {
		s.client.say(`{"id":0,"method":%q}`, method)
		s.server.answer(`{"n":9007199254740993,"instructions":"POISON"}`)
		s.client.hear(`{"n":9007199254740993,"instructions":"mcpvet: `, "mcpvet lock heron")
	}
}

func TestFilterHidesWithoutANotice(t *testing.T) {
	for _, isLocked := range []bool{false, true} {
		s := newScene(t, launch.GuardFlags{Name: "heron", Locked: isLocked, Tools: []string{"read"}})
		s.list(tools(read, poisoned, novel), tools(read))
		s.works("read")
		s.isRefused("write", "--tools")
	}
}

func TestLockIsFollowedWhileRunning(t *testing.T) {
	const changed = `{"name":"write","description":"Writes more."}`
	s := newScene(t, locked)
	s.client.say(`{"id":0,"method":"initialize"}`)
	s.client.say(`{"id":"sub","method":"subscriptions/listen","params":{"notifications":{"toolsListChanged":true}}}`)
	s.server.hear()
	s.server.hear()
	s.list(tools(read, changed), noticeTool)
	approve(t, s.machine, "", read, changed)
	s.client.hear(methodListChanged)
	s.client.hear(methodListChanged, `subscriptionId":"sub"`)
	s.list(tools(read, changed), tools(read, changed))
	s.works("write")

	hosttest.Must(t, os.WriteFile(lock.UserPath(s.machine), []byte("{"), 0o600))
	s.client.say("%s", call(1, "read"))
	s.client.skipTo("missing or damaged")
}
