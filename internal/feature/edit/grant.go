package edit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/grants"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// Leeway is what the user lets a granted server take from its surroundings.
type Leeway struct {
	// Variables pass with any value.
	Variables []string
	// Project lets the server start in this project, whatever files that holds.
	Project bool
}

// Grant lets the user's own entries of that name receive the secrets that they refer to, as they are written now.
func (e *Editor) Grant(name string, leeway Leeway) error {
	inv := e.inventory()
	e.noteUnreadable(inv)
	copies := inv.Named(name)
	if len(copies) == 0 {
		return noSuchServer(inv, name, "")
	}
	asking := slices.DeleteFunc(copies, func(s *inventory.Server) bool { return !asksForSecrets(s) && !lacksRun(s) })
	if len(asking) == 0 {
		return refusef("no entry of %s asks mcpvet run for a secret; mcpvet secret move %[1]s or mcpvet guard %[1]s puts that in front", secret.Mask(name))
	}
	// A damaged grant matters only to Give, if it is the one to replace.
	all, _ := grants.Load(e.machine)
	everyEntry := inventory.Load(e.machine, inventory.Options{}).Servers
	var trusted []string
	if leeway.Project {
		trusted = []string{e.machine.Project}
	}
	if err := e.confirmAll(slices.DeleteFunc(slices.Clone(asking), func(s *inventory.Server) bool { return !lacksRun(s) })); err != nil {
		return err
	}
	for _, s := range asking {
		if reason := e.whyNotGrantable(s); reason != "" {
			e.leaveOut(s.Name, s.Client.ID, reason)
			continue
		}
		var words string
		err := e.revise([]*client.Client{s.Client}, func() error {
			if lacksRun(s) {
				if err := e.putRun(s, func(*launch.GuardFlags) {}); err != nil {
					return err
				}
				s, words = e.asPlanned(s), "; start it through mcpvet run"
			}
			g := grants.Of(e.machine, s).Widened(e.machine, leeway.Variables, trusted)
			if old := grants.For(all, s); old != nil {
				g = g.Widened(e.machine, old.Open, old.Trusted)
			}
			words = e.grantInWords(s, g, leeway) + words
			// The command as it was before an edit by hand is to get nothing any more.
			isEarlier := func(old grants.Grant) bool { return old.Server == g.Server && old.Client == g.Client }
			return errors.Join(e.revokeUnused(all, everyEntry, isEarlier), grants.Give(e.plan, e.machine, g))
		}, func() string { return words })
		if err != nil {
			return err
		}
	}
	return nil
}

// lacksRun reports whether an entry refers to one of our stores, and only "mcpvet run" is missing in front of it.
func lacksRun(s *inventory.Server) bool {
	isOurs := func(value client.Value) bool {
		return slices.ContainsFunc(s.StoredSecrets(value), secret.Stored.IsOurs)
	}
	return s.Merged().Guard() == nil && !s.Merged().Launch.Has(launch.Guard) && s.WhyNoRun() == "" && slices.ContainsFunc(s.Values, isOurs)
}

func (e *Editor) whyNotGrantable(s *inventory.Server) string {
	_, flags, _ := s.Merged().Launch.Guard()
	state, _ := s.Expand(e.machine, client.Argument, flags.State)
	switch {
	case s.Checkout:
		return "it came with the project, and only your own entries get your secrets"
	case foreign(s) != "":
		return foreign(s)
	case state != "" && !host.SameFile(state, e.machine.StateDir()):
		return "its --state is not " + e.machine.StateDir() + ", where the grant would lie"
	}
	return ""
}

// grantInWords shows all that the person vouches for, but for the values of variables.
func (e *Editor) grantInWords(s *inventory.Server, g grants.Grant, leeway Leeway) string {
	s = s.WithoutCheckout().Merged()
	command, args := s.Shown()
	guard, flags, _ := s.Launch.Guard()
	words := append([]string{command}, args...)
	var secrets, variables []string
	for _, wish := range grants.Wishes(s) {
		secrets = append(secrets, fmt.Sprintf("%s from %s in %s", wish.Key, wish.Store, cmp.Or(wish.Variable, "an argument")))
	}
	for value := range s.With(client.Env) {
		if len(secret.StoredIn(value.Text)) == 0 {
			variables = append(variables, value.Name)
		}
	}
	text := fmt.Sprintf("give %s to %s: %s", strings.Join(secrets, " and "), s.Label(), launch.Join(words[max(len(words)-len(guard.Inner)-len(flags.Target()), 0):]))
	for _, part := range [][2]string{
		{"with the entry's", strings.Join(variables, ", ")}, {"with any", strings.Join(leeway.Variables, ", ")},
		{"always in", g.Dir}, {"trusting", strings.Join(g.Trusted, ", ")},
	} {
		if part[1] != "" {
			text += "; " + part[0] + " " + part[1]
		}
	}
	return text
}

// Revoke takes back the grants of a server, also of one that no client has any more.
func (e *Editor) Revoke(name string) error {
	all, err := grants.Load(e.machine)
	if err != nil {
		return err
	}
	copies := e.inventory().Named(name)
	for _, g := range all {
		isSelected := len(e.options.Clients) == 0 || slices.Contains(e.options.Clients, g.Client)
		if !isSelected || g.Server != name && !slices.ContainsFunc(copies, g.IsFor) {
			continue
		}
		err = grants.Revoke(e.plan, e.machine, g)
		if err != nil {
			return err
		}
		e.plan.Did(secret.Mask("take "+strings.Join(g.Keys, " and ")+" from "+g.Server+" ("+g.Client+")"), "")
	}
	return nil
}
