package edit

import (
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// withoutWrappers parts a server from the wrappers in front of it.
func withoutWrappers(server client.Portable) ([]launch.Wrapper, client.Portable) {
	prefix, own := split(launch.Parse(server.Command, server.Args)).Unwrap()
	if _, guarded := urlGuard(own); guarded {
		return nil, client.Portable{Transport: client.HTTP, URL: own.RemoteURL}
	}
	server.Command, server.Args = own.Words[0], own.Words[1:]
	return prefix, server
}

// split reads a command that holds a whole line as the clients do that accept one, where that is plain.
func split(l launch.Launch) launch.Launch {
	if !l.Unsplit || strings.Contains(l.Words[0], `\`) {
		return l
	}
	words, _ := launch.Split(l.Words[0])
	if len(words) == 0 || strings.Contains(words[0], "=") {
		return l
	}
	return launch.Parse(words[0], slices.Concat(words[1:], l.Words[1:]))
}

// lacks reports whether a copy, once it has those settings, would go without a value that a wrapper gives the origin.
func lacks(s, origin *inventory.Server, w launch.Wrapper, settings []client.Setting) bool {
	// mcpvet run fills in op:// too, but only once that has been granted.
	isUnresolved := func(setting client.Setting) bool {
		return w.Resolves(setting.Text) && !hasWrapper(s.Launch.Wrappers, w.Name) && (!s.Launch.Resolves(setting.Text) || !setting.Kept && !w.Has(launch.Guard))
	}
	isUnset := func(v launch.Variable) bool {
		return w.Sets(v.Name) && !hasSetting(settings, v.Name) && !s.Launch.Sets(v.Name)
	}
	return slices.ContainsFunc(settings, isUnresolved) || slices.ContainsFunc(origin.Launch.Env, isUnset)
}

// variableOf is the value that an entry gives a variable, with env NAME=value or among its settings.
func variableOf(s *inventory.Server, name string) (text string, isSet bool) {
	if at := slices.IndexFunc(s.Launch.Env, func(v launch.Variable) bool { return v.Name == name }); at >= 0 && s.Launch.Sets(name) {
		return s.Launch.Env[at].Value, true
	}
	if value := ownValue(s, client.Env, name); value != nil {
		return value.Text, true
	}
	return "", false
}

// staysOwn reports whether a copy keeps its value, as it or the origin's text is a credential or needs filling in.
func staysOwn(s, origin *inventory.Server, own client.Value, text string) bool {
	model := client.Value{Role: client.Env, Name: own.Name, Text: text}
	return text == "" || own.From != "" || secret.HasReference(text) || origin.Launch.Resolves(text) ||
		isLiteralSecret(s, own) || isLiteralSecret(origin, model)
}

// reassigned is a copy whose env NAME=value words follow the origin, as its other variables do.
func reassigned(s, origin *inventory.Server, sameServer bool) *inventory.Server {
	own, entry := *s, *s.Entry
	own.Entry, own.Launch = &entry, reassign(s.Launch, func(v launch.Variable) (string, bool) {
		text, isSet := variableOf(origin, v.Name)
		if staysOwn(s, origin, client.Value{Role: client.Env, Name: v.Name, Text: v.Value}, text) {
			text = v.Value
		}
		return text, sameServer && (isSet || origin.Launch.Has(launch.SuppliesEnv))
	})
	if !slices.Equal(own.Launch.Words, s.Launch.Words) {
		entry.Command, entry.Args = own.Launch.Words[0], own.Launch.Words[1:]
	}
	return &own
}

// reassign changes or drops each NAME=value of the wrappers, and drops an env that is left with nothing to do.
func reassign(l launch.Launch, change func(launch.Variable) (value string, stays bool)) launch.Launch {
	prefix, server := split(l).Unwrap()
	var before, line []string
	for _, w := range prefix {
		var words []string
		for _, word := range w.Words {
			name, value, _ := strings.Cut(word, "=")
			if v := (launch.Variable{Name: name, Value: value}); !slices.Contains(l.Env, v) || l.Resolves(value) {
				words = append(words, word)
			} else if value, stays := change(v); stays {
				words = append(words, name+"="+value)
			}
		}
		before = append(before, w.Words...)
		if len(words) > 1 || len(w.Words) == 1 {
			line = append(line, words...)
		}
	}
	if slices.Equal(before, line) {
		return l
	}
	line = append(line, server.Words...)
	return launch.Parse(line[0], line[1:])
}

// keepResolved leaves an entry the values that only its wrappers fill in.
func keepResolved(present *client.Entry, l launch.Launch, settings []client.Setting) []client.Setting {
	settings = slices.Clone(settings)
	for value := range present.With(client.Env) {
		if !l.Resolves(value.Text) {
			continue
		}
		own := client.Setting{Name: value.Name, Text: value.Text, Kept: true}
		if at := slices.IndexFunc(settings, func(setting client.Setting) bool { return setting.Name == own.Name }); at >= 0 {
			settings[at] = own
		} else {
			settings = append(settings, own)
		}
	}
	return settings
}

// rewrap puts a server behind the kept wrappers of the launch that it replaces, and behind a bridge if it needs one.
func (e *Editor) rewrap(source *client.Source, name string, old launch.Launch, kept []launch.Wrapper, server client.Portable) (client.Portable, error) {
	for _, w := range kept {
		server.Prefix = append(server.Prefix, w.Words...)
	}
	guard := slices.IndexFunc(kept, func(w launch.Wrapper) bool { return w.Has(launch.Guard) })
	leavesHost := old.RemoteURL != "" && originOf(old.RemoteURL) != originOf(server.URL)
	if guard >= 0 && leavesHost && mayHoldSecret(kept[guard].Words) {
		return server, refusef("the flags of mcpvet run in %s may hold credentials for another server; change that entry by hand", e.machine.Display(source.File))
	}
	switch {
	case server.Transport == client.Stdio:
	case guard >= 0 && guard == len(kept)-1:
		server.Prefix = server.Prefix[:len(server.Prefix)-len(kept[guard].Words)]
		return e.bridge(source, name, server, kept[guard].Words), nil
	case guard >= 0:
		return e.throughMCPRemote(source, server), nil
	case source.Speaks().NeedsBridge(server.Transport):
		return e.bridge(source, name, server, nil), nil
	default:
		server.Prefix = nil
	}
	return server, nil
}

// keepable lists the wrappers that can stand in front of another command line.
func keepable(l launch.Launch) []launch.Wrapper {
	prefix, own := split(l).Unwrap()
	guard, guarded := urlGuard(own)
	if !guarded {
		return prefix
	}
	_, flags, _ := own.Guard()
	flags.URL, flags.Headers, flags.Transport = "", nil, ""
	guard.Words = flags.Words(guard.Words[0])
	return append(prefix, guard)
}

// urlGuard finds the mcpvet run --url that a launch consists of.
func urlGuard(l launch.Launch) (launch.Wrapper, bool) {
	if len(l.Wrappers) != 1 || l.Unsplit {
		return launch.Wrapper{}, false
	}
	return l.Wrappers[0], l.Has(launch.Guard) && l.Has(launch.Bridge)
}

func hasWrapper(wrappers []launch.Wrapper, name string) bool {
	return slices.ContainsFunc(wrappers, func(w launch.Wrapper) bool { return w.Name == name })
}

func mayHoldSecret(words []string) bool {
	return !slices.Equal(secret.MaskArgs(words), words) || slices.ContainsFunc(words[1:], secret.HasReference)
}

// checkWrappers notes each wrapper that an entry loses, and refuses to leave a value that nothing fills in any more.
func (e *Editor) checkWrappers(source *client.Source, old launch.Launch, server client.Portable, cure string) error {
	line := slices.Concat(server.Prefix, []string{server.Command}, server.Args)
	fresh, where := launch.Parse(line[0], line[1:]), e.machine.Display(source.File)
	for _, v := range old.Env {
		if old.Sets(v.Name) && !fresh.Sets(v.Name) && !hasSetting(server.Env, v.Name) {
			e.notef("the entry in %s loses %s; the backup of this change keeps it", where, v.Name)
		}
	}
	for _, w := range old.Wrappers {
		if hasWrapper(fresh.Wrappers, w.Name) || w.Has(launch.Bridge) {
			continue
		}
		if at := slices.IndexFunc(server.Env, func(setting client.Setting) bool { return w.Resolves(setting.Text) }); at >= 0 {
			return refusef("the entry in %s needs %s for %s, and would lose it; %s", where, w.Name, server.Env[at].Name, cure)
		}
		e.notef("the entry in %s no longer starts through %s", where, secret.Mask(w.Name))
	}
	return nil
}
