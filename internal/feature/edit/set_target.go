package edit

import (
	"net/url"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// checkTarget finds the mistakes in a new command line or URL.
func checkTarget(m host.Machine, command []string, address string) error {
	parsed, err := url.Parse(address)
	switch {
	case len(command) > 0 && address != "":
		return mistakef("a server has a command or a URL, not both")
	case len(command) > 0 && (strings.TrimSpace(command[0]) == "" || command[0][0] == '-'):
		return mistakef("after -- comes the program to start, and then its arguments")
	case address != "" && (err != nil || parsed.Hostname() == "" || !slices.Contains([]string{"https", "http", "wss", "ws"}, parsed.Scheme)):
		return mistakef("--url takes a whole address, such as https://kb.example.com/mcp")
	case checkArgs(m, command, 0, len(command)) != nil || address != "" && isSecretLike(m, "", address):
		return mistakef("set never takes a secret: export it, and pass a reference such as '${TOKEN}'")
	}
	return nil
}

// setCommand gives an entry another command line, behind the guard if it has one.
func (e *Editor) setCommand(s *inventory.Server, command []string) error {
	if len(command) == 0 || isOverlay(s) {
		return nil
	}
	if s.Transport != client.Stdio || s.Endpoint() != "" {
		return refusef("a hosted server has no command; --url changes its address")
	}
	for _, pkg := range launch.Parse(command[0], command[1:]).Packages() {
		if !slices.ContainsFunc(s.Launch.Packages(), func(had launch.Package) bool { return had.Key() == pkg.Key() && had.Version == pkg.Version }) {
			return refusef("it does not run %s now; mcpvet update verifies another version, and mcpvet install --replace another package", pkg.Spec)
		}
	}
	portable := client.Portable{Command: portableText(command[0])}
	for _, word := range command[1:] {
		portable.Args = append(portable.Args, portableText(word))
	}
	if s.Cwd == "" {
		portable = e.placed(portable, s.Source)
	}
	words, edits, notes, err := s.SpellArgs(e.machine, append([]string{portable.Command}, portable.Args...))
	if err != nil {
		return &Refusal{err.Error()}
	}
	if guard := s.Guard(); guard != nil {
		words = slices.Concat(append([]string{s.Command}, s.Args...)[:guard.At+len(guard.Words)], words)
	}
	return e.step("start "+s.Label()+" with "+launch.Join(secret.MaskArgs(command)), s.Client, func() error {
		fresh := client.Portable{Command: words[0], Args: words[1:]}
		for value := range s.With(client.Env) {
			fresh.Env = append(fresh.Env, client.Setting{Name: value.Name, Text: value.Text})
		}
		if err := e.checkWrappers(s.Source, s.Launch, fresh, "put it in front of the command"); err != nil {
			return err
		}
		e.note(notes...)
		return e.apply(s.Source, append(edits, s.Respell(words[0], words[1:])...)...)
	})
}

// setURL gives a hosted server another address, also behind a bridge.
func (e *Editor) setURL(s *inventory.Server, address string) error {
	if address == "" || isOverlay(s) {
		return nil
	}
	old := s.Endpoint()
	if old == "" {
		return refusef("it is no hosted server; mcpvet install --replace puts one in its place")
	}
	if strings.Contains(old, "://") && isWebSocket(old) != isWebSocket(address) {
		return refusef("that address needs another transport; mcpvet install --replace writes such an entry")
	}
	at := slices.IndexFunc(s.Values, func(value client.Value) bool {
		return (value.Role == client.URL || value.Role == client.Argument) && strings.HasSuffix(value.Text, old)
	})
	if at < 0 {
		return refusef("its address is not written out in one place, and needs your hand")
	}
	return e.step("reach "+s.Label()+" at "+address, s.Client, func() error {
		if hasQueryOrUser(old) && !hasQueryOrUser(address) {
			e.notef("%s loses the query or login of its old address, with any key in it; the backup of this change keeps that", s.Label())
		}
		if originOf(old) != originOf(address) {
			e.notef("%s keeps its headers and variables, so the new host gets any key among them", s.Label())
			// A stored secret was granted to the old host.
			e.lineage.inPlace = false
		}
		return e.apply(s.Source, s.Rewrite(s.Values[at], strings.TrimSuffix(s.Values[at].Text, old)+address)...)
	})
}

func isWebSocket(address string) bool { return strings.HasPrefix(originOf(address), "ws") }

func hasQueryOrUser(address string) bool {
	return strings.Contains(address, "?") || strings.Contains(originOf(address), "@")
}
