package store

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestAHeldFileIsReplacedOnceItIsFree(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	must(t, WriteFile(path, []byte("one"), 0o600))
	// Go opens a file as a virus scanner may: nobody can delete it meanwhile.
	held, err := os.Open(path)
	must(t, err)
	if Swap(path, []byte("one"), []byte("two"), 0o600) == nil {
		t.Error("a file that stays held was replaced")
	}
	time.AfterFunc(600*time.Millisecond, func() { held.Close() })
	must(t, Swap(path, []byte("one"), []byte("two"), 0o600))
	text, _ := os.ReadFile(path)
	if entries, _ := os.ReadDir(filepath.Dir(path)); string(text) != "two" || len(entries) != 1 {
		t.Errorf("got %q, in %v", text, entries)
	}
}
