package known

import (
	"slices"
	"strconv"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// Gemini CLI only warns of a wrong type, and uses the value as it is. The schema has what it then stumbles over.
func geminiSchema() schema {
	return schema{
		shared: kinds{
			"type": anything, "trust": anything, "description": anything, "authProviderType": anything,
			"includeTools": aList.or(isFalsy),
			"excludeTools": kind{name: aList.name, outer: document.List, open: true}.or(func(node *document.Node) bool {
				return isFalsy(node) || node.Is(document.String)
			}),
			"timeout": geminiTimeout.orNull().or(func(node *document.Node) bool { return geminiTimeout.parses(node.Text) }),
		},
		stdio:  kinds{"env": geminiMap, "cwd": aString.orNull()},
		remote: kinds{"headers": geminiMap, "oauth": anything, "targetAudience": anything, "targetServiceAccount": anything},
	}
}

var (
	geminiTimeout = aNumber("a number of milliseconds above 0", func(n float64) bool { return n > 0 })
	geminiMap     = aMap.of(aMap.name, aString.or(isFalsy)).or(func(node *document.Node) bool { return !node.Is(document.Map) })
)

// isFalsy reports whether JavaScript takes the value for no value.
func isFalsy(node *document.Node) bool {
	return node == nil || node.Is(document.Null) || node.IsFalse() ||
		node.Is(document.Number) && node.Text == "0" || node.Is(document.String) && node.Text == ""
}

// extendGemini picks the transport: a URL wins over a command, and its key over the type.
func extendGemini(e *client.Entry) {
	switch word := e.Node.Get("type"); {
	case e.URL == "":
	case !isFalsy(e.Node.Get("httpUrl")):
		e.Transport, e.Explicit = client.HTTP, true
	case isFalsy(e.Node.Get("url")):
	case word.Scalar() == "sse":
		e.Transport, e.Explicit = client.SSE, true
	default:
		e.Transport, e.Explicit = client.HTTP, !isFalsy(word)
	}
	if denied := e.Node.Get("excludeTools"); denied.Is(document.String) {
		e.Filter.Deny = []string{denied.Text}
	}
}

func checkGemini(e *client.Entry) {
	refuseReserved(e, "__proto__")
	geminiSchema().check(e)
	refuseWebSocket(e)
	switch e.Transport {
	case "":
	case client.Stdio:
		checkGeminiCommand(e)
	default:
		ignoreUnlessMap(e, "headers")
		if e.Command != "" {
			e.Ignore("command", client.Problem{Message: `Gemini CLI ignores "command" beside a URL`, Remedy: "remove the one that you do not mean"})
		}
	}
}

func checkGeminiCommand(e *client.Entry) {
	ignoreUnlessMap(e, "env")
	if key := "authProviderType"; slices.Contains([]string{"google_credentials", "service_account_impersonation"}, e.Node.Get(key).Scalar()) {
		e.Refuse(key, strconv.Quote(key)+" needs a URL, and the entry has a command", "remove "+strconv.Quote(key))
	}
	i := slices.IndexFunc(e.Problems, func(p client.Problem) bool { return p.Stops() && p.Subject == "args" })
	if i < 0 {
		return
	}
	// Its process library takes such arguments for the options, in place of the real ones.
	e.Problems[i].Fault = client.Unread
	e.Problems[i].Message = `"args" is not a list, so Gemini CLI passes no arguments`
	if !isFalsy(e.Node.Get("args")) {
		e.Problems[i].Message += `, and ignores "env" and "cwd"`
		for _, key := range []string{"args", "env", "cwd"} {
			e.Withhold(key)
		}
	}
}

func ignoreUnlessMap(e *client.Entry, key string) {
	if node := e.Node.Get(key); node.Scalar() != "" || len(node.Elements()) > 0 {
		cause, remedy, edits := aMap.fault(e, key)
		e.Ignore(key, client.Problem{Message: cause + ", so Gemini CLI passes none of it on", Remedy: remedy, Edits: edits})
	}
}

// geminiLoses gives all servers for an entry that is null, on which their start breaks off.
func geminiLoses(e *client.Entry, _ string) client.Loss {
	if e.Node.Is(document.Null) {
		return client.LosesConfig
	}
	return client.LosesEntry
}
