package merge

import (
	"bytes"
	"cmp"
	"errors"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"golang.org/x/sync/errgroup"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/store"
	"github.com/mcpvet/mcpvet/internal/judge"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// A machineScan is one machine's rows from one file.
type machineScan struct {
	report.Report
	origin report.Origin
	path   string
	// stray is set where rows name another machine than their report does.
	stray bool
	// disclosed has the fingerprints of the findings that an advisory has added or widened since a merge judged the rows.
	// It is nil for a machine's own report, which does not tell what was known where reports are merged.
	disclosed map[string]bool
}

func (s *machineScan) disclose(f report.Finding) {
	if f.New && s.disclosed != nil {
		s.disclosed[f.Fingerprint] = true
	}
}

func readAll(paths []string) (scans []*machineScan, unread []error) {
	labels := labelsFor(paths)
	read, errs := make([][]*machineScan, len(paths)), make([]error, len(paths))
	readers := sync.Pool{New: func() any { return &reader{masker: newMasker()} }}
	var reading errgroup.Group
	reading.SetLimit(min(runtime.GOMAXPROCS(0), 8))
	for i, path := range paths {
		reading.Go(func() error {
			own := readers.Get().(*reader)
			defer readers.Put(own)
			r, err := own.read(path)
			if err == nil && len(r.Packages) > 0 {
				err = errors.New(path + ": this is an answer to --package, and lacks the machines' other entries")
			}
			if err != nil {
				errs[i] = err
				return nil
			}
			own.clean(r)
			read[i] = split(r, path, labels[i])
			return nil
		})
	}
	_ = reading.Wait() // each file has its own error
	return slices.Concat(read...), slices.DeleteFunc(errs, func(err error) bool { return err == nil })
}

// A reader keeps what serves the next report too. It is for one goroutine at a time.
type reader struct {
	*masker
	text bytes.Buffer
}

// read takes a report as mcpvet wrote it in one quick pass. ReadReport takes any other, or says what is wrong with it.
func (own *reader) read(path string) (*report.Report, error) {
	r := &report.Report{}
	data, err := document.ReadInto(&own.text, path)
	if err == nil {
		err = json.Unmarshal(data, r, json.RejectUnknownMembers(true))
	}
	if len(data) > 1<<20 {
		// A merged report's text would stay in memory beside its rows.
		own.text = bytes.Buffer{}
	}
	isBare := func(f report.Finding) bool { return f.Rule == "" || f.Severity == 0 }
	if err != nil || r.Schema != store.Schema("report", 1) || r.Servers == nil || r.Findings == nil || slices.ContainsFunc(r.Findings, isBare) {
		return judge.ReadReport(path)
	}
	return r, nil
}

// labelsFor names each file, for a report that names no machine: by as much of its path as sets it apart.
func labelsFor(paths []string) []string {
	tail := func(path string, steps int) string {
		parts := strings.Split(filepath.ToSlash(path), "/")
		return strings.TrimSuffix(strings.Join(parts[max(len(parts)-steps, 0):], "/"), ".json")
	}
	labels := make([]string, len(paths))
	for steps, open := 1, true; open; steps++ {
		owners := map[string]int{}
		for _, path := range paths {
			owners[tail(path, steps)]++
		}
		open = false
		for i, path := range paths {
			if label := tail(path, steps); labels[i] == "" && (owners[label] == 1 || label == tail(path, steps+1)) {
				labels[i] = secret.Mask(cmp.Or(label, filepath.Base(path)))
			}
			open = open || labels[i] == ""
		}
	}
	return labels
}

// split parts a report by machine, user and project, so that a merged one can be merged again.
func split(r *report.Report, path, fallback string) []*machineScan {
	var scans []*machineScan
	byMachine := map[string][]*machineScan{}
	add := func(origin report.Origin) {
		s := &machineScan{origin: origin, path: path}
		if r.IsMerged() {
			s.disclosed = map[string]bool{}
		}
		scans, byMachine[origin.Machine] = append(scans, s), append(byMachine[origin.Machine], s)
	}
	for _, origin := range r.Machines {
		origin.Machine = cmp.Or(origin.Machine, fallback)
		add(origin)
	}
	first := report.Origin{Version: r.Version, GeneratedAt: r.GeneratedAt, Home: r.Home, Project: r.Project, Extent: r.Extent}
	for i, user := range r.Users {
		origin := first
		origin.Machine, origin.User, origin.Home = cmp.Or(string(r.Machine), fallback), user.Name, report.Optional(user.Home)
		if i == 0 {
			origin.Hidden = r.Hidden
		}
		add(origin)
	}
	owner := func(machine *string, user, file string) *machineScan {
		*machine = cmp.Or(*machine, string(r.Machine), fallback)
		if byMachine[*machine] == nil {
			origin := first
			origin.Machine = *machine
			if len(scans) == 0 {
				origin.Hidden = r.Hidden
			}
			add(origin)
			scans[len(scans)-1].stray = r.Machine != "" && *machine != string(r.Machine)
		}
		return nearest(byMachine[*machine], user, file)
	}
	files := deal(r.Files, func(row *report.File) *machineScan { return owner(&row.Machine, row.User, row.Path) })
	servers := deal(r.Servers, func(row *report.Server) *machineScan { return owner(&row.Machine, row.User, row.File) })
	findings := deal(r.Findings, func(row *report.Finding) *machineScan { return owner(&row.Machine, row.User, string(row.File)) })
	if len(scans) == 0 && r.Expected == nil {
		// A machine that runs nothing has still reported.
		owner(new(string), "", "")
	}
	for _, s := range scans {
		s.Files, s.Servers, s.Findings = files[s], servers[s], findings[s]
		if s.origin.Extent == nil {
			s.origin.Extent = s.guessExtent()
		}
	}
	return scans
}

// deal gives each scan its rows, with no room to spare, since rows are most of a merge's memory.
func deal[T any](rows []T, owner func(*T) *machineScan) map[*machineScan][]T {
	owners, counts := make([]*machineScan, len(rows)), map[*machineScan]int{}
	for i := range rows {
		owners[i] = owner(&rows[i])
		counts[owners[i]]++
	}
	dealt := make(map[*machineScan][]T, len(counts))
	for s, count := range counts {
		dealt[s] = make([]T, 0, count)
	}
	for i, s := range owners {
		dealt[s] = append(dealt[s], rows[i])
	}
	return dealt
}

// nearest picks, of one machine's scans, that of the row's user, home and project, or else the first, which is the newest.
func nearest(scans []*machineScan, user, file string) *machineScan {
	if len(scans) == 1 {
		return scans[0]
	}
	depth := func(folder report.Optional) int {
		if _, inside := host.WithinPortable(string(folder), file); inside {
			return len(folder)
		}
		return 0
	}
	fit := func(s *machineScan) []int {
		if s.origin.User != user {
			return nil
		}
		return []int{depth(s.origin.Home), depth(s.origin.Project)}
	}
	return slices.MaxFunc(scans, func(a, b *machineScan) int { return slices.Compare(fit(a), fit(b)) })
}
