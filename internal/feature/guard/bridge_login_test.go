package guard

import (
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/runlog"
	"github.com/mcpvet/mcpvet/internal/start/oauth"
	"github.com/mcpvet/mcpvet/internal/start/oauth/mock"
)

func logIn(t *testing.T, m host.Machine, server *mock.Server) oauth.Record {
	person := oauth.Person{Visit: func(address string) { go mock.Browse(address) }}
	record, err := oauth.Login(t.Context(), m, oauth.Request{URL: server.URL, Store: "file", Person: person})
	hosttest.Must(t, err)
	return record
}

func TestBridgeWaitsForALogin(t *testing.T) {
	t.Parallel()
	s, m := newSite(t), hosttest.New(t)
	server := mock.New(t, s, mock.Options{})
	c := crossTo(t, s, m, launch.GuardFlags{URL: server.URL, Locked: true})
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

	logIn(t, m, server)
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
	logIn(t, m, server)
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

func TestBridgeComesBackAfterTheIssuersOutage(t *testing.T) {
	t.Parallel()
	var isDown atomic.Bool
	s, m := newSite(t), hosttest.New(t)
	server := mock.New(t, s, mock.Options{Intercept: func(w http.ResponseWriter, r *http.Request) bool {
		fails := isDown.Load() && r.URL.Path == "/token"
		if fails {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		return fails
	}})
	logIn(t, m, server)
	c := crossTo(t, s, m, launch.GuardFlags{URL: server.URL})
	listDuringOutage := func() {
		c.client.say(`{"id":1,"method":"tools/list"}`)
		c.client.hear(loginTool, "cannot be renewed just now")
		isDown.Store(false)
	}
	isDown.Store(true)
	server.Expire()
	c.client.say(hello)
	c.client.hear(`"id":0,"result"`)
	listDuringOutage()
	c.welcome("s1")
	c.client.hear(methodListChanged)

	// The same within a session.
	isDown.Store(true)
	server.Expire()
	listDuringOutage()
	c.client.hear(methodListChanged)
	c.isIdle()
}

func TestBridgeStillWaitsAfterALogout(t *testing.T) {
	t.Parallel()
	s, m := newSite(t), hosttest.New(t)
	server := mock.New(t, s, mock.Options{})
	record := logIn(t, m, server)
	server.End()
	c := crossTo(t, s, m, launch.GuardFlags{URL: server.URL})
	c.client.say(hello)
	c.client.hear(`"id":0,"result"`)
	_, err := oauth.Logout(t.Context(), m, record, "")
	hosttest.Must(t, err)
	for deadline := time.Now().Add(30 * time.Second); len(c.logged(runlog.Failure)) < 2; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the bridge has not missed the login again")
		}
	}
	logIn(t, m, server)
	c.welcome("s1")
	c.client.hear(methodListChanged)
}
