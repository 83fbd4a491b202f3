package lock

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/tooldef"
)

// ErrNotLocked means that the user's lock has no record of a name.
var ErrNotLocked = errors.New("none of its tools is approved yet")

// Running is a server behind "mcpvet run", which knows neither its client nor its entry. It holds secrets.
type Running struct {
	// Name and Launch are as a Record has them.
	Name, Launch string
	// Words and Env are filled in, and Given holds the secrets among them.
	Words, Env []string
	Given      secret.Given
}

// Approved is all that the user's lock allows a running server to offer. The zero value allows nothing.
type Approved struct {
	tools        map[string][]tool
	instructions []text
	// masks are the ways in which its records may have been masked.
	masks func() []secret.Masker
}

// LoadApproved reads the user's lock, and never a project's. The records of every client count.
func LoadApproved(m host.Machine, server Running) (*Approved, error) {
	file, err := Load(UserPath(m))
	if err != nil {
		return &Approved{}, fmt.Errorf("the lock cannot be read: %w", err)
	}
	records := slices.DeleteFunc(file.Servers, func(r Record) bool { return r.Name != server.Name })
	if len(records) == 0 {
		return &Approved{}, ErrNotLocked
	}
	if slices.ContainsFunc(records, func(r Record) bool { return r.Launch == server.Launch }) {
		// The others are namesakes, unless a client has filled in their references.
		records = slices.DeleteFunc(records, func(r Record) bool { return r.Launch != server.Launch && !strings.ContainsAny(r.Launch, "${%~") })
	}
	a := &Approved{}
	var tools []tool
	var env []string
	for _, r := range records {
		a.instructions, tools, env = append(a.instructions, r.Instructions), append(tools, r.Tools...), append(env, r.Env...)
		if r.Capable != nil {
			a.instructions, tools = append(a.instructions, r.Capable.Instructions), append(tools, r.Capable.Tools...)
		}
	}
	a.tools = byName(tools)
	a.masks = sync.OnceValue(func() []secret.Masker { return a.masksFor(server, env) })
	return a, nil
}

// masksFor rebuilds the probe's mask: from the variables that the entry names, or else from all that the server is
// given, as an env file or a reference may have supplied some. What stands in the lock in the clear was not masked.
func (a *Approved) masksFor(server Running, ownNames []string) []secret.Masker {
	var own, all secret.Given
	own.Add(server.Given)
	all.Add(server.Given)
	for _, pair := range server.Env {
		name, value, _ := strings.Cut(pair, "=")
		all.AddVariable(name, value)
		if slices.Contains(ownNames, name) {
			own.AddVariable(name, value)
		}
	}
	for _, variable := range launch.Parse(server.Words[0], server.Words[1:]).Env {
		own.AddVariable(variable.Name, variable.Value)
	}
	locked := a.String()
	isInTheClear := func(value string) bool { return strings.Contains(locked, strings.Trim(show(value), `"`)) }
	var masks []secret.Masker
	for _, given := range []secret.Given{own, all} {
		masks = append(masks, secret.NewMasker(slices.DeleteFunc(slices.Concat(given.Secrets, given.Values), isInTheClear)...))
	}
	return masks
}

// String is the same for two readings of the lock that approve the same.
func (a *Approved) String() string { return show([]any{a.tools, a.instructions}) }

// Knows reports whether some definition of that name is approved.
func (a *Approved) Knows(name string) bool {
	return len(a.tools[name]) > 0 || a.anyMask(func(m secret.Masker) bool { return len(a.tools[m.Mask(name)]) > 0 })
}

// Tool reports whether a definition is one of those approved, however a client reads it.
// Most match as they are, which spares a start the masking that a check does on both sides.
func (a *Approved) Tool(listed tooldef.Tool) bool {
	asMasked := func(m secret.Masker) bool {
		t := recorded(tooldef.Tool{Raw: tooldef.MaskStrings(listed.Raw, m.Mask)})
		return slices.ContainsFunc(offer{Tools: a.tools[t.name()]}.remasked(m.Mask).Tools, t.equals)
	}
	t := recorded(listed)
	return !IsAmbiguous(listed) && (slices.ContainsFunc(a.tools[t.name()], t.equals) || a.anyMask(asMasked))
}

// Instructions reports whether they are the approved ones.
func (a *Approved) Instructions(given string) bool {
	asMasked := func(m secret.Masker) bool {
		masked := m.Mask(given)
		return slices.ContainsFunc(a.instructions, func(locked text) bool { return m.Mask(string(locked)) == masked })
	}
	return given == "" || slices.Contains(a.instructions, text(given)) || a.anyMask(asMasked)
}

func (a *Approved) anyMask(fits func(secret.Masker) bool) bool {
	return a.masks != nil && slices.ContainsFunc(a.masks(), fits)
}

// IsAmbiguous reports whether some clients would see other text in a definition than a lock records:
// those that take the first of two equal keys, or a key in any case.
func IsAmbiguous(listed tooldef.Tool) bool {
	for key := range listed.Members() {
		if slices.ContainsFunc(recordedKeys, func(known string) bool { return key != known && strings.EqualFold(key, known) }) {
			return true
		}
	}
	return !jsontext.Value(listed.Raw).IsValid(jsontext.AllowInvalidUTF8(true))
}
