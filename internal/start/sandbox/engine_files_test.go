package sandbox

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

func TestAContainerIsShownCopiesOfPrivateFiles(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Modes)
	m := hosttest.New(t)
	library := hosttest.Path(m, "~/Library")
	hosttest.Write(t, m, "~/Library/notes/today", "mine")
	keychain := hosttest.Write(t, m, "~/Library/Keychains/login", "secret")
	show := func() *containerView {
		v, err := newContainerView(m, []string{library, keychain}, t.TempDir())
		hosttest.Must(t, err)
		return v
	}
	v := show()
	info, err := os.Stat(filepath.Join(v.sources[library], "notes/today"))
	hosttest.Must(t, err)
	if entries, _ := os.ReadDir(v.sources[library]); info.Mode() != 0o604 || len(entries) != 1 || len(v.sources) != 1 {
		t.Errorf("the copy has %v, with the mode %v, among %v", entries, info.Mode(), v.sources)
	}

	hosttest.Must(t, os.Chmod(library, 0o755))
	v = show()
	if entries, err := os.ReadDir(v.sources[filepath.Dir(keychain)]); err != nil || len(entries) > 0 || v.sources[library] != library {
		t.Errorf("in an open folder the keychains are %v, %v, among %v", entries, err, v.sources)
	}

	hosttest.Must(t, os.Truncate(hosttest.Path(m, "~/Library/notes/today"), mostCopiedBytes+1))
	if _, err := newContainerView(m, []string{library}, t.TempDir()); err == nil || !strings.Contains(err.Error(), "chmod") {
		t.Errorf("with too much to copy: %v", err)
	}
}

func TestAFolderIsKnownUnderAnotherName(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Links)
	m := hosttest.New(t)
	other := hosttest.Path(m, "/HOME-BY-ANOTHER-NAME")
	hosttest.Must(t, os.Symlink(m.Home, other))
	if !isAbove(other, []string{m.Project}) || isAbove(m.Project, []string{m.Home}) {
		t.Error("only the home lies above the project")
	}
}

func TestIsEnginesFault(t *testing.T) {
	for _, c := range []struct {
		exit int
		said string
		want bool
	}{
		{125, "docker: Error response from daemon: no command specified", true},
		{127, "docker: Error response from daemon: OCI runtime create failed", true},
		{1, "exec /server: exec format error", true},
		{127, "sh: 1: wren: not found", false},
		{1, "Error: OCI registry is down", false},
	} {
		if got := IsEnginesFault(c.exit, c.said); got != c.want {
			t.Errorf("%d, %s: got %v", c.exit, c.said, got)
		}
	}
}
