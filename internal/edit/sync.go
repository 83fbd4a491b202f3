package edit

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/client"
	"github.com/mcpvet/mcpvet/internal/inventory"
	"github.com/mcpvet/mcpvet/internal/rule"
	"github.com/mcpvet/mcpvet/internal/secret"
)

// Sync makes other copies of a server run what from's does: all of them, or those of the given clients,
// which get one if they have none.
func (e *Editor) Sync(name string, from *client.Client, to []*client.Client, global bool) error {
	inv := e.inventory()
	e.noteUnreadable(inv)
	copies := slices.DeleteFunc(inv.Named(name), func(s *inventory.Server) bool { return s.Elsewhere })
	origin := pickOrigin(copies, from)
	if origin == nil {
		return noSuchServer(inv, name, " in "+from.Name)
	}
	if err := checkSpreadable(inv, origin); err != nil {
		return err
	}
	for _, s := range copies {
		if err := e.confirm(s.File); err != nil && s.Source.Owned() {
			return err
		}
	}
	server := e.portable(origin.Merged())
	lacking := slices.Clone(to)
	others := 0
	for _, s := range copies {
		holds := func(c *client.Client) bool {
			return c == s.Client || c.Borrows == s.Client.ID && slices.Contains(s.Source.Readers, c.ID)
		}
		if s.Ignored || len(to) > 0 && !slices.ContainsFunc(to, holds) || global && s.Scope != client.User {
			continue
		}
		lacking = slices.DeleteFunc(lacking, holds)
		// Another scope of the same client differs on purpose, unless that client is named.
		if s == origin || s.Transport == "" && s.Partial || s.Client == origin.Client && len(to) == 0 {
			continue
		}
		others++
		if err := e.align(s, origin, server); err != nil {
			return err
		}
	}
	if len(to) == 0 && others == 0 {
		e.note(fmt.Sprintf("no other client has %s; add it to one with --to CLIENT", name))
	}
	if err := e.addCopies(name, origin, server, lacking, global || origin.Scope != client.Project && origin.Scope != client.Local); err != nil {
		return err
	}
	return e.review(name)
}

// pickOrigin finds the copy that the client uses here.
func pickOrigin(copies []*inventory.Server, from *client.Client) *inventory.Server {
	var best *inventory.Server
	merit := func(s *inventory.Server) int {
		total := 0
		for _, good := range []bool{s.Client == from, !s.Ignored, s.HiddenBy == nil, !s.Source.Optional, s.Enabled()} {
			if total *= 2; good {
				total++
			}
		}
		return total
	}
	for _, s := range copies {
		reads := s.Client == from || slices.Contains(s.Source.Readers, from.ID)
		if reads && s.Merged().Transport != "" && (best == nil || merit(s) > merit(best)) {
			best = s
		}
	}
	return best
}

// checkSpreadable refuses an origin with a grave finding about what it runs. Secrets are dealt with one by one.
func checkSpreadable(inv *inventory.Inventory, origin *inventory.Server) error {
	alone := *inv
	merged := *origin.Merged()
	entry := *merged.Entry
	// An entry that is off gets only low findings, and its copies may be on.
	entry.Off, merged.Entry = "", &entry
	alone.Files, alone.Servers = nil, []*inventory.Server{&merged}
	var reasons []string
	for _, finding := range rule.Scan(&alone) {
		switch finding.Rule.ID {
		case "hardcoded-secret", "sensitive-env-inline":
		case "invalid-entry":
			// A wrong key or type is mended by the translation, and a wrong command line is not.
			if finding.Subject == "launch" && finding.Severity >= rule.High {
				reasons = append(reasons, describe(finding))
			}
		default:
			if finding.Severity >= rule.High || finding.Rule.ID == "known-vulnerable-package" {
				reasons = append(reasons, describe(finding))
			}
		}
	}
	if len(reasons) > 0 {
		return refusef("the %s entry of %s is not spread, because of:\n%s", origin.Client.ID, origin.Label(), strings.Join(reasons, "\n"))
	}
	return nil
}

func (e *Editor) addCopies(name string, origin *inventory.Server, server client.Portable, clients []*client.Client, global bool) error {
	destinations, err := e.destinations(clients, global, name)
	if err != nil {
		return err
	}
	for _, to := range destinations {
		if err := refuseSecretInLine(origin, server, nil); err != nil {
			return err
		}
		e.noteWithheld(origin, nil)
		if err := e.put(to, name, e.anchored(server, origin, to.source), nil, false); err != nil {
			return err
		}
	}
	if len(destinations) > 0 && !origin.Enabled() {
		e.note(fmt.Sprintf("%s is switched off in %s, and the new copy is on", name, origin.Client.Name))
	}
	return nil
}

// anchored gives a project's relative paths their folder, where they go into a file that is used in all projects.
func (e *Editor) anchored(server client.Portable, origin *inventory.Server, to *client.Source) client.Portable {
	if origin.Project == "" || to.InProject() {
		return server
	}
	anchor := func(word string) string {
		word = strings.ReplaceAll(word, client.Refer("workspaceFolder"), origin.Project)
		if word == "." || strings.HasPrefix(word, "./") || strings.HasPrefix(word, "../") {
			return filepath.Join(origin.Project, word)
		}
		return word
	}
	server.Command, server.Cwd, server.Args = anchor(server.Command), anchor(server.Cwd), slices.Clone(server.Args)
	for i, arg := range server.Args {
		server.Args[i] = anchor(arg)
	}
	return server
}

// refuseSecretInLine stops a secret in the arguments or the URL from reaching a copy that does not have it already.
func refuseSecretInLine(origin *inventory.Server, server client.Portable, target *inventory.Server) error {
	words := append([]string{server.Command, server.URL}, server.Args...)
	for _, header := range server.Headers {
		words = append(words, "--header", header.Name+":"+header.Text)
	}
	named := secret.InlineInArgs(words)
	for i, word := range words {
		isSecret := origin.Mask(word) != word || slices.ContainsFunc(named, func(n secret.Named) bool { return n.Arg == i })
		if isSecret && (target == nil || !slices.ContainsFunc(target.Values, func(v client.Value) bool { return v.Text == word })) {
			return refusef("the %s entry of %s holds a secret in its command line or URL, which sync never spreads; move it to a variable first", origin.Client.ID, origin.Label())
		}
	}
	return nil
}

// noteWithheld names the variables that now stand for the origin's literal secrets.
func (e *Editor) noteWithheld(origin *inventory.Server, kept func(client.Value) bool) {
	for _, value := range origin.Merged().Values {
		if (value.Role == client.Env || value.Role == client.Header) && isLiteralSecret(value) && (kept == nil || !kept(value)) {
			e.note(fmt.Sprintf("the literal secret in %s is not copied; export it as %s", value.Name, secretVariable(origin, value)))
		}
	}
}
