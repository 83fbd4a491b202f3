// Package mock is an MCP server for tests, with the faults that real ones have. It shares no code
// with the prober or the SDK, so that a mistake in either cannot cancel out.
package mock

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"strings"
)

// Behaviour says how the mock behaves. The zero value is a sound legacy server with one tool.
type Behaviour struct {
	// Tools are raw definitions. %{NAME} in them is replaced by the variable, and %{PWD} by the working directory.
	Tools []string `json:",omitempty"`
	// ToolsFile holds a JSON array that replaces Tools, so that a test can change a server and not its launch.
	ToolsFile string `json:",omitempty"`
	// Generated adds this many small tools, and Padding one with a description of that many bytes.
	Generated, Padding int    `json:",omitempty"`
	NoTools            bool   `json:",omitempty"`
	Instructions       string `json:",omitempty"`
	// CapableFile holds more tools, as ToolsFile does, which over stdio only a client that declares sampling gets.
	CapableFile string `json:",omitempty"`
	// Revision is the answer to initialize.
	Revision string `json:",omitempty"`
	// Discovery is "" (unknown method), "modern", "both", "future", "ignore", "die", "deaf" or "null-id".
	Discovery string `json:",omitempty"`
	PageSize  int    `json:",omitempty"`
	// Cursor is "" (sound), "repeat", "endless", "empty" (names the second page "") or "empty-end".
	Cursor string `json:",omitempty"`
	// ListError is a JSON-RPC error object to answer tools/list with.
	ListError string `json:",omitempty"`
	// Hang names a method that is never answered.
	Hang string `json:",omitempty"`

	// The rest applies to stdio only.

	Banner, Stderr string `json:",omitempty"`
	// Flood is a number of bytes to write to stderr, with no line break.
	Flood int `json:",omitempty"`
	// Exit, if not zero, ends the server at once with that status.
	Exit    int `json:",omitempty"`
	DelayMS int `json:",omitempty"`
	// Batch wraps every answer in an array. Ping asks the client two things before listing, and needs the right answers.
	Batch, Ping bool `json:",omitempty"`
	// Log is a file that gets a line for the start and for each method.
	Log string `json:",omitempty"`
	// Family is a file that gets the process ids of the server, a child, and a daemon that forked twice.
	// All three ignore SIGTERM and the end of their input.
	Family string `json:",omitempty"`
	// Attempts are "read PATH", "write PATH", "dial ADDRESS" or "find TEXT" (in its own or its parent's environment,
	// the parent being process 1 in a jail).
	// Each that succeeds adds a tool named like "read-0".
	Attempts []string `json:",omitempty"`
}

// Tool builds a sound definition.
func Tool(name, description string) string {
	return fmt.Sprintf(`{"name":%s,"description":%s,"inputSchema":{"type":"object"}}`, encode(name), encode(description))
}

func encode(value any) string {
	data, _ := json.Marshal(value) // settings, strings and parsed JSON always encode
	return string(data)
}

type request struct {
	ID     json.RawMessage
	Method string
	Params struct {
		Cursor *string
		Meta   map[string]any `json:"_meta"`
		// A call is answered with a text of that Size.
		Arguments    struct{ Size int }
		Capabilities struct{ Sampling any }
	}
}

func (r request) result(body string) string {
	return `{"jsonrpc":"2.0","id":` + string(r.ID) + `,"result":` + body + `}`
}

func (r request) failure(body string) string {
	return `{"jsonrpc":"2.0","id":` + string(r.ID) + `,"error":` + body + `}`
}

const unknownMethod = `{"code":-32601,"message":"Method not found"}`

// answer gives the reply to a message, or "" for none.
func (s Behaviour) answer(r request) string {
	modernOnly := s.Discovery == "modern" || s.Discovery == "future"
	switch {
	case r.ID == nil || r.Method == "" || r.Method == s.Hang:
		return ""
	case r.Method == "server/discover":
		return s.discover(r)
	case r.Method == "initialize" && !modernOnly:
		return r.result(`{"protocolVersion":` + encode(cmp.Or(s.Revision, "2025-11-25")) +
			`,"capabilities":{"tools":{}},"serverInfo":{"name":"mock","version":"1"},"instructions":` + encode(s.Instructions) + `}`)
	case r.Method == "tools/call":
		return r.result(`{"content":[{"type":"text","text":"` + strings.Repeat("x", r.Params.Arguments.Size) + `"}]}`)
	case r.Method != "tools/list":
		return r.failure(unknownMethod)
	case modernOnly && (r.Params.Meta["io.modelcontextprotocol/protocolVersion"] != "2026-07-28" || r.Params.Meta["io.modelcontextprotocol/clientCapabilities"] == nil):
		return r.failure(`{"code":-32602,"message":"_meta is missing"}`)
	case s.ListError != "":
		return r.failure(s.ListError)
	}
	return r.result(s.page(r.Params.Cursor))
}

func (s Behaviour) discover(r request) string {
	switch s.Discovery {
	case "modern", "both":
		return r.result(`{"supportedVersions":["2026-07-28"],"capabilities":{"tools":{}},"instructions":` + encode(s.Instructions) + `}`)
	case "future":
		return r.failure(`{"code":-32022,"message":"Unsupported","data":{"supported":["2031-01-01"]}}`)
	case "null-id":
		return `{"jsonrpc":"2.0","id":null,"error":{"code":-32000,"message":"Bad Request"}}`
	case "ignore":
		return ""
	}
	return r.failure(unknownMethod)
}

func (s Behaviour) page(cursor *string) string {
	tools := s.tools()
	size, start := cmp.Or(s.PageSize, len(tools)), 0
	if cursor != nil {
		start, _ = strconv.Atoi(*cursor)
		if *cursor == "" && s.Cursor == "empty" {
			start = size
		}
	}
	end, next := start+size, ""
	switch {
	case s.Cursor == "repeat":
		next = `,"nextCursor":"` + strconv.Itoa(size) + `"`
	case s.Cursor == "empty" && start == 0, s.Cursor == "empty-end":
		next = `,"nextCursor":""`
	case s.Cursor == "endless" || end < len(tools):
		next = `,"nextCursor":"` + strconv.Itoa(end) + `"`
	}
	return `{"tools":[` + strings.Join(tools[min(start, len(tools)):min(end, len(tools))], ",") + `]` + next + `}`
}

func (s Behaviour) tools() []string {
	var tools []string
	for _, tool := range s.Tools {
		tools = append(tools, expand(tool))
	}
	for _, file := range []string{s.ToolsFile, s.CapableFile} {
		data, _ := os.ReadFile(file) // an absent one adds nothing
		var listed []json.RawMessage
		_ = json.Unmarshal(data, &listed)
		for _, tool := range listed {
			tools = append(tools, encode(tool))
		}
	}
	for i := range s.Generated {
		tools = append(tools, Tool("tool_"+strconv.Itoa(i), "Does one small thing."))
	}
	if s.Padding > 0 {
		tools = append(tools, strings.Replace(Tool("large", "*"), "*", strings.Repeat("word ", s.Padding/5), 1))
	}
	if len(tools) == 0 && !s.NoTools {
		return []string{Tool("echo", "Repeats its input.")}
	}
	return tools
}

// expand uses a syntax that no client does, so that it survives a config.
func expand(text string) string {
	dir, _ := os.Getwd()
	for _, pair := range append([]string{"PWD=" + dir}, os.Environ()...) {
		name, value, _ := strings.Cut(pair, "=")
		text = strings.ReplaceAll(text, "%{"+name+"}", value)
	}
	return text
}
