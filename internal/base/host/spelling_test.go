package host

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestAProjectInTheHomeFolderIsSpelledLikeIt(t *testing.T) {
	root := t.TempDir()
	in := func(name string) string { return filepath.Join(root, name) }
	m := Machine{Home: in("Ann"), WorkDir: root}
	err := errors.Join(os.MkdirAll(in("Ann/app"), 0o700), os.Mkdir(in("anna"), 0o700))
	want := map[string]string{"ann": "Ann", "ann/app": "Ann/app", "anna": "anna"}
	if err == nil && !IsFolder(in("ann")) {
		// Here case counts: a link stands in for the other spelling, and a third is a folder of its own.
		err, want["ANN"] = errors.Join(os.Symlink("Ann", in("ann")), os.Mkdir(in("ANN"), 0o700)), "ANN"
	}
	if err != nil {
		t.Fatal(err)
	}
	for typed, spelled := range want {
		if there, err := m.WithProject(typed); err != nil || there.Project != in(spelled) {
			t.Errorf("%s: got %s, %v", typed, there.Project, err)
		}
	}
}
