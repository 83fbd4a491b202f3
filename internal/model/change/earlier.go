package change

import (
	"maps"
	"slices"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
)

// State is the files that the journal knows, as they were just before one change.
type State struct {
	Until time.Time
	// Files holds those that this change or a later one has written, by path.
	Files map[string]*document.Document
}

// StatesSince gives the state before each change from that time on, newest first. It writes nothing.
func StatesSince(m host.Machine, since time.Time) ([]State, error) {
	j, err := loadJournal(m)
	if err != nil {
		return nil, err
	}
	var states []State
	files := map[string]*document.Document{}
	for _, entry := range slices.Backward(j.Changes) {
		if entry.Time.Before(since) {
			break
		}
		for _, f := range entry.Files {
			f, foreign := entry.local(m, f)
			if foreign != nil || isOurState(m, f.Path) {
				continue
			}
			content, err := j.readCopy(entry.ID, f.Before, f.BeforeHash, f.Sealed)
			if err != nil {
				return states, err
			}
			// A client loads nothing from a file that it cannot parse either.
			doc, err := document.Parse(content, f.Syntax)
			if err != nil || content == nil {
				doc = &document.Document{Absent: true}
			}
			files[f.Path] = doc
		}
		states = append(states, State{Until: entry.Time, Files: maps.Clone(files)})
	}
	return states, nil
}
