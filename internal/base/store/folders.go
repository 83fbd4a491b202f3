package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// MakeFolders is os.MkdirAll, with HandOver for each new folder.
func MakeFolders(dir string, perm fs.FileMode) error {
	missing := MissingFolders(dir)
	err := os.MkdirAll(dir, perm)
	for _, folder := range slices.Backward(missing) {
		HandOver(folder)
	}
	return err
}

// MissingFolders lists dir and the folders above it as far as they do not exist, innermost first.
func MissingFolders(dir string) (folders []string) {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		folders = append(folders, dir)
	}
	return folders
}
