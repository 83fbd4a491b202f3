package recommend

import (
	"slices"
	"strings"
	"unicode"

	"github.com/mcpvet/mcpvet/internal/model/catalog"
)

// fit is how closely a query matched.
type fit int

const (
	byName fit = iota
	byCategory
	byDescription
)

// asked gives the needs that match a query most closely.
func asked(needs []*need, query string) ([]*need, fit) {
	words, name := Words(query), strings.Join(strings.Fields(strings.ToLower(query)), "-")
	where := func(matches func(*need, catalog.Entry) bool) []*need {
		return slices.DeleteFunc(slices.Clone(needs), func(n *need) bool {
			return !slices.ContainsFunc(n.servers, func(e catalog.Entry) bool { return matches(n, e) })
		})
	}
	plain := strings.Join(words, "-")
	if at := slices.IndexFunc(needs, func(n *need) bool { return n.name == name || n.name == plain || slices.Contains(n.aka, plain) }); at >= 0 {
		return needs[at : at+1], byName
	}
	if found := where(func(_ *need, e catalog.Entry) bool { return strings.EqualFold(e.Name, name) || e.Package == name }); len(found) > 0 {
		return found[:1], byName
	}
	if found := where(func(n *need, e catalog.Entry) bool { return mentions(words, n.name, e.Name, e.Category) }); len(found) > 0 {
		return found, byCategory
	}
	return where(func(n *need, e catalog.Entry) bool { return mentions(words, n.name, e.Name, e.Category, e.Description) }), byDescription
}

// mentions reports whether the texts have every word, in the singular or the plural.
func mentions(query []string, texts ...string) bool {
	own := Words(strings.Join(texts, " "))
	return len(query) > 0 && !slices.ContainsFunc(query, func(word string) bool {
		return !slices.ContainsFunc(own, func(w string) bool { return strings.TrimSuffix(w, "s") == strings.TrimSuffix(word, "s") })
	})
}

// Words cuts text into lower-case words, without those that say nothing about which server is meant.
func Words(text string) []string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return slices.DeleteFunc(words, func(word string) bool {
		return slices.Contains([]string{"mcp", "server", "servers", "a", "an", "the", "for", "and", "with", "of", "to"}, word)
	})
}

// needsAccount reports whether a server is of use only to those who have the service behind it.
func needsAccount(e catalog.Entry) bool {
	software := []string{
		"argocd", "chroma", "chrome-devtools", "clickhouse", "dbt", "eslint", "grafana", "markitdown", "mastra-docs", "mongodb",
		"motherduck", "neo4j-cypher", "next-devtools", "nx", "playwright", "qdrant", "redis", "shadcn", "sonarqube", "svelte", "terraform",
	}
	thirdParty := []string{"airtable", "atlassian", "bitbucket", "datadog", "figma-framelink", "gitlab", "google-workspace", "microsoft-365", "searxng", "slack"}
	return e.Vendor && !slices.Contains(software, e.Name) || slices.Contains(thirdParty, e.Name)
}
