package configured

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/store"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/start/probe"
)

// A start is one entry on its way to a result.
type start struct {
	resolved
	result *probe.Result
}

// probeAll gives each start its result. Identical launches share one, made with the fewest inherited variables.
// If that fails, a client that passes on other variables may fare better, and gets its own.
func probeAll(ctx context.Context, starts []*start, options Options) {
	slices.SortStableFunc(starts, func(a, b *start) int { return len(a.spec.Program.Env) - len(b.spec.Program.Env) })
	firsts := probeDistinct(ctx, starts, options, func(s *start) string { return s.identity })
	var again []*start
	for _, s := range starts {
		first := firsts[s.identity]
		if f := s.result.Failure; f != nil && s.failure == nil && f.Class != probe.Timeout && s.inherited != first.inherited {
			again = append(again, s)
		}
	}
	probeDistinct(ctx, again, options, func(s *start) string { return s.identity + s.inherited })
	// Clients that fail alike are one row.
	for _, s := range again {
		if first := firsts[s.identity].result; s.result.Failure != nil && s.result.Failure.Class == first.Failure.Class {
			s.result = first
		}
	}
}

func probeDistinct(ctx context.Context, starts []*start, options Options, key func(*start) string) map[string]*start {
	firsts := map[string]*start{}
	var running []*start
	for _, s := range starts {
		if first, seen := firsts[key(s)]; seen {
			s.result, first.spec.Secrets = first.result, append(first.spec.Secrets, s.spec.Secrets...)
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
	dir, cleanUp = filepath.Join(m.StateDir(), "neutral"), func() {}
	if _, inProject := host.Within(m.Project, dir); inProject && m.Project != m.Home {
		if dir, err = os.MkdirTemp("", "mcpvet-neutral-"); err != nil {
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

// awayFromProject makes an entry's references to the project, such as ${workspaceFolder}, lead to dir.
func awayFromProject(m host.Machine, entry *client.Entry, dir string) (host.Machine, *client.Entry) {
	moved := *entry
	moved.Project, moved.Provided = "", maps.Clone(entry.Provided)
	for name, value := range moved.Provided {
		if value == m.Project {
			moved.Provided[name] = dir
		}
	}
	m.Project = dir
	return m, &moved
}
