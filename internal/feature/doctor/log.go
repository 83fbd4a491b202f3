package doctor

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/model/runlog"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/probe"
	"github.com/mcpvet/mcpvet/internal/start/resolve"
)

// Of a server's logs we read the ends of the newest few.
const (
	mostLogs = 10
	logTail  = 1 << 20
)

// A logReader quotes clients' logs. One that it cannot read costs a note, and never the diagnosis.
type logReader struct {
	inv   *inventory.Inventory
	site  *client.Site
	lines map[string][]string
	runs  map[string][]runlog.Record
	notes []string
}

func newLogReader(inv *inventory.Inventory) *logReader {
	return &logReader{inv: inv, site: client.NewSite(inv.Machine, client.Everywhere), lines: map[string][]string{}, runs: map[string][]runlog.Record{}}
}

// lastFailure gives nil where the entry's client has logged none.
func (r *logReader) lastFailure(s *inventory.Server) *report.LogQuote {
	log := s.Client.Log
	if log == nil || !r.inv.Live {
		return nil
	}
	for _, file := range r.newest(s) {
		for lines := r.read(file.path); len(lines) > 0; lines = lines[:len(lines)-1] {
			if text, at := log.Failure(lines, s.Name); text != "" {
				at = cmp.Or(at, file.changed).UTC().Truncate(time.Second)
				return &report.LogQuote{File: s.Mask(file.path), At: &at, Text: r.mask(s, text)}
			}
		}
	}
	return nil
}

type logFile struct {
	path    string
	changed time.Time
}

func (r *logReader) newest(s *inventory.Server) []logFile {
	log := s.Client.Log
	var files []logFile
	for _, template := range log.Files {
		for _, path := range r.site.Paths(s.Client, template) {
			if log.Owns != nil && !log.Owns(path, s.Name) {
				continue
			}
			if info, err := os.Lstat(path); err == nil {
				files = append(files, logFile{path, info.ModTime()})
			}
		}
	}
	slices.SortFunc(files, func(a, b logFile) int { return cmp.Or(b.changed.Compare(a.changed), strings.Compare(b.path, a.path)) })
	return files[:min(len(files), mostLogs)]
}

func (r *logReader) read(path string) []string {
	if lines, known := r.lines[path]; known {
		return lines
	}
	tail, cut, err := document.ReadTail(path, logTail)
	lines := strings.FieldsFunc(string(tail), func(r rune) bool { return r == '\n' || r == '\r' })
	note := func(text string) { r.notes = append(r.notes, "the log "+r.inv.Machine.Display(path)+" "+text) }
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		note("cannot be read: " + err.Error())
	case bytes.IndexByte(tail, 0) >= 0:
		note("is not text")
		lines = nil
	case cut:
		note("is large, so only its last MiB was read")
		// The first line has lost its start, and with that perhaps what marks a secret.
		lines = lines[min(1, len(lines)):]
	}
	r.lines[path] = lines
	return lines
}

// mask hides what any entry of that client is given, since the log may be about another entry of the same name.
func (r *logReader) mask(s *inventory.Server, text string) string {
	m := r.inv.Machine
	var all probe.Spec
	for _, other := range r.inv.Servers {
		if other.Client != s.Client {
			continue
		}
		l := resolve.Entry(m, other.Merged(), m.Project)
		all.Add(l.Given)
		all.Program.Args = append(append(all.Program.Args, l.URL), l.Args...)
	}
	return all.LogLine(text)
}
