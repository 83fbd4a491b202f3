package configured

import (
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// Untrusted is why a checkout's entry is skipped.
const Untrusted = "it comes with the project; pass --trust-project to start it"

// Select decides for each entry whether it may start, and merges it as its client would.
func Select(m host.Machine, entries []*inventory.Server, trustProject bool) []Candidate {
	var candidates []Candidate
	for _, entry := range entries {
		hider := entry.HiddenBy
		if hider != nil && hider.Checkout && !trustProject && !entry.Checkout {
			hider = nil
		}
		if hider != nil && hider.Client.Merges && hider.Base != nil {
			// It is a part of the entry above it.
			continue
		}
		if !trustProject && !entry.Checkout {
			entry = withoutCheckout(entry)
		}
		c := Candidate{Entry: entry.Merged()}
		c.Skipped = idle(c.Entry, hider)
		if c.Idle = c.Skipped != ""; !c.Idle {
			c.Skipped = barred(m, c.Entry, trustProject)
		}
		candidates = append(candidates, c)
	}
	return candidates
}

func withoutCheckout(entry *inventory.Server) *inventory.Server {
	switch {
	case entry == nil:
		return nil
	case entry.Checkout:
		return withoutCheckout(entry.Base)
	}
	own := *entry
	own.Base = withoutCheckout(entry.Base)
	return &own
}

// idle says why the entry's client does not start it here.
func idle(entry, hider *inventory.Server) string {
	switch {
	case !entry.Enabled():
		return "disabled: " + entry.Mask(entry.Off)
	case entry.Elsewhere:
		return "it belongs to another project"
	case entry.Ignored:
		return "its client never reads it here"
	case entry.Refused():
		return "its client refuses it; mcpvet scan says why"
	case hider != nil:
		return "the " + string(hider.Scope) + " entry of this name takes its place"
	case entry.Transport == "":
		return "it has no command or URL"
	}
	return ""
}

// barred says why we do not start what a client would.
func barred(m host.Machine, entry *inventory.Server, trustProject bool) string {
	for _, form := range []*inventory.Server{entry, expanded(m, entry)} {
		if r := rule.Bars(m, form); r != nil {
			return "never started, because of " + r.ID
		}
	}
	switch {
	case entry.Checkout && !trustProject:
		return Untrusted
	case entry.Transport == client.WebSocket:
		return "mcpvet does not speak WebSocket"
	}
	return ""
}

// expanded is the entry with the launch that its references lead to, which may name another package.
func expanded(m host.Machine, entry *inventory.Server) *inventory.Server {
	if entry.Transport != client.Stdio {
		return entry
	}
	command, _ := entry.Expand(m, client.Command, entry.Command)
	args := make([]string, len(entry.Args))
	for i, arg := range entry.Args {
		args[i], _ = entry.Expand(m, client.Argument, arg)
	}
	filled := *entry
	filled.Launch = launch.Parse(command, args)
	return &filled
}

// usesProject reports whether an entry seems to count on starting in the project.
func usesProject(entry *inventory.Server) bool {
	return entry.Scope == client.Local || slices.ContainsFunc(append([]string{entry.Command, entry.Cwd}, entry.Args...), func(word string) bool {
		return strings.HasPrefix(word, ".") || strings.Contains(word, "${workspace")
	})
}
