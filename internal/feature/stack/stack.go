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
	"strconv"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
)

// Project is what the manifests say.
type Project struct {
	Languages []string
	// Warnings name the files that could not be read, with the line and the cause. They never quote a file.
	Warnings []string

	root string
	// signs are sorted by name, and then by the order of reading.
	signs [kinds][]Sign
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
	r.readWorkflows(".github/workflows")
	// Reading a folder may queue more.
	for i := 0; i < len(r.folders) && i < maxFolders; i++ {
		r.readFolder(r.folders[i])
	}
	if len(r.folders) > maxFolders {
		r.Warnings = append(r.Warnings, r.folders[maxFolders]+": only the first 2,000 folders are read")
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
		language, read := manifestOf(file)
		r.speaks(language)
		if read != nil {
			read(r, file)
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

// manifests gives the language that a file of that name stands for, and how to read it. Either may be empty.
var manifests = []struct {
	names    []string
	language string
	read     func(r *reader, file string)
}{
	{[]string{"package.json"}, "node", (*reader).readPackageJSON},
	{[]string{"pnpm-workspace.yaml"}, "node", (*reader).readPNPMWorkspace},
	{[]string{"tsconfig.json"}, "typescript", nil},
	{[]string{"deno.json", "deno.jsonc"}, "typescript", (*reader).readDeno},
	{[]string{"pyproject.toml"}, "python", (*reader).readPyproject},
	{[]string{"Pipfile"}, "python", inTables(document.TOML, "extras", "packages", "dev-packages")},
	{[]string{"setup.cfg"}, "", (*reader).readSetupConfig},
	{[]string{"setup.py"}, "python", (*reader).readSetup},
	{[]string{"environment.yml", "environment.yaml"}, "", (*reader).readConda},
	{[]string{"manage.py"}, "python", nil},
	{[]string{"go.mod", "go.work"}, "go", (*reader).readGoMod},
	{[]string{"Cargo.toml"}, "rust", (*reader).readCargo},
	{[]string{"composer.json"}, "php", inTables(document.JSON, "", "require", "require-dev")},
	{[]string{"Gemfile"}, "ruby", afterMarker("gem ", firstQuoted)},
	{[]string{"pom.xml"}, "jvm", (*reader).readMaven},
	{[]string{"build.gradle", "build.gradle.kts"}, "jvm", (*reader).readGradle},
	{[]string{"settings.gradle", "settings.gradle.kts"}, "jvm", (*reader).readGradleSettings},
	{[]string{"mix.exs"}, "elixir", afterMarker("{:", func(rest string) string { return leadingName(rest, "_") })},
	{[]string{"pubspec.yaml"}, "dart", inTables(document.YAML, "", "dependencies", "dev_dependencies")},
	{[]string{"Package.swift"}, "swift", nil},
	{[]string{"Podfile"}, "", afterMarker("pod ", firstQuoted)},
	{[]string{".terraform.lock.hcl"}, "", afterMarker("provider ", terraformProvider)},
	{[]string{"serverless.yml", "serverless.yaml"}, "", (*reader).readServerless},
	{[]string{"Makefile", "justfile", "Justfile", "Taskfile.yml", ".gitlab-ci.yml"}, "", (*reader).readScript},
	{[]string{".env", ".env.local", ".env.development"}, "", (*reader).readEnv},
	{[]string{".env.example", ".env.sample", ".env.template", ".env.local.example"}, "", (*reader).readEnv},
}

// manifestOf also knows the manifests whose names are free.
func manifestOf(file string) (language string, read func(*reader, string)) {
	name, extension := path.Base(file), path.Ext(file)
	for _, m := range manifests {
		if slices.Contains(m.names, name) {
			return m.language, m.read
		}
	}
	switch {
	case extension == ".csproj" || extension == ".fsproj":
		return "dotnet", (*reader).readDotNet
	case extension == ".sln" || extension == ".slnx":
		return "dotnet", (*reader).readSolution
	case extension == ".txt" && (strings.Contains(name, "requirements") || path.Base(path.Dir(file)) == "requirements"):
		return "python", (*reader).readRequirements
	case (extension == ".yml" || extension == ".yaml") && (strings.HasPrefix(name, "compose.") || strings.HasPrefix(name, "docker-compose")):
		return "", (*reader).readCompose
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
	cause := cmp.Or(errors.Unwrap(err), err).Error()
	if broken, ok := errors.AsType[*document.Error](err); ok {
		cause = broken.Cause
		if broken.Pos.Line > 0 {
			file += ":" + strconv.Itoa(broken.Pos.Line)
		}
	}
	r.Warnings = append(r.Warnings, file+": "+cause)
}
