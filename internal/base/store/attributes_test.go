//go:build linux || darwin

package store

import (
	"os"
	"testing"

	"golang.org/x/sys/unix"
)

func TestWriteFileKeepsAttributes(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("file", nil, 0o600))
	if err := unix.Setxattr("file", "user.note", []byte("kept"), 0); err != nil {
		t.Skip("this file system has no extended attributes")
	}
	must(t, WriteFile("file", []byte("new"), 0o600))
	value := make([]byte, 4)
	if _, err := unix.Getxattr("file", "user.note", value); string(value) != "kept" {
		t.Errorf("got %q, %v", value, err)
	}
}
