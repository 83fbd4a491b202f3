package secret

import (
	"strings"
)

// The places from which "mcpvet run" fills in a secret. The first two are mcpvet's own stores.
const (
	InKeychain    = "keychain"
	InFile        = "file"
	InOnePassword = "op"
	InPass        = "pass"
)

const storedLead = "{mcpvet:"

// Stored is a reference that "mcpvet run" fills in: {mcpvet:STORE:KEY} anywhere in a text, or a whole op:// or pass:// value.
type Stored struct {
	Store, Key string
}

func (s Stored) String() string {
	if s.Store == InOnePassword || s.Store == InPass {
		return s.Store + "://" + s.Key
	}
	return storedLead + s.Store + ":" + s.Key + "}"
}

// IsKey reports whether a secret can be stored under that name.
func IsKey(name string) bool {
	const longestKey = 100
	return name != "" && len(name) <= longestKey && all(name, isWord)
}

// StoredIn lists the references in a text.
func StoredIn(text string) []Stored {
	if store, key, _ := strings.Cut(text, "://"); (store == InOnePassword || store == InPass) && key != "" {
		return []Stored{{store, key}}
	}
	var found []Stored
	for _, rest := range strings.Split(text, storedLead)[1:] {
		inner, _, closed := strings.Cut(rest, "}")
		store, key, _ := strings.Cut(inner, ":")
		if closed && (store == InKeychain || store == InFile) && IsKey(key) {
			found = append(found, Stored{store, key})
		}
	}
	return found
}

// Fill puts values in place of their references, in one pass, so that no value is read as a reference.
func Fill(text string, values map[Stored]Value) string {
	var pairs []string
	for _, stored := range StoredIn(text) {
		if value, known := values[stored]; known {
			pairs = append(pairs, stored.String(), value.Reveal())
		}
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

// IsOurs reports whether the secret lies in one of mcpvet's own stores.
func (s Stored) IsOurs() bool { return s.Store == InKeychain || s.Store == InFile }

// HideStored writes each reference to our own stores as the literal that it stands for would be shown.
func HideStored(text string) string {
	if !strings.Contains(text, storedLead) {
		return text
	}
	for _, stored := range StoredIn(text) {
		text = strings.ReplaceAll(text, stored.String(), Hidden)
	}
	return text
}
