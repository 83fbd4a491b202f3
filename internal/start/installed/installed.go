// Package installed is mcpvet's own store of pinned npm and PyPI packages, from which a guarded server starts without
// its launcher. Each copy has a folder of its own, which counts only once its record is written, and never changes.
package installed

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/store"
)

const (
	kind    = "installed"
	version = 1

	recordFile = "copy.json"
	// filesFolder holds what the installer made.
	filesFolder = "files"
	keyLength   = 16
)

// Line is a command line with all that a server gets. It holds secrets and is never shown.
type Line struct {
	Words, Env []string
	Dir        string
	// Jailed is set where it starts in a jail, which takes over the data that it has kept beside its code.
	Jailed bool
}

func (l Line) recipe() (launch.Recipe, error) { return launch.Parse(l.Words[0], l.Words[1:]).Recipe() }

// machine is m as the line's launcher sees it.
func (l Line) machine(m host.Machine, r launch.Recipe) host.Machine {
	m.Environ = slices.Clone(l.Env)
	for _, v := range r.Env {
		m.Environ = append(m.Environ, v.Name+"="+v.Value)
	}
	return m
}

// record is copy.json. It holds no secret.
type record struct {
	Schema    string    `json:"schema"`
	Made      time.Time `json:"made"`
	Ecosystem string    `json:"ecosystem"`
	// Packages are those of the command line, and Releases all that is installed, each as "NAME VERSION".
	Packages []string `json:"packages"`
	Releases []string `json:"releases,omitempty"`
	Sources  sources  `json:"sources"`
	// Declined says why the launcher stays. Such a record has no files.
	Declined string `json:"declined,omitempty"`
	// OnlyJailed says why the launcher stays for a server that is not jailed.
	OnlyJailed string `json:"only_jailed,omitempty"`
	// Malware says why nothing may start.
	Malware string `json:"malware,omitempty"`

	// Bin, Script and Lock are paths among the files, and Program is a name in Bin.
	Bin     string `json:"bin,omitempty"`
	Program string `json:"program,omitempty"`
	Script  string `json:"script,omitempty"`
	Lock    string `json:"lock,omitempty"`
	// Size is the program's.
	Size int64 `json:"size,omitempty"`
	// Node is set where the program's first line asks for nothing but node.
	Node bool `json:"node,omitempty"`
	// NoDotEnv is set where none of the code can be seen to load a .env file.
	NoDotEnv bool `json:"no_dot_env,omitempty"`
	// Runtime is set where the files suit only one series of Node or Python.
	Runtime *series `json:"runtime,omitempty"`
}

// A folder is one copy's.
type folder struct {
	path string
	record
	// err is why the record cannot be read.
	err error
}

func (f *folder) file(names ...string) string {
	return filepath.Join(append([]string{f.path, filesFolder}, names...)...)
}

func (f *folder) hasFiles() bool { return f.Declined == "" && f.Malware == "" }

func (f *folder) publish() error {
	f.Schema = store.Schema(kind, version)
	return store.Save(filepath.Join(f.path, recordFile), f.record, 0o600)
}

// retire keeps any further server from starting from the copy. Prune takes the files.
func (f *folder) retire() error {
	err := store.Remove(filepath.Join(f.path, recordFile))
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	return err
}

func root(m host.Machine) string { return filepath.Join(m.StateDir(), "packages") }

// keyOf is the same for launches that install and run the same thing. A folder's name starts with it.
func keyOf(r launch.Recipe) string {
	return digest(slices.Concat([]string{runtime.GOOS, runtime.GOARCH, r.Installer, r.Python, r.Program}, r.Specs, r.Options)...)
}

// digest leaves out secrets, which could be guessed from it, and which change without changing the package.
func digest(words ...string) string {
	hash := sha256.New()
	for _, word := range words {
		if strings.Contains(word, "://") {
			word = strings.TrimRight(secret.Mask(word), "/")
		}
		hash.Write([]byte(word + "\x00"))
	}
	return hex.EncodeToString(hash.Sum(nil))[:keyLength]
}

// names lists the folders whose names start that way.
func names(m host.Machine, prefix string) []string {
	entries, _ := os.ReadDir(root(m)) // no store is an empty one
	var found []string
	for _, entry := range entries {
		if name := entry.Name(); entry.IsDir() && strings.HasPrefix(name, prefix) && strings.IndexByte(name, '-') == keyLength {
			found = append(found, name)
		}
	}
	return found
}

// open gives nil for a folder without a record.
func open(m host.Machine, name string) *folder {
	f := &folder{path: filepath.Join(root(m), name)}
	found, err := store.Load(filepath.Join(f.path, recordFile), kind, version, &f.record)
	if !found {
		return nil
	}
	f.err = err
	isPlaced := filepath.IsLocal(f.Bin) && filepath.IsLocal(f.Program) && filepath.IsLocal(f.Script)
	if err == nil && (len(f.Packages) == 0 || f.hasFiles() && !isPlaced) {
		f.err = errors.New("its record is incomplete")
	}
	return f
}

// fitting lists the copies that a launch could start from, the best first. One whose record cannot be read comes last.
func fitting(m host.Machine, key string, given map[string]string) []*folder {
	var fit, unread []*folder
	for _, name := range names(m, key) {
		switch f := open(m, name); {
		case f == nil:
		case f.err != nil:
			unread = append(unread, f)
		case f.Sources.admit(given):
			fit = append(fit, f)
		}
	}
	slices.SortStableFunc(fit, func(a, b *folder) int {
		if closer := a.Sources.distance(given) - b.Sources.distance(given); closer != 0 {
			return closer
		}
		return b.Made.Compare(a.Made)
	})
	return append(fit, unread...)
}

func spell(packages []launch.Package) []string {
	var spelled []string
	for _, p := range packages {
		spelled = append(spelled, p.Name+" "+p.Version)
	}
	return spelled
}

func (r record) parse(spelled []string) []launch.Package {
	packages := make([]launch.Package, len(spelled))
	for i, text := range spelled {
		name, release, _ := strings.Cut(text, " ")
		packages[i] = launch.Package{Ecosystem: r.Ecosystem, Name: name, Version: release, Pinned: true}
	}
	return packages
}
