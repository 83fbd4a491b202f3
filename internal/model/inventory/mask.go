package inventory

import (
	"slices"
	"strings"
	"sync"

	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// Mask hides every secret in text, including the entry's own wherever they recur.
func (s *Server) Mask(text string) string { return s.masking().Mask(text) }

// A masker has an entry's secrets, which are hidden wherever they recur.
type masker struct {
	secrets []string
	secret.Masker
}

func (s *Server) masking() *masker {
	if s.masker == nil {
		// With the password "postgres", to show server-**** would garble the name and give the password away.
		public := s.Name
		if s.Launch.Package != nil {
			public += " " + s.Launch.Package.Name
		}
		secrets := s.findSecrets()
		s.masker = &masker{secrets, secret.NewMasker(slices.DeleteFunc(slices.Clone(secrets), func(value string) bool {
			return isPlainWord(value) && strings.Contains(public, value)
		})...)}
	}
	return s.masker
}

func (s *Server) findSecrets() []string {
	var given secret.Given
	for _, value := range s.Values {
		if value.Role != client.Argument {
			given.AddVariable(value.Name, value.Text)
		}
	}
	given.AddWords(s.Words()...)
	return given.Secrets
}

func isPlainWord(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r < 'a' || r > 'z' })
}

// shareSecrets lets each entry hide an argument that only another entry names as a secret.
func shareSecrets(servers []*Server) {
	const shortest = 8
	known := sync.OnceValue(func() map[string]bool {
		set := map[string]bool{}
		for _, s := range servers {
			for _, value := range s.masking().secrets {
				set[value] = true
			}
		}
		return set
	})
	isSecret := func(word string) bool { return len(word) >= shortest && !isPlainWord(word) && known()[word] }
	for _, s := range servers {
		s.isSecretElsewhere = isSecret
	}
}

// Masker hides the secrets of every entry, wherever they recur.
func (inv *Inventory) Masker() secret.Masker {
	var values []string
	for _, s := range inv.Servers {
		values = append(values, s.masking().secrets...)
	}
	return secret.NewMasker(slices.DeleteFunc(values, isPlainWord)...)
}

// Shown is the command line with its secrets masked.
func (s *Server) Shown() (command string, args []string) {
	if s.Command == "" {
		return "", nil
	}
	words := secret.MaskArgs(s.Words())
	if s.Launch.Unsplit {
		words[0] = strings.Join(secret.MaskArgs(strings.Split(words[0], " ")), " ")
	}
	for i, word := range words {
		if flag, value, _ := strings.Cut(word, "="); i > 0 && s.isSecretElsewhere != nil {
			if s.isSecretElsewhere(word) {
				word = secret.Hidden
			} else if s.isSecretElsewhere(value) {
				word = flag + "=" + secret.Hidden
			}
		}
		words[i] = s.Mask(word)
	}
	return words[0], words[1:]
}

// Label is the entry's name, masked.
func (s *Server) Label() string { return s.Mask(s.Name) }
