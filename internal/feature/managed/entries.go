package managed

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/judge"
	"github.com/mcpvet/mcpvet/internal/judge/policy"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/client/known"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// A group is the entries that the policy and every list treat alike.
type group struct {
	*client.Candidate
	runs string
	// refusal is why the policy refuses them, and onlyEnv is set where that is not for its command line or URL.
	refusal string
	onlyEnv bool
	// unseen names what the policy may yet refuse them for, on their own machines.
	unseen string
	// machines has an item for each entry that is switched on.
	machines []string
}

// resolve judges every entry as if it were on: the lists of an earlier run may be all that keeps it off.
func resolve(j judge.Judge, r *report.Report) []*group {
	facts, lines := factsOf(r), newLines(j)
	var groups []*group
	byKey := map[string]*group{}
	for i, row := range r.Servers {
		row = facts.completed(row)
		l := lines.of(row)
		if l == nil {
			continue
		}
		origin := facts.origins[[2]string{row.Machine, row.User}]
		g := &group{runs: l.shown, refusal: cmp.Or(l.hostile, refusalOf(j, l, row, origin, r.Machines == nil))}
		g.Candidate = &client.Candidate{
			Name: row.Name, Clients: facts.clientsOf(row), Scope: client.Scope(row.Scope), Words: l.words, URL: l.url, Host: l.host, IsFree: l.isFree,
		}
		if g.refusal == "" && facts.refusals[i] != "" {
			g.refusal, g.onlyEnv = facts.refusals[i], true
		}
		if g.refusal == "" && r.Machines != nil {
			g.unseen = unseenIn(j, l, row)
		}
		g.Permitted, g.Excepted = g.refusal == "", len(l.violations) > 0
		if g.Scope == client.Plugin {
			g.File = row.File
		}
		if strings.Contains(l.shown, "$") || strings.Contains(l.shown, origin.Home+"/") {
			g.Home = origin.Home
		}
		key := strings.Join(slices.Concat(g.Clients, []string{g.Name, row.Scope, g.File, g.Home, g.refusal, g.unseen, strconv.Itoa(l.id)}), "\x00")
		if byKey[key] == nil {
			byKey[key], groups = g, append(groups, g)
		}
		if row.Enabled {
			byKey[key].Entries++
			byKey[key].machines = append(byKey[key].machines, cmp.Or(row.Machine, thisMachine))
		}
	}
	spareTwins(groups)
	slices.SortStableFunc(groups, func(a, b *group) int {
		return cmp.Or(cmp.Compare(b.Entries, a.Entries), strings.Compare(a.runs, b.runs))
	})
	return groups
}

const thisMachine = "this machine"

// unseenIn names the parts of an entry that the policy minds and that a report leaves out, or gives "".
func unseenIn(j judge.Judge, l *line, row report.Server) string {
	var parts []string
	if row.HeadersHelper && l.words == nil {
		parts = append(parts, "its headers helper")
	}
	for _, v := range row.Env {
		if l.words == nil || v.State == "empty" || !policy.Watches(v.Name) {
			continue
		}
		unknown := policy.Subject{Command: l.words[0], Args: l.words[1:], Env: []launch.Variable{{Name: v.Name, Forwarded: true}}}
		if len(j.Policy.Judge(unknown)) > len(l.violations) {
			parts = append(parts, "the value of "+v.Name)
		}
	}
	return strings.Join(parts, " or ")
}

// spareTwins keeps one entry's variable, which no list sees, from stopping everyone who runs the same words without it.
func spareTwins(groups []*group) {
	permitted := map[string]bool{}
	for _, g := range groups {
		permitted[g.runs] = permitted[g.runs] || g.Permitted && !g.Excepted
	}
	for _, g := range groups {
		g.Permitted = g.Permitted || g.onlyEnv && permitted[g.runs]
	}
}

// refusalOf gives the first violation that the policy does not except where the entry stands. A policy that
// was merely found has no say over another machine's files.
func refusalOf(j judge.Judge, l *line, row report.Server, origin host.Machine, isLocal bool) string {
	violations := slices.Clone(l.violations)
	for i := range violations {
		f := &violations[i]
		f.Name, f.Client, f.File, f.Project = row.Name, row.Client, row.File, string(row.Project)
	}
	where := func(p *policy.Policy) policy.Where {
		if !isLocal {
			return policy.Where{File: host.Portable(origin.Project, origin.Home, row.File)}
		}
		root, isOwn := origin.Project, row.Scope != string(client.Project) || string(row.Project) == origin.Home
		if p.Origin == policy.Found {
			root = filepath.Dir(p.File)
		}
		beside := host.Holds(root, row.File)
		return policy.Where{File: host.Portable(root, origin.Home, row.File), InOwnFiles: isOwn, InCheckout: beside && !isOwn}
	}
	for _, f := range judge.Rows(origin, violations) {
		if j.Keep(&judge.Verdict{}, &f, where) && f.Severity >= rule.High {
			return f.Message
		}
	}
	return ""
}

// facts is what a report says beside its entries' own rows.
type facts struct {
	// origins is by machine and user.
	origins map[[2]string]host.Machine
	// refusals holds, by row, a violation that only the entry's own machine could see.
	refusals map[int]string
	readers  map[[2]string][]string
	inUse    map[[2]string]bool
	// bases holds, by machine, client and name, an entry that others may change.
	bases map[[3]string]report.Server
}

func factsOf(r *report.Report) *facts {
	f := &facts{
		origins:  map[[2]string]host.Machine{{string(r.Machine)}: {Home: string(r.Home), Project: string(r.Project)}},
		refusals: map[int]string{}, readers: map[[2]string][]string{}, inUse: map[[2]string]bool{}, bases: map[[3]string]report.Server{},
	}
	for _, origin := range slices.Backward(r.Machines) {
		f.origins[[2]string{origin.Machine, origin.User}] = host.Machine{Home: string(origin.Home), Project: string(origin.Project), User: origin.User}
	}
	for _, file := range r.Files {
		f.readers[[2]string{file.Machine, file.Path}], f.inUse[[2]string{file.Machine, file.Client}] = file.Readers, true
	}
	for _, row := range r.Servers {
		if c := known.ByID(row.Client); c != nil && c.Merges && row.Transport != "" {
			f.bases[[3]string{row.Machine, row.Client, row.Name}] = row
		}
	}
	for i, owners := range r.Owners() {
		found := r.Findings[i]
		// Another machine's report was judged by other lists, and counts only for the values that it alone saw.
		counts := rule.ByID(found.Rule).Is(rule.Team) && (r.Machines == nil || found.Policy != nil && found.Policy.Variable != "")
		if counts && len(owners) > 0 && (found.Severity >= rule.High || !r.Servers[owners[0]].Enabled) {
			f.refusals[owners[0]] = found.Message
		}
	}
	return f
}

// completed gives an entry that only changes another's arguments the command of that one.
func (f *facts) completed(row report.Server) report.Server {
	if base := f.bases[[3]string{row.Machine, row.Client, row.Name}]; row.Transport == "" && len(row.Args) > 0 {
		row.Transport, row.Command = base.Transport, base.Command
	}
	return row
}

// clientsOf adds to an entry's client those on its machine that read the same file.
func (f *facts) clientsOf(row report.Server) []string {
	clients := []string{row.Client}
	for _, id := range f.readers[[2]string{row.Machine, row.File}] {
		if f.inUse[[2]string{row.Machine, id}] {
			clients = append(clients, id)
		}
	}
	return clients
}
