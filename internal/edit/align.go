package edit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/advisory"
	"github.com/mcpvet/mcpvet/internal/client"
	"github.com/mcpvet/mcpvet/internal/document"
	"github.com/mcpvet/mcpvet/internal/host"
	"github.com/mcpvet/mcpvet/internal/inventory"
	"github.com/mcpvet/mcpvet/internal/launch"
	"github.com/mcpvet/mcpvet/internal/secret"
)

// align brings one copy into line with the origin, changing as little of it as will do that.
func (e *Editor) align(s, origin *inventory.Server, server client.Portable) error {
	where := e.machine.Display(s.File.File)
	if reason := foreign(s); reason != "" {
		e.note(fmt.Sprintf("the copy in %s stays, as %s", where, reason))
		return nil
	}
	if err := refuseSecretInLine(origin, server, s); err != nil {
		return err
	}
	have, want := s.Signature(e.machine), origin.Signature(e.machine)
	if want.Endpoint != "" && want.Transport == "" && have.Endpoint == want.Endpoint && s.Transport != client.Stdio && server.Transport != client.Stdio {
		server.Transport = s.Transport
	}
	server = e.anchored(server, origin, s.Source)
	if s.Dialect().NeedsBridge(server.Transport) {
		if have.Endpoint == want.Endpoint && s.Transport == client.Stdio {
			return nil
		}
		server = bridge(server)
	}
	// Credentials that a copy has for one server must not follow it to another.
	sameServer := originOf(s.Endpoint()) == originOf(origin.Merged().Endpoint())
	kept := func(value client.Value) bool { return sameServer && ownValue(s, value.Role, value.Name) != nil }
	if sameServer {
		server.Env = keepOwn(s, origin, client.Env, server.Env)
		server.Headers = keepOwn(s, origin, client.Header, server.Headers)
	}
	e.noteWithheld(origin, kept)
	sameLine := have.Endpoint == "" && want.Endpoint == "" && have.Line == want.Line && !s.Refused() && !s.Launch.Unsplit
	if sameLine {
		server.Command, server.Args = "-", nil
	}
	spelling, err := s.Source.Spell(e.machine, server)
	if err != nil {
		return refusef("the copy in %s cannot be brought into line: %v", where, err)
	}
	if sameLine {
		keepLine(s, origin.Merged(), &spelling, have.Version != want.Version)
	}
	edits := s.Alignment(spelling, server.Transport)
	if len(edits) == 0 {
		return nil
	}
	e.note(spelling.Notes...)
	e.noteDowngrade(s, origin.Merged(), where)
	return e.apply(s.Source, edits...)
}

// keepLine leaves a copy its own way to write the same command line, with at most the version changed.
func keepLine(s, origin *inventory.Server, spelling *client.Spelling, newVersion bool) {
	command, args := s.Command, slices.Clone(s.Args)
	if pkg := s.Launch.Package; newVersion && pkg != nil && pkg.Arg >= 0 {
		args[pkg.Arg] = strings.Replace(args[pkg.Arg], pkg.Spec, respellLike(*pkg, *origin.Launch.Package), 1)
	}
	for i, field := range spelling.Fields {
		switch {
		case field.Key == "args":
			spelling.Fields[i].Value = document.NewStrings(args)
		case field.Value.Scalar() == "-":
			spelling.Fields[i].Value = document.NewString(command)
		case slices.Equal(field.Value.Strings(), []string{"-"}):
			spelling.Fields[i].Value = document.NewStrings(append([]string{command}, args...))
		}
	}
}

func respellLike(pkg, model launch.Package) string {
	if model.Pinned {
		return pkg.WithVersion(model.Version)
	}
	return model.Spec
}

func ownValue(s *inventory.Server, role client.Role, name string) *client.Value {
	for value := range s.With(role) {
		if (value.Name == name || role == client.Header && strings.EqualFold(value.Name, name)) && !secret.Placeholder(value.Text) && value.Text+value.From != "" {
			return &value
		}
	}
	return nil
}

// keepOwn leaves a copy its own credentials and its own way to refer to a value, with its further headers and the
// variables that it forwards by name, which other clients do unasked.
func keepOwn(s, origin *inventory.Server, role client.Role, settings []client.Setting) []client.Setting {
	asSetting := func(value client.Value) client.Setting {
		if value.From != "" {
			return client.Setting{Name: value.Name, Text: value.Text + client.Refer(value.From)}
		}
		return client.Setting{Name: value.Name, Text: value.Text, Kept: true}
	}
	var merged []client.Setting
	for _, setting := range settings {
		own, model := ownValue(s, role, setting.Name), ownValue(origin.Merged(), role, setting.Name)
		switch {
		case own != nil && !isStranded(s, *own) && (secret.HasReference(setting.Text) && !isPath(setting.Text) || isLiteralSecret(*own)):
			setting = asSetting(*own)
		case own == nil && model != nil && model.From != "" && role == client.Env && s.Client.Inherits == nil:
			continue
		}
		merged = append(merged, setting)
	}
	for value := range s.With(role) {
		named := func(setting client.Setting) bool { return strings.EqualFold(setting.Name, value.Name) }
		if !slices.ContainsFunc(merged, named) && (role == client.Header || value.From != "") {
			merged = append(merged, asSetting(value))
		}
	}
	return merged
}

// isStranded reports whether a value holds a reference that its client does not fill in.
func isStranded(s *inventory.Server, value client.Value) bool {
	return slices.ContainsFunc(client.References(value.Text), func(ref client.Reference) bool {
		return !s.Expands(ref, value.Role, host.Windows) && s.Dialect().Variables.Others == client.Confirmed && ref.Style != client.Bare
	})
}

func isPath(text string) bool { return strings.Contains(text, "}/") }

// originOf is a URL's scheme and host, or "" for a local server.
func originOf(address string) string {
	scheme, rest, _ := strings.Cut(address, "://")
	name, _, _ := strings.Cut(rest, "/")
	return strings.ToLower(scheme + name)
}

func (e *Editor) noteDowngrade(s, origin *inventory.Server, where string) {
	have, want := s.Launch.Package, origin.Launch.Package
	if have == nil || want == nil || have.Key() != want.Key() || !have.Pinned {
		return
	}
	if order, comparable := advisory.Compare(have.Ecosystem, want.Version, have.Version); !want.Pinned {
		e.note(fmt.Sprintf("this takes away the pin at %s in %s", have.Version, where))
	} else if comparable && order < 0 {
		e.note(fmt.Sprintf("this is a downgrade in %s, from %s to %s", where, have.Version, want.Version))
	}
}
