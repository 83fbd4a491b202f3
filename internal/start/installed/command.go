package installed

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/advisory"
)

// The reasons for which a server starts in neither way.
var (
	ErrDamaged = errors.New("its installed copy is damaged")
	ErrMalware = errors.New("it depends on known malware")
)

// Start is what to start for a command line. Release must be called once the server has ended.
type Start struct {
	Line
	// Direct is set where it starts from the store.
	Direct bool
	// FallBack says why it starts through its launcher although it could have a copy. Missing is set where it has none.
	FallBack string
	Missing  bool

	folder *folder
	recipe launch.Recipe
	hold   *flock.Flock
}

// Command gives the installed copy's command line in place of a launcher's, or else the line as it is. It reads one
// record and looks at the program and its interpreter, but at no other file.
func Command(ctx context.Context, m host.Machine, l Line) (Start, error) {
	r, err := l.recipe()
	if err != nil {
		return Start{Line: l}, nil
	}
	known := advisory.On(m)
	m = l.machine(m, r)
	for _, f := range fitting(m, keyOf(r), settingsIn(m, r.Installer, m.Environ)) {
		if hold, held := f.use(); held {
			start, err := f.start(ctx, m, known, r, l)
			start.hold = hold
			if !start.Direct {
				start.Release()
			}
			return start, err
		}
	}
	return Start{Line: l, FallBack: "it has no installed copy", Missing: true}, nil
}

// Notice tells of a fall-back, for the server of that name.
func (s Start) Notice(name string) string {
	return "it starts through its launcher, as " + s.FallBack + "; " + repair(name)
}

// Advise adds the remedy to an error of Command or Check.
func Advise(err error, name string) error { return fmt.Errorf("%w; %s", err, repair(name)) }

func repair(name string) string {
	return launch.Join([]string{"mcpvet", "guard", name}) + " installs it afresh"
}

// Release lets Prune have the copy.
func (s Start) Release() {
	if s.hold != nil {
		_ = s.hold.Unlock()
	}
}

// Check compares every file of the copy with what was installed. It is too slow for a start, and explains a failed one.
func (s Start) Check() error {
	if !s.Direct {
		return nil
	}
	return s.folder.check()
}

func (f *folder) inUse() *flock.Flock { return flock.New(filepath.Join(f.path, "in-use")) }

// use keeps Prune from the copy, unless that has come first. Where no file can be locked, Prune cannot lock it either.
func (f *folder) use() (hold *flock.Flock, held bool) {
	hold = f.inUse()
	locked, errLock := hold.TryRLock()
	_, err := os.Stat(filepath.Join(f.path, recordFile))
	if err != nil || !locked && errLock == nil {
		_ = hold.Unlock()
		return nil, false
	}
	return hold, true
}

func (f *folder) start(ctx context.Context, m host.Machine, known *advisory.Known, r launch.Recipe, l Line) (Start, error) {
	plain := Start{Line: l}
	switch {
	case f.err != nil:
		return plain, fmt.Errorf("%w: %w", ErrDamaged, f.err)
	case f.Malware != "":
		return plain, fmt.Errorf("%w: %s", ErrMalware, f.Malware)
	case f.Declined != "", f.OnlyJailed != "" && !l.Jailed:
		return plain, nil
	}
	// More may be known than when it was installed.
	if err := knownMalware(known, f.parse(f.Releases)); err != nil {
		return plain, err
	}
	if size, err := f.programSize(); err != nil || size != f.Size {
		return plain, fmt.Errorf("%w: its program is gone or changed", ErrDamaged)
	}
	interpreter, found := f.interpreter(m, r)
	plain.FallBack = f.outdated(ctx, interpreter, found, l)
	if plain.FallBack != "" {
		return plain, nil
	}
	return Start{Line: f.direct(m, r, l, interpreter), Direct: true, folder: f, recipe: r}, nil
}

func knownMalware(known *advisory.Known, releases []launch.Package) error {
	known.Preload(releases)
	for _, p := range releases {
		if report, listed := known.Malware(p); listed {
			return Malware(p, report.IDs[0])
		}
	}
	return known.Err()
}

// Malware is the error for a release that an advisory condemns.
func Malware(p launch.Package, id string) error {
	return fmt.Errorf("%w: %s %s (%s)", ErrMalware, p.Name, p.Version, id)
}

func (f *folder) programSize() (int64, error) {
	info, err := os.Stat(f.file(f.Script))
	if err != nil {
		return 0, err
	}
	_, err = os.Stat(f.file(f.Bin, f.Program))
	return info.Size(), err
}

// direct is the line that the launcher would end up running.
func (f *folder) direct(m host.Machine, r launch.Recipe, l Line, interpreter string) Line {
	program := []string{f.file(f.Bin, f.Program)}
	switch {
	case f.Node && m.OS == host.Windows:
		program = []string{interpreter, f.file(f.Script)}
	case f.Node:
		// Left to env, the search would find a node in the checkout's node_modules.
		program = []string{interpreter, program[0]}
	}
	env := slices.Clone(l.Env)
	for _, pair := range f.variables(m, r, l.Dir) {
		name, value, isSet := strings.Cut(pair, "=")
		env = slices.DeleteFunc(env, func(old string) bool {
			other, _, _ := strings.Cut(old, "=")
			return other == name || m.OS == host.Windows && strings.EqualFold(other, name)
		})
		if isSet {
			env = append(env, name+"="+value)
		}
	}
	return Line{Words: slices.Concat(r.Prefix, program, r.Args), Env: env, Dir: l.Dir}
}

// variables are those that the launcher sets for its program. A bare name is one that it takes away.
func (f *folder) variables(m host.Machine, r launch.Recipe, dir string) []string {
	folders := []string{f.file(f.Bin)}
	var set []string
	switch r.Installer {
	case "pip":
		return []string{"PYTHONPATH", "PYTHONIOENCODING=utf-8", "PYTHONLEGACYWINDOWSSTDIO=utf-8"}
	case "npm":
		set = append(set, "INIT_CWD="+dir)
		for last := ""; dir != last && filepath.IsAbs(dir); last, dir = dir, filepath.Dir(dir) {
			folders = append(folders, filepath.Join(dir, "node_modules", ".bin"))
		}
		for _, option := range r.Options {
			if name, value, valued := strings.Cut(option[len("--"):], "="); valued && name[0] != '@' {
				set = append(set, "npm_config_"+strings.ReplaceAll(name, "-", "_")+"="+value)
			}
		}
	}
	if path := m.Getenv("PATH"); path != "" {
		folders = append(folders, path)
	}
	return append(set, "PATH="+strings.Join(folders, string(os.PathListSeparator)))
}
