package merge

import (
	"cmp"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/mcpvet/mcpvet/internal/base/secret"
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
}

func readAll(paths []string) (scans []*machineScan, unread []error) {
	labels := labelsFor(paths)
	read, errs := make([][]*machineScan, len(paths)), make([]error, len(paths))
	// A masker remembers the texts that machines share, and is for one goroutine at a time.
	maskers := sync.Pool{New: func() any { return newMasker() }}
	var reading errgroup.Group
	reading.SetLimit(min(runtime.GOMAXPROCS(0), 8))
	for i, path := range paths {
		reading.Go(func() error {
			r, err := judge.ReadReport(path)
			if err != nil {
				errs[i] = err
				return nil
			}
			masks := maskers.Get().(*masker)
			defer maskers.Put(masks)
			masks.clean(r)
			read[i] = split(r, path, labels[i])
			return nil
		})
	}
	_ = reading.Wait() // each file has its own error
	return slices.Concat(read...), slices.DeleteFunc(errs, func(err error) bool { return err == nil })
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

// split parts a report by machine and project, so that a merged one can be merged again.
func split(r *report.Report, path, fallback string) []*machineScan {
	var scans []*machineScan
	byMachine := map[string][]*machineScan{}
	add := func(origin report.Origin) {
		s := &machineScan{origin: origin, path: path}
		scans, byMachine[origin.Machine] = append(scans, s), append(byMachine[origin.Machine], s)
	}
	for _, origin := range r.Machines {
		origin.Machine = cmp.Or(origin.Machine, fallback)
		add(origin)
	}
	owner := func(machine *string, file string) *machineScan {
		*machine = cmp.Or(*machine, string(r.Machine), fallback)
		if byMachine[*machine] == nil {
			origin := report.Origin{Machine: *machine, Version: r.Version, GeneratedAt: r.GeneratedAt, Home: r.Home, Project: r.Project}
			if len(scans) == 0 {
				origin.Hidden = r.Hidden
			}
			add(origin)
			scans[len(scans)-1].stray = r.Machine != "" && *machine != string(r.Machine)
		}
		return nearest(byMachine[*machine], file)
	}
	for _, row := range r.Files {
		s := owner(&row.Machine, row.Path)
		s.Files = append(s.Files, row)
	}
	for _, row := range r.Servers {
		s := owner(&row.Machine, row.File)
		s.Servers = append(s.Servers, row)
	}
	for _, row := range r.Findings {
		s := owner(&row.Machine, string(row.File))
		s.Findings = append(s.Findings, row)
	}
	if len(scans) == 0 {
		// A machine that runs nothing has still reported.
		owner(new(string), "")
	}
	return scans
}

// nearest picks, of one machine's scans, that of the project which holds the file, or else the first, which is the newest.
func nearest(scans []*machineScan, file string) *machineScan {
	best, depth := scans[0], 0
	for _, s := range scans {
		project := string(s.origin.Project)
		if rest, ok := strings.CutPrefix(file, project); ok && len(project) > depth && strings.IndexAny(rest, `/\`) == 0 {
			best, depth = s, len(project)
		}
	}
	return best
}
