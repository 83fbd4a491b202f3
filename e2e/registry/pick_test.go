package registry

import (
	"archive/zip"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	fake "github.com/mcpvet/mcpvet/internal/start/upstream/upstreamtest"
)

type object = map[string]any

// checksWhatRuns starts a package that prints its version with the real launcher, and has mcpvet verify that entry.
func checksWhatRuns(t *testing.T, m host.Machine, launcher, line, want string) {
	args := strings.Fields(line)
	hosttest.Write(t, m, "~/.cursor/mcp.json", `{"mcpServers": {"s": {"command": "`+filepath.Base(launcher)+`", "args": ["`+strings.Join(args, `", "`)+`"]}}}`)
	checked := verify(t, m, 0)[0]
	ran := harness.Finish(t, harness.Command(t, m, launcher, args...))
	if strings.TrimSpace(ran.Stdout) != want || !strings.HasSuffix(checked.Resolved, "@"+want) {
		t.Errorf("want %s; the launcher gave %+v, and mcpvet %+v", want, ran, checked)
	}
}

func marchThe(day int) time.Time { return time.Date(2026, 3, day, 12, 0, 0, 0, time.UTC) }

func TestTheVersionThatNpxRunsIsChecked(t *testing.T) {
	t.Parallel()
	npx, services := harness.Need(t, "npx", "apt-get install npm"), fake.New(t)
	future := object{"node": ">=999"}
	for day, v := range []struct {
		name, version string
		manifest      object
	}{
		{"retired", "1.0.0", object{}}, {"retired", "1.1.0", object{}}, {"retired", "3.0.0-rc.1", object{}}, {"retired", "2.0.0", object{"deprecated": "broken"}},
		{"ahead", "1.0.0", object{"deprecated": "old"}}, {"ahead", "1.5.0", object{"engines": object{"npm": "<2"}}}, {"ahead", "2.0.0", object{"engines": future}},
	} {
		v.manifest["bin"] = object{v.name: "main.js"}
		services.NPM.Publish(fake.Package{
			Name: v.name, Version: v.version, Manifest: v.manifest, Published: marchThe(day + 1),
			Files: map[string]string{"main.js": "#!/usr/bin/env node\nconsole.log('" + v.version + "')"},
		})
	}
	machine := func(t *testing.T) host.Machine {
		m := services.Attach(hosttest.New(t))
		hosttest.Write(t, m, "~/.npmrc", "audit=false\nupdate-notifier=false")
		return m
	}
	for line, want := range map[string]string{"retired": "1.1.0", "retired@latest": "2.0.0", "--before=2026-03-02 retired": "1.0.0", "ahead": "1.0.0"} {
		t.Run(line, func(t *testing.T) {
			t.Parallel()
			checksWhatRuns(t, machine(t), npx, "-y "+line, want)
		})
	}
	t.Run("fix and install pin it", func(t *testing.T) {
		for _, args := range [][]string{{"fix", "-y"}, {"install", "npm:retired", "--as", "s", "--client", "cursor", "--global", "--replace", "-y"}} {
			m := machine(t)
			path := hosttest.Write(t, m, "~/.cursor/mcp.json", `{"mcpServers": {"s": {"command": "npx", "args": ["-y", "retired"]}}}`)
			run := harness.Run(t, m, args...)
			if text, _ := os.ReadFile(path); !strings.Contains(string(text), "retired@1.1.0") {
				t.Errorf("%s: %+v", args[0], run)
			}
		}
	})
}

func wheel(t *testing.T, version, python string) string {
	var packed strings.Builder
	archive, about := zip.NewWriter(&packed), "teller-"+version+".dist-info/"
	for name, text := range map[string]string{
		"teller.py":                "def main():\n    print('" + version + "')\n",
		about + "METADATA":         "Metadata-Version: 2.1\nName: teller\nVersion: " + version + "\nRequires-Python: " + python + "\n",
		about + "WHEEL":            "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
		about + "entry_points.txt": "[console_scripts]\nteller = teller:main\n",
		about + "RECORD":           "",
	} {
		member, err := archive.Create(name)
		hosttest.Must(t, err)
		fmt.Fprint(member, text)
	}
	hosttest.Must(t, archive.Close())
	return packed.String()
}

func TestTheVersionThatUvxRunsIsChecked(t *testing.T) {
	if os.Getenv("MCPVET_TEST_ALL_LAUNCHERS") == "" {
		t.Skip("make test-launchers runs this")
	}
	found, _ := filepath.Glob(filepath.Join(hosttest.Repository(t), ".tools/uv-*/bin/uvx"))
	if len(found) == 0 {
		harness.Missing(t, "uv", "make test-launchers")
	}
	public, private := fake.New(t), fake.New(t)
	for day, v := range []struct {
		version, python string
		yanked          bool
	}{{"1.0", ">=3", false}, {"1.1", ">=3,<3.1", false}, {"1.2", ">=3.99", false}, {"1.3", ">=3", true}, {"2.0rc1", ">=3", false}} {
		private.PyPI.Publish(fake.Project{
			Name: "teller", Version: v.version, Info: object{"requires_python": v.python, "yanked": v.yanked}, Published: marchThe(day + 1),
			Files: map[string]string{"teller-" + v.version + "-py3-none-any.whl": wheel(t, v.version, v.python)},
		})
	}
	for line, want := range map[string]string{
		"teller": "1.1", "teller<1.1": "1.0", "teller>=1.0rc1": "1.1", "teller>1.3": "2.0rc1", "teller==1.3": "1.3",
		"--prerelease allow teller": "2.0rc1", "--exclude-newer 2026-03-01 teller": "1.0", "--resolution lowest teller": "1.0",
	} {
		t.Run(line, func(t *testing.T) {
			m := public.Attach(hosttest.New(t))
			m.Environ = append(m.Environ, "PATH="+filepath.Dir(found[0])+":/usr/bin", "UV_PYTHON_DOWNLOADS=never")
			hosttest.Write(t, m, "~/.config/uv/uv.toml", "[[index]]\ndefault = true\nurl = '"+private.PyPI.URL+"/simple'")
			hosttest.Write(t, m, "uv.toml", "index-url = '"+public.PyPI.URL+"/simple'")
			checksWhatRuns(t, m, found[0], line, want)
		})
	}
	if asked := public.PyPI.Requests(""); len(asked) > 0 {
		t.Errorf("the name went to PyPI: %s", asked[0].URL)
	}
}
