package edit

import (
	"context"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// Wanted is a secret that a new server needs.
type Wanted struct {
	Variable string
	// Server says in words which one needs it, where the user has not named that.
	Server string
	// Store is in words. Offered is the key that it has for this already, or "", and Receivers are the servers that get that.
	Store, Offered string
	Receivers      []string
}

// An Answer takes the key that is offered, or gives a value. With neither, the entry refers to the user's variable.
type Answer struct {
	TakesOffered bool
	Value        secret.Value
}

// AskSecrets finds out which of a server's secrets go into a store. It stores none, and asks nothing where every
// entry would be in a shared file. Only a store that is named must work.
func (e *Editor) AskSecrets(ctx context.Context, c *Candidate, store string, ask func(Wanted) (Answer, error)) error {
	variables := c.secretVariables()
	if len(variables) == 0 {
		return nil
	}
	if !e.reachesOwnFile(c) {
		if store != "" {
			return mistakef("a project's file is shared, so it gets a reference and no stored secret; pass --global")
		}
		return nil
	}
	k, err := e.keeperOf(ctx, c, store)
	if err != nil && store == "" {
		c.notes = append(c.notes, "no secret is stored: "+oneLine(err))
		return nil
	}
	if err != nil {
		return err
	}
	c.keeper, c.keys = k, map[string]string{}
	for _, variable := range variables {
		names := rule.SecretNames(c.Name, variable)
		wanted := Wanted{Variable: variable, Store: storeInWords(k.name)}
		for _, name := range names {
			if _, isHeld := k.values[name]; isHeld {
				wanted.Offered, wanted.Receivers = name, k.receivers(name)
			}
		}
		answer, err := ask(wanted)
		switch {
		case err != nil:
		case answer.TakesOffered:
			c.keys[variable] = wanted.Offered
		case answer.Value.Reveal() != "":
			c.keys[variable], err = k.keyFor(ctx, answer.Value.Reveal(), names)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// AskAllSecrets asks for several servers. They share one keeper, so that no two values get the same key.
func (e *Editor) AskAllSecrets(ctx context.Context, candidates []*Candidate, store string, ask func(Wanted) (Answer, error)) error {
	var shared *keeper
	for _, c := range candidates {
		c.keeper = shared
		if err := e.AskSecrets(ctx, c, store, ask); err != nil {
			return err
		}
		shared = c.keeper
	}
	return nil
}

// keeperOf opens the store, unless the candidate shares an open one with others.
func (e *Editor) keeperOf(ctx context.Context, c *Candidate, store string) (*keeper, error) {
	if c.keeper != nil {
		return c.keeper, nil
	}
	k, err := openKeeper(ctx, e.machine, e.newMover(store).storeName)
	if err == nil {
		_, err = lastingPath(e.machine)
	}
	return k, err
}

// secretVariables lists those of the user's variables that a server refers to, and that hold secrets.
func (c *Candidate) secretVariables() (names []string) {
	for _, setting := range c.server.Env {
		isSecret := secret.SensitiveName(setting.Name) || slices.Contains(c.passedOn(), setting.Name)
		if c.server.Transport == client.Stdio && setting.Text == client.Refer(setting.Name) && isSecret {
			names = append(names, setting.Name)
		}
	}
	for _, setting := range append([]client.Setting{{Text: c.server.URL}}, c.server.Headers...) {
		for _, ref := range client.References(setting.Text) {
			isSecret := secret.SensitiveName(setting.Name) || secret.SensitiveName(ref.Name)
			if ref.Style == client.Braces && isSecret && c.server.Transport != client.WebSocket && !slices.Contains(names, ref.Name) {
				names = append(names, ref.Name)
			}
		}
	}
	return names
}

func (e *Editor) reachesOwnFile(c *Candidate) bool {
	defer e.mark()()
	destinations, _ := e.destinations(c.targetClients(), c.Global, c.Name) // Install tells of an error
	return slices.ContainsFunc(destinations, func(to *destination) bool { return !to.source.InProject() })
}

// withStored refers to the store in place of the user's variables.
func (c *Candidate) withStored(server client.Portable, to *client.Source) client.Portable {
	if to.InProject() {
		return server
	}
	var pairs []string
	for variable, key := range c.keys {
		pairs = append(pairs, client.Refer(variable), c.keeper.store.Reference(key).String())
	}
	refer := strings.NewReplacer(pairs...).Replace
	server.Args, server.Env = slices.Clone(server.Args), slices.Clone(server.Env)
	for i := range server.Args {
		server.Args[i] = refer(server.Args[i])
	}
	for i := range server.Env {
		server.Env[i].Text = refer(server.Env[i].Text)
	}
	server.URL, server.Headers = refer(server.URL), slices.Clone(server.Headers)
	for i := range server.Headers {
		server.Headers[i].Text = refer(server.Headers[i].Text)
	}
	return server
}

// grantStored starts a new entry through "mcpvet run", if it has a stored secret.
func (e *Editor) grantStored(c *Candidate, to *client.Source) error {
	if len(c.keys) == 0 || to.InProject() {
		return nil
	}
	for _, s := range e.inventory().Named(c.Name) {
		if s.File.File == to.File && s.Project == "" {
			_, err := e.runWithSecrets(s)
			return err
		}
	}
	return nil
}

// keepAnswers marks the secrets to store, unless the person has left out each entry that would get them.
func (e *Editor) keepAnswers(c *Candidate) {
	for _, s := range e.inventory().Named(c.Name) {
		for _, key := range c.keys {
			if e.plan.Changes(s.File.File) && slices.Contains(s.SecretKeys(), key) {
				c.keeper.used[key] = true
				e.notef("%s gets %s from %s; mcpvet secret set %[2]s rotates it", c.Name, key, storeInWords(c.keeper.name))
			}
		}
	}
}
