package edit

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/start/resolve"
	"github.com/mcpvet/mcpvet/internal/start/sandbox"
)

// Jailing is what a guard command asks of the jails.
type Jailing struct {
	// Jail holds what is added. Its paths are real ones once Settle has run.
	launch.Jail
	// Drop names paths and hosts to take away, and Off takes the jail itself.
	Drop    []string
	Off     bool
	DryRun  bool
	Catalog *catalog.Catalog

	plans map[string]*jailPlan
}

// A jailPlan is one entry's jail as it is to be.
type jailPlan struct {
	launch.Jail
	notes []string
	// refusal says why it cannot be, and unfit is set where no flag would change that.
	refusal string
	unfit   bool
}

// Settle checks what the user has typed, and that this machine can jail at all.
func (j *Jailing) Settle(ctx context.Context, m host.Machine) (err error) {
	j.On = len(j.Words()) > 0
	if j.Off && (j.On || j.Drop != nil) {
		return host.Mistakef("--no-jail goes with no other flag of the jail")
	}
	if !j.On {
		return nil
	}
	if err := sandbox.WhyNot(m, launch.Launch{}); err != nil {
		return host.Mistakef("%v", err)
	}
	if err := j.Check(); err != nil {
		return host.Mistakef("%v", err)
	}
	for _, paths := range [][]string{j.Read, j.Write} {
		for i, path := range paths {
			paths[i], err = givenPath(m, path)
			if err != nil {
				return host.Mistakef("%v", err)
			}
		}
	}
	for i, text := range j.Hosts {
		j.Hosts[i] = plainHost(text)
	}
	return sandbox.Works(ctx, m)
}

// plainHost spells a host in one way.
func plainHost(text string) string {
	h, err := launch.ParseHost(text)
	switch {
	case err != nil:
		return text
	case h.Port == 0:
		return h.Name
	}
	return h.Address()
}

// Wants reports whether an entry is to end up jailed.
func (j *Jailing) Wants(s *inventory.Server) bool { return !j.Off && (j.On || s.Jail().On) }

func (j *Jailing) plan(m host.Machine, inv *inventory.Inventory, s *inventory.Server) *jailPlan {
	was := s.Jail()
	p := &jailPlan{Jail: was.Mapped(strings.Clone)}
	guard := s.Guard()
	if err := sandbox.WhyNot(m, s.Launch); err != nil {
		return &jailPlan{refusal: err.Error(), unfit: true}
	}
	switch {
	case s.Transport != client.Stdio || s.Launch.RemoteURL != "":
		return &jailPlan{refusal: "it is a hosted server, which runs on another machine than any jail of yours; guard it without --jail", unfit: true}
	case guard != nil && (guard.At > 0 || len(guard.Others) > 0) && (j.On || j.Drop != nil):
		return &jailPlan{refusal: "its mcpvet run stands behind a wrapper or has unknown flags, so no jail can be tried; write the flags by hand", unfit: true}
	}
	p.On, p.Env = true, lists.AppendNew(slices.Clone(was.Env), ownVariables(m, s)...)
	p.Read = lists.AppendNew(lists.Without(p.Read, j.Write), lists.Without(j.Read, j.Write)...)
	p.Write = lists.AppendNew(lists.Without(p.Write, j.Read), j.Write...)
	p.Hosts = lists.AppendNew(slices.Clone(p.Hosts), j.Hosts...)
	if !was.On {
		p.proposePaths(m, s)
		p.proposeHosts(m, s, j.Catalog)
	}
	for _, unwanted := range j.Drop {
		path, _ := givenPath(m, unwanted)
		spellings := []string{unwanted, m.Abs(unwanted), path, plainHost(unwanted)}
		count := len(p.Words())
		p.Read, p.Write, p.Hosts = lists.Without(p.Read, spellings), lists.Without(p.Write, spellings), lists.Without(p.Hosts, spellings)
		if len(p.Words()) == count {
			p.notes = append(p.notes, "its jail does not list "+unwanted)
		}
	}
	p.warn(m, inv, was)
	if err := p.Mapped(func(string) string { return "any" }).Check(); err != nil {
		p.refusal = err.Error()
	}
	return p
}

// ownVariables names those that an entry sets, itself or in its envFile.
func ownVariables(m host.Machine, s *inventory.Server) []string {
	s = s.Alone().Merged()
	names := slices.Collect(maps.Keys(resolve.Entry(m, s, m.Project).Own))
	for variable := range s.With(client.Env) {
		names = append(names, variable.Name)
	}
	return slices.DeleteFunc(lists.SortedSet(names), func(name string) bool { return name == "" || strings.Contains(name, ",") })
}

// givenPath is the real path of one that a jail may be given. One that the client fills in stays as it is.
func givenPath(m host.Machine, path string) (string, error) {
	if strings.Contains(path, "${") {
		return path, nil
	}
	if path == "~" {
		path = m.Home
	}
	return sandbox.RealPath(m, m.Abs(m.Unstored(path)))
}
