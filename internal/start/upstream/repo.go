package upstream

import (
	"cmp"
	"net/url"
	"strings"
)

// Repo names a source repository.
type Repo struct{ Host, Owner, Name string }

const (
	gitHubHost    = "github.com"
	gitLabHost    = "gitlab.com"
	bitbucketHost = "bitbucket.org"
)

// ParseRepo reads the ways in which packages name a repository: a web or git URL, with or without a folder after it,
// git@host:owner/repo, github:owner/repo, or a bare owner/repo.
func ParseRepo(text string) (Repo, bool) {
	text = strings.TrimSpace(text)
	if !strings.Contains(text, "://") {
		text = "https://" + longForm(text)
	}
	address, err := url.Parse(text)
	if err != nil {
		// npm also takes ssh://git@host:owner/repo, where a port should be.
		scheme, rest, _ := strings.Cut(text, "://")
		address, err = url.Parse(scheme + "://" + strings.Replace(rest, ":", "/", 1))
		if err != nil {
			return Repo{}, false
		}
	}
	// A browser resolves dots, so that owner/repo/../../other/repo is another repository.
	parts := strings.Split(strings.Trim(address.JoinPath().Path, "/"), "/")
	if len(parts) < 2 || address.Hostname() == "" {
		return Repo{}, false
	}
	repo := Repo{strings.TrimPrefix(strings.ToLower(address.Hostname()), "www."), parts[0], strings.TrimSuffix(parts[1], ".git")}
	return repo, repo.Name != ""
}

func longForm(short string) string {
	prefix, rest, hasPrefix := strings.Cut(short, ":")
	switch first, _, _ := strings.Cut(short, "/"); {
	case !hasPrefix && strings.Contains(first, "."):
		return short
	case !hasPrefix:
		return gitHubHost + "/" + short
	}
	forges := map[string]string{"github": gitHubHost, "gitlab": gitLabHost, "bitbucket": bitbucketHost}
	return cmp.Or(forges[prefix], prefix) + "/" + rest
}

// OnGitHub reports whether GitHub's API can be asked about the repository.
func (r Repo) OnGitHub() bool { return r.Host == gitHubHost }

func (r Repo) onForge() bool {
	return r.OnGitHub() || r.Host == gitLabHost || r.Host == bitbucketHost || r.Host == "codeberg.org"
}

// Same compares two repositories, ignoring case as their hosts do.
func (r Repo) Same(other Repo) bool { return strings.EqualFold(r.String(), other.String()) }

// String is host/owner/name; with https:// before it, it is the repository's page.
func (r Repo) String() string { return r.Host + "/" + r.Owner + "/" + r.Name }
