package guard

import (
	"bytes"
	"encoding/base64"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/net/http/httpguts"

	"github.com/mcpvet/mcpvet/internal/model/runlog"
	"github.com/mcpvet/mcpvet/internal/start/wire"
)

const (
	mirrorKey = "x-mcp-header"
	// mismatchCode is a server's for headers that disagree with the message, which it then does not run.
	mismatchCode = "-32020"
	mostMirrored = 10000
	// deepestMirror is how far below a tool's arguments one is looked for.
	deepestMirror = 32
)

// A mirror is an argument that a header repeats, from 2026-07-28 on.
type mirror struct {
	header string
	path   []string
}

// mirrors are those of each tool that has been listed.
type mirrors struct {
	mu     sync.Mutex
	byTool map[string][]mirror
}

func (ms *mirrors) of(tool string) (found []mirror, known bool) {
	ms.mu.Lock()
	defer ms.mu.Unlock()
	found, known = ms.byTool[tool]
	return found, known
}

// set reports whether the tool is new to us.
func (ms *mirrors) set(tool string, found []mirror) bool {
	ms.mu.Lock()
	defer ms.mu.Unlock()
	if ms.byTool == nil || len(ms.byTool) >= mostMirrored {
		ms.byTool = map[string][]mirror{}
	}
	_, known := ms.byTool[tool]
	ms.byTool[tool] = found
	return !known
}

func (ms *mirrors) forget() {
	ms.mu.Lock()
	defer ms.mu.Unlock()
	ms.byTool = nil
}

// learnMirrors reads a list of tools, and takes out those that ask for faulty headers, as the protocol has an HTTP client do.
func (b *bridge) learnMirrors(result []byte) []byte {
	return replace(result, "tools", func(list []byte) []byte {
		items, _ := split(list, '[')
		var kept [][]byte
		for _, item := range items {
			name := nameOf(item.value)
			found, valid := mirrorsIn(objectOf(item.value).get("inputSchema"), nil, nil)
			isNew := b.mirrors.set(name, found)
			if valid {
				kept = append(kept, item.value)
			} else if isNew {
				tool := b.witness.name(name)
				b.witness.tell(runlog.Record{Event: runlog.Dropped, Tool: tool, Detail: "the tool " + tool + " is left out, as its " + mirrorKey + " is not valid"})
			}
		}
		if len(kept) == len(items) {
			return list
		}
		return listOf(kept)
	})
}

// mirrorsIn adds those of a schema's properties to found.
func mirrorsIn(schema []byte, path []string, found []mirror) (all []mirror, valid bool) {
	if len(path) >= deepestMirror || !bytes.Contains(schema, []byte(mirrorKey)) {
		return found, true
	}
	for _, property := range objectOf(schema).object("properties") {
		here, keywords := append(slices.Clip(path), property.name), objectOf(property.value)
		if asked := keywords.get(mirrorKey); asked != nil {
			header := textOf(asked)
			isTaken := slices.ContainsFunc(found, func(m mirror) bool { return strings.EqualFold(m.header, header) })
			if isTaken || !httpguts.ValidHeaderFieldName(header) || !slices.Contains([]string{"string", "integer", "boolean"}, textOf(keywords.get("type"))) {
				return nil, false
			}
			found = append(found, mirror{header, here})
		}
		found, valid = mirrorsIn(property.value, here, found)
		if !valid {
			return nil, false
		}
	}
	return found, true
}

// postMirrored lists the tools first where a call's headers depend on one that is not known, or has changed.
func (b *bridge) postMirrored(over *link, e *errand) error {
	if e.revision == "" || e.method() != methodCall {
		return b.post(over, e)
	}
	tool := nameOf(e.messages[0].params)
	if _, known := b.mirrors.of(tool); !known {
		b.mirrors.set(tool, nil)
		b.listForMirrors(e)
	}
	err := b.post(over, e)
	if mayHaveRun(err) || codeIn(err) != mismatchCode {
		return err
	}
	b.doubt()
	b.listForMirrors(e)
	if b.refuseChanged(e) {
		return nil
	}
	return b.post(over, e)
}

// listForMirrors needs no result, as settle reads each page. Without a list, the server says whether the call will do.
func (b *bridge) listForMirrors(e *errand) { _ = b.relay.listTools(e.ctx, e.line, func([]byte) {}) }

// headerFor gives nil before 2026-07-28.
func (b *bridge) headerFor(over *link, e *errand) http.Header {
	revision, m := e.revision, e.messages[0]
	if revision == "" && over == b.plain && e.answered == nil {
		b.mu.Lock()
		revision = b.revision
		b.mu.Unlock()
	}
	if revision == "" || m.method == "" {
		return nil
	}
	header, params := wire.ModernHeader(headerText(revision), headerText(m.method)), objectOf(m.params)
	named := ""
	switch {
	case m.method == methodCall || m.method == "prompts/get":
		named = "name"
	case m.method == "resources/read":
		named = "uri"
	case strings.HasPrefix(m.method, "tasks/"):
		named = "taskId"
	}
	if name := params.get(named); named != "" && isString(name) {
		header.Set("Mcp-Name", headerText(textOf(name)))
	}
	if m.method != methodCall {
		return header
	}
	found, _ := b.mirrors.of(textOf(params.get("name")))
	for _, mirror := range found {
		value := params.get("arguments")
		for _, key := range mirror.path {
			value = objectOf(value).get(key)
		}
		if text, isPlain := plainText(value); isPlain {
			header.Set("Mcp-Param-"+mirror.header, headerText(text))
		}
	}
	return header
}

// plainText is a string's content, or a number or a boolean as it is written. 2.0 and 2e0 become 2.
func plainText(value []byte) (text string, isPlain bool) {
	switch {
	case isString(value):
		return textOf(value), true
	case !isSet(value) || value[0] == '{' || value[0] == '[':
		return "", false
	}
	if n, err := strconv.ParseFloat(string(value), 64); err == nil && n == math.Trunc(n) && math.Abs(n) < 1<<53 {
		return strconv.FormatInt(int64(n), 10), true
	}
	return string(value), true
}

// headerText wraps in Base64 what a header would not carry as it is.
func headerText(text string) string {
	const lead, end = "=?base64?", "?="
	looksWrapped := strings.HasPrefix(text, lead) && strings.HasSuffix(text, end)
	if looksWrapped || strings.Trim(text, " ") != text || strings.ContainsFunc(text, func(c rune) bool { return c < ' ' || c > '~' }) {
		return lead + base64.StdEncoding.EncodeToString([]byte(text)) + end
	}
	return text
}
