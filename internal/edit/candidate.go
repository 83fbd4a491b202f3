package edit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/mcpvet/mcpvet/internal/catalog"
	"github.com/mcpvet/mcpvet/internal/client"
	"github.com/mcpvet/mcpvet/internal/host"
	"github.com/mcpvet/mcpvet/internal/launch"
	"github.com/mcpvet/mcpvet/internal/secret"
	"github.com/mcpvet/mcpvet/internal/target"
	"github.com/mcpvet/mcpvet/internal/verify"
)

// Request is what the user asks to install.
type Request struct {
	// Target is empty where Words is a whole command. Otherwise Words are the server's own arguments.
	Target string
	Words  []string
	Name   string
	// Env names variables, and Headers gives NAME=VARIABLE pairs. Neither ever holds a value.
	Env, Headers    []string
	Toolsets        string
	Tools           []string
	Clients         []*client.Client
	Global          bool
	Replace, Freeze bool
}

// Candidate is a server that has passed the gates, pinned and ready to be written.
type Candidate struct {
	Request
	server client.Portable
	entry  catalog.Entry
	notes  []string
	// toolNames come from a stored probe, and are nil without one.
	toolNames []string
}

// Prepare builds the launch, and lets it through only if the scan's rules and verification do.
func Prepare(ctx context.Context, m host.Machine, pinner *Pinner, request Request) (*Candidate, error) {
	c := &Candidate{Request: request}
	if err := c.checkVariables(); err != nil {
		return nil, err
	}
	if err := c.resolveTarget(m, pinner.Catalog); err != nil {
		return nil, err
	}
	if c.Name == "" || strings.ContainsFunc(c.Name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '_' }) {
		return nil, mistakef("name the server with --as NAME, in letters, digits, - and _")
	}
	if err := errors.Join(c.addToolsets(), c.addVariables()); err != nil {
		return nil, err
	}
	if err := c.fillPlaceholders(); err != nil {
		return nil, err
	}
	// The rules go first, so that a lookalike is never even downloaded, and again once the version is known.
	if err := gate(m, c.Name, c.server); err != nil {
		return nil, err
	}
	if err := c.pinPackages(ctx, pinner); err != nil {
		return nil, err
	}
	if err := gate(m, c.Name, c.server); err != nil {
		return nil, err
	}
	return c, c.learnTools(m)
}

func (c *Candidate) checkVariables() error {
	isVariable := func(name string) bool {
		refs := client.References(client.Refer(name))
		return len(refs) == 1 && refs[0].Style == client.Braces && refs[0].Name == name && secret.Mask(name) == name
	}
	if !slices.ContainsFunc(c.Env, func(name string) bool { return !isVariable(name) }) {
		for _, pair := range c.Headers {
			if _, variable, _ := strings.Cut(pair, "="); !isVariable(variable) || variable != strings.ToUpper(variable) {
				return mistakef("--header takes HEADER=VARIABLE, with a variable's name and never its value")
			}
		}
		return nil
	}
	return mistakef("--env takes a variable's name and never its value, which would stay in your shell's history")
}

func (c *Candidate) resolveTarget(m host.Machine, db *catalog.Catalog) error {
	if c.Target == "" {
		c.run(c.Words)
		c.anchorPaths(m)
		c.Words = nil
		if pkg := launch.Parse(c.server.Command, c.server.Args).Package; pkg != nil {
			c.entry, _ = db.ForPackage(pkg.Ecosystem, pkg.Name)
		}
		return nil
	}
	t, err := target.Parse(c.Target)
	if err != nil {
		return &Mistake{err.Error()}
	}
	switch t.Kind {
	case target.Catalog:
		if c.entry, err = db.Get(t.Name); err != nil {
			return &Mistake{err.Error()}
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
	if t, err := c.entry.Target(); err == nil {
		// The command is built afresh, so that it is the hardened one whatever the entry spells.
		words, _ := launch.Split(c.entry.InstallCmd)
		args := c.entry.RequiredArgs
		if len(words) > 0 {
			parsed := launch.Parse(words[0], words[1:])
			if len(parsed.Options) > 0 && parsed.Container == nil || parsed.Container != nil && len(parsed.Container.Mounts) > 0 {
				c.run(words)
				return nil
			}
			for _, variable := range parsed.Env {
				if variable.Forwarded {
					c.entry.RequiredEnv = append(slices.Clip(c.entry.RequiredEnv), variable.Name)
				}
			}
			args = parsed.Args
		}
		c.run(t.Command(nil, args))
		return nil
	}
	words, err := launch.Split(c.entry.InstallCmd)
	if err != nil || len(words) == 0 {
		return refusef("the catalog has no plain command for %s", c.entry.Name)
	}
	c.run(words)
	return nil
}

func (c *Candidate) run(words []string) {
	c.server = client.Portable{Transport: client.Stdio, Command: words[0], Args: slices.Clone(words[1:])}
}

func (c *Candidate) reach(address string) {
	c.server = client.Portable{Transport: client.HTTP, URL: address}
	if parsed, err := url.Parse(address); err == nil && path.Base(parsed.Path) == "sse" {
		c.server.Transport = client.SSE
	}
}

// anchorPaths makes relative paths absolute, unless the entry will be started in the folder that they are relative to.
func (c *Candidate) anchorPaths(m host.Machine) {
	if !c.Global && m.WorkDir == m.Project {
		return
	}
	anchor := func(word string) string {
		if path := m.Abs(word); strings.ContainsAny(word, `./\`) && !filepath.IsAbs(word) && exists(path) {
			return path
		}
		return word
	}
	c.server.Command = anchor(c.server.Command)
	for i, arg := range c.server.Args {
		c.server.Args[i] = anchor(arg)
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

func (c *Candidate) pinPackages(ctx context.Context, pinner *Pinner) error {
	var packages []launch.Package
	parsed := launch.Parse(c.server.Command, c.server.Args)
	if parsed.Package != nil {
		packages = append(packages, *parsed.Package)
	}
	if c.Freeze && parsed.Launcher != "npx" {
		return mistakef("--freeze works only for a package that npx starts")
	}
	for _, pkg := range append(packages, parsed.Extras...) {
		if _, err := target.OfPackage(pkg); err != nil || pkg.Arg < 0 {
			if !pkg.Pinned || pinner.Offline {
				return refusef("%s cannot be verified; install it at a full commit hash or an exact version, and without --offline", secret.Mask(pkg.Name))
			}
			c.notes = append(c.notes, pkg.Name+" is pinned, but comes from no registry that could verify it")
			continue
		}
		subject := verify.OfPackage(pkg)
		if c.Target != "" && c.Target == c.entry.Name && pkg.Key() == parsed.Package.Key() {
			subject = verify.OfEntry(c.entry)
		}
		pinned, warnings, err := pinner.pin(ctx, subject)
		if err != nil {
			return err
		}
		c.notes = append(c.notes, warnings...)
		c.server.Args[pkg.Arg] = strings.Replace(c.server.Args[pkg.Arg], pkg.Spec, respell(pkg, pinned), 1)
		if c.Freeze && pkg.Key() == parsed.Package.Key() {
			defer c.freeze(pkg.Arg, pinner.freezeDate(ctx, pinned))
		}
	}
	c.noteStanding(parsed.Package != nil)
	return nil
}

func (c *Candidate) freeze(before int, date string) {
	if before > 0 && slices.Contains([]string{"-p", "--package"}, c.server.Args[before-1]) {
		before--
	}
	c.server.Args = slices.Insert(c.server.Args, before, freezeFlag+date)
}

const freezeFlag = "--before="

func (c *Candidate) noteStanding(downloads bool) {
	switch {
	case c.entry.DeprecatedFor != "":
		c.notes = append(c.notes, fmt.Sprintf("%s is deprecated; its successor is %s", c.entry.Name, c.entry.DeprecatedFor))
	case downloads && c.entry.Name == "":
		c.notes = append(c.notes, "this package is not in the catalog, so it counts as a candidate: nobody has vouched for it; mcpvet smoke --sandbox tries it in a jail")
	}
	if c.entry.Trust == catalog.Candidate && c.entry.Ecosystem != catalog.Remote {
		c.notes = append(c.notes, c.entry.Name+" is a candidate: the catalog holds no hash of it to compare")
	}
}
