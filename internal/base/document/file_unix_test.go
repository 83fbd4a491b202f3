//go:build unix

package document

import (
	"path/filepath"
	"syscall"
	"testing"
)

func TestReadFileRefusesAPipe(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pipe")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := ReadFile(path); err == nil || err.Error() != "not a regular file" {
		t.Errorf("got %v", err)
	}
}
