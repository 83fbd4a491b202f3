//go:build linux

package rig

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"
)

// Outcome is what a client made of a slip.
type Outcome struct {
	// Tools has the slip's tools as the model was offered them, with "ID" for the slip's id.
	Tools []string
	// Sound is set if the model was offered the sound entry's tool.
	Sound bool
}

// Works reports whether the model was offered any tool of the slip.
func (o Outcome) Works() bool { return len(o.Tools) > 0 }

var escapeTool = strings.NewReplacer("%", "%25", " ", "%20", "\n", "%0A", "\t", "%09")

func (o Outcome) String() string {
	words := []string{"fails", "sound-lost"}
	if o.Works() {
		words[0] = "works"
	}
	if o.Sound {
		words[1] = "sound-kept"
	}
	for _, tool := range o.Tools {
		words = append(words, escapeTool.Replace(tool))
	}
	return strings.Join(words, " ")
}

// Record is what one version of a client made of each slip.
type Record struct {
	Version  string
	Outcomes map[string]Outcome
}

const recordHeader = "# Written by `make test-clients`: the slip, its fate, the sound entry's, and the slip's tools that the model was offered.\n"

// ReadRecord reads a record. One that is missing is empty.
func ReadRecord(t testing.TB, path string) Record {
	t.Helper()
	record := Record{Outcomes: map[string]Outcome{}}
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return record
	}
	check(t, err)
	for line := range strings.Lines(string(text)) {
		words := strings.Fields(line)
		switch {
		case len(words) == 0 || words[0] == "#":
		case len(words) == 2 && words[0] == "version":
			record.Version = words[1]
		case len(words) >= 3:
			outcome := Outcome{Sound: words[2] == "sound-kept"}
			for _, word := range words[3:] {
				tool, err := url.PathUnescape(word)
				check(t, err)
				outcome.Tools = append(outcome.Tools, tool)
			}
			record.Outcomes[words[0]] = outcome
		default:
			t.Fatalf("%s: cannot read %q", path, line)
		}
	}
	return record
}

// Write saves the record, sorted by slip.
func (r Record) Write(t testing.TB, path string) {
	t.Helper()
	var text strings.Builder
	fmt.Fprintf(&text, "%sversion %s\n", recordHeader, r.Version)
	for _, name := range slices.Sorted(maps.Keys(r.Outcomes)) {
		fmt.Fprintf(&text, "%-38s %s\n", name, r.Outcomes[name])
	}
	check(t, os.WriteFile(path, []byte(text.String()), 0o600))
}
