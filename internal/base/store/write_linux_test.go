package store

import (
	"io/fs"
	"os"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// On macOS, a file that was made in /tmp has the group wheel, which its owner is not in.
func TestAGroupThatCannotBeKeptMattersOnlyIfItHasRightsOfItsOwn(t *testing.T) {
	const user, wheel = 1234, 5678
	for mode, want := range map[fs.FileMode]string{0o600: "", 0o644: "", 0o640: "chgrp", 0o604: "chgrp"} {
		dir, err := os.MkdirTemp("", "store")
		must(t, err)
		defer os.RemoveAll(dir)
		t.Chdir(dir)
		must(t, os.WriteFile("file", nil, 0), os.Chmod("file", mode))
		if os.Chown("file", user, wheel) != nil || os.Chown(".", user, user) != nil {
			t.Skip("only root can give a file away")
		}
		done := make(chan error)
		go func() {
			// The thread ends with the goroutine, and so its rights go nowhere else.
			runtime.LockOSThread()
			_ = unix.Setfsuid(user)
			done <- WriteFile("file", []byte("new"), 0o600)
		}()
		err = <-done
		if holds("file", []byte("new")) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%v: %v", mode, err)
		}
	}
}
