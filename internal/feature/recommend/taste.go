package recommend

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/model/advisory"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
)

// The rules by which a server is skipped, in the order in which they are shown.
const (
	Unsafe     = "unsafe"
	Deprecated = "deprecated"
	Bloat      = "bloat"
	Unused     = "unused"
	Unrated    = "unrated"
	Surplus    = "surplus"
	Duplicate  = "duplicate"
	NoSign     = "no-sign"
	Native     = "native"
)

const (
	bloatBytes = 100_000_000
	bloatTools = 3
)

// objection is the first rule that a server breaks by itself, and the reason; "" if there is none.
func objection(known *advisory.Known, p Pick) (rule, reason string) {
	switch threat := danger(known, p.Entry); {
	case p.Retired() != "":
		return Deprecated, p.Retired()
	case p.Classification == catalog.Deprecated:
		return Deprecated, "deprecated: it scores " + p.Label()
	case threat != "":
		return Unsafe, threat
	case nativeWays[p.Name] != "":
		return Native, "five-minute rule: an agent " + nativeWays[p.Name]
	case p.InstalledBytes > bloatBytes && *p.Tools <= bloatTools:
		return Bloat, fmt.Sprintf("bloat: %d MB installed for %s", p.InstalledBytes/1_000_000, tty.Count(*p.Tools, "tool"))
	}
	return "", ""
}

// danger is what the advisories hold against the version that would run, or "".
func danger(known *advisory.Known, e catalog.Entry) string {
	if e.Package == "" {
		return ""
	}
	pkg := launch.Package{Ecosystem: e.Ecosystem, Name: e.Package, Version: e.Version, Pinned: e.Version != ""}
	if _, listed := known.Malware(pkg); listed {
		return "known malware"
	}
	for _, report := range known.For(e.Ecosystem, e.Package) {
		if report.Affects(e.Version) || !pkg.Pinned && report.IsOpen() {
			return cmp.Or(e.Version, "its latest version") + " is vulnerable: " + cmp.Or(append(slices.Clip(report.IDs), report.Summary)...)
		}
	}
	if known.Err() != nil {
		return "the stored advisories cannot be read; see mcpvet advisories update"
	}
	return ""
}

// nativeWays says how an agent does without these servers.
var nativeWays = map[string]string{
	"filesystem": "has cat, grep and ls",
	"fetch":      "does a plain HTTP GET itself",
	"git":        "runs git itself",
	"eslint":     "runs eslint itself",
	"time":       "runs date itself",
}

// better orders two servers for one need, the one to keep first. What is installed stays, since the other would duplicate it.
func better(a, b Pick) int {
	order := cmp.Or(lists.TrueFirst(len(a.InstalledIn) > 0, len(b.InstalledIn) > 0), lists.TrueFirst(len(a.OwnKeys) == 0, len(b.OwnKeys) == 0))
	if a.Provisional && b.Provisional {
		// Such scores mostly tell how much has been looked up.
		order = cmp.Or(order, lists.TrueFirst(a.Vendor, b.Vendor), moreUsed(a.Entry, b.Entry))
	}
	return cmp.Or(order, cmp.Compare(*b.Score, *a.Score), lists.TrueFirst(!a.floats(), !b.floats()),
		lists.TrueFirst(a.Mode.Name != "", b.Mode.Name != ""), lists.TrueFirst(a.Tokens != nil, b.Tokens != nil), lists.TrueFirst(a.Ecosystem != launch.OCI, b.Ecosystem != launch.OCI))
}

// moreUsed has no opinion between npm's count and PyPI's rank.
func moreUsed(a, b catalog.Entry) int {
	switch {
	case a.Downloads != nil && b.Downloads != nil:
		return cmp.Compare(*b.Downloads, *a.Downloads)
	case a.PyPIRank != nil && b.PyPIRank != nil:
		return cmp.Compare(*a.PyPIRank, *b.PyPIRank)
	}
	return lists.TrueFirst(a.Downloads != nil || a.PyPIRank != nil, b.Downloads != nil || b.PyPIRank != nil)
}
