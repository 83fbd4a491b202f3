package rule

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

const useSecretManager = `start the server through a secret manager, such as "op run --"`

// moveOr leads to "mcpvet secret move" where that keeps the entry working. The other remedy follows where it would too.
func moveOr(facts *Facts, s *inventory.Server, value client.Value, other string) (remedy string, moves bool) {
	isMovable := func(l Literal) bool { return l.WhyStays(facts.Machine, s) == "" }
	canLeave := s.Source.Owned() && !s.Source.Named && slices.ContainsFunc(literalsOfValue(s, value), isMovable)
	moves = canLeave && s.WhyNoRun() == ""
	move := "run " + launch.Join([]string{"mcpvet", "secret", "move", s.Name})
	switch {
	case moves && s.Client.InTerminal && !strings.HasSuffix(other, useSecretManager):
		return move + ", or " + other, true
	case moves:
		return move, true
	case canLeave && s.Checkout && s.Client.InTerminal && len(client.References(other)) > 0:
		// The move writes that reference. Since the variable is then still to be exported, fix does not do so unasked.
		return move + ", or " + other, false
	case !s.Client.InTerminal && len(client.References(other)) > 0:
		return other + "; " + s.Client.Name + " must be started with that variable set", false
	}
	return other, false
}

// referInstead says how this client takes a value from a variable.
func referInstead(s *inventory.Server, value client.Value, name string) string {
	d := s.Dialect()
	variable := d.Variables.Visible(cmp.Or(value.From, VariableFor(s, value, name)))
	reference := d.Variables.Spell(variable)
	expands := reference != "" && d.Variables.In(value.Role)
	switch {
	case expands && (value.Role == client.Argument || value.Role == client.URL || value.Role == client.Command || value.Role == client.Helper):
		return referWithin(s, value, reference)
	case expands:
		return writeReference(s, value.Scheme()+reference)
	case value.Role == client.Header && d.Forward.Bearer != "" && strings.HasPrefix(value.Text, "Bearer "):
		return "write " + s.Pair(d.Forward.Bearer, variable)
	case value.Role == client.Header && d.Forward.Headers != "":
		return fmt.Sprintf("write %s = { %q = %q }", d.Forward.Headers, value.Name, variable)
	case value.Role == client.Env && d.Forward.Env != "":
		return "write " + passOn(s, variable)
	case value.Role == client.Argument && passOn(s, variable) != "":
		return moveToVariable(s, value)
	case d.StdioOnly || s.Transport == client.Stdio:
		return useSecretManager
	}
	return "sign in through the client, or keep this file private"
}

// writeReference says to write a text, and what else its references need before the client fills them in.
func writeReference(s *inventory.Server, text string) string {
	remedy := "write " + strconv.Quote(text)
	for _, ref := range client.References(text) {
		if also := s.Precondition(ref.Name); also != "" {
			remedy += ", and " + also
		}
	}
	return remedy
}

// exportVisibly is the remedy for a reference to a variable that the client keeps to itself.
func exportVisibly(s *inventory.Server, name string) string {
	v := s.Dialect().Variables
	return "export the value as " + v.Visible(name) + ", and " + writeReference(s, v.Spell(v.Visible(name)))
}

// literalsIn finds the secrets in a word, and gives the words up to it, which may name them.
func literalsIn(s *inventory.Server, value client.Value) (words []string, literals []secret.Literal) {
	words = []string{value.Text}
	at := 0
	for argument := range s.With(client.Argument) {
		if argument == value && at < len(s.Args) && s.Args[at] == value.Text {
			words = slices.Clone(s.Args[:at+1])
		}
		at++
	}
	return words, secret.Literals(words, len(words)-1)
}

// referWithin respells a whole argument or URL with a reference for each of its secrets.
func referWithin(s *inventory.Server, value client.Value, reference string) string {
	words, literals := literalsIn(s, value)
	references := client.References(value.Text)
	text, done, uses := "", 0, map[string]int{}
	for _, l := range literals {
		variable := cmp.Or(readByServer(s, l.Name), VariableFor(s, value, l.Name))
		for _, ref := range references {
			// A reference's default goes, and the reference stays.
			if ref.Start <= l.Start && l.End <= ref.End && secret.VariableName(ref.Name) {
				variable, l.Start, l.End = ref.Name, ref.Start, ref.End
			}
		}
		variable = s.Dialect().Variables.Visible(variable)
		uses[variable]++
		if uses[variable] > 1 {
			variable += "_" + strconv.Itoa(uses[variable])
		}
		text += value.Text[done:max(done, l.Start)] + s.Dialect().Variables.Spell(variable)
		done = max(done, l.End)
	}
	text += value.Text[done:]
	words[len(words)-1] = text
	if len(literals) > 0 && mayShow(s, value, words) {
		return writeReference(s, text)
	}
	// What is left may not be shown either.
	return "put " + reference + " in place of the secret, and keep the rest of " + strings.Replace(holder(value), "an ", "the ", 1)
}

// mayShow reports whether the last word, a respelling of the value, comes through masking whole.
// Env and header values, and helper commands, are never shown.
func mayShow(s *inventory.Server, value client.Value, words []string) bool {
	text := words[len(words)-1]
	isHidden := value.Role == client.Env || value.Role == client.Header || value.Role == client.Helper || value.Role == client.Command && s.Launch.Unsplit
	return !isHidden && secret.MaskArgs(words)[len(words)-1] == text && s.Mask(strconv.Quote(text)) == strconv.Quote(text)
}

// moveToVariable is the remedy for an argument in a client that expands nothing there.
// Only the server decides which variables it reads, so none is made up.
func moveToVariable(s *inventory.Server, value client.Value) string {
	_, literals := literalsIn(s, value)
	name := ""
	if len(literals) > 0 {
		name = literals[0].Name
	}
	for _, set := range s.Launch.Env {
		if before, isSetHere := strings.CutSuffix(value.Text, set.Name+"="+set.Value); isSetHere && s.Launch.Container != nil {
			return fmt.Sprintf("write %q, export that variable, and write %s", before+set.Name, passOn(s, set.Name))
		}
	}
	variable := readByServer(s, name)
	if variable == "" || s.Launch.Container != nil || s.Launch.Script != nil {
		return "look up the variable that the server reads it from, and pass that on with " + cmp.Or(s.Dialect().Forward.Env, "env") + " instead"
	}
	return fmt.Sprintf("remove %s and its value, export %s, and write %s", name, variable, passOn(s, variable))
}

// passOn spells the setting that hands one of the user's variables to the server, or gives "" where there is none.
func passOn(s *inventory.Server, variable string) string {
	d := s.Dialect()
	if key := d.Forward.Env; key != "" {
		names := slices.DeleteFunc(s.Node.Get(key).Strings(), func(name string) bool { return name == variable || !secret.VariableName(name) })
		return s.Pair(key, append(names, variable))
	}
	if reference := d.Variables.Spell(variable); reference != "" && d.Variables.In(client.Env) {
		return s.Pair(variable, reference) + " in env"
	}
	return ""
}

// readByServer is the variable that, by the catalog, the server reads in place of a flag, or "".
func readByServer(s *inventory.Server, flag string) string {
	pkg := s.Launch.Package
	if pkg == nil || !strings.HasPrefix(flag, "-") {
		return ""
	}
	secrets := slices.DeleteFunc(catalog.VariablesOf(*pkg), func(name string) bool { return !secret.SensitiveName(name) })
	fitting := slices.DeleteFunc(secrets, func(name string) bool {
		// Servers call one credential a key here and a token there.
		words := append(strings.Split(name, "_"), "API", "KEY", "APIKEY", "TOKEN", "ACCESS", "AUTH")
		return slices.ContainsFunc(strings.Split(upperSnake(flag), "_"), func(word string) bool { return !slices.Contains(words, word) })
	})
	if len(fitting) > 1 {
		fitting = slices.DeleteFunc(fitting, func(name string) bool { return !strings.HasSuffix(name, upperSnake(flag)) })
	}
	if len(fitting) != 1 {
		return ""
	}
	return fitting[0]
}

// VariableFor suggests the variable that should hold a value: its own name in env, else one made from the server's.
func VariableFor(s *inventory.Server, value client.Value, name string) string {
	if value.Role == client.Env || name == strings.ToUpper(name) && strings.Contains(name, "_") {
		return name
	}
	ending := "TOKEN"
	if value.Role == client.Header && !strings.EqualFold(value.Name, "Authorization") {
		ending = cmp.Or(strings.TrimPrefix(upperSnake(value.Name), "X_"), ending)
	}
	return cmp.Or(upperSnake(s.Key), "MCP") + "_" + ending
}

func upperSnake(name string) string {
	return strings.TrimRight(strings.TrimLeft(strings.Map(func(r rune) rune {
		if r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
			return unicode.ToUpper(r)
		}
		return '_'
	}, secret.Mask(name)), "_0123456789"), "_")
}
