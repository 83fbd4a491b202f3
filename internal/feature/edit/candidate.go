package edit

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/feature/verify"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/target"
)

// Request is what the user asks to install.
type Request struct {
	// Target is empty where Words is a whole command. Otherwise Words are the server's own arguments.
	Target string
	Words  []string
	Name   string
	// Env gives NAME or NAME=VALUE, and Headers NAME=VARIABLE. Neither ever holds a secret.
	Env, Headers    []string
	Toolsets        string
	Tools           []string
	Clients         []*client.Client
	Global          bool
	Replace, Freeze bool
	// Narrow asks for the server's narrow mode, if it has one. OwnKeys are the variables to fill by catalog.OwnKey.
	Narrow  bool
	OwnKeys []string
}

// Candidate is a server that has passed the gates, pinned and ready to be written.
type Candidate struct {
	Request
	server client.Portable
	entry  catalog.Entry
	notes  []string
	// toolNames come from a stored probe, and are nil without one.
	toolNames []string
	// keys holds, by variable, those of the secrets that the keeper is to supply.
	keeper *keeper
	keys   map[string]string
}

// PrepareAll prepares several targets alike. If one is refused, none goes ahead.
func PrepareAll(ctx context.Context, m host.Machine, pinner *Pinner, request Request, targets []string) ([]*Candidate, error) {
	var candidates []*Candidate
	for _, request.Target = range targets {
		c, err := Prepare(ctx, m, pinner, request)
		if err != nil {
			return nil, err
		}
		switch twin := slices.IndexFunc(candidates, func(other *Candidate) bool { return other.Name == c.Name }); {
		case twin < 0:
			candidates = append(candidates, c)
		case candidates[twin].Target != c.Target:
			return nil, mistakef("two targets would both be called %s; install one of them by itself, with --as NAME", c.Name)
		}
	}
	for _, name := range request.OwnKeys {
		if !slices.ContainsFunc(candidates, func(c *Candidate) bool { return slices.Contains(c.entry.RequiredEnv, name) }) {
			return nil, mistakef("--own-env takes a variable that the catalog says a target needs, and %s is none", secret.Mask(name))
		}
	}
	var whole []string
	for _, c := range candidates {
		for i, note := range c.notes {
			if len(candidates) > 1 && !strings.HasPrefix(note, c.Name+" ") {
				c.notes[i] = c.Name + ": " + note
			}
		}
		if c.Narrow && c.entry.Narrow.Name == "" {
			whole = append(whole, c.Name)
		}
	}
	if first := candidates[0]; whole != nil {
		first.notes = append(first.notes, "not narrowed, as the catalog knows no such mode: "+strings.Join(whole, ", "))
	}
	return candidates, nil
}

// Prepare builds the launch, and lets it through only if the scan's rules and verification do.
func Prepare(ctx context.Context, m host.Machine, pinner *Pinner, request Request) (*Candidate, error) {
	c := &Candidate{Request: request}
	if err := c.checkVariables(m); err != nil {
		return nil, err
	}
	if err := c.resolveTarget(m, pinner.Catalog); err != nil {
		return nil, err
	}
	if !isPlainName(c.Name) {
		return nil, mistakef("name the server with --as NAME, in ASCII letters, digits, - and _")
	}
	c.narrow()
	if err := errors.Join(c.addToolsets(), c.addVariables()); err != nil {
		return nil, err
	}
	if err := c.fillPlaceholders(m); err != nil {
		return nil, err
	}
	if err := c.pass(ctx, m, pinner); err != nil {
		return nil, err
	}
	c.noteStanding(launch.Parse(c.server.Command, c.server.Args).Package != nil)
	return c, c.learnTools(m)
}

// pass applies the rules first, so that a lookalike is never even downloaded, and again once the version is known.
func (c *Candidate) pass(ctx context.Context, m host.Machine, pinner *Pinner) error {
	if err := gate(m, c.Name, c.server); err != nil {
		return err
	}
	if err := c.pinPackages(ctx, pinner); err != nil {
		return err
	}
	return gate(m, c.Name, c.server)
}

func (c *Candidate) pinPackages(ctx context.Context, pinner *Pinner) error {
	parsed := launch.Parse(c.server.Command, c.server.Args)
	if c.Freeze && parsed.Launcher != "npx" {
		return mistakef("--freeze works only for a package that npx starts")
	}
	frozen := ""
	for _, pkg := range parsed.Packages() {
		if _, err := target.OfPackage(pkg); err != nil || pkg.Arg < 0 {
			if !pkg.Pinned || pinner.Offline {
				return refusef("%s cannot be verified; install it at a full commit hash or an exact version, and without --offline", secret.Mask(pkg.Name))
			}
			c.notes = append(c.notes, pkg.Name+" is pinned, but comes from no registry that could verify it")
			continue
		}
		subject := verify.OfPackage(pkg).By(parsed)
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
			frozen = pinner.freezeDate(ctx, pinned)
		}
	}
	if frozen != "" {
		c.freeze(parsed.Package.Arg, frozen)
	}
	return nil
}

func (c *Candidate) noteStanding(downloads bool) {
	switch {
	case c.entry.DeprecatedFor != "":
		c.notes = append(c.notes, fmt.Sprintf("%s is deprecated; its successor is %s", c.entry.Name, c.entry.DeprecatedFor))
	case c.entry.Retired() != "":
		c.notes = append(c.notes, c.entry.Name+" is "+c.entry.Retired())
	case downloads && c.entry.Name == "":
		c.notes = append(c.notes, "this package is not in the catalog, so it counts as a candidate: nobody has vouched for it; mcpvet smoke --sandbox tries it in a jail")
	}
	if c.entry.Notes != "" {
		c.notes = append(c.notes, "the catalog notes: "+c.entry.Notes)
	}
	if c.entry.Trust == catalog.Candidate && c.entry.Integrity == "" && c.entry.Ecosystem != catalog.Remote {
		c.notes = append(c.notes, c.entry.Name+" is a candidate: the catalog holds no hash of it to compare")
	}
}
