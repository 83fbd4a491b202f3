package upstreamtest

import (
	"cmp"
	"encoding/base64"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// GitHub is a fake of its REST API.
type GitHub struct {
	*Fake
	repos []Repo
}

// Repo is a repository on the fake.
type Repo struct {
	// Name is owner/name. FormerName redirects to it.
	Name, FormerName  string
	Description       string
	Stars, OpenIssues int
	// PushedAt is by default long ago.
	PushedAt time.Time
	// License is an SPDX id, or "" for none.
	License  string
	Archived bool
	// Files maps paths to contents. A README is named README.md.
	Files map[string]string
}

func newGitHub(t testing.TB) *GitHub {
	g := &GitHub{Fake: NewFake(t)}
	g.handle("GET /repos/{owner}/{name}", g.repository)
	g.handle("GET /repos/{owner}/{name}/{rest...}", g.repository)
	g.handle("GET /search/repositories", g.search)
	return g
}

// Add creates a repository, or replaces the one with that name.
func (g *GitHub) Add(repo Repo) {
	defer g.lock()()
	if at := slices.IndexFunc(g.repos, func(r Repo) bool { return r.Name == repo.Name }); at >= 0 {
		g.repos[at] = repo
	} else {
		g.repos = append(g.repos, repo)
	}
}

// RateLimit answers as GitHub does when the hour's calls are used up.
func RateLimit(reset time.Time) http.HandlerFunc {
	return Status(http.StatusForbidden, "X-RateLimit-Remaining", "0", "X-RateLimit-Reset", strconv.FormatInt(reset.Unix(), 10))
}

func (g *GitHub) repository(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("owner") + "/" + r.PathValue("name")
	at := slices.IndexFunc(g.repos, func(r Repo) bool { return strings.EqualFold(r.Name, name) || strings.EqualFold(r.FormerName, name) })
	route, file, _ := strings.Cut(r.PathValue("rest"), "/")
	if route == "readme" {
		file = path.Join(file, "README.md")
	}
	switch {
	case at >= 0 && !strings.EqualFold(g.repos[at].Name, name):
		http.Redirect(w, r, path.Join("/repos", g.repos[at].Name, r.PathValue("rest")), http.StatusMovedPermanently)
	case at >= 0 && route == "":
		reply(w, http.StatusOK, g.describe(at))
	case at < 0 || g.repos[at].Files[file] == "":
		reply(w, http.StatusNotFound, object{"message": "Not Found"})
	case strings.Contains(r.Header.Get("Accept"), "raw"):
		Body(g.repos[at].Files[file])(w, r)
	default:
		reply(w, http.StatusOK, object{"encoding": "base64", "content": base64.StdEncoding.EncodeToString([]byte(g.repos[at].Files[file]))})
	}
}

// search treats every repository as having every topic.
func (g *GitHub) search(w http.ResponseWriter, r *http.Request) {
	items := []object{}
	for at, repo := range g.repos {
		unmatched := func(word string) bool {
			return !strings.Contains(word, ":") && !containsFold(repo.Name+" "+repo.Description, word)
		}
		if !slices.ContainsFunc(strings.Fields(r.FormValue("q")), unmatched) {
			items = append(items, g.describe(at))
		}
	}
	slices.SortStableFunc(items, func(a, b object) int { return cmp.Compare(b["stargazers_count"].(int), a["stargazers_count"].(int)) })
	reply(w, http.StatusOK, object{"total_count": len(items), "incomplete_results": false, "items": items})
}

func (g *GitHub) describe(at int) object {
	repo := g.repos[at]
	described := object{
		"id": at + 1, "full_name": repo.Name, "html_url": "https://github.com/" + repo.Name, "description": repo.Description,
		"stargazers_count": repo.Stars, "open_issues_count": repo.OpenIssues, "pushed_at": cmp.Or(repo.PushedAt, longAgo),
		"archived": repo.Archived, "license": nil,
	}
	if repo.License != "" {
		described["license"] = object{"spdx_id": repo.License}
	}
	return described
}
