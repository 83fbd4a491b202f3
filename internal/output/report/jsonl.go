package report

import (
	"bufio"
	"cmp"
	"io"
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/store"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// Entry is one line of JSON Lines: an entry with its findings, the time of its scan and its machine.
type Entry struct {
	Header
	Machine Optional `json:"machine"`
	// Name is null in the row of a file that has findings and no entry.
	Name Optional `json:"name"`
	Server
	Findings []Finding `json:"findings"`
}

// WriteJSONL writes one line for each entry. A file without entries gets a line too if it has findings,
// so that what could not be read never looks clean.
func (r *Report) WriteJSONL(w io.Writer) error {
	findings, byFile := make([][]Finding, len(r.Servers)), map[entryKey][]Finding{}
	owners := r.Owners()
	var bare []entryKey
	for i, f := range r.Findings {
		for _, owner := range owners[i] {
			findings[owner] = append(findings[owner], f)
		}
		if len(owners[i]) == 0 {
			key := entryKey{machine: f.Machine, file: string(f.File)}
			if byFile[key] = append(byFile[key], f); len(byFile[key]) == 1 {
				bare = append(bare, key)
			}
		}
	}
	origins, out := r.origins(), bufio.NewWriter(w)
	write := func(s Server, findings []Finding) error {
		header := Header{Schema: store.Schema("entry", 1), Version: r.Version, GeneratedAt: r.GeneratedAt}
		if origin, merged := origins[s.Machine]; merged {
			header.Version, header.GeneratedAt = origin.Version, origin.GeneratedAt
		}
		for i := range findings {
			findings[i].Machine = ""
		}
		return writeJSON(out, Entry{header, Optional(s.Machine), Optional(s.Name), s, List(findings)}, "")
	}
	for i, s := range r.Servers {
		if err := write(s, findings[i]); err != nil {
			return err
		}
	}
	scopes := map[entryKey]string{}
	for _, file := range r.Files {
		scopes[entryKey{machine: file.Machine, file: file.Path}] = file.Scope
	}
	for _, key := range bare {
		// A project's broken policy is no config, and so is not among the files.
		row := Server{
			Machine: key.machine, Client: string(byFile[key][0].Client), Scope: cmp.Or(scopes[key], string(client.Project)), File: key.file,
			Note: "a file, not an entry", Args: []string{}, Env: []Variable{}, Headers: []Variable{},
		}
		if err := write(row, byFile[key]); err != nil {
			return err
		}
	}
	return out.Flush()
}

// Owners gives, for each finding, the indexes of the servers that it concerns: its own, then the related ones.
// A finding about a whole file concerns all of that file's entries.
func (r *Report) Owners() [][]int {
	index := map[entryKey][]int{}
	for i, s := range r.Servers {
		for _, key := range []entryKey{{machine: s.Machine, file: s.File}, {machine: s.Machine, name: s.Name}} {
			index[key] = append(index[key], i)
		}
	}
	owners := make([][]int, len(r.Findings))
	for i, f := range r.Findings {
		if f.Server == "" {
			owners[i] = index[entryKey{machine: f.Machine, file: string(f.File)}]
			continue
		}
		if own := r.holder(index[entryKey{machine: f.Machine, name: string(f.Server)}], f); own >= 0 {
			owners[i] = []int{own}
		}
		for _, related := range f.Related {
			for _, other := range index[entryKey{machine: f.Machine, name: related.Server}] {
				if s := &r.Servers[other]; s.File == related.File && s.Line == related.Line && !slices.Contains(owners[i], other) {
					owners[i] = append(owners[i], other)
				}
			}
		}
	}
	return owners
}

// holder picks the entry that a finding lies in. One file may use a name once for each project,
// so it is the last that starts before the finding. The cause may also lie in another file of the entry's client.
func (r *Report) holder(namesakes []int, f Finding) int {
	best, fallback := -1, -1
	for _, i := range namesakes {
		s := &r.Servers[i]
		if s.Client == string(f.Client) && (fallback < 0 || s.File == string(f.File)) {
			fallback = i
		}
		if s.File != string(f.File) || cmp.Or(cmp.Compare(s.Line, f.Line), cmp.Compare(s.Column, f.Column)) > 0 {
			continue
		}
		if best < 0 || cmp.Or(cmp.Compare(s.Line, r.Servers[best].Line), cmp.Compare(s.Column, r.Servers[best].Column)) > 0 {
			best = i
		}
	}
	if best < 0 {
		return fallback
	}
	return best
}
