package scan

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/judge"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// mostProjects is how many of one user's projects are read.
const mostProjects = 2000

// otherProjects lists the folders that the clients name, apart from those that are gone and the one just read.
func otherProjects(inv *inventory.Inventory) (folders []string, unread map[string]error) {
	m := inv.Machine
	here, _ := os.Stat(m.Project)
	folders, unread = inv.NamedProjects()
	return slices.DeleteFunc(folders, func(folder string) bool {
		if isOutOfBounds(m, folder) {
			return false
		}
		info, err := os.Stat(folder)
		if err == nil && os.SameFile(info, here) {
			return true
		}
		return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || err == nil && !info.IsDir()
	}), unread
}

// isOutOfBounds keeps what a stand-in home names out of the real homes.
func isOutOfBounds(m host.Machine, folder string) bool {
	if host.Holds(m.Home, folder) || !m.StandIn {
		return false
	}
	return slices.ContainsFunc([]string{m.RealHome, homesFolder(m), rootsHome(m)}, func(homes string) bool { return host.Holds(homes, folder) })
}

// linksOutOfBounds is isOutOfBounds with the links followed.
func linksOutOfBounds(m host.Machine, folder string) bool {
	if !m.StandIn {
		return false
	}
	target, _ := filepath.EvalSymlinks(folder)
	m.Home, _ = filepath.EvalSymlinks(m.Home)
	return isOutOfBounds(m, target)
}

// addProjects reads each project that the clients name as a scan in that folder would, and adds what is new.
func (s *Scan) addProjects(selection inventory.Options) error {
	m := s.Inventory.Machine
	folders, unread := otherProjects(s.Inventory)
	named := len(folders)
	folders = slices.DeleteFunc(folders, func(folder string) bool { return isOutOfBounds(m, folder) || linksOutOfBounds(m, folder) })
	if len(folders) < named {
		s.note("not read under a stand-in home: " + tty.Count(named-len(folders), "project") + " in this machine's real homes")
	}
	if len(folders) > mostProjects {
		s.note("the clients of " + m.Home + " name more projects than the limit of " + strconv.Itoa(mostProjects))
		folders = folders[:mostProjects]
	}
	s.Report.Extent.Kind, s.Report.Extent.LeftOut = report.OfProjects, named-len(folders)
	// The user's files are parsed once for all projects.
	selection.Planned = map[string]*document.Document{}
	claimed := map[string]bool{}
	for _, file := range s.Inventory.Files {
		claimed[file.File] = true
		if file.Doc != nil {
			selection.Planned[file.File] = file.Doc
		}
	}
	take := func(part *Scan) {
		s.add(part.without(claimed))
		for _, file := range part.Report.Files {
			claimed[file.Path] = true
		}
		for _, f := range part.Report.Findings {
			claimed[string(f.File)] = true
		}
	}
	options := s.Options
	options.losses = nil
	for list, err := range unread {
		take(unreadable(list, err, "mend or remove it; until then the projects that it names are unknown", options))
	}
	options.Judge.Policy = options.Judge.Policy.Vouched()
	for _, folder := range folders {
		wanted := selection
		options.Judge.Machine.Project, options.Judge.Machine.Aside = folder, true
		owner := keeperOf(m, folder)
		if owner.uid != 0 {
			// Its owner cannot read root's files.
			wanted = inventory.Options{Clients: selection.Clients, ProjectOnly: true}
		}
		part, err := visit(owner, folder, options, func() *Scan { return project(wanted, options, claimed) })
		if err != nil {
			return err
		}
		take(part)
	}
	return nil
}

// project scans one of the other projects. Most have no file of their own, and are not judged.
func project(selection inventory.Options, options Options, claimed map[string]bool) *Scan {
	m := options.Judge.Machine
	p := Project{Inventory: inventory.Load(m, selection), Judge: options.Judge}
	if !slices.ContainsFunc(p.Files, func(file *inventory.File) bool { return !claimed[file.File] }) {
		return finish(&inventory.Inventory{Machine: m}, &judge.Verdict{}, options)
	}
	if options.FindsPolicies || p.Judge.Policy.AdmitsProjects() {
		p.findPolicy(m, client.NewSite(m, client.ProjectOnly).GitRoot())
	}
	options.Judge = p.Judge
	verdict := Findings(p.Inventory, options)
	if p.Broken != nil {
		verdict.Add(p.Judge.Decide([]rule.Finding{*p.Broken}))
	}
	return finish(p.Inventory, verdict, options)
}

// without drops the rows of files that were reported already. Drift between one of them and a new file stays.
func (s *Scan) without(claimed map[string]bool) *Scan {
	r := s.Report
	r.Files = slices.DeleteFunc(r.Files, func(file report.File) bool { return claimed[file.Path] })
	r.Servers = slices.DeleteFunc(r.Servers, func(row report.Server) bool { return claimed[row.File] })
	r.Findings = slices.DeleteFunc(r.Findings, func(f report.Finding) bool { return f.LiesIn(claimed) })
	hidden := r.Hidden.Findings
	r.Hidden = report.Hidden{}
	for _, f := range hidden {
		if !f.LiesIn(claimed) {
			r.Hidden.Add(f.Finding, f.Reason)
		}
	}
	return s
}
