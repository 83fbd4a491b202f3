package report

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/store"
)

// Reader reads JSON reports. Anyone may have written them, so every text is masked again, and the identifiers that
// formats print as they are become printable. It remembers each text, since machines are much alike.
// The zero value is ready, and is for one goroutine.
type Reader struct {
	texts map[string]string
	lines map[string][]string
}

// Read reads one report. Its errors name the file and never quote it.
func (rd *Reader) Read(path string) (*Report, error) {
	r := &Report{}
	data, err := document.ReadFile(path)
	if err != nil || json.Unmarshal(unindent(data), r) != nil || r.Schema != store.Schema("report", 1) {
		// The slower way takes other encodings and comments, and says what is wrong.
		r = &Report{}
		found, err := store.Load(path, "report", 1, r)
		switch {
		case !found:
			return nil, errors.New("there is no file " + path)
		case err != nil && strings.Contains(string(data[:min(len(data), 64)]), "mcpvet.entry/"):
			return nil, errors.New(path + ": this is JSON Lines; give the report of mcpvet export --json")
		case err != nil:
			return nil, err
		}
	}
	if r.Servers == nil || r.Findings == nil {
		return nil, errors.New(path + ": the report lacks its servers or its findings")
	}
	for i, f := range r.Findings {
		if f.Rule == "" || f.Severity == 0 {
			return nil, fmt.Errorf("%s: finding %d lacks its rule or its severity", path, i+1)
		}
	}
	rd.clean(r)
	return r, nil
}

// unindent drops the spaces that start each line. They are a third of a report, and the decoder reads each byte twice.
// No string spans lines in JSON, so the meaning stays.
func unindent(data []byte) []byte {
	out := make([]byte, 0, len(data))
	for line := range bytes.Lines(data) {
		out = append(out, bytes.TrimLeft(line, " ")...)
	}
	return out
}

func (rd *Reader) clean(r *Report) {
	if rd.texts == nil {
		rd.texts, rd.lines = map[string]string{}, map[string][]string{}
	}
	maskText(rd, &r.Machine, &r.Home, &r.Project)
	maskID(rd, &r.Version)
	r.Policies, r.Hidden = []string{}, r.Hidden.counted()
	for i := range r.Machines {
		o := &r.Machines[i]
		maskID(rd, &o.Version)
		maskText(rd, &o.Machine)
		maskText(rd, &o.Home, &o.Project)
		o.Hidden = o.Hidden.counted()
	}
	for i := range r.Files {
		file := &r.Files[i]
		maskText(rd, &file.Machine, &file.Path)
		maskID(rd, &file.Client, &file.Scope, &file.Status)
		file.Readers = List(file.Readers)
		for j := range file.Readers {
			maskID(rd, &file.Readers[j])
		}
	}
	for i := range r.Servers {
		rd.cleanServer(&r.Servers[i])
	}
	for i := range r.Findings {
		rd.cleanFinding(&r.Findings[i])
	}
}

func (h Hidden) counted() Hidden {
	policy, baseline := max(h.Policy, 0), max(h.Baseline, 0)
	return Hidden{Total: policy + baseline, Policy: policy, Baseline: baseline}
}

func (rd *Reader) cleanServer(s *Server) {
	maskText(rd, &s.Machine, &s.Name, &s.File)
	maskText(rd, &s.Project, &s.Note, &s.URL, &s.RemoteURL)
	maskID(rd, &s.Client, &s.Scope)
	maskID(rd, &s.Transport)
	s.Line, s.Column = max(s.Line, 0), max(s.Column, 0)
	key := string(s.Command) + "\x00" + strings.Join(s.Args, "\x00")
	if rd.lines[key] == nil {
		words := secret.MaskArgs(append([]string{string(s.Command)}, s.Args...))
		words[0] = strings.Join(secret.MaskArgs(strings.Split(words[0], " ")), " ")
		rd.lines[key] = words
	}
	s.Command, s.Args = Optional(rd.lines[key][0]), rd.lines[key][1:]
	s.Env, s.Headers = List(s.Env), List(s.Headers)
	for _, variables := range [][]Variable{s.Env, s.Headers} {
		for i := range variables {
			maskText(rd, &variables[i].Name)
			maskID(rd, &variables[i].State)
		}
	}
	if pkg := s.Package; pkg != nil {
		maskID(rd, &pkg.Ecosystem)
		maskText(rd, &pkg.Name)
		maskText(rd, &pkg.Version)
	}
}

func (rd *Reader) cleanFinding(f *Finding) {
	maskText(rd, &f.Machine, &f.Message, &f.Remedy)
	maskText(rd, &f.Server, &f.File)
	maskID(rd, &f.Rule, &f.Fingerprint)
	maskID(rd, &f.Client)
	f.Line, f.Column, f.Related = max(f.Line, 0), max(f.Column, 0), List(f.Related)
	for i := range f.Related {
		related := &f.Related[i]
		maskText(rd, &related.Server, &related.File)
		maskText(rd, &related.Runs)
		maskID(rd, &related.Client)
		maskID(rd, &related.Note)
		related.Line = max(related.Line, 0)
	}
}

func maskText[T ~string](rd *Reader, fields ...*T) {
	for _, field := range fields {
		masked, known := rd.texts[string(*field)]
		if !known {
			masked = secret.Mask(string(*field))
			rd.texts[string(*field)] = masked
		}
		*field = T(masked)
	}
}

func maskID[T ~string](rd *Reader, fields ...*T) {
	maskText(rd, fields...)
	for _, field := range fields {
		*field = T(secret.Printable(string(*field)))
	}
}
