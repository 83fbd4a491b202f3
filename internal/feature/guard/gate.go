package guard

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/mcpvet/mcpvet/internal/feature/lock"
	"github.com/mcpvet/mcpvet/internal/model/tooldef"
)

// A gate decides which tools the client sees and calls: those that the filter names and the lock approves.
type gate struct {
	// only is nil where there is no filter, and lock where there is no lock.
	only    []string
	lock    *approvals
	witness *witness
	// hosted is set before a bridge, which answers a call to its own notice.
	hosted bool

	mu sync.Mutex
	// seen holds the tools since the list last began or changed.
	seen sightings
	// noticed is set once the present list holds our notice.
	noticed bool
	// listed is set once the client has a list, and stale when the lock has changed since.
	listed, stale bool
}

// sightings say, for each name that the lock knows, whether every definition of it was approved.
type sightings map[string]bool

func (s sightings) note(name string, approved bool) { s[name] = approved && !s.condemn(name) }

func (s sightings) condemn(name string) bool {
	approved, seen := s[name]
	return seen && !approved
}

// enter locks the gate, and takes in any change to the lock.
func (g *gate) enter() (leave func()) {
	g.mu.Lock()
	if g.lock != nil && g.lock.refresh() {
		g.seen, g.stale = sightings{}, g.listed
	}
	return g.mu.Unlock
}

func (g *gate) listIsStale() (stale bool) {
	defer g.enter()()
	stale, g.stale = g.stale, false
	return stale
}

func (g *gate) forget() {
	defer g.enter()()
	g.seen = sightings{}
}

func (g *gate) learn(found sightings) {
	defer g.enter()()
	for name, approved := range found {
		g.seen.note(name, approved)
	}
}

func (g *gate) lets(name string) bool { return g.only == nil || slices.Contains(g.only, name) }

// againstCall says why a call may not pass, or gives "". Without a list, that is not always known.
func (g *gate) againstCall(params object, list *fetched) (reason string, known bool) {
	defer g.enter()()
	name := textOf(params.get("name"))
	approved, seen := g.seen[name]
	if !seen && list != nil && list.err == nil {
		approved, seen = list.sightings[name]
	}
	switch {
	case params.isAmbiguous("name") || name == "":
		return "the call does not name exactly one tool", true
	case g.lock != nil && name == noticeTool && !g.lock.Knows(name):
		return g.lock.notice(nil), true
	case g.hosted && name == loginTool:
		return "", true
	case !g.lets(name):
		return "this tool is not among those that the user has chosen for " + g.witness.server + " with --tools", true
	case g.lock == nil, approved:
		return "", true
	case seen || !g.lock.Knows(name):
		return "this tool is withheld, because " + g.lock.why(name) + ". " + g.lock.remedyForModel(), true
	case list == nil:
		return "", false
	case list.err != nil:
		return fmt.Sprintf("this tool cannot be compared with the lock, since the server does not list its tools: %v", list.err), true
	}
	return "the server no longer lists this tool", true
}

// look notes the tools of one page of a list that the client does not get.
func (g *gate) look(result []byte, into sightings) {
	defer g.enter()()
	g.sight(result, into)
}

func (g *gate) sight(result []byte, into sightings) {
	for _, member := range objectOf(result) {
		if !strings.EqualFold(member.name, "tools") {
			continue
		}
		items, _ := split(member.value, '[')
		for _, item := range items {
			name := nameOf(item.value)
			if !g.lets(name) {
				continue
			}
			tool := tooldef.Tool{Name: name, Raw: item.value}
			approved := g.lock.Tool(tool)
			if g.lock.Knows(name) {
				into.note(name, approved)
			}
			if !approved {
				g.lock.report(name, fmt.Sprintf("the tool %s is withheld, because %s", g.witness.name(name), g.lock.whyNot(tool)))
			}
		}
	}
}

func nameOf(definition []byte) string { return textOf(objectOf(definition).get("name")) }

// filter takes out of a result what the client may not see. asked is the zero request where nobody asked for it.
func (g *gate) filter(result []byte, asked request) []byte {
	defer g.enter()()
	if asked.method == methodList && !asked.continues {
		g.seen, g.noticed, g.listed, g.stale = sightings{}, false, true, false
	}
	page := sightings{}
	if g.lock != nil {
		g.sight(result, page)
	}
	for name, approved := range page {
		// What nobody asked for can speak against a tool, but not for it.
		if !approved || asked.method == methodList {
			g.seen.note(name, approved)
		}
	}
	filtered := replace(result, "tools", func(list []byte) []byte { return g.filterTools(list, page, asked) })
	if g.lock == nil {
		return filtered
	}
	filtered = replace(filtered, "instructions", g.filterInstructions)
	if bytes.Equal(filtered, result) {
		return result
	}
	// A client must not keep it beyond an approval.
	return replace(filtered, "ttlMs", func([]byte) []byte { return []byte("0") })
}

func (g *gate) filterTools(list []byte, page sightings, asked request) []byte {
	items, isList := split(list, '[')
	if !isList && isSet(list) {
		return listOf(nil)
	}
	var kept [][]byte
	var withheld []string
	for _, item := range items {
		name := nameOf(item.value)
		switch {
		case !g.lets(name):
		case g.lock != nil && (!page[name] || g.seen.condemn(name)):
			withheld = append(withheld, name)
		case !objectOf(item.value).isAmbiguous("name"):
			kept = append(kept, item.value)
		}
	}
	if len(kept) == len(items) {
		return list
	}
	if withheld != nil && (!g.noticed || asked.method != methodList) && !g.lock.Knows(noticeTool) {
		g.noticed = true
		kept = append(kept, g.lock.noticeDefinition(withheld))
	}
	return listOf(kept)
}

func (g *gate) filterInstructions(value []byte) []byte {
	if !isSet(value) || isString(value) && g.lock.Instructions(textOf(value)) {
		return value
	}
	what := "the server's instructions are withheld, because they are not those that " + g.lock.approver() + " approved"
	g.lock.report("", what)
	return encode("mcpvet: " + what + ". " + g.lock.remedyForModel())
}

// newGate gives nil where there is nothing to decide. A lock that cannot be used is an error.
func newGate(o Options, server lock.Running, w *witness) (*gate, error) {
	server.Unlocked = !o.Locked
	approved, err := openApprovals(o.Machine, server, w)
	if err != nil || approved == nil && o.Tools == nil {
		return nil, err
	}
	return &gate{only: o.Tools, lock: approved, witness: w, hosted: o.URL != "", seen: sightings{}}, nil
}
