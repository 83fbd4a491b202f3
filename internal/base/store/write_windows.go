package store

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/windows"
)

// On Windows the rename itself checks access, a new file inherits its folder's rights, and folders cannot be synced.

func mayWrite(string) error { return nil }

func keepOwner(*os.File, fs.FileInfo) error { return nil }

func syncFolder(string) {}

// HandOver has nothing to do here.
func HandOver(string) {}

func isHeld(err error) bool {
	// Of an error in reading, only the words are left.
	return errors.Is(err, windows.ERROR_ACCESS_DENIED) || errors.Is(err, windows.ERROR_SHARING_VIOLATION) ||
		err.Error() == windows.ERROR_SHARING_VIOLATION.Error()
}
