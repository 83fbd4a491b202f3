package store

import (
	"errors"
	"io/fs"
	"os"
	"time"

	"golang.org/x/sys/windows"
)

// On Windows the rename itself checks access, a new file inherits its folder's rights, and folders cannot be synced.

func mayWrite(string) error { return nil }

func keepOwner(*os.File, fs.FileInfo) error { return nil }

func syncFolder(string) {}

// HandOver has nothing to do here.
func HandOver(string) {}

// rename tries for over two seconds, as a virus scanner or an indexer may hold either file for a moment.
func rename(from, to string) error {
	for pause := 10 * time.Millisecond; ; pause *= 2 {
		err := os.Rename(from, to)
		isHeld := errors.Is(err, windows.ERROR_ACCESS_DENIED) || errors.Is(err, windows.ERROR_SHARING_VIOLATION)
		if !isHeld || pause > 2*time.Second {
			return err
		}
		time.Sleep(pause)
	}
}
