package merge

import (
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// A masker masks every text of a report again, since anyone may have written it, and makes printable the identifiers
// that formats print as they are. It remembers each text, since machines are much alike.
// It is for one goroutine.
type masker struct {
	texts map[string]string
	lines map[string][]string
}

func newMasker() *masker { return &masker{texts: map[string]string{}, lines: map[string][]string{}} }

func (m *masker) clean(r *report.Report) {
	maskText(m, &r.Machine, &r.Home, &r.Project)
	maskID(m, &r.Version)
	r.Policies, r.Hidden = []string{}, counted(r.Hidden)
	m.cleanExtent(r.Extent)
	for i := range r.Users {
		maskText(m, &r.Users[i].Name, &r.Users[i].Home)
	}
	for i := range r.Machines {
		o := &r.Machines[i]
		maskID(m, &o.Version)
		maskText(m, &o.Machine, &o.User)
		m.cleanExtent(o.Extent)
		maskText(m, &o.Home, &o.Project)
		o.Hidden = counted(o.Hidden)
	}
	for i := range r.Files {
		file := &r.Files[i]
		maskText(m, &file.Machine, &file.User, &file.Path)
		maskID(m, &file.Client, &file.Scope, &file.Status)
		file.Readers = report.List(file.Readers)
		for j := range file.Readers {
			maskID(m, &file.Readers[j])
		}
	}
	for i := range r.Servers {
		m.cleanServer(&r.Servers[i])
	}
	for i := range r.Findings {
		m.cleanFinding(&r.Findings[i])
	}
}

func (m *masker) cleanExtent(extent *report.Extent) {
	if extent == nil {
		return
	}
	maskID(m, &extent.Kind)
	extent.LeftOut = max(extent.LeftOut, 0)
	for i := range extent.Clients {
		maskID(m, &extent.Clients[i])
	}
}

func counted(h report.Hidden) report.Hidden {
	policy, baseline := max(h.Policy, 0), max(h.Baseline, 0)
	return report.Hidden{Total: policy + baseline, Policy: policy, Baseline: baseline}
}

func (m *masker) cleanServer(s *report.Server) {
	maskText(m, &s.Machine, &s.User, &s.Name, &s.File)
	maskText(m, &s.Project, &s.Note, &s.URL, &s.RemoteURL)
	maskID(m, &s.Client, &s.Scope)
	maskID(m, &s.Transport)
	s.Line, s.Column = max(s.Line, 0), max(s.Column, 0)
	key := string(s.Command) + "\x00" + strings.Join(s.Args, "\x00")
	if m.lines[key] == nil {
		words := secret.MaskArgs(append([]string{string(s.Command)}, s.Args...))
		words[0] = strings.Join(secret.MaskArgs(strings.Split(words[0], " ")), " ")
		m.lines[key] = words
	}
	s.Command, s.Args = report.Optional(m.lines[key][0]), m.lines[key][1:]
	s.Env, s.Headers = report.List(s.Env), report.List(s.Headers)
	for _, variables := range [][]report.Variable{s.Env, s.Headers} {
		for i := range variables {
			maskText(m, &variables[i].Name)
			maskID(m, &variables[i].State)
		}
	}
	if guard := s.Guard; guard != nil && guard.Tools != nil {
		for i := range *guard.Tools {
			maskText(m, &(*guard.Tools)[i])
		}
	}
	if guard := s.Guard; guard != nil && guard.Jail != nil {
		for _, list := range [][]string{guard.Jail.Read, guard.Jail.Write, guard.Jail.Hosts} {
			for i := range list {
				maskText(m, &list[i])
			}
		}
	}
	if pkg := s.Package; pkg != nil {
		maskID(m, &pkg.Ecosystem)
		maskText(m, &pkg.Name)
		maskText(m, &pkg.Version)
	}
}

func (m *masker) cleanFinding(f *report.Finding) {
	maskText(m, &f.Machine, &f.User, &f.Message, &f.Remedy)
	maskText(m, &f.Server, &f.File)
	maskID(m, &f.Rule, &f.Fingerprint, &f.Launch)
	if at := f.Policy; at != nil {
		maskID(m, &at.Layer, &at.File, &at.Reason, &at.Contact, &at.Variable)
		at.Line = max(at.Line, 0)
	}
	maskID(m, &f.Client)
	f.Line, f.Column, f.Related = max(f.Line, 0), max(f.Column, 0), report.List(f.Related)
	for i := range f.Related {
		related := &f.Related[i]
		maskText(m, &related.Server, &related.File)
		maskText(m, &related.Runs)
		maskID(m, &related.Client)
		maskID(m, &related.Note)
		related.Line = max(related.Line, 0)
	}
}

func maskText[T ~string](m *masker, fields ...*T) {
	for _, field := range fields {
		if *field == "" {
			continue
		}
		masked, known := m.texts[string(*field)]
		if !known {
			masked = secret.Mask(string(*field))
			m.texts[string(*field)] = masked
		}
		*field = T(masked)
	}
}

func maskID[T ~string](m *masker, fields ...*T) {
	maskText(m, fields...)
	for _, field := range fields {
		*field = T(secret.Printable(string(*field)))
	}
}
