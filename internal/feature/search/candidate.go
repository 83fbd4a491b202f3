package search

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpvet/mcpvet/internal/feature/recommend"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/model/tooldef"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/upstream"
)

// Candidate is a server that a directory offered. All of its text is a stranger's.
type Candidate struct {
	// Entry is complete only for a viable candidate.
	catalog.Entry
	// Discovery is not masked yet. InCatalog says that the catalog has it under Name; Saved, that this search put it there.
	report.Discovery

	// listing is its server.json, if it has one.
	listing *upstream.ServerJSON
	// repository is set where GitHub's search has described it already.
	repository *upstream.Repository
	relevance  int
	// tools and installedBytes are known once it has been started.
	tools          []tooldef.Tool
	installedBytes int64
	// rule and objection are set where it has failed no check, and is still not worth having.
	rule, objection string
	// improves says that an earlier search saved this listing, at another version or with fewer checks passed.
	improves bool
	// unknown says that a look-up failed without which it has no launch.
	unknown bool
}

// The five checks, in the order in which they are shown.
const (
	install = iota
	wiring
	tools
	commit
	integrity
)

func newCandidate(listed, description string) *Candidate {
	c := &Candidate{Entry: catalog.Entry{Category: "discovered", Description: description}}
	c.ListedAs = listed
	for _, name := range []string{"install", "wiring", "tools", "commit", "integrity"} {
		check := report.CandidateCheck{Check: name, Status: report.CheckNotRun, Detail: "another check failed first"}
		c.Checks = append(c.Checks, check)
	}
	return c
}

func (c *Candidate) mark(check int, status, format string, args ...any) {
	c.Checks[check].Status, c.Checks[check].Detail = status, fmt.Sprintf(format, args...)
}

func (c *Candidate) giveUp(cause error) {
	c.unknown = true
	for check := range c.Checks {
		c.mark(check, report.CheckNotRun, "%v", cause)
	}
}

// Rejection says why the candidate is not viable, or is "".
func (c *Candidate) Rejection() string {
	if c.unknown {
		return "it could not be checked: " + c.Checks[install].Detail
	}
	failed := func(check report.CandidateCheck) bool { return check.Status == report.CheckFailed }
	if at := slices.IndexFunc(c.Checks, failed); at >= 0 {
		return c.Checks[at].Detail
	}
	return c.objection
}

func (c *Candidate) passedAll() bool {
	return !slices.ContainsFunc(c.Checks, func(check report.CandidateCheck) bool { return check.Status != report.CheckPassed })
}

// parts splits a listed name, such as io.github.acme/ledger or @acme/ledger, into acme and ledger.
func (c *Candidate) parts() (owner, name string) {
	namespace, name, scoped := strings.Cut(c.ListedAs, "/")
	if !scoped {
		return "", c.ListedAs
	}
	labels := strings.Split(strings.TrimPrefix(strings.TrimPrefix(namespace, "@"), "io.github."), ".")
	return labels[min(1, len(labels)-1)], name
}

// owns reports whether a repository is the publisher's. The registry proves only the namespace of a listing,
// which may name any repository. com.acme is taken to own acme and acme-labs; io.github.acme, only acme.
func (c *Candidate) owns(repo upstream.Repo) bool {
	owner, _ := c.parts()
	family, _, _ := strings.Cut(repo.Owner, "-")
	return c.MCPName == "" || strings.EqualFold(owner, repo.Owner) || !strings.HasPrefix(c.ListedAs, commonNamespace) && strings.EqualFold(owner, family)
}

// rank sets the relevance, and reports whether the candidate has every word. No directory's own order is of use.
func (c *Candidate) rank(query []string) bool {
	ownerText, nameText := c.parts()
	owner, name, about := recommend.Words(ownerText), recommend.Words(nameText), recommend.Words(c.Description)
	if c.listing != nil {
		about = append(about, recommend.Words(c.listing.Title)...)
	}
	for _, word := range query {
		begins := func(w string) bool { return strings.HasPrefix(w, word) }
		switch {
		case slices.Contains(name, word), slices.Contains(owner, word):
			c.relevance += 20
		case slices.ContainsFunc(slices.Concat(name, owner), begins):
			c.relevance += 12
		case slices.ContainsFunc(about, begins), len(word) >= 5 && strings.Contains(strings.ToLower(nameText), word):
			c.relevance += 6
		default:
			return false
		}
	}
	if slices.Contains(query, strings.Join(owner, "")) {
		// A namespace is proven, so this is likely the vendor.
		c.relevance += 20
	}
	c.relevance -= 2 * min(len(slices.DeleteFunc(name, func(w string) bool { return slices.Contains(query, w) })), 3)
	// What has a source and a package can be checked in full.
	if c.SourceURL != "" {
		c.relevance += 5
	}
	if c.listing != nil && len(c.listing.Packages) > 0 {
		c.relevance += 3
	}
	return true
}

// name gives a candidate the catalog's name for it, or else one that nothing has.
func (s searcher) name(c *Candidate, others []*Candidate) {
	known, found := s.catalog.ForURL(c.URL)
	if c.Package != "" {
		known, found = s.catalog.ForPackage(c.Ecosystem, c.Package)
	}
	if found {
		c.Name, c.InCatalog = known.Name, true
		ours := known.Category == c.Category && known.MCPName == c.MCPName
		lowers := known.Integrity == c.Integrity && known.Trust == catalog.Verified && c.Trust != catalog.Verified
		c.improves = ours && !lowers && c.Checks[integrity].Status == report.CheckPassed && known.Release != c.Release
		return
	}
	taken := func(name string) bool {
		_, err := s.catalog.Get(name)
		return name == "" || err == nil || slices.ContainsFunc(others, func(o *Candidate) bool { return o.Name == name })
	}
	owner, short := c.parts()
	c.Name = slug(short)
	if taken(c.Name) {
		c.Name = slug(owner + " " + short)
	}
	for stem, n := c.Name, 2; taken(c.Name); n++ {
		c.Name = strings.TrimPrefix(stem+"-"+strconv.Itoa(n), "-")
	}
}

func slug(text string) string {
	const longest = 40
	words := slices.DeleteFunc(recommend.Words(text), func(word string) bool { return strings.ContainsFunc(word, func(r rune) bool { return r > '~' }) })
	name := strings.Join(slices.Compact(words), "-")
	return strings.TrimRight(name[:min(len(name), longest)], "-")
}
