// Package remote serves a server.Behaviour over HTTP. It is apart so that the stdio program stays small.
package remote

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcpvet/mcpvet/e2e/rig/server"
)

const sessionHeader, sessionID = "Mcp-Session-Id", "rig-session"

type endpoint struct {
	server.Behaviour
	base    string
	streams sync.Map
	opened  atomic.Int64
}

// Mount serves at base/mcp and nowhere near it. base/moved/CODE redirects there with that status.
func Mount(mux *http.ServeMux, base string, b server.Behaviour) {
	e := &endpoint{Behaviour: b, base: base}
	mux.HandleFunc(base+"/mcp", e.serve)
	mux.HandleFunc("POST "+base+"/messages/{stream}", e.postToStream)
	for _, code := range []int{http.StatusMovedPermanently, http.StatusFound, http.StatusTemporaryRedirect, http.StatusPermanentRedirect} {
		mux.Handle(base+"/moved/"+strconv.Itoa(code), http.RedirectHandler(base+"/mcp", code))
	}
}

func (e *endpoint) serve(w http.ResponseWriter, r *http.Request) {
	for name, want := range e.NeedsHeaders {
		if r.Header.Get(name) != want {
			http.Error(w, "wrong or missing header "+name, http.StatusForbidden)
			return
		}
	}
	switch {
	case e.Status != 0:
		http.Error(w, http.StatusText(e.Status), e.Status)
	case e.Transport == "sse" && r.Method == http.MethodGet:
		e.stream(w, r)
	case e.Transport == "http" && r.Method == http.MethodPost:
		e.post(w, r)
	default:
		w.WriteHeader(cmp.Or(e.GetStatus, http.StatusMethodNotAllowed))
	}
}

func (e *endpoint) post(w http.ResponseWriter, r *http.Request) {
	var request server.Request
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	if request.Method == "initialize" {
		time.Sleep(server.Seconds(e.StartDelay))
		if e.Session {
			w.Header().Set(sessionHeader, sessionID)
		}
	} else if e.Session && r.Header.Get(sessionHeader) != sessionID {
		http.Error(w, "no session", http.StatusBadRequest)
		return
	}
	switch {
	case request.ID == nil:
		w.WriteHeader(cmp.Or(e.NotifyStatus, http.StatusAccepted))
	case e.Events:
		w.Header().Set("Content-Type", cmp.Or(e.ContentType, "text/event-stream"))
		fmt.Fprintf(w, "event: message\ndata: %s\n\n", e.Reply(request))
	default:
		w.Header().Set("Content-Type", cmp.Or(e.ContentType, "application/json"))
		fmt.Fprint(w, e.Reply(request))
	}
}

func (e *endpoint) stream(w http.ResponseWriter, r *http.Request) {
	id, replies := strconv.FormatInt(e.opened.Add(1), 10), make(chan string, 16)
	e.streams.Store(id, replies)
	defer e.streams.Delete(id)
	w.Header().Set("Content-Type", cmp.Or(e.ContentType, "text/event-stream"))
	fmt.Fprintf(w, "event: endpoint\ndata: %s/messages/%s\n\n", e.base, id)
	for {
		w.(http.Flusher).Flush()
		select {
		case reply := <-replies:
			fmt.Fprintf(w, "event: message\ndata: %s\n\n", reply)
		case <-r.Context().Done():
			return
		}
	}
}

func (e *endpoint) postToStream(w http.ResponseWriter, r *http.Request) {
	var request server.Request
	err := json.NewDecoder(r.Body).Decode(&request)
	replies, open := e.streams.Load(r.PathValue("stream"))
	if err != nil || !open {
		http.Error(w, "no such stream, or no JSON", http.StatusBadRequest)
		return
	}
	if request.ID != nil {
		replies.(chan string) <- e.Reply(request)
	}
	w.WriteHeader(http.StatusAccepted)
}
