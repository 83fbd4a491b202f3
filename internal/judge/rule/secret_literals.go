package rule

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// Literal is a secret inside one of an entry's values.
type Literal struct {
	secret.Literal
	In client.Value
}

// Text is the secret itself.
func (l Literal) Text() string { return l.In.Text[l.Start:l.End] }

// Literals lists an entry's secrets in order, without those that give nothing away.
func Literals(s *inventory.Server) []Literal {
	var found []Literal
	for _, value := range s.Values {
		found = append(found, literalsOfValue(s, value)...)
	}
	return found
}

func literalsOfValue(s *inventory.Server, value client.Value) (found []Literal) {
	if value.From != "" {
		return nil
	}
	_, literals := literalsIn(s, value)
	lead := ""
	if value.Role != client.Argument && value.Role != client.Command && secret.Inline(value.Name, value.Text) {
		lead = value.Name + "="
		literals = secret.Literals([]string{"--env", lead + value.Text}, 1)
	}
	for _, l := range literals {
		l.Start, l.End = l.Start-len(lead), l.End-len(lead)
		if l.Start >= 0 && l.Start < l.End && excuseForAll(s, value, cmp.Or(l.Name, value.Name), value.Text[l.Start:l.End]) == "" {
			found = append(found, Literal{l, value})
		}
	}
	return found
}

// WhyStays says why no reference can take the secret's place, or gives "".
func (l Literal) WhyStays(m host.Machine, s *inventory.Server) string {
	isAround := func(ref client.Reference) bool { return ref.Start <= l.Start && l.End <= ref.End }
	filled, unknown := s.Expand(m, l.In.Role, l.Text())
	switch role := l.In.Role; {
	case l.In.Unread:
		return s.Client.Name + " does not pass that value on"
	case l.In.Node.Text != l.In.Text:
		return "the value is not written in a form that " + s.Client.Name + " reads"
	case role != client.Env && role != client.Argument && (s.Transport == client.Stdio || role != client.Header && role != client.URL):
		return "it is neither in a variable nor in an argument, so " + s.Client.Name + " uses it itself"
	case l.namesVariable():
		return "it stands where a reference takes a variable's name, so the server never got it; write that name"
	case slices.ContainsFunc(s.References(l.In.Text), isAround):
		return "it is the default of a reference; delete the default, or all but the default"
	case !s.Checkout && hasOpenHost(s):
		return s.Client.Name + " fills in the server's host, and a stored secret goes to one address only; write the host out"
	case l.precedesRun(s):
		return "it stands before mcpvet run, which fills in only what follows"
	case filled != l.Text() || len(unknown) > 0:
		return s.Client.Name + " changes a part of it, so the server gets another value"
	}
	return ""
}

// hasOpenHost reports whether a hosted server's host comes from a prompt or the editor, which a grant cannot hold to one value.
func hasOpenHost(s *inventory.Server) bool {
	address := s.Plain().URL
	return slices.ContainsFunc(s.References(address), func(ref client.Reference) bool {
		isOpen := ref.Style&client.Environment == 0 || secret.SensitiveName(ref.Name)
		return isOpen && strings.Count(address[:ref.Start], "/") < 3 && !strings.Contains(address[:ref.Start], "?")
	})
}

// namesVariable spots a secret that was pasted as in ${env:SECRET}.
func (l Literal) namesVariable() bool {
	inner := []string{l.Text()}
	for _, match := range secret.Find(l.Text()) {
		inner = append(inner, l.Text()[match.Start:match.End])
	}
	return slices.ContainsFunc(inner, func(text string) bool {
		isLead := func(lead string) bool { return strings.Contains(l.In.Text, lead+text+"}") }
		return slices.ContainsFunc([]string{"${", "{env:", "${input:"}, isLead)
	})
}

func (l Literal) precedesRun(s *inventory.Server) bool {
	guard := s.Guard()
	if guard == nil || guard.URL != "" || l.In.Role != client.Argument || s.Launch.Sets(l.Name) {
		return false
	}
	return slices.Index(slices.Collect(s.With(client.Argument)), l.In) < guard.At+len(guard.Words)-1
}

// Names gives two names for the secret, the better first. Each says whose it is and what it is.
func (l Literal) Names(s *inventory.Server) [2]string {
	name := l.Name
	if name == "" && (l.In.Role == client.Env || l.In.Role == client.Header) && l.In.Scheme()+l.Text() == l.In.Text {
		name = l.In.Name
	}
	if name == "" && strings.HasPrefix(l.In.Text[l.End:], "@") {
		name = "password"
	}
	return SecretNames(s.Key, name)
}

// SecretNames is Names for the secret that a server takes under a variable, flag or header.
func SecretNames(server, name string) [2]string {
	const longest = 40
	short := func(word string) string { return word[:min(len(word), longest)] }
	name = strings.TrimPrefix(strings.TrimPrefix(name, client.HeaderVariable), client.URLVariable)
	owner, word := short(cmp.Or(upperSnake(server), "MCP")), short(strings.TrimPrefix(upperSnake(name), "X_"))
	if word == "" || word == "AUTHORIZATION" || word == "BEARER" {
		word = "TOKEN"
	}
	qualified := owner + "_" + strings.TrimPrefix(word, owner+"_")
	if word == name && !isGeneric(word) {
		return [2]string{word, qualified}
	}
	return [2]string{qualified, qualified}
}

// isGeneric reports whether a variable's name does not say which service it is for.
func isGeneric(name string) bool {
	generic := strings.Fields(`API APIKEY KEY TOKEN ACCESS AUTH AUTHORIZATION SECRET PASSWORD PASSWD PASS PWD CLIENT BEARER HEADER
		PRIVATE PERSONAL CREDENTIALS MCP SERVER APP DB DATABASE USER`)
	return !slices.ContainsFunc(strings.Split(upperSnake(name), "_"), func(word string) bool { return !slices.Contains(generic, word) })
}

// Successor is the variable that holds the secret's replacement, once the user has rotated it as the remedy says, or "".
// It has the name that the remedy gives, a value of the same kind, and no other entry has another secret under it.
func (l Literal) Successor(inv *inventory.Inventory, s *inventory.Server) string {
	name, old := l.Variable(s)
	fresh := inv.Machine.Getenv(name)
	// A stranger's entry must not gain a secret of the user's that it did not get before.
	isReachable := !s.Checkout || l.In.Role == client.Env && s.Passes(name, fresh, inv.Machine.OS)
	if fresh == "" || fresh == old || !isReachable || !isSameKind(name, old, fresh) {
		return ""
	}
	for _, other := range inv.Servers {
		for _, rival := range Literals(other) {
			if theirs, text := rival.Variable(other); theirs == name && text != old && text != fresh {
				return ""
			}
		}
	}
	return name
}

// Variable is the one that the remedy names, and the text that it stands for.
func (l Literal) Variable(s *inventory.Server) (name, text string) {
	visible := s.Dialect().Variables.Visible
	if l.In.Role == client.Env || l.In.Role == client.Header {
		return visible(VariableFor(s, l.In, l.In.Name)), strings.TrimPrefix(l.In.Text, l.In.Scheme())
	}
	return visible(cmp.Or(readByServer(s, l.Name), VariableFor(s, l.In, l.Name))), l.Text()
}

func isSameKind(name, old, fresh string) bool {
	before, after := secret.Find(old), secret.Find(fresh)
	if len(before) == 0 {
		return !isGeneric(name) && secret.Inline(name, fresh)
	}
	return len(after) > 0 && before[0].Kind == after[0].Kind && secret.Mask(old) == secret.Mask(fresh)
}
