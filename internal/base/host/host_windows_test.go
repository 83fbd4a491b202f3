package host

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestAbsKeepsARootedPathAtTheRoot(t *testing.T) {
	m := Machine{WorkDir: `D:\work`}
	for typed, want := range map[string]string{"/": `D:\`, `\srv/x`: `D:\srv\x`, "srv": `D:\work\srv`, `C:\srv`: `C:\srv`} {
		if got := m.Abs(typed); got != want {
			t.Errorf("%s: got %s, want %s", typed, got, want)
		}
	}
}

func TestWithinIgnoresCase(t *testing.T) {
	for path, want := range map[string]string{`c:\users\ann`: ".", `c:\Users\Ann\App`: "App", `c:\users\anna`: ""} {
		if rest, ok := Within(`C:\Users\Ann`, path); ok != (want != "") || ok && rest != want {
			t.Errorf("%s: got %s, %t", path, rest, ok)
		}
	}
}

// This holds go.mod's winsymlink setting. Scoop, pnpm and fnm install behind junctions.
func TestAJunctionIsFollowed(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	want := filepath.Join(root, "1.0", "bin")
	if err != nil || os.MkdirAll(want, 0o700) != nil {
		t.Fatal("no folder to link to", err)
	}
	current := filepath.Join(root, "current")
	if exec.Command("cmd", "/c", "mklink", "/j", current, filepath.Dir(want)).Run() != nil || !IsFolder(filepath.Join(current, "bin")) {
		t.Skip("there are no junctions here")
	}
	if got, err := filepath.EvalSymlinks(filepath.Join(current, "bin")); got != want {
		t.Errorf("got %s, %v", got, err)
	}
}
