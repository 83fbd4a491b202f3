package fleet

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/configured"
	"github.com/mcpvet/mcpvet/internal/start/probe"
)

// A handshake is what the copies of one server said, in all the clients that have it.
type handshake struct {
	health
	// tools are those that every copy offers, so that one client's upgrade cannot hide behind another's pin.
	tools  []string
	listed bool
	// impossible says why no copy could be asked.
	impossible string
}

func handshakeOf(entry Entry, setups []setup, servers []*configured.Outcome) handshake {
	var h handshake
	for _, server := range servers {
		name, key := server.Entries[0].Name, sourceOf(server.Entries[0]).key()
		isProbed := func(s setup) bool { return s.Entry.Name == name && s.source.key() == key }
		if server.Skipped != "" || !slices.ContainsFunc(setups, isProbed) {
			continue
		}
		if failure := server.Failure; failure != nil && failure.ClientOnly && failure.Class == probe.NeedsEnv {
			h.impossible = failure.Detail
			continue
		}
		found := handshakeHealth(entry, server)
		if h.CheckedBy == "" || slices.Index(report.AuditStatuses(), found.Status) > slices.Index(report.AuditStatuses(), h.Status) {
			h.health = found
		}
		if server.Failure == nil || server.Failure.Class == probe.NoTools {
			h.note(server)
		}
	}
	if h.CheckedBy == "" {
		h.impossible = cmp.Or(h.impossible, "its entry has just left the config")
	}
	return h
}

func (h *handshake) note(server *configured.Outcome) {
	names := maskAll(server.Mask, server.Names())
	if h.listed {
		names = lists.Without(names, lists.Without(names, h.tools))
	}
	h.tools, h.listed = names, true
}

func handshakeHealth(entry Entry, server *configured.Outcome) health {
	h := health{Status: report.Healthy, CheckedBy: byHandshake, Latency: server.Latency}
	switch failure := server.Failure; {
	// A server of resources or prompts alone is sound without tools.
	case failure == nil, failure.Class == probe.NoTools && len(entry.KnownTools) == 0:
	case failure.Login == probe.LoginMissing && failure.ClientOnly:
		h.Detail = "it answers, and keeps its tools behind an OAuth login; " + failure.Remedy
	case failure.Login != "":
		h.Status, h.Detail = report.Degraded, failure.Told()
	case failure.ClientOnly:
		h.Detail = "it answers, and keeps its tools behind an OAuth login that only your client holds"
	case failure.Unreached:
		h.Status, h.Detail = report.Unreachable, failure.Detail
	default:
		h.Status, h.Detail = report.Degraded, failure.Detail
	}
	if server.Name != entry.ID {
		h.Detail = strings.TrimPrefix(h.Detail+"; configured as "+server.Name, "; ")
	}
	return h
}
