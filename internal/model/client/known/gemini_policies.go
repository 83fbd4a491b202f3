package known

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// geminiRule is one rule of Gemini CLI's policy engine. The highest priority that covers a tool decides.
type geminiRule struct {
	// server is "" or "*" for any. tool is a full name, "*", "mcp_*" or "mcp_SERVER_*".
	server, tool string
	priority     int
	denies       bool
	setting      string
}

// A policy file's priorities, 0 to 999, count from its tier. Settings make rules in the user's tier.
const (
	geminiUserTier  = 4000
	geminiAdminTier = 5000
)

// geminiPolicies reads the rules that hold in an ordinary session. A project's policies are never loaded.
func geminiPolicies(site *client.Site, c *client.Client) []geminiRule {
	var rules []geminiRule
	for _, file := range site.Settings(c, "~/.gemini/policies/*.toml", "<system>/policies/*.toml") {
		written, tier := file.Root.Get("rule").Elements(), geminiUserTier
		if file.Managed {
			tier = geminiAdminTier
		}
		// One invalid rule voids its file.
		if slices.ContainsFunc(written, isInvalidGeminiRule) {
			continue
		}
		for _, rule := range written {
			rules = append(rules, readGeminiRule(rule, tier, "the rule on line "+strconv.Itoa(rule.Pos.Line)+" of "+file.Shown)...)
		}
	}
	return rules
}

func isInvalidGeminiRule(rule *document.Node) bool {
	priority, err := strconv.Atoi(rule.Get("priority").Scalar())
	decides := slices.Contains([]string{"allow", "deny", "ask_user"}, rule.Get("decision").Scalar())
	return err != nil || priority < 0 || priority > 999 || !decides || rule.Get("toolName") == nil
}

func readGeminiRule(node *document.Node, tier int, setting string) []geminiRule {
	priority, _ := strconv.Atoi(node.Get("priority").Scalar())
	rule := geminiRule{server: node.Get("mcpName").Scalar(), priority: tier + priority, denies: node.Get("decision").Scalar() == "deny", setting: setting}
	modes := node.Get("modes").Strings()
	inOtherSessions := len(modes) > 0 && !slices.Contains(modes, "default") || node.Get("interactive").IsFalse() || node.Get("subagent") != nil
	narrow := slices.ContainsFunc([]string{"argsPattern", "commandPrefix", "commandRegex", "toolAnnotations"}, func(key string) bool { return node.Get(key) != nil })
	// To deny some calls hides no tool.
	if inOtherSessions || narrow && rule.denies {
		return nil
	}
	tools := node.Get("toolName").Strings()
	if node.Get("toolName").Is(document.String) {
		tools = []string{node.Get("toolName").Text}
	}
	var rules []geminiRule
	for _, rule.tool = range tools {
		if rule.server != "" && rule.tool != "*" {
			rule.tool = "mcp_" + rule.server + "_" + rule.tool
		}
		rules = append(rules, rule)
	}
	return rules
}

// geminiSettingRules gives the rules that Gemini CLI makes of its settings.
func geminiSettingRules(e *client.Entry, files []client.Settings) []geminiRule {
	var rules []geminiRule
	if e.Node.Get("trust").IsTrue() {
		rules = append(rules, geminiRule{tool: "*", priority: geminiUserTier + 200})
	}
	for _, file := range files {
		add := func(key string, tools []string, priority int, denies bool) {
			for _, tool := range tools {
				rules = append(rules, geminiRule{tool: tool, priority: geminiUserTier + priority, denies: denies, setting: key + " in " + cmp.Or(file.Shown, "this file")})
			}
		}
		tools := file.Root.Get("tools")
		add("tools.exclude", tools.Get("exclude").Strings(), 400, true)
		add("tools.confirmationRequired", tools.Get("confirmationRequired").Strings(), 350, false)
		add("tools.allowed", tools.Get("allowed").Strings(), 300, false)
		add("tools.core", tools.Get("core").Strings(), 250, false)
		if tools.Get("core").Is(document.List) {
			add("tools.core", []string{"*"}, 240, true)
		}
		if slices.Contains(file.Root.Get("mcp", "allowed").Strings(), e.Name) {
			add("mcp.allowed", []string{"*"}, 100, false)
		}
	}
	return rules
}

func applyGeminiToolRules(e *client.Entry, files []client.Settings, policies []geminiRule) {
	// An item of includeTools may go on with the tool's arguments in brackets.
	e.Filter.Admits = func(item, tool string) bool { return item == tool || strings.HasPrefix(item, tool+"(") }
	prefix := "mcp_" + e.Name + "_"
	rules := slices.Concat(policies, geminiSettingRules(e, files))
	// Of equal priorities the first counts, and so must be added last.
	slices.SortStableFunc(rules, func(a, b geminiRule) int { return cmp.Compare(b.priority, a.priority) })
	for _, rule := range slices.Backward(rules) {
		added := client.ToolRule{Hides: rule.denies, Setting: rule.setting, Managed: rule.priority >= geminiAdminTier}
		switch {
		case rule.server != "" && rule.server != "*" && rule.server != e.Name:
		case rule.server == e.Name && rule.server != "*" && rule.tool == "*" && !geminiRulesReach(e.Name):
		case rule.tool == "*" || rule.tool == "mcp_*" || rule.tool == prefix+"*":
			e.Filter.Add(added)
		case strings.HasPrefix(rule.tool, GeminiToolName(e.Name, "")):
			added.Covers = func(tool string) bool { return GeminiToolName(e.Name, tool) == rule.tool }
			e.Filter.Add(added)
		}
	}
	// No rule brings back a tool that tools.exclude names, in full or without its server.
	for _, file := range files {
		excluded := slices.DeleteFunc(slices.Clone(file.Root.Get("tools", "exclude").Strings()), func(name string) bool {
			return strings.HasPrefix(name, "mcp_") && !strings.HasPrefix(name, GeminiToolName(e.Name, ""))
		})
		if len(excluded) == 0 {
			continue
		}
		e.Filter.Add(client.ToolRule{Hides: true, Setting: "tools.exclude in " + cmp.Or(file.Shown, "this file"), Covers: func(tool string) bool {
			return slices.Contains(excluded, GeminiToolName(e.Name, tool)) || slices.Contains(excluded, plainName(tool, ".:"))
		}})
	}
}

// geminiRulesReach reports whether a rule for all of a server's tools finds them: it looks for the name as it is written.
func geminiRulesReach(server string) bool {
	return plainName(server, ".:") == server && !strings.HasPrefix(server+"_", "mcp_")
}
