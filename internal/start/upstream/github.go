package upstream

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

// GitHub is the client of GitHub's REST API. Without GITHUB_TOKEN it gets 60 calls an hour.
type GitHub struct {
	*service
	token string
}

// Repository is what GitHub says of one. After a rename, FullName is the new name.
type Repository struct {
	FullName    string `json:"full_name"`
	Description string `json:"description"`
	// Stars and OpenIssues are nil, and PushedAt is zero, where the reply lacks them. OpenIssues includes pull requests.
	Stars      *int      `json:"stargazers_count"`
	OpenIssues *int      `json:"open_issues_count"`
	PushedAt   time.Time `json:"pushed_at"`
	Archived   bool      `json:"archived"`
	License    struct {
		// SPDX is "" for none, and NOASSERTION for one that GitHub does not recognise.
		SPDX string `json:"spdx_id"`
	} `json:"license"`
}

// Repository looks one up, following a rename. A private or deleted one is ErrNotFound.
func (g *GitHub) Repository(ctx context.Context, repo Repo) (*Repository, error) {
	r, err := g.about(repo, "")
	if err != nil {
		return nil, err
	}
	r.maxAge = time.Hour
	found, err := fetchJSON(ctx, g.service, r, func(found *Repository) bool {
		return found != nil && (found.FullName != "" || found.Stars != nil)
	})
	return found, g.explain(err)
}

// isHiddenLimit takes a refusal for the secondary limit, unless it names a cause that concerns one repository.
func isHiddenLimit(reply *http.Response) bool {
	if reply.StatusCode != http.StatusForbidden {
		return reply.StatusCode == http.StatusTooManyRequests
	}
	body, _ := io.ReadAll(io.LimitReader(reply.Body, 4096))
	says := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(strings.ToLower(string(body)), word) })
	}
	return says("rate limit", "abuse") || !says("access", "saml", "permission", "allow list", "too large")
}

func (g *GitHub) explain(err error) error {
	if g.token != "" && hasStatus(err, http.StatusUnauthorized) {
		return fmt.Errorf("%w; renew or unset GITHUB_TOKEN", err)
	}
	return err
}

// Readme gets the README of a repository, or of a folder in it, whatever its name. None is ErrNotFound.
func (g *GitHub) Readme(ctx context.Context, repo Repo, folder string) (string, error) {
	return g.text(ctx, repo, "/readme"+escapePath(folder))
}

// File gets one file of the default branch, such as server.json.
func (g *GitHub) File(ctx context.Context, repo Repo, path string) (string, error) {
	return g.text(ctx, repo, "/contents"+escapePath(path))
}

func (g *GitHub) text(ctx context.Context, repo Repo, route string) (text string, err error) {
	r, err := g.about(repo, route)
	if err != nil {
		return "", err
	}
	r.header["Accept"] = "application/vnd.github.raw+json"
	err = g.fetch(ctx, r, func(body []byte) error {
		// A proxy that ignores Accept sends the file wrapped in JSON.
		var wrapped struct{ Encoding, Content string }
		if json.Unmarshal(body, &wrapped) == nil && wrapped.Encoding == "base64" {
			var err error
			body, err = base64.StdEncoding.DecodeString(wrapped.Content)
			if err != nil {
				return g.unreadable()
			}
		}
		text = string(body)
		return nil
	})
	return text, g.explain(err)
}

// Search gives the repositories with most stars, at most 100, for a query such as "redis topic:mcp-server".
func (g *GitHub) Search(ctx context.Context, query string, size int) ([]Repository, error) {
	type page struct{ Items []Repository }
	r := g.request("/search/repositories?" + url.Values{"q": {query}, "sort": {"stars"}, "per_page": {strconv.Itoa(min(size, 100))}}.Encode())
	r.quota, r.maxAge = "search", searchAge
	found, err := fetchJSON(ctx, g.service, r, func(p page) bool { return p.Items != nil })
	return found.Items, g.explain(err)
}

func (g *GitHub) about(repo Repo, route string) (request, error) {
	if !repo.OnGitHub() {
		return request{}, fmt.Errorf("%s is not on GitHub", repo)
	}
	return g.request("/repos" + escapePath(repo.Owner+"/"+repo.Name) + route), nil
}

func (g *GitHub) request(route string) request {
	return request{url: g.base + route, header: map[string]string{
		"Accept":               "application/vnd.github+json",
		"X-GitHub-Api-Version": "2022-11-28",
		"Authorization":        bearer(g.token),
	}}
}

// escapePath drops dots as well, so that a publisher's text cannot steer the user's token to another route.
func escapePath(path string) string {
	var escaped strings.Builder
	for part := range strings.SplitSeq(path, "/") {
		if strings.Trim(part, ".") != "" {
			escaped.WriteString("/" + url.PathEscape(part))
		}
	}
	return escaped.String()
}
