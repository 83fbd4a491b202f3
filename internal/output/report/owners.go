package report

import (
	"cmp"
	"slices"
)

// Owners gives, for each finding, the indexes of the servers that it concerns: its own, then the related ones.
// A finding about a whole file concerns all of that file's entries.
func (r *Report) Owners() [][]int {
	// A group is the entries of one file, or of one name.
	type group struct{ machine, user, file, name string }
	index := map[group][]int{}
	for i, s := range r.Servers {
		for _, key := range []group{{machine: s.Machine, user: s.User, file: s.File}, {machine: s.Machine, user: s.User, name: s.Name}} {
			index[key] = append(index[key], i)
		}
	}
	owners := make([][]int, len(r.Findings))
	for i, f := range r.Findings {
		if f.Server == "" {
			owners[i] = index[group{machine: f.Machine, user: f.User, file: string(f.File)}]
			continue
		}
		if own := r.holder(index[group{machine: f.Machine, user: f.User, name: string(f.Server)}], f); own >= 0 {
			owners[i] = []int{own}
		}
		for _, related := range f.Related {
			for _, other := range index[group{machine: f.Machine, user: f.User, name: related.Server}] {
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

// Pressing gives the findings without the lesser ones on entries that are switched off.
func (r *Report) Pressing() (findings []Finding) {
	if !slices.ContainsFunc(r.Servers, func(s Server) bool { return !s.Enabled }) {
		return r.Findings
	}
	for i, owners := range r.Owners() {
		f := r.Findings[i]
		isOn := len(owners) == 0 || slices.ContainsFunc(owners, func(owner int) bool { return r.Servers[owner].Enabled })
		if isOn || f.Server == "" || f.Severity > Low {
			findings = append(findings, f)
		}
	}
	return findings
}
