package guard

import (
	"net/http"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/runlog"
	"github.com/mcpvet/mcpvet/internal/start/oauth"
	"github.com/mcpvet/mcpvet/internal/start/oauth/mock"
)

func TestBridgeWaitsForALogin(t *testing.T) {
	t.Parallel()
	s, m := newSite(t), hosttest.New(t)
	server := mock.New(t, s, mock.Options{})
	c := crossTo(t, s, m, launch.GuardFlags{URL: server.URL, Locked: true})
	logIn := func() {
		_, err := oauth.Login(t.Context(), m, oauth.Request{URL: server.URL, Store: "file", Person: oauth.Person{Visit: func(address string) { go mock.Browse(address) }}})
		hosttest.Must(t, err)
	}
	const command = "mcpvet login heron"
	isAskedFor := func() {
		t.Helper()
		c.client.say(`{"id":1,"method":"tools/list"}`)
		c.client.hear(loginTool, command)
		for _, tool := range []string{loginTool, "read"} {
			c.client.say("%s", call(2, tool))
			c.client.hear(`"id":2,"error"`, command)
		}
	}
	c.client.say(hello)
	c.client.hear(`"id":0,"result"`, `"listChanged":true`)
	c.client.say(initialized)
	isAskedFor()
	if told := c.logged(runlog.Failure); len(told) != 1 || server.Counts().Registrations != 0 {
		t.Errorf("told %v; the server counts %+v", told, server.Counts())
	}

	logIn()
	c.welcome("s1", "Authorization: Bearer ", `"name":"wren"`)
	c.client.hear(methodListChanged)
	c.client.say(`{"id":1,"method":"tools/list"}`)
	c.post().result(tools(read))
	c.client.hear(tools(read))

	server.Expire()
	c.isIdle()
	if counts := server.Counts(); counts.Refreshes != 1 {
		t.Errorf("%+v", counts)
	}
	server.End()
	isAskedFor()
	logIn()
	c.client.hear(methodListChanged)
	c.isIdle()
}

func TestBridgeTellsAWrongKeyFromAMissingLogin(t *testing.T) {
	c := cross(t, launch.GuardFlags{Headers: []string{"Authorization: Bearer stale"}})
	c.client.say(hello)
	c.post().reply(http.StatusUnauthorized, "")
	c.client.hear(`"id":0,"error"`, "HTTP 401", "check the key")

	c = cross(t, launch.GuardFlags{})
	c.client.say(hello)
	c.post().reply(http.StatusUnauthorized, "")
	c.client.hear(`"id":0,"result"`)
	c.client.say(`{"id":1,"method":"tools/list"}`)
	c.post(methodInitialize).reply(http.StatusUnauthorized, "")
	c.client.hear(loginTool, "mcpvet login heron")
}
