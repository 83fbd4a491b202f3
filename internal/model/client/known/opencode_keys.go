package known

import (
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

func opencodeSchema() schema {
	return schema{
		shared: kinds{"type": anything, "enabled": aSwitch, "disabled": anything, "timeout": aCount},
		stdio:  kinds{"command": aList, "environment": aMap, "cwd": aString},
		remote: kinds{"url": aString, "headers": aMap, "oauth": opencodeOAuth(kinds{
			"clientId": aString, "clientSecret": aString, "scope": aString, "callbackPort": aPort, "redirectUri": aString,
		})},
	}
}

// opencodeNextSchema is the form of opencode 2, which it converts where an entry fits it.
func opencodeNextSchema() schema {
	return schema{
		shared: kinds{
			"type": anything, "enabled": aSwitch, "disabled": aSwitch, "codemode": aSwitch,
			"timeout": aMapWith(kinds{"startup": aCount, "catalog": aCount, "execution": aCount}),
		},
		stdio: opencodeSchema().stdio,
		remote: kinds{"url": aString, "headers": aMap, "oauth": opencodeOAuth(kinds{
			"client_id": aString, "client_secret": aString, "scope": aString, "callback_port": aPort, "redirect_uri": aString,
		})},
	}
}

func opencodeOAuth(fields kinds) kind {
	return kind{name: "a map or false", outer: document.Map, fields: fields, also: (*document.Node).IsFalse}
}

// extendOpencode admits an entry that is only a switch for another file's.
func extendOpencode(e *client.Entry) {
	e.Partial = e.Node.Get("enabled").Is(document.Bool)
	e.SwitchOnly = e.Partial
}

func isInNextSection(e *client.Entry) bool { return len(e.Route) == 3 && e.Route[1] == "servers" }

// isInNextForm reports whether opencode reads the entry by opencodeNextSchema().
func isInNextForm(e *client.Entry) bool {
	has := func(key string) bool { return e.Node.Get(key) != nil }
	if isInNextSection(e) {
		return has("disabled") || !e.Node.Get("enabled").Is(document.Bool)
	}
	hasNextOAuth := slices.ContainsFunc([]string{"client_id", "client_secret", "callback_port", "redirect_uri"}, func(key string) bool {
		return e.Node.Get("oauth", key) != nil
	})
	isMeant := has("disabled") || has("codemode") || e.Node.Get("timeout").Is(document.Map) || hasNextOAuth
	return isMeant && opencodeNextSchema().kindsFor(e).fit(e)
}

func checkOpencode(e *client.Entry) {
	isNext := isInNextForm(e)
	if isNext {
		opencodeNextSchema().check(e)
	} else {
		opencodeSchema().check(e)
	}
	refuseReserved(e, "__proto__")
	refuseWebSocket(e)
	checkOpencodeSwitch(e, isNext)
}

// checkOpencodeSwitch finds a "disabled" that does nothing: it belongs to the next form, and gives way to "enabled".
func checkOpencodeSwitch(e *client.Entry, isNext bool) {
	enabled := e.Node.Get("enabled")
	if e.Transport == "" || !e.Node.Get("disabled").IsTrue() || enabled.IsFalse() || isNext && enabled == nil {
		return
	}
	e.Off, e.Step = "", ""
	e.Report("disabled", client.Problem{
		Fault: client.DeadSwitch, Remedy: "write " + e.Pair("enabled", false),
		Message: `opencode ignores "disabled": true beside "enabled" or a plain "timeout", so the server still loads`,
		Edits:   []document.Edit{document.Set(e.Route.To("enabled"), document.NewBool(false)), document.Delete(e.Route.To("disabled"))},
	})
}

// opencodeLoses gives only the entry where the parser drops it, takes it for a mere switch, or is content with it.
func opencodeLoses(e *client.Entry, key string) client.Loss {
	word, command := e.Node.Get("type").Scalar(), e.Node.Get("command")
	isParsed := word == "local" && command.Is(document.List) && !opencodeSchema().stdio.stopAt(e, "command") ||
		word == "remote" && e.Node.Get("url").Is(document.String)
	if isInNextSection(e) || e.Node.Get("enabled").Is(document.Bool) || isParsed && (key == "" || key == "url") {
		return client.LosesEntry
	}
	return client.LosesConfig
}
