package edit

import (
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

func ownValue(s *inventory.Server, role client.Role, name string) *client.Value {
	for value := range s.With(role) {
		named := value.Name == name || role == client.Header && strings.EqualFold(value.Name, name)
		if named && !secret.Placeholder(value.Text) && value.Text+value.From != "" {
			return &value
		}
	}
	return nil
}

// keepOwn leaves a copy its own credentials, its own way to refer to a value and what had to be added to it by hand,
// with its further headers and the variables that it forwards by name, which other clients do unasked.
// Where either has a wrapper that supplies variables, it is taken to supply those that only the other has.
func (e *Editor) keepOwn(s, origin *inventory.Server, role client.Role, settings []client.Setting) []client.Setting {
	var merged []client.Setting
	for _, setting := range settings {
		own, model := ownValue(s, role, setting.Name), ownValue(origin.Merged(), role, setting.Name)
		_, spelled := s.Source.SpellText(e.machine, role, setting.Text)
		isPath := strings.Contains(setting.Text, "}/")
		isReference := secret.HasReference(setting.Text) && !isPath
		isSupplied := s.Launch.Sets(setting.Name) || isReference && s.Launch.Has(launch.SuppliesEnv)
		isInherited := model != nil && model.From != "" && s.Client.Inherits == nil
		switch {
		case own != nil && !isStranded(s, *own) && (!spelled || isReference || isLiteralSecret(s, *own)):
			setting = asSetting(*own)
		case own == nil && role == client.Env && (isSupplied || isInherited):
			continue
		}
		merged = append(merged, setting)
	}
	for value := range s.With(role) {
		if text, _ := variableOf(origin, value.Name); role == client.Env && origin.Launch.Sets(value.Name) && !hasSetting(merged, value.Name) && !staysOwn(s, origin, value, text) {
			merged = append(merged, client.Setting{Name: value.Name, Text: text})
		}
		originGetsIt := origin.Launch.Sets(value.Name) || origin.Launch.Has(launch.SuppliesEnv)
		fillsHeaders := s.Transport != client.Stdio && s.Dialect().Variables.OwnOnly
		if !hasSetting(merged, value.Name) && (role == client.Header || value.From != "" || originGetsIt || fillsHeaders) {
			merged = append(merged, asSetting(value))
		}
	}
	return merged
}

// asSetting gives a value as its entry has it: a reference, or text that is kept as written.
func asSetting(value client.Value) client.Setting {
	if value.From != "" {
		return client.Setting{Name: value.Name, Text: value.Text + client.Refer(value.From)}
	}
	return client.Setting{Name: value.Name, Text: value.Text, Kept: true}
}

func hasSetting(settings []client.Setting, name string) bool {
	return slices.ContainsFunc(settings, func(setting client.Setting) bool { return strings.EqualFold(setting.Name, name) })
}

// isStranded reports whether a value holds a reference that its client does not fill in.
func isStranded(s *inventory.Server, value client.Value) bool {
	return slices.ContainsFunc(client.References(value.Text), func(ref client.Reference) bool {
		return !s.Expands(ref, value.Role, host.Windows) && s.Dialect().Variables.Others == client.Confirmed && ref.Style != client.Bare
	})
}

// keepLine leaves a copy its own way to write the same command line or URL, with at most the version changed.
func (e *Editor) keepLine(s, origin *inventory.Server, server client.Portable) client.Portable {
	have, want := s.Signature(e.machine), origin.Signature(e.machine)
	_, own := s.Launch.Unwrap()
	_, model := origin.Launch.Unwrap()
	sameVariables := slices.EqualFunc(own.Env, model.Env, func(a, b launch.Variable) bool { return a.Name == b.Name })
	if have.Endpoint != want.Endpoint || have.Line != want.Line || !sameVariables || !isSoundEntry(s) {
		return server
	}
	server.Command, server.Args, server.URL, server.Kept = s.Command, slices.Clone(s.Args), s.URL, true
	if pkg := s.Launch.Package; have.Version != want.Version && pkg != nil && pkg.Arg >= 0 {
		server.Args[pkg.Arg] = strings.Replace(server.Args[pkg.Arg], pkg.Spec, respellLike(*pkg, *origin.Launch.Package), 1)
	}
	return server
}

func respellLike(pkg, model launch.Package) string {
	if model.Pinned {
		return pkg.WithVersion(model.Version)
	}
	return model.Spec
}

// isSoundEntry reports whether nothing suggests that the entry's client would not start it as it is written.
func isSoundEntry(s *inventory.Server) bool {
	return !s.Launch.Unsplit && !s.Dialect().NeedsBridge(s.Transport) &&
		!slices.ContainsFunc(s.Problems, func(p client.Problem) bool { return p.Fault == client.Invalid || p.Fault == client.Unread })
}
