package configured

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/judge"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// Untrusted is why a checkout's entry is skipped.
const Untrusted = "it comes with the project; pass --trust-project to start it"

// NoLaunch is why an entry is skipped that stands for an extension, or for a server of its client's registry.
const NoLaunch = "it has no command or URL"

// Candidate is an entry as its client merges it, and whether it may start.
type Candidate struct {
	Entry *inventory.Server
	// Skipped says why it is not started, and Idle is set where its client does not start it here either.
	Skipped string
	Idle    bool
	// Broken is set where its client leaves it out for a fault.
	Broken bool
	// Violations are those of the policy that bear on its start.
	Violations []rule.Finding

	// unstartable says why a start is bound to fail.
	unstartable string
}

// Select decides for each entry whether it may start.
func Select(j judge.Judge, entries []*inventory.Server, trustProject bool) []Candidate {
	var candidates []Candidate
	for _, entry := range entries {
		if !trustProject && !entry.Checkout {
			entry = entry.WithoutCheckout()
		} else {
			entry = withCheckoutVariables(entry)
		}
		if above := entry.HiddenBy; above != nil && above.Client.Merges && above.Base != nil {
			// It is a part of the entry above it.
			continue
		}
		status := entry.Status()
		c := Candidate{Entry: entry.Merged(), Skipped: idle(entry, status)}
		c.Idle, c.Broken = c.Skipped != "", status.State == inventory.Refused || status.State == inventory.Dropped
		if !c.Idle {
			c.bar(j, trustProject)
		}
		if status.State == inventory.Unstartable {
			c.unstartable = status.Reason + "; mcpvet scan says why"
		}
		candidates = append(candidates, c)
	}
	return candidates
}

// idle says why the entry's client does not start it here.
func idle(entry *inventory.Server, status inventory.Status) string {
	switch state := status.State; {
	case state == inventory.Off:
		return "it is switched off: " + status.Reason
	case entry.Elsewhere:
		return "it belongs to another project"
	case state == inventory.Refused, state == inventory.Dropped:
		return status.Reason + "; mcpvet scan says why"
	case state == inventory.Ignored, state == inventory.Shadowed:
		return status.Reason
	case entry.Merged().Transport == "":
		return NoLaunch
	}
	return ""
}

// bar notes why we do not start what a client would.
func (c *Candidate) bar(j judge.Judge, trustProject bool) {
	c.Skipped, c.Violations = j.AgainstStart(c.Entry)
	switch {
	case c.Skipped != "":
	case c.Entry.Checkout && !trustProject:
		c.Skipped = Untrusted
	}
}

// usesProject reports whether an entry names something that is there only from the project's folder or its .env.
func usesProject(m host.Machine, entry *inventory.Server) bool {
	isInProject := func(path string) bool {
		_, err := os.Stat(filepath.Join(m.Project, path))
		return path != "" && !filepath.IsAbs(path) && err == nil
	}
	return len(entry.FromCheckout) > 0 || slices.ContainsFunc(entry.Values, func(v client.Value) bool {
		if strings.Contains(v.Text, "${workspace") || slices.ContainsFunc(client.References(v.Text), entry.Client.NamesProject) {
			return true
		}
		if v.Role == client.Helper {
			return slices.ContainsFunc(strings.FieldsFunc(v.Text, func(r rune) bool { return strings.ContainsRune(" \t\"'();|<", r) }), isInProject)
		}
		isPath := v.Role == client.Argument || v.Role == client.Folder || v.Role == client.Command && filepath.Base(v.Text) != v.Text
		return isPath && isInProject(v.Text)
	})
}

func withCheckoutVariables(entry *inventory.Server) *inventory.Server {
	if len(entry.FromCheckout) == 0 {
		return entry
	}
	trusting := *entry
	trusting.Entry = new(*entry.Entry)
	for name, value := range entry.FromCheckout {
		trusting.Provide(name, value)
	}
	return &trusting
}
