package refresh

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/model/target"
	"github.com/mcpvet/mcpvet/internal/start/upstream"
)

// maxPages bounds one search. The whole registry is over 500 pages.
const maxPages = 5

// listed finds out whether the official registry has an active listing for an entry. That registry searches by name
// only, so we try the name on record, then the publisher's namespaces, then the name that the package claims now.
func (r *run) listed(ctx context.Context, e catalog.Entry) (bool, error) {
	if found, err := r.listedAs(ctx, e, e.MCPName); found || err != nil {
		return found, err
	}
	type result struct {
		listings []upstream.Listing
		complete bool
	}
	complete := true
	for _, word := range searchWords(e) {
		found, err := once(&r.searches, word, func() (result, error) {
			listings, complete, err := r.Services.MCPRegistry.Search(ctx, word, maxPages)
			return result{listings, complete}, err
		})
		if slices.ContainsFunc(found.listings, func(l upstream.Listing) bool { return describes(l, e) }) {
			return true, nil
		}
		if err != nil {
			return false, err
		}
		complete = complete && found.complete
	}
	if e.Ecosystem == launch.NPM || e.Ecosystem == launch.PyPI {
		// The registry lists a package only if the package names the listing, so this settles it.
		name, err := r.claimedName(ctx, e)
		if err != nil {
			return false, err
		}
		return r.listedAs(ctx, e, name)
	}
	if !complete {
		return false, errors.New("the MCP registry has too many similar names to tell")
	}
	return false, nil
}

func (r *run) listedAs(ctx context.Context, e catalog.Entry, name string) (bool, error) {
	if name == "" {
		return false, nil
	}
	listing, err := r.Services.MCPRegistry.Latest(ctx, name)
	if errors.Is(err, upstream.ErrNotFound) {
		return false, nil
	}
	return err == nil && describes(listing, e), err
}

// claimedName is the listing that the package's latest version points back to, or "".
func (r *run) claimedName(ctx context.Context, e catalog.Entry) (name string, err error) {
	if e.Ecosystem == launch.NPM {
		var release upstream.NPMRelease
		release, err = r.Services.NPM.Latest(ctx, e.Package)
		name = release.MCPName
	} else {
		var release upstream.PyPIRelease
		release, err = r.Services.PyPI.Release(ctx, e.Package, "")
		_, rest, _ := strings.Cut(release.Readme, "mcp-name:")
		if words := strings.Fields(rest); len(words) > 0 {
			name, _, _ = strings.Cut(words[0], "-->")
		}
	}
	if errors.Is(err, upstream.ErrNotFound) || errors.Is(err, upstream.ErrMayBePrivate) {
		return "", nil
	}
	return name, err
}

// searchWords are parts of the namespaces that the entry's publisher could hold: its GitHub account and its domain.
func searchWords(e catalog.Entry) []string {
	var words []string
	if repo, ok := upstream.ParseRepo(e.SourceURL); ok {
		words = append(words, "."+strings.ToLower(repo.Owner)+"/")
	}
	if labels := reversedHost(e.URL); len(labels) >= 2 {
		words = append(words, labels[0]+"."+labels[1])
	}
	if len(words) == 0 {
		words = append(words, "/"+e.Package[strings.LastIndexByte(e.Package, '/')+1:])
	}
	return slices.DeleteFunc(words, func(word string) bool { return len(word) < 3 })
}

func reversedHost(address string) []string {
	parsed, err := url.Parse(address)
	if err != nil {
		return nil
	}
	labels := strings.Split(strings.ToLower(parsed.Hostname()), ".")
	slices.Reverse(labels)
	return labels
}

// describes reports whether an active listing offers the entry's package, or its URL.
func describes(l upstream.Listing, e catalog.Entry) bool {
	offersPackage := slices.ContainsFunc(l.Server.Packages, func(p upstream.ServerPackage) bool {
		t, err := target.Parse(p.RegistryType + ":" + p.Identifier)
		return err == nil && e.HasPackage(p.RegistryType, t.Name)
	})
	offersURL := e.URL != "" && slices.ContainsFunc(l.Server.Remotes, func(remote upstream.Transport) bool { return e.ServedAt(remote.URL) })
	return l.Active() && (offersPackage || offersURL && publishedByOwner(l, e))
}

// publishedByOwner is needed for a URL, which anyone can list.
func publishedByOwner(l upstream.Listing, e catalog.Entry) bool {
	namespace, _, _ := strings.Cut(strings.ToLower(l.Server.Name), "/")
	if repo, ok := upstream.ParseRepo(e.SourceURL); ok && repo.OnGitHub() && namespace == "io.github."+strings.ToLower(repo.Owner) {
		return true
	}
	return strings.HasPrefix(strings.Join(reversedHost(e.URL), ".")+".", namespace+".")
}
