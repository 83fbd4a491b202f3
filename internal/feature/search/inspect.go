package search

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/target"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/upstream"
)

const maxCommitDays = 180

// release is what npm or PyPI says of a package.
type release struct {
	readme, repository, license, listedAs string
	dependencies                          []string
	runnable                              bool
}

// inspect runs the checks that only read: install, wiring and commit. It gives the way to start the candidate.
func (s searcher) inspect(ctx context.Context, c *Candidate) way {
	if c.repository != nil {
		s.readRepository(ctx, c)
	}
	if c.Rejection() != "" {
		return way{}
	}
	w, err := c.way()
	if err != nil {
		c.mark(install, report.CheckFailed, "%v", err)
		return w
	}
	w.describe(&c.Entry, w.target)
	if c.listing != nil {
		c.mark(install, report.CheckPassed, "its server.json gives the launch")
		c.mark(wiring, report.CheckPassed, "it has a server.json")
	}
	if w.target.Kind == target.NPM || w.target.Kind == target.PyPI {
		s.inspectPackage(ctx, c, w.target)
	}
	if c.Rejection() == "" {
		s.checkCommit(ctx, c)
	}
	return w
}

func (c *Candidate) way() (way, error) {
	if c.listing != nil {
		return chooseWay(c.listing)
	}
	t, err := target.Parse(c.Ecosystem + ":" + c.Package)
	if err != nil {
		return way{}, errors.New("its package has no usable name")
	}
	return way{target: t}, nil
}

// readRepository finds a repository's server.json, or else the package that its manifest names.
func (s searcher) readRepository(ctx context.Context, c *Candidate) {
	repo, _ := upstream.ParseRepo(c.SourceURL)
	for _, file := range []string{"server.json", "package.json", "pyproject.toml"} {
		text, err := s.services.GitHub.File(ctx, repo, file)
		if err != nil && !errors.Is(err, upstream.ErrNotFound) {
			c.giveUp(err)
			return
		}
		doc, err := document.Parse([]byte(text), document.SyntaxOf(file))
		if err != nil || doc.Root.Get("private").IsTrue() {
			continue
		}
		var server upstream.ServerJSON
		switch root := doc.Root; {
		case file == "server.json" && json.Unmarshal([]byte(text), &server) == nil && len(server.Packages)+len(server.Remotes) > 0:
			c.listing = &server
		case file == "package.json" && root.Get("name") != nil:
			c.Ecosystem, c.Package = launch.NPM, root.Get("name").Scalar()
		case root.Get("project", "name") != nil:
			c.Ecosystem, c.Package = launch.PyPI, root.Get("project", "name").Scalar()
		default:
			continue
		}
		return
	}
	c.mark(install, report.CheckFailed, "its repository has no server.json and names no package")
}

func (s searcher) inspectPackage(ctx context.Context, c *Candidate, t target.Target) {
	r, err := s.release(ctx, t)
	switch {
	case errors.Is(err, upstream.ErrNotFound):
		c.mark(install, report.CheckFailed, "%s is not published", t)
		return
	case err != nil && c.listing == nil:
		c.giveUp(err)
		return
	case err != nil:
		// The fifth check meets the same fault, and reports it.
		return
	}
	c.SourceURL = cmp.Or(c.SourceURL, repositoryPage(r.repository))
	if r.license != "" && len(r.license) < 100 {
		c.License, c.LicenseSource = r.license, "package"
	}
	switch {
	case c.repository != nil && r.repository == "":
		c.mark(integrity, report.CheckFailed, "%s does not point back to this repository, so it may be someone else's", t.Name)
	case c.MCPName != "" && r.listedAs != "" && !strings.EqualFold(r.listedAs, c.MCPName):
		c.mark(wiring, report.CheckFailed, "its package belongs to the listing %s", r.listedAs)
	case !r.runnable:
		c.mark(install, report.CheckFailed, "%s has no program to start", t.Name)
	case c.listing == nil:
		checkSDK(c, r.dependencies)
		s.checkReadme(ctx, c, r.readme)
	}
}

func (s searcher) release(ctx context.Context, t target.Target) (release, error) {
	if t.Kind == target.PyPI {
		r, err := s.services.PyPI.Release(ctx, t.Name, t.Version)
		var names []string
		for _, line := range r.Requires {
			names = append(names, strings.ToLower(line[:strings.IndexAny(line+" ", " [(<>=~!;")]))
		}
		return release{r.Readme, r.Repository, r.License, "", names, true}, err
	}
	p, err := s.services.NPM.Package(ctx, t.Name)
	if err != nil {
		return release{}, err
	}
	r, err := p.Release(cmp.Or(p.Tags[cmp.Or(t.Version, "latest")], t.Version))
	return release{p.Readme, r.Repository, r.License, r.MCPName, r.Dependencies, r.Runnable}, err
}

func checkSDK(c *Candidate, dependencies []string) {
	sdks := []string{"@modelcontextprotocol/sdk", "@modelcontextprotocol/server", "mcp", "fastmcp", "mcp-framework"}
	if at := slices.IndexFunc(dependencies, func(name string) bool { return slices.Contains(sdks, name) }); at >= 0 {
		c.mark(wiring, report.CheckPassed, "it depends on %s", dependencies[at])
	} else {
		c.mark(wiring, report.CheckFailed, "it has no server.json and depends on no MCP SDK")
	}
}

// checkReadme only looks for a command. The launch is ours, since a README is free text.
func (s searcher) checkReadme(ctx context.Context, c *Candidate, readme string) {
	var err error
	if repo, ok := upstream.ParseRepo(c.SourceURL); !documents(readme, c.Package) && ok && repo.OnGitHub() {
		readme, err = s.services.GitHub.Readme(ctx, repo, "")
	}
	switch {
	case documents(readme, c.Package):
		c.mark(install, report.CheckPassed, "its README gives a command")
	case err != nil && !errors.Is(err, upstream.ErrNotFound):
		c.mark(install, report.CheckNotRun, "%v", err)
	default:
		c.mark(install, report.CheckFailed, "no README gives a command that installs %s", c.Package)
	}
}

// documents reports whether the package's name closely follows a runner, on a command line or in a JSON config.
func documents(readme, name string) bool {
	const near = 6
	words := strings.FieldsFunc(strings.ToLower(readme), func(r rune) bool { return strings.ContainsRune(" \t\r\n\"'`,:[]", r) })
	name = strings.ToLower(name)
	for i, word := range words {
		rest, isName := strings.CutPrefix(word, name)
		if isName && (rest == "" || rest[0] == '@' || rest[0] == '=') && slices.ContainsFunc(words[max(0, i-near):i], func(w string) bool {
			return slices.Contains([]string{"npx", "bunx", "dlx", "uvx", "uv", "pipx", "pip", "npm"}, w)
		}) {
			return true
		}
	}
	return false
}

func (s searcher) checkCommit(ctx context.Context, c *Candidate) {
	repo, ok := upstream.ParseRepo(c.SourceURL)
	if !ok || !repo.OnGitHub() {
		c.mark(commit, report.CheckNotRun, "it names no repository on GitHub")
		return
	}
	found, err := c.repository, error(nil)
	if found == nil {
		found, err = s.services.GitHub.Repository(ctx, repo)
	}
	switch {
	case errors.Is(err, upstream.ErrNotFound):
		c.mark(commit, report.CheckFailed, "%s is private or gone", repo)
		return
	case err != nil:
		c.mark(commit, report.CheckNotRun, "%v", err)
		return
	case found.PushedAt.IsZero():
		c.mark(commit, report.CheckNotRun, "GitHub gives no date for %s", repo)
		return
	}
	days := max(0, int(s.machine.Now().Sub(found.PushedAt).Hours()/24))
	c.Stars, c.OpenIssues, c.LastCommitDays, c.LastChecked, c.StatsSource = found.Stars, found.OpenIssues, &days, s.today(), "GitHub"
	var doubt string
	if !c.owns(repo) {
		c.Stars, c.OpenIssues, doubt = nil, nil, "; "+repo.String()+" may be someone else's, so its stars do not count"
	}
	if c.License == "" {
		c.License, c.LicenseSource = cmp.Or(found.License.SPDX, "Unknown"), "repository"
	}
	switch date := found.PushedAt.UTC().Format(time.DateOnly); {
	case found.Archived:
		c.mark(commit, report.CheckFailed, "its repository is archived")
	case days > maxCommitDays:
		c.mark(commit, report.CheckFailed, "no commit within %d days: the last was on %s", maxCommitDays, date)
	default:
		c.mark(commit, report.CheckPassed, "the last was on %s%s", date, doubt)
	}
}

func (s searcher) today() string { return s.machine.Now().UTC().Format(time.DateOnly) }
