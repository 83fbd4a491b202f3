package store

import (
	"io/fs"
	"os"
)

// On Windows the rename itself checks access, a new file inherits its folder's rights, and folders cannot be synced.

func mayWrite(string) error { return nil }

func keepOwner(*os.File, fs.FileInfo) error { return nil }

func syncFolder(string) {}
