// Package stack reads what a project is built with from its manifests. It lists a bounded set of folders and never
// walks the source, keeps the names of variables and never their values, and turns a broken file into a warning.
package stack

import (
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
)

// Project is what the manifests say.
type Project struct {
	Languages []string
	Warnings  []Warning

	root string
	// signs are sorted by name, and then by the order of reading.
	signs [kinds][]Sign
}

// Warning is a file that could not be read. Cause never quotes it.
type Warning struct {
	File  string
	Line  int
	Cause string
}

type reader struct {
	*Project
	// folders is the queue of folders to read, relative to the root and with forward slashes.
	folders []string
	// seen holds the folders that were queued or left out, and the files that were read.
	seen map[string]bool
}

// Read reads the machine's project.
func Read(m host.Machine) *Project {
	r := &reader{Project: &Project{root: m.Project}, folders: []string{"."}, seen: map[string]bool{".": true}}
	r.readGit(m)
	// Reading a folder may queue more.
	for i := 0; i < len(r.folders) && i < maxFolders; i++ {
		r.readFolder(r.folders[i])
	}
	if len(r.folders) > maxFolders {
		r.Warnings = append(r.Warnings, Warning{File: r.folders[maxFolders], Cause: "only the first 2,000 folders are read"})
	}
	slices.Sort(r.Languages)
	for _, signs := range r.signs {
		slices.SortStableFunc(signs, func(a, b Sign) int { return strings.Compare(a.Name, b.Name) })
	}
	return r.Project
}

func (r *reader) readFolder(folder string) {
	entries, err := os.ReadDir(r.abs(folder))
	r.warn(folder, err)
	for _, entry := range entries {
		name, file := entry.Name(), path.Join(folder, entry.Name())
		if entry.IsDir() {
			r.add(File, name+"/", file+"/")
			continue
		}
		r.add(File, name, file)
		language, read := r.manifest(file)
		r.speaks(language)
		if read != nil {
			read(file)
		}
	}
	// What a workspace leaves out is known by now.
	for _, entry := range entries {
		if entry.IsDir() {
			r.addUsual(folder, entry.Name())
		}
	}
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.IsDir() && e.Name() == "prisma" }) {
		r.readPrisma(path.Join(folder, "prisma/schema.prisma"))
	}
}

// manifest gives the language that a file stands for, and how to read it. Either may be empty.
func (r *reader) manifest(file string) (language string, read func(string)) {
	name, extension := path.Base(file), path.Ext(file)
	switch name {
	case "package.json":
		return "node", r.readPackageJSON
	case "pnpm-workspace.yaml":
		return "node", r.readPNPMWorkspace
	case "tsconfig.json":
		return "typescript", nil
	case "deno.json", "deno.jsonc":
		return "typescript", r.readDeno
	case "pyproject.toml":
		return "python", r.readPyproject
	case "Pipfile":
		return "python", r.tablesReader(document.TOML, "extras", "packages", "dev-packages")
	case "setup.cfg":
		return "", r.readSetupConfig
	case "setup.py":
		return "python", r.readSetup
	case "environment.yml", "environment.yaml":
		return "", r.readConda
	case "manage.py":
		return "python", nil
	case "go.mod", "go.work":
		return "go", r.readGoMod
	case "Cargo.toml":
		return "rust", r.readCargo
	case "composer.json":
		return "php", r.tablesReader(document.JSON, "", "require", "require-dev")
	case "Gemfile":
		return "ruby", r.readGemfile
	case "pom.xml":
		return "jvm", r.readMaven
	case "build.gradle", "build.gradle.kts":
		return "jvm", r.readGradle
	case "settings.gradle", "settings.gradle.kts":
		return "jvm", r.readGradleSettings
	case "mix.exs":
		return "elixir", r.readMix
	case "pubspec.yaml":
		return "dart", r.tablesReader(document.YAML, "", "dependencies", "dev_dependencies")
	case "Package.swift":
		return "swift", nil
	case "Podfile":
		return "", r.readPodfile
	case ".terraform.lock.hcl":
		return "", r.readTerraformLock
	case "serverless.yml", "serverless.yaml":
		return "", r.readServerless
	case ".env", ".env.example", ".env.sample", ".env.template", ".env.local", ".env.local.example", ".env.development":
		return "", r.readEnv
	}
	switch {
	case extension == ".csproj" || extension == ".fsproj":
		return "dotnet", r.readDotNet
	case extension == ".sln" || extension == ".slnx":
		return "dotnet", r.readSolution
	case extension == ".txt" && (strings.Contains(name, "requirements") || path.Base(path.Dir(file)) == "requirements"):
		return "python", r.readRequirements
	case (extension == ".yml" || extension == ".yaml") && (strings.HasPrefix(name, "compose.") || strings.HasPrefix(name, "docker-compose")):
		return "", r.readCompose
	}
	return "", nil
}

func (r *reader) speaks(language string) {
	if language != "" && !slices.Contains(r.Languages, language) {
		r.Languages = append(r.Languages, language)
	}
}

func (p *Project) abs(file string) string { return filepath.Join(p.root, filepath.FromSlash(file)) }

// tree gives nil for a file that is absent, empty or broken.
func (r *reader) tree(file string, syntax document.Syntax) *document.Node {
	doc, err := document.Read(r.abs(file), syntax)
	switch {
	case err != nil:
		r.warn(file, err)
		return nil
	case doc.Root != nil && !doc.Root.Is(document.Map):
		r.warn(file, errors.New("it holds no keys and values"))
	}
	return doc.Root
}

// decodeXML leaves out of into what follows a fault.
func (r *reader) decodeXML(file string, into any) {
	decoder := xml.NewDecoder(strings.NewReader(r.text(file)))
	decoder.Strict = false
	// The text is decoded already, whatever it declares.
	decoder.CharsetReader = func(_ string, text io.Reader) (io.Reader, error) { return text, nil }
	if broken, ok := errors.AsType[*xml.SyntaxError](decoder.Decode(into)); ok {
		r.warn(file, &document.Error{Pos: document.Pos{Line: broken.Line}, Cause: "this is not XML"})
	}
}

// text gives "" for a file that is absent or unreadable. Lines end in a line feed.
func (r *reader) text(file string) string {
	text, err := readText(r.abs(file))
	r.warn(file, err)
	return text
}

func readText(file string) (string, error) {
	text, err := document.ReadText(file)
	return strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ").Replace(text), err
}

func (r *reader) warn(file string, err error) {
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		return
	}
	warning := Warning{File: file, Cause: cmp.Or(errors.Unwrap(err), err).Error()}
	if broken, ok := errors.AsType[*document.Error](err); ok {
		warning.Line, warning.Cause = broken.Pos.Line, broken.Cause
	}
	r.Warnings = append(r.Warnings, warning)
}
