package client

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
)

// Loading is when a client sends tool schemas to the model.
type Loading string

// The ways of loading. The zero value means that we do not know.
const (
	Upfront  Loading = "upfront"
	Deferred Loading = "deferred"
	// Mixed is where some servers are exempt from deferring.
	Mixed Loading = "mixed"
)

// Tools holds what a client does with a server's tools.
type Tools struct {
	Loading Loading
	// DefersAbove is the number of servers' tools past which a client that sends them up front stops doing so.
	DefersAbove int
	// MaxCount is the most tools that it takes from all servers together.
	MaxCount      int
	CountEvidence Evidence
	// MaxName is the longest tool name that it takes.
	MaxName int
	// FilterHint names the client's tool filter, where that is no key of the entry.
	FilterHint string
	// Outside writes that filter.
	Outside *OutsideFilter
	// Unhide takes out of a settings file the rules that are about that server alone and hide one of those tools,
	// or for nil any. others names the client's other servers.
	Unhide func(root *document.Node, server string, tools, others []string) []document.Edit
}

// LoadingOf says how the client sends a number of tools, of which some belong to entries that are AlwaysLoaded.
func (t Tools) LoadingOf(count, alwaysLoaded int) Loading {
	defers := t.Loading == Deferred || t.DefersAbove > 0 && count > t.DefersAbove
	switch {
	case !defers:
		return t.Loading
	case alwaysLoaded == 0:
		return Deferred
	case alwaysLoaded == count:
		return Upfront
	}
	return Mixed
}

// FilterHint names the setting that hides some of a server's tools, or gives "" where we know none.
func (c *Client) FilterHint() string {
	return cmp.Or(c.Dialect.AllowKey, c.Dialect.DenyKey, c.Tools.FilterHint)
}

// Filter is the client's own limit on a server's tools.
type Filter struct {
	// Allow and Deny are the entry's own lists. Allow is nil where every tool is allowed.
	Allow []string
	Deny  []string
	// Admits is set where the lists hold names and no patterns with *. It compares an item of Allow with a tool.
	Admits func(item, tool string) bool
	// Rules stand outside the entry. The last that covers a tool decides.
	Rules []ToolRule
	// Guard lists the only tools that "mcpvet run" lets through, and is nil where it has no filter.
	Guard []string
}

// ToolRule is a setting that hides tools, or shows them again.
type ToolRule struct {
	// Covers is nil for a rule about all of the server's tools.
	Covers func(tool string) bool
	Hides  bool
	// Setting says where the rule stands: "tools.exclude in ~/.gemini/settings.json".
	Setting string
	// Managed is set for an administrator's rule.
	Managed bool
}

// ShutOutBy names the administrator's rule that hides every tool of a server which still starts, or gives "".
func (f Filter) ShutOutBy() string {
	shows := func(rule ToolRule) bool { return !rule.Hides }
	if len(f.Rules) == 0 || f.Rules[0].Covers != nil || !f.Rules[0].Managed || slices.ContainsFunc(f.Rules, shows) {
		return ""
	}
	return f.Rules[0].Setting
}

// Add puts a rule above those so far.
func (f *Filter) Add(rule ToolRule) {
	if rule.Covers == nil {
		f.Rules = nil
	}
	f.Rules = append(f.Rules, rule)
}

// Permits reports whether the client offers that tool to the model.
func (f Filter) Permits(tool string) bool {
	denies := func(item string) bool { return item == tool || f.Admits == nil && Match(item, tool) }
	return f.passesGuard(tool) && f.allows(tool) && !slices.ContainsFunc(f.Deny, denies) && !f.RuleFor(tool).Hides
}

func (f Filter) passesGuard(tool string) bool {
	return f.Guard == nil || slices.Contains(f.Guard, tool)
}

func (f Filter) allows(tool string) bool {
	admits := f.Admits
	if admits == nil {
		admits = Match
	}
	return f.Allow == nil || slices.ContainsFunc(f.Allow, func(item string) bool { return admits(item, tool) })
}

// RuleFor is the rule that decides about a tool, or the zero rule.
func (f Filter) RuleFor(tool string) ToolRule {
	for _, rule := range slices.Backward(f.Rules) {
		if rule.Covers == nil || rule.Covers(tool) {
			return rule
		}
	}
	return ToolRule{}
}

// Limits reports whether the filter can hide anything.
func (f Filter) Limits() bool {
	// Only a wildcard admits a tool without a name.
	return f.Guard != nil || len(f.Deny) > 0 || !f.allows("") || slices.ContainsFunc(f.Rules, func(rule ToolRule) bool { return rule.Hides })
}

// SettingThatHides names the setting that keeps a tool from the model.
func (e *Entry) SettingThatHides(tool string) string {
	rule, d := e.Filter.RuleFor(tool), e.Dialect()
	switch {
	case !e.Filter.passesGuard(tool):
		return "--tools of mcpvet run"
	case rule.Hides:
		return rule.Setting
	case !e.Filter.allows(tool):
		return d.AllowKey
	}
	return d.DenyKey
}

// Match reports whether text fits a pattern in which * stands for any run of characters.
func Match(pattern, text string) bool {
	parts := strings.Split(pattern, "*")
	if len(parts) == 1 {
		return pattern == text
	}
	text, ok := strings.CutPrefix(text, parts[0])
	for _, part := range parts[1 : len(parts)-1] {
		if ok {
			_, text, ok = strings.Cut(text, part)
		}
	}
	return ok && strings.HasSuffix(text, parts[len(parts)-1])
}
