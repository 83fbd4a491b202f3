//go:build linux

package rig

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/mcpvet/mcpvet/e2e/rig/server/remote"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

// Scene is a home, a project, an environment and servers, in which a client has some slips beside the sound entry.
type Scene struct {
	Machine host.Machine
	// Names maps each slip's name to its entry's.
	Names map[string]string

	client    Client
	remotes   *http.ServeMux
	address   string
	top       string
	untrusted bool
	documents map[string]object
	files     map[string]string
	edits     []edit
}

type edit struct {
	file        string
	pattern     *regexp.Regexp
	replacement string
}

// Stage builds a scene, which lasts until the test ends.
func (c Client) Stage(t testing.TB, slips ...Slip) *Scene {
	t.Helper()
	s := &Scene{
		Machine: hosttest.New(t), Names: map[string]string{}, client: c, remotes: http.NewServeMux(), top: c.Top,
		documents: map[string]object{}, files: map[string]string{},
	}
	remotes := httptest.NewServer(s.remotes)
	t.Cleanup(func() {
		remotes.CloseClientConnections()
		remotes.Close()
	})
	s.address = remotes.Listener.Addr().String()
	s.Machine.Environ = s.environment(t)
	s.files["~/work/notes.txt"], s.files["sub/notes.txt"] = "", ""
	if c.Settings != "" {
		check(t, mergeText(s.document(c.File), c.Settings))
	}
	for _, slip := range append([]Slip{{Name: Sound}}, slips...) {
		if err := s.add(t, slip); err != nil {
			t.Fatalf("the slip %s: %v", slip.Name, err)
		}
	}
	s.writeFiles(t)
	return s
}

// environment is the shell's, in which the client starts. RIG_UNSET is never in it.
func (s *Scene) environment(t testing.TB) []string {
	m := s.Machine
	path := m.Getenv("PATH") + ":/usr/bin:/bin"
	if node, err := exec.LookPath("node"); err == nil {
		path += ":" + filepath.Dir(node)
	}
	scratch := t.TempDir()
	return []string{
		"PATH=" + path, "HOME=" + m.Home, "MCPVET_HOME=" + m.Home, "PWD=" + m.Project, "TMPDIR=" + scratch, "CLAUDE_CODE_TMPDIR=" + scratch,
		"RIG_VALUE=plum", "RIG_TOKEN=pear", "RIG_EMPTY=", "RIG_HOME=" + m.Home, "RIG_HOST=" + s.address,
	}
}

func (s *Scene) fill(text, id string) string {
	m := s.Machine
	_, port, _ := strings.Cut(s.address, ":")
	return strings.NewReplacer(
		"<ID>", id, "<HOME>", m.Home, "<PROJECT>", m.Project, "<PROGRAM>", filepath.Join(m.Home, "bin", id),
		"<HOST>", s.address, "<PORT>", port, "<URL>", "http://"+s.address+"/"+id+"/mcp",
	).Replace(text)
}

func (s *Scene) document(file string) object {
	if s.documents[file] == nil {
		s.documents[file] = object{}
	}
	return s.documents[file]
}

func (s *Scene) add(t testing.TB, slip Slip) error {
	id := slip.id()
	d := newDraft(s, id)
	for _, step := range slip.Steps {
		if err := steps[step.Word](d, s.fill(step.Text, id)); err != nil {
			return fmt.Errorf("%s: %w", step.Word, err)
		}
	}
	entry, err := d.entry(s.fill("<PROGRAM>", id), s.fill("<URL>", id))
	if err != nil {
		return err
	}
	s.Names[slip.Name] = d.name
	entries := object{d.name: entry}
	if s.top != "" {
		entries = object{s.top: entries}
	}
	merge(s.document(d.file), entries)

	behaviour := d.server(id)
	remote.Mount(s.remotes, "/"+id, behaviour)
	// A script names the behaviour, so that it does not hang on the arguments and variables which the slip may lose.
	file := hosttest.Write(t, s.Machine, "/behaviours/"+id+".json", encodeJSON(behaviour, ""))
	for path, script := range d.scripts {
		writeScript(t, s.Machine, path, fmt.Sprintf("%sexec '%s' '%s' \"$@\"\n", script.header, stdioServer(t), file), script.mode)
	}
	return nil
}

func writeScript(t testing.TB, m host.Machine, path, text string, mode os.FileMode) {
	// A process that another test forks now would hold the file open for writing, and then it could not be run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	check(t, os.Chmod(hosttest.Write(t, m, path, text), mode))
}

func (s *Scene) writeFiles(t testing.TB) {
	if !s.untrusted {
		for file, text := range s.client.Trust {
			check(t, mergeText(s.document(file), s.fill(text, "")))
		}
	}
	for file, document := range s.documents {
		s.files[file] = s.client.Format.Encode(document)
	}
	for _, e := range s.edits {
		text := s.files[e.file]
		match := e.pattern.FindStringSubmatchIndex(text)
		if match == nil {
			t.Fatalf("nothing in %s matches %s:\n%s", e.file, e.pattern, text)
		}
		s.files[e.file] = text[:match[0]] + string(e.pattern.ExpandString(nil, e.replacement, text, match)) + text[match[1]:]
	}
	for file, text := range s.files {
		hosttest.Write(t, s.Machine, file, text)
	}
}

// Config shows the files as they were written.
func (s *Scene) Config() string {
	var shown strings.Builder
	for _, file := range slices.Sorted(maps.Keys(s.files)) {
		if s.files[file] != "" {
			fmt.Fprintf(&shown, "--- %s\n%s\n", file, strings.TrimRight(s.files[file], "\n"))
		}
	}
	return shown.String()
}

var built struct {
	once sync.Once
	path string
	err  error
}

// stdioServer builds the server into the checkout's bin folder, where Go leaves one that is up to date alone.
func stdioServer(t testing.TB) string {
	built.once.Do(func() {
		built.path = filepath.Join(hosttest.Repository(t), "bin", "rig-server")
		build := exec.Command("go", "build", "-buildvcs=false", "-trimpath", "-o", built.path, "github.com/mcpvet/mcpvet/e2e/rig/server/stdio")
		build.Env = append(os.Environ(), "CGO_ENABLED=0")
		output, err := build.CombinedOutput()
		if err != nil {
			built.err = fmt.Errorf("cannot build the rig's server: %w\n%s", err, output)
		}
	})
	check(t, built.err)
	return built.path
}
