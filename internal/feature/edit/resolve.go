package edit

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/target"
)

func (c *Candidate) resolveTarget(m host.Machine, db *catalog.Catalog) error {
	if c.Target == "" {
		c.run(c.Words)
		c.Words = nil
		if pkg := launch.Parse(c.server.Command, c.server.Args).Package; pkg != nil {
			c.entry, _ = db.ForPackage(pkg.Ecosystem, pkg.Name)
		}
		return nil
	}
	t, err := target.Parse(c.Target)
	if err != nil {
		return mistakef("%v", err)
	}
	switch t.Kind {
	case target.Catalog:
		c.entry, err = db.Get(t.Name)
		if err != nil {
			return mistakef("%v", err)
		}
		c.Name = cmp.Or(c.Name, c.entry.Name)
		c.entry = preferImage(m, db, c.entry)
		if err := c.useEntry(); err != nil {
			return err
		}
	case target.URL:
		c.entry, _ = db.ForURL(t.Name)
		c.reach(t.Name)
	default:
		c.entry, _ = db.ForPackage(string(t.Kind), t.Name)
		c.run(t.Command(nil, c.entry.RequiredArgs))
	}
	c.Name = cmp.Or(c.Name, c.entry.Name, defaultName(t))
	if _, hasDocker := m.LookPath("docker"); c.server.Command == "docker" && !hasDocker {
		if _, hasPodman := m.LookPath("podman"); hasPodman {
			c.server.Command = "podman"
		}
	}
	return nil
}

func (c *Candidate) useEntry() error {
	if c.entry.Ecosystem == catalog.Remote {
		c.reach(c.entry.URL)
		return nil
	}
	words, _ := launch.Split(c.entry.InstallCmd)
	t, err := c.entry.Target()
	switch {
	case err != nil && len(words) == 0:
		return refusef("the catalog has no plain command for %s", c.entry.Name)
	case len(words) == 0:
		words = t.Command(nil, c.entry.RequiredArgs)
	case err == nil:
		parsed := launch.Parse(words[0], words[1:])
		if len(parsed.Options) > 0 && parsed.Container == nil || parsed.Container != nil && len(parsed.Container.Mounts) > 0 {
			break
		}
		for _, variable := range parsed.Env {
			if variable.Forwarded {
				c.entry.RequiredEnv = append(slices.Clip(c.entry.RequiredEnv), variable.Name)
			}
		}
		// The command is built afresh, so that it is the hardened one whatever the entry spells.
		words = t.Command(nil, parsed.Args)
	}
	c.run(words)
	return nil
}

func (c *Candidate) run(words []string) {
	c.server = client.Portable{Transport: client.Stdio, Command: words[0], Args: slices.Clone(words[1:])}
}

func (c *Candidate) reach(address string) {
	c.server = client.Portable{Transport: client.HTTP, URL: address}
	listedAsSSE := c.entry.Transport == string(client.SSE) && address == c.entry.URL
	if parsed, err := url.Parse(address); listedAsSSE || err == nil && path.Base(parsed.Path) == "sse" {
		c.server.Transport = client.SSE
	}
}

// preferImage swaps a package for its vendor's image of the same server, where an engine can run that.
func preferImage(m host.Machine, db *catalog.Catalog, entry catalog.Entry) catalog.Entry {
	_, docker := m.LookPath("docker")
	_, podman := m.LookPath("podman")
	if !docker && !podman || entry.SourceURL == "" || entry.Ecosystem != launch.NPM && entry.Ecosystem != launch.PyPI {
		return entry
	}
	for _, other := range db.Entries() {
		if other.Ecosystem == launch.OCI && other.Vendor && other.SourceURL == entry.SourceURL && other.Category == entry.Category && other.DeprecatedFor == "" {
			return other
		}
	}
	return entry
}

// defaultName takes the word that says what a package or an address is about.
func defaultName(t target.Target) string {
	name := t.Name
	if t.Kind == target.URL {
		address, _ := url.Parse(t.Name)
		labels := strings.Split(address.Hostname(), ".")
		name = strings.Join(labels[:max(len(labels)-1, 1)], "-")
	}
	scope, base := path.Split(name)
	for _, part := range []string{base, path.Base(scope)} {
		words := strings.FieldsFunc(strings.ToLower(part), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		words = slices.DeleteFunc(words, func(word string) bool { return slices.Contains([]string{"mcp", "server", "api", "www"}, word) })
		if len(words) > 0 {
			return strings.Join(words, "-")
		}
	}
	return ""
}
