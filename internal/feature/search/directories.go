package search

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/upstream"
)

const (
	// maxPages bounds one search. The whole registry is over 500 pages.
	maxPages = 5
	maxWords = 3
	pageSize = 30

	commonNamespace = "io.github"
)

type directory struct {
	name string
	// missingKey is the variable without which it is off.
	missingKey string
	find       func(ctx context.Context, words []string) ([]*Candidate, error)
}

func (s searcher) tiers() [][]directory {
	pulse, smithery := directory{name: "PulseMCP", find: s.inPulseMCP}, directory{name: "Smithery", find: s.inSmithery}
	if s.services.PulseMCP == nil {
		pulse.missingKey = "PULSEMCP_API_KEY"
	}
	if s.services.Smithery == nil {
		smithery.missingKey = "SMITHERY_API_KEY"
	}
	return [][]directory{
		{{name: "the MCP registry", find: s.inRegistry}},
		{pulse, smithery},
		{{name: "GitHub", find: s.onGitHub}, {name: "npm", find: s.onNPM}},
	}
}

// inRegistry asks for each word by itself, since the registry looks only for a piece of a name.
func (s searcher) inRegistry(ctx context.Context, words []string) (found []*Candidate, err error) {
	var listings []upstream.Listing
	lookUp := func(text string) (complete bool) {
		// The registry refuses a shorter text.
		if err != nil || len([]rune(text)) < 3 {
			return false
		}
		var more []upstream.Listing
		more, complete, err = s.services.MCPRegistry.Search(ctx, text, maxPages)
		listings = append(listings, more...)
		return complete
	}
	for _, word := range words[:min(len(words), maxWords)] {
		// Most names start with io.github, so a word like git is looked for where a part of a name starts.
		if strings.Contains(commonNamespace, word) || !lookUp(word) {
			for _, text := range []string{"/" + word, "-" + word, "." + word + "/"} {
				lookUp(text)
			}
		}
	}
	if err == nil {
		// Only the whole list shows titles and descriptions. These pages hold all of a company's own registry.
		pages := 1
		if len(listings) == 0 {
			pages = maxPages
		}
		var more []upstream.Listing
		more, _, err = s.services.MCPRegistry.Search(ctx, "", pages)
		listings = append(listings, more...)
	}
	found = fromListings(listings)
	for _, c := range found {
		c.InRegistry, c.RegistryChecked, c.MCPName = new(true), s.today(), c.ListedAs
	}
	return found, err
}

func (s searcher) inPulseMCP(ctx context.Context, words []string) ([]*Candidate, error) {
	listings, _, err := s.services.PulseMCP.Search(ctx, strings.Join(words, " "), 1)
	return fromListings(listings), err
}

// fromListings keeps the active ones, the last updated first.
func fromListings(listings []upstream.Listing) []*Candidate {
	slices.SortStableFunc(listings, func(a, b upstream.Listing) int {
		return cmp.Or(cmp.Compare(b.Meta.PulseMCP.VisitorsFourWeeks, a.Meta.PulseMCP.VisitorsFourWeeks), b.Meta.Official.UpdatedAt.Compare(a.Meta.Official.UpdatedAt))
	})
	var found []*Candidate
	seen := map[string]bool{}
	for _, listing := range listings {
		if server := listing.Server; listing.Active() && !seen[server.Name] {
			seen[server.Name] = true
			c := newCandidate(server.Name, cmp.Or(server.Description, server.Title))
			c.listing, c.SourceURL = &server, repositoryPage(server.Repository.URL)
			found = append(found, c)
		}
	}
	return found
}

func (s searcher) inSmithery(ctx context.Context, words []string) ([]*Candidate, error) {
	hits, err := s.services.Smithery.Search(ctx, strings.Join(words, " "), batch)
	var found []*Candidate
	for _, hit := range hits {
		c := newCandidate(hit.QualifiedName, hit.Description)
		c.mark(install, report.CheckFailed, "Smithery gives no package or address to check, only the link %s", cmp.Or(hit.Homepage, hit.QualifiedName))
		found = append(found, c)
	}
	return found, err
}

func (s searcher) onGitHub(ctx context.Context, words []string) ([]*Candidate, error) {
	repositories, err := s.services.GitHub.Search(ctx, strings.Join(words, " ")+" topic:mcp-server", pageSize)
	var found []*Candidate
	for _, repository := range repositories {
		c := newCandidate(repository.FullName, repository.Description)
		c.repository, c.SourceURL = &repository, repositoryPage("github:"+repository.FullName)
		found = append(found, c)
	}
	return found, err
}

func (s searcher) onNPM(ctx context.Context, words []string) ([]*Candidate, error) {
	hits, err := s.services.NPM.Search(ctx, strings.Join(words, " ")+" mcp", pageSize)
	var found []*Candidate
	for _, hit := range hits {
		// npm also answers with packages that match only some of the words.
		if about := strings.ToLower(hit.Name + " " + hit.Description); strings.Contains(about, "mcp") || strings.Contains(about, "context protocol") {
			c := newCandidate(hit.Name, hit.Description)
			c.Ecosystem, c.Package, c.SourceURL = launch.NPM, hit.Name, repositoryPage(hit.Links.Repository)
			found = append(found, c)
		}
	}
	return found, err
}

// repositoryPage is "" for text that names no repository.
func repositoryPage(text string) string {
	if repo, ok := upstream.ParseRepo(text); ok {
		return "https://" + repo.String()
	}
	return ""
}
