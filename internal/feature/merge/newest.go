package merge

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// A succession lets the newer scans of each machine's home replace the older ones.
type succession struct {
	// infected gives the files of a scan that hold malware.
	infected func(*machineScan) map[string]bool
	// These are reports: left out whole, kept for their malware, and with malware that a newer one no longer has.
	replaced, spared, cured []string
}

// newest gives the scans that count, with the rows that do.
func (n *succession) newest(scans []*machineScan) (kept []*machineScan) {
	slices.SortStableFunc(scans, func(a, b *machineScan) int {
		return cmp.Or(strings.Compare(a.origin.Machine, b.origin.Machine), b.origin.GeneratedAt.Compare(a.origin.GeneratedAt))
	})
	byHome := map[[2]string][]*machineScan{}
	for _, s := range scans {
		home := [2]string{s.origin.Machine, string(s.origin.Home)}
		// The scans of one merged report have been through this.
		newer := slices.DeleteFunc(slices.Clone(byHome[home]), func(other *machineScan) bool { return other.path == s.path })
		byHome[home] = append(byHome[home], s)
		if len(newer) == 0 {
			kept = append(kept, s)
			continue
		}
		rest := s.without(n.staleFiles(s, newer))
		if len(rest.Files)+len(rest.Servers)+len(rest.Findings) > 0 {
			kept = append(kept, rest)
		} else {
			n.replaced = append(n.replaced, s.path)
		}
	}
	return kept
}

// staleFiles tells, for each file of a scan, whether newer ones replace its rows. Only a second look clears malware.
func (n *succession) staleFiles(s *machineScan, newer []*machineScan) map[string]bool {
	stale := map[string]bool{}
	for _, file := range s.Files {
		stale[file.Path] = false
	}
	for _, row := range s.Servers {
		stale[row.File] = false
	}
	for _, f := range s.Findings {
		stale[string(f.File)] = false
	}
	infected := n.infected(s)
	var unseen []string
	for file := range stale {
		stale[file] = slices.ContainsFunc(newer, func(other *machineScan) bool { return other.speaksFor(s, file) })
		hasIt := func(other *machineScan) bool { return n.infected(other)[file] }
		switch {
		case !stale[file] && slices.ContainsFunc(newer, func(other *machineScan) bool { return other.supersedes(s, file) }):
			unseen = append(unseen, file)
		case stale[file] && infected[file] && !slices.ContainsFunc(newer, hasIt):
			n.cured = append(n.cured, s.path)
		}
	}
	// The malware's neighbours stay too, or a comparison would take them for removed.
	if slices.ContainsFunc(unseen, func(file string) bool { return infected[file] }) {
		n.spared = append(n.spared, s.path)
		return stale
	}
	for _, file := range unseen {
		stale[file] = true
	}
	return stale
}

// supersedes reports whether this scan takes the place of an older one's file without having read it:
// it tried and failed, or it is a later report of the same home, made in another folder.
func (s *machineScan) supersedes(old *machineScan, file string) bool {
	mine, theirs := s.origin.Extent, old.origin.Extent
	isAsWide := mine.Kind == report.OfProjects && (theirs.Kind == report.OfProjects || theirs.Kind == report.OfHome) ||
		mine.Kind == report.OfHome && theirs.Kind == report.OfHome
	_, tried := s.own(old.portable(file))
	return tried || isAsWide && len(mine.Clients) == 0 && s.origin.GeneratedAt.After(old.origin.GeneratedAt)
}

// without gives a copy that lacks the rows of stale files. The scan itself still speaks against older ones.
func (s *machineScan) without(stale map[string]bool) *machineScan {
	rest := *s
	rest.Files = slices.DeleteFunc(slices.Clone(s.Files), func(file report.File) bool { return stale[file.Path] })
	rest.Servers = slices.DeleteFunc(slices.Clone(s.Servers), func(row report.Server) bool { return stale[row.File] })
	rest.Findings = slices.DeleteFunc(slices.Clone(s.Findings), func(f report.Finding) bool { return f.LiesIn(stale) })
	return &rest
}

func (n *succession) notes() (notes []string) {
	say := func(paths []string, what string) {
		paths = lists.SortedSet(paths)
		if len(paths) > 0 {
			notes = append(notes, tty.Count(len(paths), "report")+" "+what+", such as "+paths[0])
		}
	}
	say(n.replaced, "left out for a newer one of the same machine and home")
	say(n.cured, "had malware that a newer one no longer finds")
	say(n.spared, "kept in part, for malware in a file that no newer one has read")
	return notes
}
