package edit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// align brings one copy into line with the origin, changing as little of it as will do that.
func (e *Editor) align(s, origin *inventory.Server, server client.Portable) error {
	where := e.machine.Display(s.File.File)
	// Credentials that a copy has for one server must not follow it to another.
	sameServer := originOf(s.Endpoint()) == originOf(origin.Merged().Endpoint())
	have, want := s.Signature(e.machine), origin.Signature(e.machine)
	if want.Endpoint != "" && have.Endpoint == want.Endpoint && isSoundEntry(s) {
		if s.Transport == client.Stdio || server.Transport == client.Stdio {
			// With a bridge or without, it reaches that server in its own way.
			return nil
		}
		server.Transport = cmp.Or(want.Transport, s.Transport)
	}
	if edit, bridged := redirectBridge(s, origin.Merged().Endpoint()); sameServer && bridged && have.Endpoint != "" {
		_, server = withoutWrappers(server)
		if err := refuseSecretInLine(origin, server, s); err != nil {
			return err
		}
		return e.apply(s.Source, edit)
	}
	own := reassigned(s, origin.Merged(), sameServer)
	server, err := e.adapted(own, origin.Merged(), carried(server, origin, s.Source), sameServer)
	if err != nil || e.alreadyRuns(s, server) {
		return err
	}
	e.noteWithheld(origin, func(value client.Value) bool { return sameServer && !takes(s, server, value) })
	e.noteDropped(s, server, where)
	if origin.Merged().Launch.Has(launch.SuppliesEnv) && !s.Launch.Has(launch.SuppliesEnv) {
		e.notef("the %s entry gets variables from a wrapper, which the copy in %s does not", origin.Client.ID, where)
	}
	if !server.Kept {
		server, err = e.rewrap(s.Source, s.Key, s.Launch, keepable(own.Launch), server)
		if err != nil {
			return err
		}
	}
	if err := e.checkWrappers(s.Source, s.Launch, server, "change that entry by hand"); err != nil {
		return err
	}
	spelling, err := s.Source.Spell(e.machine, server)
	if err != nil {
		return refusef("the copy in %s cannot be brought into line: %v", where, err)
	}
	e.noteSpelling(spelling)
	e.noteDowngrade(s, origin.Merged(), where)
	if err := refuseUnloadable(s.Source, s.Key, s.Source.NewEntry(s.Key, spelling), where); err != nil {
		return err
	}
	return e.apply(s.Source, s.Alignment(spelling, server.Transport)...)
}

// alignVersion gives a copy the origin's version, and changes no other byte.
func (e *Editor) alignVersion(s, origin *inventory.Server) error {
	where, have, want := e.machine.Display(s.File.File), s.Launch.Package, origin.Merged().Launch.Package
	switch {
	case want == nil || origin.Merged().Endpoint() != "":
		return nil
	case have == nil || have.Key() != want.Key():
		e.notef("the copy of %s in %s stays, as it does not run %s", s.Label(), where, want.Name)
		return nil
	case s.Signature(e.machine).Version == origin.Signature(e.machine).Version:
		return nil
	}
	word := s.Word(have.Arg).Node
	if !strings.Contains(word.Text, have.Spec) {
		return refusef("the version of the copy in %s needs your hand", where)
	}
	e.noteDowngrade(s, origin.Merged(), where)
	return e.apply(s.Source, document.Set(s.RouteTo(word), document.NewString(strings.Replace(word.Text, have.Spec, respellLike(*have, *want), 1))))
}

// adapted is the origin's server as a copy should run it: with the copy's own values, and with only those of the
// origin's wrappers that it cannot do without.
func (e *Editor) adapted(s, origin *inventory.Server, server client.Portable, sameServer bool) (client.Portable, error) {
	prefix, server := withoutWrappers(server)
	if sameServer {
		server.Env = keepResolved(s.Entry, s.Launch, e.keepOwn(s, origin, client.Env, server.Env))
		server.Headers = e.keepOwn(s.Plain(), origin.Plain(), client.Header, server.Headers)
	}
	isLacking := func(w launch.Wrapper) bool { return lacks(s, origin, w, server.Env) }
	if !slices.ContainsFunc(origin.Launch.Wrappers, isLacking) && !s.IsBridged() {
		server = e.keepLine(s, origin, server)
	}
	if server.Kept {
		return server, nil
	}
	// Windows starts npx and other batch files only through cmd.
	needsBatch := !s.Launch.Has(launch.Batch) && launch.ProgramName(s.Launch.Program) != launch.ProgramName(origin.Launch.Program)
	var line []string
	for _, w := range prefix {
		fillsArgs := w.Has(launch.Guard) && !s.Launch.Has(launch.Guard) && slices.ContainsFunc(server.Args, w.Resolves)
		if isLacking(w) || fillsArgs || w.Has(launch.Batch) && needsBatch {
			line = append(line, w.Words...)
		}
	}
	line = slices.Concat(line, []string{server.Command}, server.Args)
	server.Command, server.Args = line[0], line[1:]
	return server, refuseSecretInLine(origin, server, s)
}

// takes reports whether a copy is given one of the origin's variables or headers that it had no value for.
func takes(s *inventory.Server, server client.Portable, value client.Value) bool {
	return ownValue(s, value.Role, value.Name) == nil && hasSetting(slices.Concat(server.Env, server.Headers), value.Name)
}

// alreadyRuns reports whether a copy says just that, perhaps in an older or nested form that its client takes too.
func (e *Editor) alreadyRuns(s *inventory.Server, server client.Portable) bool {
	agrees := func(role client.Role, settings []client.Setting) bool {
		return len(settings) == len(slices.Collect(s.With(role))) && !slices.ContainsFunc(settings, func(setting client.Setting) bool {
			own := ownValue(s, role, setting.Name)
			text, spelled := s.Source.SpellText(e.machine, role, setting.Text)
			return own == nil || !setting.Kept && (!spelled || text != own.Text)
		})
	}
	return server.Kept && server.Transport == s.Transport && server.Cwd == "" && slices.Equal(server.Args, s.Args) &&
		agrees(client.Env, server.Env) && agrees(client.Header, server.Headers)
}

// noteDropped names the values that a copy loses, as the diff hides them and they may be written nowhere else.
func (e *Editor) noteDropped(s *inventory.Server, server client.Portable, where string) {
	for _, value := range s.Values {
		losesVariable := value.Role == client.Env && !hasSetting(server.Env, value.Name)
		losesHeader := value.Role == client.Header && !hasSetting(server.Headers, value.Name)
		if losesVariable || losesHeader {
			e.notef("the copy in %s loses %s; the backup of this change keeps it", where, value.Name)
		}
	}
}

// originOf is a URL's scheme and host, or "" for a local server.
func originOf(address string) string {
	scheme, rest, _ := strings.Cut(address, "://")
	return strings.ToLower(scheme + host.Authority(rest))
}

func (e *Editor) noteDowngrade(s, origin *inventory.Server, where string) {
	_, own := s.Launch.Unwrap()
	_, model := origin.Launch.Unwrap()
	have, want := own.Package, model.Package
	if have == nil || want == nil || have.Key() != want.Key() || !have.Pinned {
		return
	}
	if !want.Pinned {
		e.notef("this takes away the pin at %s in %s", have.Version, where)
	} else if isDowngrade(*have, *want) {
		e.notef("this is a downgrade in %s, from %s to %s", where, have.Version, want.Version)
	}
}
