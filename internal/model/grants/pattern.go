package grants

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// Pattern is what a client may make of one text of an entry.
type Pattern struct {
	// Written is the sum of the text in the file.
	Written string `json:"written"`
	Forms   []Form `json:"forms"`
}

// Form is the sum of a text and of its references to secrets. Of an open text it covers only the first Head and the
// last Tail bytes.
type Form struct {
	Sum  string `json:"sum"`
	Open bool   `json:"open,omitempty"`
	Head uint32 `json:"head,omitempty"`
	Tail uint32 `json:"tail,omitempty"`
}

func sum(texts ...string) string {
	hash := sha256.New()
	for _, text := range texts {
		fmt.Fprintf(hash, "%d:%s", len(text), text)
	}
	return hex.EncodeToString(hash.Sum(nil)[:16])
}

// sumAround also covers the references in the whole text, so that an open part cannot ask for another secret.
func sumAround(head, tail, whole string) string {
	return sum(head, tail, fmt.Sprint(secret.StoredIn(whole)))
}

func (f Form) fits(text string) bool {
	if !f.Open {
		return f.Sum == sumAround(text, "", text)
	}
	return int(f.Head)+int(f.Tail) <= len(text) && f.Sum == sumAround(text[:f.Head], text[len(text)-int(f.Tail):], text)
}

func (p Pattern) fits(text string) bool {
	return slices.ContainsFunc(p.Forms, func(f Form) bool { return f.fits(text) })
}

// fitsWord keeps an open word from becoming a flag.
func (p Pattern) fitsWord(word string) bool {
	return slices.ContainsFunc(p.Forms, func(f Form) bool {
		return f.fits(word) && (!f.Open || f.Head > 0 || word == "" || word[0] != '-')
	})
}

// patternOf takes a reference as this shell fills it in, and as a desktop app does, which lacks the shell's variables.
func patternOf(m host.Machine, e *client.Entry, role client.Role, text string) Pattern {
	open := slices.DeleteFunc(e.References(text), func(ref client.Reference) bool { return !isOpen(m, e, role, ref) })
	head, tail := text, ""
	if len(open) > 0 {
		head, tail = text[:open[0].Start], text[open[len(open)-1].End:]
	}
	desktop := m
	desktop.Environ = []string{"HOME=" + m.Home, "USERPROFILE=" + m.Home}
	pattern := Pattern{Written: sum(text)}
	for _, machine := range []host.Machine{m, desktop} {
		start, end := expand(machine, e, role, head), expand(machine, e, role, tail)
		form := Form{Sum: sumAround(start, end, text)}
		if len(open) > 0 {
			form.Open, form.Head, form.Tail = true, uint32(len(start)), uint32(len(end))
		}
		pattern.Forms = slices.Compact(append(pattern.Forms, form))
	}
	return pattern
}

// expand takes an unset variable for an empty one, where the client's way is not known.
func expand(m host.Machine, e *client.Entry, role client.Role, text string) string {
	_, unknown := e.Expand(m, role, text)
	m.Environ = slices.Clone(m.Environ)
	for _, ref := range unknown {
		m.Environ = append(m.Environ, ref.Name+"=")
	}
	expanded, _ := e.Expand(m, role, text)
	return expanded
}

// isOpen reports whether a reference's value is meant to vary: the project, what the client asks for, or a credential.
func isOpen(m host.Machine, e *client.Entry, role client.Role, ref client.Reference) bool {
	value, known := e.Lookup(m, role, ref)
	switch {
	case !e.Expands(ref, role, m.OS):
		return false
	case ref.Style == client.Editor:
		return !slices.Contains([]string{"userHome", "pathSeparator", "/"}, ref.Name)
	case ref.Style&client.Environment == 0 || e.Source.Client.NamesProject(ref):
		return true
	}
	return isCredential(ref.Name, value) || !known && secret.SensitiveName(ref.Name)
}

func isCredential(name, value string) bool {
	return secret.SensitiveName(name) && secret.Inline(name, value)
}
