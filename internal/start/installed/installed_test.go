package installed

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/start/download"
)

func lineOf(m host.Machine, text string, env ...string) Line {
	return Line{Words: strings.Fields(text), Env: append(env, m.Environ...), Dir: m.Project}
}

func writeProgram(t testing.TB, path, text string) {
	hosttest.Must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	hosttest.Must(t, os.WriteFile(path, []byte(text), 0o700))
}

// plant makes a copy by hand, with a node that only tells its version.
func plant(t testing.TB, m host.Machine, text string, change func(*folder)) *folder {
	r, err := lineOf(m, text).recipe()
	hosttest.Must(t, err)
	f := &folder{path: filepath.Join(root(m), keyOf(r)+"-"+strconv.Itoa(len(names(m, ""))))}
	f.record = record{Ecosystem: launch.NPM, Packages: spell(r.Packages), Bin: "bin", Program: "heron", Script: "bin/heron", Size: 4, Node: true}
	writeProgram(t, f.file(f.Script), "code")
	writeProgram(t, f.file("library.js"), "more")
	writeProgram(t, hosttest.Path(m, "/bin/node"), "#!/bin/sh\necho Node 22\n")
	change(f)
	files, err := sumsOf(f.file())
	hosttest.Must(t, errors.Join(err, f.saveSums(files), f.publish()))
	return f
}

func asItIs(*folder) {}

const heron = "npx -y heron@1.0.0"

func TestVariablesChooseTheCopy(t *testing.T) {
	m := hosttest.New(t)
	from := func(own, inherited string) func(*folder) {
		return func(f *folder) {
			f.Sources = sourcesOf(settingsIn(m, "npm", []string{own, inherited}), settingsIn(m, "npm", []string{own}))
		}
	}
	usual := plant(t, m, heron, from("", "npm_config_registry=http://mirror"))
	private := plant(t, m, heron, from("npm_config_registry=http://me:old-password@private", ""))
	for variable, want := range map[string]*folder{
		"OTHER=x":                                               usual,
		"NPM_CONFIG_REGISTRY=http://mirror/":                    usual,
		"npm_config_registry=http://third":                      nil,
		"npm_config_@a:registry=http://third":                   nil,
		"npm_config_userconfig=" + hosttest.Path(m, "~/.npmrc"): usual,
		"npm_config_registry=http://me:new-password@private":    private,
	} {
		start, err := Command(t.Context(), m, lineOf(m, heron, variable))
		start.Release()
		if err != nil || start.Direct != (want != nil) || want != nil && start.folder.path != want.path {
			t.Errorf("%s: got %v, %v", variable, start.Words, err)
		}
	}
}

func TestWhatAStartMakesOfACopy(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Scripts)
	for name, c := range map[string]struct {
		before, after func(*folder)
		err           error
		fallBack      string
		direct        bool
	}{
		"sound":          {before: asItIs, after: asItIs, direct: true},
		"deleted":        {before: asItIs, after: func(f *folder) { os.RemoveAll(f.path) }, fallBack: "no installed copy"},
		"no files":       {before: asItIs, after: func(f *folder) { os.RemoveAll(f.file()) }, err: ErrDamaged},
		"cut short":      {before: asItIs, after: func(f *folder) { _ = os.Truncate(f.file(f.Script), 1) }, err: ErrDamaged},
		"garbled record": {before: asItIs, after: func(f *folder) { _ = os.Truncate(filepath.Join(f.path, recordFile), 9) }, err: ErrDamaged},
		"stray record":   {before: asItIs, after: func(f *folder) { f.Bin = "../.."; _ = f.publish() }, err: ErrDamaged},
		"declined":       {before: func(f *folder) { f.Declined = "why" }, after: asItIs},
		"now malware":    {before: func(f *folder) { f.Releases = []string{"postmark-mcp 1.0.16"} }, after: asItIs, err: ErrMalware},
		"same series":    {before: func(f *folder) { f.Runtime = &series{"Node 22", "another file"} }, after: asItIs, direct: true},
		"other series":   {before: func(f *folder) { f.Runtime = &series{"Node 20", "another file"} }, after: asItIs, fallBack: "for Node 20, which is now Node 22"},
	} {
		m := hosttest.New(t)
		c.after(plant(t, m, heron, c.before))
		start, err := Command(t.Context(), m, lineOf(m, heron))
		start.Release()
		isLauncher := start.Words[0] == "npx"
		if !errors.Is(err, c.err) || isLauncher == c.direct || !strings.Contains(start.FallBack, c.fallBack) || c.fallBack == "" && start.FallBack != "" {
			t.Errorf("%s: got %v, %q, %v", name, start.Words, start.FallBack, err)
		}
	}
}

func TestCopiesOfEveryVersionStart(t *testing.T) {
	if runtime.GOOS+"/"+runtime.GOARCH != "linux/amd64" {
		t.Skip("a copy serves one platform")
	}
	samples, _ := filepath.Glob("testdata/stored/*.txtar")
	if len(samples) == 0 {
		t.Fatal("there is no sample")
	}
	for _, sample := range samples {
		archive, err := txtar.ParseFile(sample)
		hosttest.Must(t, err)
		m := hosttest.New(t)
		writeProgram(t, hosttest.Path(m, "/bin/node"), "#!/bin/sh\necho Node 22\n")
		for _, file := range archive.Files {
			writeProgram(t, filepath.Join(root(m), file.Name), string(file.Data))
		}
		line := lineOf(m, "npx -y --before=2026-12-25 heron@1.0.0", "npm_config_registry=http://private")
		free, _ := Command(t.Context(), m, line)
		free.Release()
		if free.Direct == strings.Contains(sample, "only-jailed") {
			t.Errorf("%s: outside a jail it starts %v", sample, free.Words)
		}
		line.Jailed = true
		start, err := Command(t.Context(), m, line)
		start.Release()
		if !start.Direct || start.Check() != nil || lockOf([]*folder{start.folder}) != "{}\n" {
			t.Errorf("%s: got %q, %v, %v", sample, start.FallBack, err, start.Check())
		}
	}
}

func TestPrune(t *testing.T) {
	m := hosttest.New(t)
	used, byVariable := plant(t, m, heron, asItIs), plant(t, m, "npx wren@1.0.0", asItIs)
	running, older, killed := plant(t, m, "npx heron@0.9.0", asItIs), plant(t, m, "npx heron@0.8.0", asItIs), plant(t, m, heron, asItIs)
	hosttest.Must(t, killed.retire())
	writeProgram(t, older.file("data/memory.json"), "precious")
	start, err := Command(t.Context(), m, lineOf(m, "npx heron@0.9.0"))
	hosttest.Must(t, err)

	launches := []launch.Launch{launch.Parse("npx", []string{"heron@1.0.0"}), launch.Parse("npx", []string{"wren@${VERSION}"})}
	prune := func(want ...*folder) []string {
		t.Helper()
		saved, err := Prune(t.Context(), m, launches)
		left := names(m, "")
		isGone := func(f *folder) bool { return !slices.Contains(left, filepath.Base(f.path)) }
		if err != nil || len(left) != len(want) || slices.ContainsFunc(want, isGone) {
			t.Fatalf("left %v, %v", left, err)
		}
		return saved
	}
	saved := prune(used, byVariable, running)
	if len(saved) != 1 {
		t.Fatalf("saved %v", saved)
	}
	if files, _ := sumsOf(saved[0]); !slices.Equal(files.unlike(nil), []string{"data/memory.json"}) {
		t.Errorf("saved %v", files)
	}
	start.Release()
	prune(used, byVariable)
}

func TestScriptsThatOnlyPrint(t *testing.T) {
	for line, want := range map[string]bool{
		"echo Thanks for installing":             true,
		`echo "done" && exit 0`:                  true,
		`node -e "console.log('hello')" || true`: true,
		"echo x > config.json":                   false,
		"echo $(make)":                           false,
		"echo `make`":                            false,
		"echo a; make":                           false,
		"echo a\nmake":                           false,
		`node -e "console.log(require('./a'))"`:  false,
		`node -e "console.log('a'+build()+'b')"`: false,
		"node scripts/postinstall":               false,
	} {
		if err := neededScript([]download.Script{{Package: "heron", Line: line}}); (err == nil) != want {
			t.Errorf("%s: %v", line, err)
		}
	}
}

// BenchmarkCommand looks a server up among 30, each with 200 dependencies. The aim is well under 1 ms.
func BenchmarkCommand(b *testing.B) {
	m := hosttest.New(b)
	for i := range 30 {
		plant(b, m, "npx heron@1.0."+strconv.Itoa(i), func(f *folder) {
			for n := range 200 {
				f.Releases = append(f.Releases, "some-dependency-"+strconv.Itoa(n)+" 1.2.3")
			}
		})
	}
	for b.Loop() {
		start, err := Command(b.Context(), m, lineOf(m, heron))
		if !start.Direct {
			b.Fatal(err)
		}
		start.Release()
	}
}
