package guard

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

const (
	methodInitialize  = "initialize"
	methodDiscover    = "server/discover"
	methodList        = "tools/list"
	methodCall        = "tools/call"
	methodListen      = "subscriptions/listen"
	methodCancelled   = "notifications/cancelled"
	methodListChanged = "notifications/tools/list_changed"

	// metaPrefix leads the keys of _meta that stand in for the handshake from 2026-07-28 on.
	metaPrefix = "io.modelcontextprotocol/"
)

// Our error codes lie outside the range that JSON-RPC and MCP keep.
const (
	codeNotStarted = -31000
	codeWithheld   = -31001
	codeNotPassed  = -31002
	codeUnanswered = -31003
	codeLogin      = -31004
)

// codeNoMethod is JSON-RPC's own, for a method that the server does not know.
const codeNoMethod = -32601

// A message is what the relay needs of a request, notification or answer. Its byte slices are JSON.
type message struct {
	raw                       []byte
	id, params, result, fault []byte
	method                    string
	// ambiguous is set where its receiver might read something else in it than we do.
	ambiguous bool
}

func readMessage(raw []byte, o object) message {
	method := o.get("method")
	return message{
		raw: raw, id: o.get("id"), params: o.get("params"), result: o.get("result"), fault: o.get("error"), method: textOf(method),
		ambiguous: isSet(method) && !isString(method) || slices.ContainsFunc([]string{"id", "method", "params", "result"}, o.isAmbiguous),
	}
}

func (m message) isRequest() bool { return m.method != "" && isSet(m.id) }

// isCall also holds for the spellings that a careless server would take for one.
func (m message) isCall() bool { return strings.EqualFold(strings.TrimSpace(m.method), methodCall) }

// keyOf tells ids apart as they are written, but for a string's escapes. No number is rounded.
func keyOf(id []byte) string {
	if isString(id) {
		return `"` + textOf(id)
	}
	return string(id)
}

// A line is what came in one piece: a message, a batch, or other text.
type line struct {
	data []byte
	// start is where the JSON begins, after any byte order mark or banner.
	start    int
	batch    bool
	messages []message
}

func readLine(data []byte) line {
	l := line{data: data, start: len(data) - len(bytes.TrimPrefix(data, []byte("\ufeff")))}
	items, isBatch := split(data[l.start:], '[')
	if isBatch {
		l.batch = true
		for _, item := range items {
			m := readMessage(item.value, objectOf(item.value))
			m.ambiguous = m.ambiguous || item.value[0] == '[' && mayHoldObject(item.value)
			l.messages = append(l.messages, m)
		}
		return l
	}
	l.start = bytes.IndexByte(data, '{')
	if l.start < 0 {
		return l
	}
	raw := bytes.TrimRight(data[l.start:], " \t\r\n")
	members, whole := split(raw, '{')
	if whole || mayHoldObject(raw) {
		m := readMessage(raw, members)
		m.ambiguous = m.ambiguous || !whole
		l.messages = []message{m}
	}
	return l
}

// mayHoldObject reports whether a looser parser could find a message in a text, or the start of one that spans lines.
func mayHoldObject(text []byte) bool {
	for found := true; found; {
		_, text, found = bytes.Cut(text, []byte("{"))
		text = bytes.TrimLeft(text, " \t\r\n\x00")
		if found && (len(text) == 0 || text[0] == '"') {
			return true
		}
	}
	return false
}

// with gives the line with each message replaced by what change makes of it, where nil takes it out.
// If that changes none, it is the very bytes that came. If none is left, it is nil.
func (l line) with(change func(i int, m message) []byte) []byte {
	var kept [][]byte
	changed := false
	for i, m := range l.messages {
		raw := change(i, m)
		changed = changed || !bytes.Equal(raw, m.raw)
		if raw != nil {
			kept = append(kept, raw)
		}
	}
	if !changed {
		return l.data
	}
	if kept == nil {
		return nil
	}
	return slices.Concat(l.data[:l.start], l.join(kept), l.data[len(bytes.TrimRight(l.data, "\r\n")):])
}

func (l line) isAnswer() bool {
	return len(l.messages) > 0 && !slices.ContainsFunc(l.messages, func(m message) bool { return m.method != "" })
}

// join puts messages in the line's form.
func (l line) join(messages [][]byte) []byte {
	if l.batch {
		return listOf(messages)
	}
	return messages[0]
}

// asOneLine takes out the carriage returns at which Python's and Node's line readers would find further messages.
func (l line) asOneLine(data []byte) []byte {
	body := bytes.TrimRight(data, "\r\n")
	if len(l.messages) == 0 || bytes.IndexByte(body, '\r') < 0 {
		return data
	}
	return append(bytes.ReplaceAll(body, []byte("\r"), []byte(" ")), data[len(body):]...)
}

func failure(id []byte, code int, reason string) []byte {
	return fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%s}}`, id, code, encode("mcpvet: "+reason))
}

func withLineBreak(message []byte) []byte { return append(message, '\n') }
