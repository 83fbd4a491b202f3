package mock

import (
	"encoding/json"
	"fmt"
	"net/http"
)

// Streamable serves Streamable HTTP, answering in JSON or as an event stream. It insists on the session
// and version headers of its era.
func (s Behaviour) Streamable(events bool) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, hr *http.Request) {
		var r request
		if hr.Method != http.MethodPost || json.NewDecoder(hr.Body).Decode(&r) != nil {
			w.WriteHeader(http.StatusMethodNotAllowed)
			return
		}
		modern := hr.Header.Get("Mcp-Protocol-Version") == "2026-07-28" && hr.Header.Get("Mcp-Method") == r.Method
		legacy := hr.Header.Get("Mcp-Protocol-Version") != "" && hr.Header.Get("Mcp-Session-Id") == "session-1"
		if r.Method == "initialize" {
			w.Header().Set("Mcp-Session-Id", "session-1")
		} else if !modern && !legacy {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		switch answer := s.answer(r); {
		case r.ID == nil:
			w.WriteHeader(http.StatusAccepted)
		case answer == "":
			<-hr.Context().Done()
		case events:
			w.Header().Set("Content-Type", "text/event-stream")
			fmt.Fprintf(w, "id: 0\ndata:\n\nevent: message\ndata: %s\n\n", answer)
		default:
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprint(w, answer)
		}
	})
}

// SSE serves the transport of 2024-11-05 to one client. endpoint is where that client is told to post.
func (s Behaviour) SSE(endpoint string) http.Handler {
	answers := make(chan string, 16)
	return http.HandlerFunc(func(w http.ResponseWriter, hr *http.Request) {
		if hr.Method == http.MethodPost {
			var r request
			if hr.URL.Path != "/messages" || json.NewDecoder(hr.Body).Decode(&r) != nil {
				w.WriteHeader(http.StatusMethodNotAllowed)
				return
			}
			if answer := s.answer(r); answer != "" {
				answers <- answer
			}
			w.WriteHeader(http.StatusAccepted)
			return
		}
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprintf(w, "event: endpoint\ndata: %s\n\nevent: ping\ndata: alive\n\n", endpoint)
		for http.NewResponseController(w).Flush() == nil {
			select {
			case answer := <-answers:
				fmt.Fprintf(w, "event: message\ndata: %s\n\n", answer)
			case <-hr.Context().Done():
				return
			}
		}
	})
}
