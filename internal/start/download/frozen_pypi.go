package download

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/store"
	"github.com/mcpvet/mcpvet/internal/start/probe"
)

const (
	environment  = "venv"
	requirements = "requirements.txt"
	pins         = "pins.txt"
	// Building a source package runs its code.
	wheelsOnly = "--only-binary=:all:"
)

func (o Order) pythonBin() string {
	if o.Machine.OS == host.Windows {
		return filepath.Join(environment, "Scripts")
	}
	return filepath.Join(environment, "bin")
}

func (o Order) freezeUV(ctx context.Context) (Frozen, error) {
	// uvx reads no folder's settings, and uv pip climbs to the nearest.
	err := errors.Join(o.write("uv.toml", ""), o.write("wanted.in", strings.Join(o.Specs, "\n")))
	if err != nil {
		return Frozen{}, err
	}
	err = o.resolveUV(ctx, o.Python)
	// Where the usual Python is too old and the entry names none, take the oldest that the package accepts.
	if wanted := wantedPython(err); wanted != "" && o.Python == "" && o.Machine.Getenv("UV_PYTHON") == "" {
		err = o.resolveUV(ctx, wanted)
	}
	if err != nil {
		return Frozen{}, explainPyPI(err)
	}
	return o.installWheels(ctx, "uv", append([]string{"pip", "install", "--quiet", "--python", environment, "--link-mode=copy", "--no-compile-bytecode"}, o.Options...))
}

func (o Order) resolveUV(ctx context.Context, python string) error {
	create := []string{"venv", "--quiet", "--no-project", environment}
	if python != "" {
		create = append(create, "--python="+python)
	}
	for _, option := range o.Options {
		if name, _, _ := strings.Cut(option, "="); strings.Contains(name, "python") || name == "--no-config" || name == "--native-tls" {
			create = append(create, option)
		}
	}
	if err := os.RemoveAll(filepath.Join(o.Dir, environment)); err != nil {
		return err
	}
	if _, err := o.run(ctx, "uv", create); err != nil {
		return err
	}
	compile := strings.Fields("pip compile --quiet --generate-hashes --no-header --no-annotate wanted.in")
	// uv keeps to the releases that its output file names, where it can.
	if err := o.write(requirements, o.Like); err != nil {
		return err
	}
	_, err := o.run(ctx, "uv", compile, []string{"--python", environment, "--output-file", requirements, wheelsOnly}, o.Options)
	return err
}

// said gives all that a failed installer wrote, on one line.
func said(err error) string {
	if failure, ok := errors.AsType[*installerError](err); ok {
		return strings.Join(strings.Fields(failure.stderr), " ")
	}
	return ""
}

func wantedPython(err error) string {
	match := regexp.MustCompile(`does not satisfy Python>=(\d+\.\d+)`).FindStringSubmatch(said(err))
	if match == nil {
		return ""
	}
	return match[1]
}

// ErrNeedsBuild says that a package, or one that it needs, has no wheel for this machine.
var ErrNeedsBuild = errors.New("needs a build from source")

func explainPyPI(err error) error {
	match := regexp.MustCompile(`(\S+) ha(?:s|ve) no usable wheels`).FindStringSubmatch(said(err))
	_, reasons, isExplained := strings.Cut(said(err), "Because ")
	switch {
	case match != nil:
		return fmt.Errorf("%s %w", probe.Result{}.Line(match[1]), ErrNeedsBuild)
	case isExplained:
		reason, _, _ := strings.Cut(reasons, ", we can conclude")
		return errors.New(probe.Result{}.Line("uv finds no releases that fit, as " + reason))
	}
	return err
}

func (o Order) freezePip(ctx context.Context) (Frozen, error) {
	python, err := o.pipxPython(ctx)
	if err != nil {
		return Frozen{}, err
	}
	if _, err := o.run(ctx, python, []string{"-I", "-m", "venv", environment}); err != nil {
		return Frozen{}, err
	}
	if err := o.write(pins, o.Like); err != nil {
		return Frozen{}, err
	}
	python = filepath.Join(o.Dir, o.pythonBin(), "python")
	install := append(strings.Fields("-I -m pip install --quiet --no-input --disable-pip-version-check --no-user --no-compile --retries=1"), o.Options...)
	if _, err := o.run(ctx, python, install, []string{"--dry-run", "--ignore-installed", "--report=report.json", "--constraint", pins, wheelsOnly, "--"}, o.Specs); err != nil {
		return Frozen{}, explainPip(err)
	}
	if err := o.freezeReport("report.json"); err != nil {
		return Frozen{}, err
	}
	frozen, err := o.installWheels(ctx, python, install)
	if err == nil && o.hasPipxEntryPoint() {
		err = errors.New("the package has an entry point that only pipx knows")
	}
	return frozen, err
}

// explainPip cannot tell a package without a wheel from one that is not there.
func explainPip(err error) error {
	_, rest, isMissing := strings.Cut(said(err), "No matching distribution found for ")
	if !isMissing {
		return err
	}
	name, _, _ := strings.Cut(rest, " ")
	return fmt.Errorf("pip finds no wheel of %s, which may need a build from source", name)
}

func (o Order) pipxPython(ctx context.Context) (string, error) {
	switch {
	case o.Python == "":
		return o.run(ctx, "pipx", strings.Fields("environment --value PIPX_DEFAULT_PYTHON"))
	case strings.Trim(o.Python, "0123456789.") == "":
		return "python" + o.Python, nil
	}
	return o.Python, nil
}

// freezeReport turns pip's account of what it would install into requirements with hashes.
func (o Order) freezeReport(name string) error {
	var report struct {
		Install []struct {
			Metadata struct{ Name, Version string }
			Download struct {
				Archive struct{ Hashes map[string]string } `json:"archive_info"`
			} `json:"download_info"`
		}
	}
	path := filepath.Join(o.Dir, name)
	defer func() { _ = store.Remove(path) }() // its addresses may hold a password
	text, err := document.ReadFile(path)
	if err != nil || json.Unmarshal(text, &report) != nil {
		return errors.New("pip left no report to read")
	}
	var lines strings.Builder
	for _, item := range report.Install {
		hash := item.Download.Archive.Hashes["sha256"]
		if hash == "" {
			return fmt.Errorf("no index gives a hash for %s", item.Metadata.Name)
		}
		fmt.Fprintf(&lines, "%s==%s --hash=sha256:%s\n", item.Metadata.Name, item.Metadata.Version, hash)
	}
	return o.write(requirements, lines.String())
}

func (o Order) hasPipxEntryPoint() bool {
	for _, libraries := range []string{"lib/*", "Lib"} {
		files, _ := filepath.Glob(filepath.Join(o.Dir, environment, libraries, "site-packages/*.dist-info/entry_points.txt"))
		for _, file := range files {
			text, _ := document.ReadText(file)
			_, section, _ := strings.Cut(text, "[pipx.run]")
			section, _, _ = strings.Cut(section, "\n[")
			if strings.Contains(section, "\n"+o.Program) {
				return true
			}
		}
	}
	return false
}

// installWheels vets the frozen requirements, and installs those and nothing else.
func (o Order) installWheels(ctx context.Context, installer string, install []string) (Frozen, error) {
	frozen := Frozen{Program: o.Program, Bin: o.pythonBin(), Lock: pins}
	var pinned strings.Builder
	text, err := document.ReadText(filepath.Join(o.Dir, requirements))
	if err != nil {
		return frozen, err
	}
	defer func() { _ = store.Remove(filepath.Join(o.Dir, requirements)) }() // a user's settings can have the index, with its password, written there
	for line := range strings.Lines(text) {
		first, _, _ := strings.Cut(strings.TrimRight(line, "\r\n"), " ")
		if first == "" || first[0] == '-' || first[0] == '#' {
			continue
		}
		requirement, version, isRelease := strings.Cut(first, "==")
		name, _, _ := strings.Cut(requirement, "[")
		if !isRelease {
			return frozen, fmt.Errorf("no index gives a hash for %s", name)
		}
		frozen.Releases = append(frozen.Releases, release(launch.PyPI, name, version))
		pinned.WriteString(name + "==" + version + "\n")
	}
	if err := o.Vet(ctx, frozen.Releases); err != nil || o.OnlyVet {
		return frozen, err
	}
	if _, err := o.run(ctx, installer, install, []string{"--require-hashes", "--no-deps", wheelsOnly, "-r", requirements}); err != nil {
		return frozen, err
	}
	if _, found := o.Machine.LookPath(filepath.Join(o.Dir, frozen.Bin, frozen.Program)); !found {
		return frozen, fmt.Errorf("the package has no program %s", frozen.Program)
	}
	return frozen, o.write(pins, pinned.String())
}
