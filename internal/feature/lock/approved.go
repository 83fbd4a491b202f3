package lock

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/judge/policy"
	"github.com/mcpvet/mcpvet/internal/model/tooldef"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// ErrNotLocked means that no lock has a record of a server.
var ErrNotLocked = errors.New("none of its tools is approved yet")

// Running is a server behind "mcpvet run", which knows neither its client nor its entry. It holds secrets.
type Running struct {
	// Name and Launch are as a Record has them.
	Name, Launch string
	// Words and Env are filled in, and Given holds the secrets among them.
	Words, Env []string
	Given      secret.Given
	// Policy may name locks, which hold it too. Unlocked is set where only those do.
	Policy   policy.Layers
	Unlocked bool
}

// Approved is all that a running server may offer: what each of the locks that hold it allows. Without any, that is nothing.
type Approved struct{ locks []*approval }

// An approval is what one lock allows.
type approval struct {
	tools        map[string][]tool
	instructions []text
	// masks are the ways in which its records may have been masked.
	masks func() []secret.Masker
	// by is the line of the policy that names the lock, and nil for the user's own.
	by *report.PolicyLine
}

// LoadApproved reads the locks that the policies name and the user's, and never a project's. The records of every client count.
func LoadApproved(m host.Machine, server Running) (*Approved, error) {
	a := &Approved{}
	for _, p := range server.Policy {
		team, err := loadTeam(m, p)
		if err != nil {
			return &Approved{}, err
		}
		_, by := p.Lock()
		a.add(server, team.recordsOf(m, server.Launch), by)
	}
	if !server.Unlocked {
		file, err := Load(UserPath(m))
		if err != nil {
			return &Approved{}, fmt.Errorf("the lock cannot be read: %w", err)
		}
		records := slices.DeleteFunc(file.Servers, func(r Record) bool { return r.Name != server.Name })
		if slices.ContainsFunc(records, func(r Record) bool { return r.Launch == server.Launch }) {
			// The others are namesakes, unless a client has filled in their references.
			records = slices.DeleteFunc(records, func(r Record) bool { return r.Launch != server.Launch && !strings.ContainsAny(r.Launch, "${%~") })
		}
		a.add(server, records, nil)
	}
	if len(a.locks) == 0 {
		return a, ErrNotLocked
	}
	return a, nil
}

func (a *Approved) add(server Running, records []Record, by *report.PolicyLine) {
	if len(records) == 0 {
		return
	}
	one := &approval{by: by}
	var tools []tool
	var env []string
	for _, r := range records {
		one.instructions, tools, env = append(one.instructions, r.Instructions), append(tools, r.Tools...), append(env, r.Env...)
		if r.Capable != nil {
			one.instructions, tools = append(one.instructions, r.Capable.Instructions), append(tools, r.Capable.Tools...)
		}
	}
	one.tools = byName(tools)
	one.masks = sync.OnceValue(func() []secret.Masker { return one.masksFor(server, env) })
	a.locks = append(a.locks, one)
}

// Team is the line of the first policy whose lock holds the server, or nil.
func (a *Approved) Team() *report.PolicyLine {
	if len(a.locks) == 0 {
		return nil
	}
	return a.locks[0].by
}

// TeamRemedy says who can approve a change to a server that has a Team.
func (a *Approved) TeamRemedy(name string) string {
	remedy := cmp.Or(a.Team().Contact, "the owner of "+a.Team().File) + " must approve it in the policy's lock"
	if a.locks[len(a.locks)-1].by == nil {
		remedy += ", and then " + launch.Join([]string{"mcpvet", "lock", name}) + " in the user's"
	}
	return remedy
}

func (a *Approved) all(allows func(*approval) bool) bool {
	return len(a.locks) > 0 && !slices.ContainsFunc(a.locks, func(one *approval) bool { return !allows(one) })
}

// String is the same for two readings of the locks that approve the same.
func (a *Approved) String() (text string) {
	for _, one := range a.locks {
		text += one.String()
	}
	return text
}

// Knows reports whether some definition of that name is approved.
func (a *Approved) Knows(name string) bool {
	return a.all(func(one *approval) bool { return one.knows(name) })
}

// Tool reports whether a definition is one of those approved, however a client reads it.
func (a *Approved) Tool(listed tooldef.Tool) bool {
	return !IsAmbiguous(listed) && a.all(func(one *approval) bool { return one.hasTool(listed) })
}

// Instructions reports whether they are the approved ones.
func (a *Approved) Instructions(given string) bool {
	return given == "" || a.all(func(one *approval) bool { return one.hasInstructions(given) })
}

// masksFor rebuilds the probe's mask: from the variables that the entry names, or else from all that the server is
// given, as an env file or a reference may have supplied some. What stands in the lock in the clear was not masked.
func (a *approval) masksFor(server Running, ownNames []string) []secret.Masker {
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

func (a *approval) String() string { return show([]any{a.tools, a.instructions}) }

func (a *approval) knows(name string) bool {
	return len(a.tools[name]) > 0 || a.anyMask(func(m secret.Masker) bool { return len(a.tools[m.Mask(name)]) > 0 })
}

// hasTool finds most as they are, which spares a start the masking that a check does on both sides.
func (a *approval) hasTool(listed tooldef.Tool) bool {
	asMasked := func(m secret.Masker) bool {
		t := recorded(tooldef.Tool{Raw: tooldef.MaskStrings(listed.Raw, m.Mask)})
		return slices.ContainsFunc(offer{Tools: a.tools[t.name()]}.remasked(m.Mask).Tools, t.equals)
	}
	t := recorded(listed)
	return slices.ContainsFunc(a.tools[t.name()], t.equals) || a.anyMask(asMasked)
}

func (a *approval) hasInstructions(given string) bool {
	asMasked := func(m secret.Masker) bool {
		masked := m.Mask(given)
		return slices.ContainsFunc(a.instructions, func(locked text) bool { return m.Mask(string(locked)) == masked })
	}
	return slices.Contains(a.instructions, text(given)) || a.anyMask(asMasked)
}

func (a *approval) anyMask(fits func(secret.Masker) bool) bool {
	return slices.ContainsFunc(a.masks(), fits)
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
