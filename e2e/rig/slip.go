//go:build linux

package rig

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// Sound is the name of the faultless entry that stands beside the slips.
const Sound = "sound"

// Slip is one way to get an entry, a file or a server slightly wrong: a line "NAME: STEP | STEP…" of a table.
type Slip struct {
	Name string
	// Table is the name of the file that it came from.
	Table string
	Steps []Step
}

// Step is a word of the steps table, and the text after it.
type Step struct{ Word, Text string }

// ParseSlip reads one line of a table.
func ParseSlip(line string) (Slip, error) {
	name, rest, found := strings.Cut(line, ":")
	if !found {
		return Slip{}, fmt.Errorf("%q has no name", line)
	}
	slip := Slip{Name: name}
	for part := range strings.SplitSeq(rest, " | ") {
		word, text, _ := strings.Cut(strings.TrimSpace(part), " ")
		if steps[word] == nil {
			return Slip{}, fmt.Errorf("%s: %q is no step", name, word)
		}
		slip.Steps = append(slip.Steps, Step{word, text})
	}
	return slip, nil
}

// Slips reads the tables in a folder, and gives the slips that can be written for the client.
func (c Client) Slips(t testing.TB, folder string) []Slip {
	t.Helper()
	tables, err := filepath.Glob(filepath.Join(folder, "*.txt"))
	check(t, err)
	var slips []Slip
	for _, table := range tables {
		text, err := os.ReadFile(table)
		check(t, err)
		for line := range strings.Lines(string(text)) {
			if strings.TrimSpace(line) == "" || strings.HasPrefix(line, "#") {
				continue
			}
			slip, err := ParseSlip(line)
			check(t, err)
			slip.Table = filepath.Base(table)
			if !slip.suits(c) || !c.takes(slip) {
				continue
			}
			if slices.ContainsFunc(slips, func(other Slip) bool { return other.Name == slip.Name }) {
				t.Fatalf("%s has two slips named %s", c.ID, slip.Name)
			}
			slips = append(slips, slip)
		}
	}
	return slips
}

var nullValue = regexp.MustCompile(`(^|[\[ ])null($|[,\]}])`)

func (s Slip) suits(c Client) bool {
	return !slices.ContainsFunc(s.Steps, func(step Step) bool {
		names := strings.Fields(step.Text)
		named := slices.Contains(names, c.ID) || slices.Contains(names, c.Format.Name)
		switch step.Word {
		case "only":
			return !named
		case "except":
			return named
		case "set", "raw", "entry":
			return !c.Format.HasNull && nullValue.MatchString(step.Text)
		}
		return false
	})
}

// id is short and unique, so that it can be found in a tool's name however the client encodes or cuts that.
func (s Slip) id() string {
	if s.Name == Sound {
		return Sound
	}
	sum := sha256.Sum256([]byte(s.Name))
	return fmt.Sprintf("e%x", sum[:4])
}

// NeedsOwnTurn reports whether the slip touches something that other slips would share.
func (s Slip) NeedsOwnTurn() bool {
	return slices.ContainsFunc(s.Steps, func(step Step) bool {
		path, _, _ := strings.Cut(step.Text, " ")
		switch step.Word {
		case "alone", "edit", "top", "settings", "in", "untrusted", "shell":
			return true
		case "file", "script":
			return !strings.Contains(path, "<ID>")
		}
		return false
	})
}

func (s Slip) String() string {
	var parts []string
	for _, step := range s.Steps {
		parts = append(parts, strings.TrimSpace(step.Word+" "+step.Text))
	}
	return s.Name + ": " + strings.Join(parts, " | ")
}
