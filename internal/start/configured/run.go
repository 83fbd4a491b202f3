package configured

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/base/store"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/start/probe"
	"github.com/mcpvet/mcpvet/internal/start/process"
	"github.com/mcpvet/mcpvet/internal/start/resolve"
	"github.com/mcpvet/mcpvet/internal/start/sandbox"
)

// A start is one entry on its way to a result. It holds secrets.
type start struct {
	entry *inventory.Server
	spec  probe.Spec
	// failure is set where it is not worth trying.
	failure *probe.Failure
	// unhelped is set where the entry's helper gave no headers.
	unhelped *probe.Failure
	// launch is the same for entries that start the same thing, and inherited for clients that pass on the same variables.
	launch, inherited string
	// route holds those of its variables that say how the network is reached.
	route   string
	result  *probe.Result
	cell    *sandbox.Cell
	refused []sandbox.Refusal
}

func newStart(entry *inventory.Server, l resolve.Launch, failure *probe.Failure) *start {
	s := &start{entry: entry, failure: failure, spec: probe.Spec{
		Program: process.Command{Path: l.Path, Args: l.Args, Env: l.Env, Dir: l.Dir},
		URL:     l.URL, Headers: l.Headers, Transport: string(entry.Opens()), Given: l.Given,
	}}
	if l.Guard != nil && l.Guard.URL != "" {
		s.spec.Transport = string(entry.Plain().Transport)
	} else if s.failure == nil && entry.Transport != client.Stdio {
		s.failure = asSent(entry, &s.spec)
	}
	args := l.Args
	// npx's -y changes nothing where there is no terminal.
	if strings.HasPrefix(filepath.Base(l.Path), "npx") && len(args) > 0 && (args[0] == "-y" || args[0] == "--yes") {
		args = args[1:]
	}
	words := slices.Concat([]string{l.Path, l.Dir, s.spec.URL, s.spec.Transport}, args, resolve.Pairs(l.Own), resolve.Pairs(s.spec.Headers))
	if s.failure != nil {
		words = append(words, s.failure.Error())
	}
	inherited := slices.DeleteFunc(slices.Clone(l.Env), func(pair string) bool { return strings.HasPrefix(pair, entry.Client.ProjectVariable+"=") })
	s.launch, s.inherited = strings.Join(words, "\x00"), strings.Join(inherited, "\x00")
	s.route = strings.Join(slices.Sorted(slices.Values(slices.DeleteFunc(inherited, func(pair string) bool { return !isOfTheRoute(pair) }))), "\x00")
	return s
}

// isOfTheRoute picks out the proxies and the launchers' settings. Without them a download may hang, and not fail.
func isOfTheRoute(pair string) bool {
	name, _, _ := strings.Cut(strings.ToLower(pair), "=")
	isOfALauncher := func(prefix string) bool { return strings.HasPrefix(name, prefix) }
	return strings.HasSuffix(name, "_proxy") || slices.ContainsFunc([]string{"npm_config_", "pnpm_config_", "bun_config_", "uv_", "pip_"}, isOfALauncher)
}

func failureOf(l resolve.Launch, unstartable string) *probe.Failure {
	line := probe.Result{}.Line
	switch {
	case len(l.Unknown) > 0:
		unknown := lists.SortedSet(l.Unknown)
		return &probe.Failure{Class: probe.NeedsEnv, Detail: line(strings.Join(unknown, "; ")), ClientOnly: l.Prompted == len(l.Unknown)}
	case l.MissingFolder != "":
		return &probe.Failure{Class: probe.NotFound, Detail: line("its folder does not exist: " + l.MissingFolder), Unreached: true}
	case l.MissingProgram != "":
		return &probe.Failure{Class: probe.NotFound, Detail: line("no such program: " + l.MissingProgram), Unreached: true}
	case unstartable != "":
		return &probe.Failure{Class: probe.Crash, Detail: unstartable}
	}
	return nil
}

// probeAll gives each start its result. Identical launches share one, made with the fewest inherited variables.
// If that fails, a client that passes on other variables may fare better, and gets its own. A silence is
// waited out again only on another route.
func probeAll(ctx context.Context, starts []*start, options Options) {
	slices.SortStableFunc(starts, func(a, b *start) int { return len(a.spec.Program.Env) - len(b.spec.Program.Env) })
	firsts := probeDistinct(ctx, starts, options, func(s *start) string { return s.launch })
	var again []*start
	for _, s := range starts {
		first := firsts[s.launch]
		if f := s.result.Failure; f != nil && s.failure == nil && s.inherited != first.inherited && (f.Class != probe.Timeout || s.route != first.route) {
			again = append(again, s)
		}
	}
	probeDistinct(ctx, again, options, func(s *start) string { return s.launch + s.inherited })
	// Clients that fail alike are one row.
	for _, s := range again {
		if first := firsts[s.launch].result; s.result.Failure != nil && s.result.Failure.Class == first.Failure.Class {
			s.result = first
		}
	}
}

func probeDistinct(ctx context.Context, starts []*start, options Options, key func(*start) string) map[string]*start {
	firsts := map[string]*start{}
	var running []*start
	for _, s := range starts {
		if first, seen := firsts[key(s)]; seen {
			s.result = first.result
			first.spec.Add(s.spec.Given)
			continue
		}
		firsts[key(s)], s.result = s, &probe.Result{Failure: s.failure}
		if s.failure == nil {
			running = append(running, s)
		}
	}
	specs := make([]probe.Spec, len(running))
	for i, s := range running {
		specs[i] = s.spec
	}
	done := 0
	progress := func() {
		if options.Progress != nil && len(specs) > 0 {
			options.Progress(done, len(specs))
		}
	}
	progress()
	for i, result := range probe.RunAll(ctx, specs, options.Options, func(int) { done++; progress() }) {
		*running[i].result = result
	}
	return firsts
}

// neutralFolder is where servers start, out of a checkout's reach. Its path stays the same where it can,
// since some servers repeat it in their tools.
func neutralFolder(m host.Machine) (dir string, cleanUp func(), err error) {
	dir, cleanUp = NeutralPath(m), func() {}
	if host.Holds(m.Project, dir) && m.Project != m.Home {
		dir, err = os.MkdirTemp("", "mcpvet-neutral-")
		if err != nil {
			return "", nil, err
		}
		cleanUp = func() { os.RemoveAll(dir) }
	}
	// npm climbs to the nearest package.json, and obeys the .npmrc beside it.
	manifest := filepath.Join(dir, "package.json")
	if _, err := os.Stat(manifest); err == nil {
		return dir, cleanUp, nil
	}
	return dir, cleanUp, store.WriteFile(manifest, []byte("{}\n"), 0o600)
}

// NeutralPath is the usual place of the folder in which servers start.
func NeutralPath(m host.Machine) string { return filepath.Join(m.StateDir(), "neutral") }

// awayFromProject makes an entry's references to the project, such as ${workspaceFolder}, lead to dir.
func awayFromProject(m host.Machine, entry *inventory.Server, dir string) (host.Machine, *inventory.Server) {
	away, moved := *entry, *entry.Entry
	moved.Project, moved.Provided = "", maps.Clone(entry.Provided)
	for name, value := range moved.Provided {
		if value == m.Project {
			moved.Provided[name] = dir
		}
	}
	m.Project, away.Entry = dir, &moved
	return m, &away
}
