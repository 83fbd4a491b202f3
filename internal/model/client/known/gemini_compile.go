package known

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/model/client"
)

// geminiNobody stands in an allow list that would be empty, and so allow all. It is excluded too.
const geminiNobody = "mcpvet-allows-no-server"

// geminiWholeName is the longest name of a server that is still whole in a tool's name which has lost its middle.
const geminiWholeName = 25

// compileGeminiLists writes the names twice. The settings keep servers from starting, and a user can void them with
// a list that shares no name, a flag or a variable. The rules then still keep the tools from the model.
func compileGeminiLists(c *client.Client, r *client.Roster) client.Lists {
	allowed, excluded := geminiNames(c, r)
	settings := map[string]any{"excluded": append([]string{}, slices.Sorted(maps.Keys(excluded))...)}
	rules := writtenByUs
	limits := []string{
		"It knows servers by name alone, so any command or URL runs under a name that it admits.",
		"A user can get a server started past settings.json, though an administrator's rule still hides its tools.",
		sharedFile("settings.json"),
	}
	if r.Closed {
		names := slices.Sorted(maps.Keys(allowed))
		settings = map[string]any{"allowed": names}
		if len(names) == 0 {
			settings = map[string]any{"allowed": []string{geminiNobody}, "excluded": []string{geminiNobody}}
		}
		rules += geminiRuleText("*", "deny", 100)
		for _, name := range names {
			// Without the second, --yolo would ask too, and so fail where nobody can answer.
			rules += geminiRuleText(name, "ask_user", 200) + geminiRuleText(name, "allow", 300) + "modes = [\"yolo\"]\n"
			if len(name) > geminiWholeName {
				limits = append(limits, fmt.Sprintf("It hides those tools of %s whose names it shortens. A name of up to %d characters mends that.", name, geminiWholeName))
			}
		}
		limits = append(limits, "The rules outrank a user's own rules and \"trust\": it asks before each call, unless it runs with --yolo.")
	} else {
		for _, name := range slices.Sorted(maps.Keys(excluded)) {
			rules += geminiRuleText(name, "deny", 100)
		}
	}
	return client.Lists{
		Files: []client.ListFile{
			{Folders: c.System, Name: "settings.json", Content: []byte(compact(map[string]any{"mcp": settings}) + "\n")},
			{Folders: c.System, Name: "policies/mcpvet.toml", Content: []byte(rules)},
		},
		Stops: func(k *client.Candidate) string {
			switch {
			case excluded[k.Name]:
				return "an entry that the policy refuses has the same name, and it tells them apart by nothing else; mend that one first"
			case r.Closed && !allowed[k.Name]:
				return "no rule can admit its name; use letters, digits, - and _, and no mcp_ at the start"
			}
			return ""
		},
		Limits: limits,
	}
}

// geminiNames admits no name that a refused entry has, unless that is another client's and this one's is permitted.
func geminiNames(c *client.Client, r *client.Roster) (allowed, excluded map[string]bool) {
	allowed, excluded = map[string]bool{}, map[string]bool{}
	inUse := map[string]bool{}
	for _, k := range r.Candidates {
		inUse[k.Name] = inUse[k.Name] || k.In(c)
	}
	for _, k := range r.Candidates {
		// A * would stand for every server, and settings have their variables filled in.
		if !k.Permitted && (k.In(c) || !inUse[k.Name]) && k.Name != "" && !strings.ContainsAny(k.Name, "*$") {
			excluded[k.Name] = true
		}
	}
	for _, k := range r.For(c) {
		if !excluded[k.Name] && k.Name != "" && geminiRulesReach(k.Name) {
			allowed[k.Name] = true
		}
	}
	return allowed, excluded
}

func geminiRuleText(server, decision string, priority int) string {
	return fmt.Sprintf("\n[[rule]]\nmcpName = %s\ntoolName = \"*\"\ndecision = %q\npriority = %d\n", tomlString(server), decision, priority)
}
