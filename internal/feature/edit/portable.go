package edit

import (
	"path/filepath"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// portable takes an entry out of its dialect. A literal secret in env or a header becomes a reference, and is noted.
func (e *Editor) portable(s *inventory.Server) client.Portable {
	if s.IsBridged() && s.Transport == client.Stdio {
		if keys := s.SecretKeys(); len(keys) > 0 {
			e.notef("a copy of %s refers to variables in place of the stored secrets %s", s.Label(), strings.Join(keys, ", "))
		}
		return withoutStored(e.portable(s.Plain()))
	}
	p := client.Portable{Transport: s.Transport, Bridged: s.Launch.RemoteURL != ""}
	for _, value := range s.Values {
		text := e.neutral(s, value)
		switch value.Role {
		case client.Command:
			p.Command = text
		case client.Argument:
			p.Args = append(p.Args, text)
		case client.URL:
			p.URL = text
		case client.Folder:
			if value.Text == s.Cwd {
				p.Cwd = text
			}
		case client.Env:
			if !value.Node.Is(document.Null) {
				p.Env = append(p.Env, client.Setting{Name: value.Name, Text: text})
			}
		case client.Header:
			p.Headers = append(p.Headers, client.Setting{Name: value.Name, Text: text})
		case client.Helper:
			e.notef("%s of the %s entry is that client's own, and is not copied", value.Name, s.Client.ID)
		}
	}
	if s.EnvFile != "" {
		e.notef("the envFile of the %s entry is that client's own, and is not copied", s.Client.ID)
	}
	if s.Transport != client.Stdio {
		p.Command, p.Args, p.Env, p.Cwd = "", nil, nil, ""
	} else if e.machine.OS != host.Windows {
		p = withoutBatch(p)
	}
	if remote, ok := unbridge(s, p); ok {
		return remote
	}
	return p
}

func (e *Editor) neutral(s *inventory.Server, value client.Value) string {
	switch {
	case value.From != "":
		return value.Text + client.Refer(value.From)
	case (value.Role == client.Env || value.Role == client.Header) && isLiteralSecret(s, value):
		return value.Scheme() + client.Refer(rule.VariableFor(s, value, value.Name))
	}
	text := value.Text
	if rest, ok := strings.CutPrefix(text, "~/"); ok && s.Dialect().Variables.TildeIn(value.Role) {
		text = client.Refer("userHome") + "/" + rest
	}
	return client.Replace(text, func(ref client.Reference, written string) string {
		name := strings.ToUpper(strings.NewReplacer("-", "_", ".", "_").Replace(ref.Name))
		switch provided, isProvided := s.Provided[ref.Name]; {
		case s.Client.NamesProject(ref):
			return client.Refer("workspaceFolder")
		case isProvided && s.Scope == client.Plugin && filepath.IsAbs(provided):
			return provided
		case ref.Style == client.Editor, ref.Style&(client.Bare|client.Percent) != 0 && !s.Expands(ref, value.Role, host.Windows):
			return written
		case ref.Style&(client.Environment|client.Secrets) != 0 && ref.Default != "":
			return client.Refer(ref.Name + ":-" + ref.Default)
		case ref.Style&(client.Environment|client.Secrets) != 0:
			return client.Refer(ref.Name)
		case value.Role == client.Env && written == value.Text:
			return client.Refer(value.Name)
		case ref.Style&(client.Input|client.Misspelled) != 0:
			return client.Refer(name)
		}
		// A file or an editor's command has no counterpart elsewhere.
		return client.Refer(rule.VariableFor(s, value, value.Name))
	})
}

// withoutBatch takes off the cmd /c that only Windows needs.
func withoutBatch(server client.Portable) client.Portable {
	prefix, _ := launch.Parse(server.Command, server.Args).Unwrap()
	if len(prefix) > 0 && prefix[0].Has(launch.Batch) {
		server.Command, server.Args = prefix[0].Inner[0], prefix[0].Inner[1:]
	}
	return server
}
