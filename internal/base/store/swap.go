package store

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"

	"github.com/mcpvet/mcpvet/internal/base/document"
)

// ErrChanged says that a file no longer held what its writer had read, and was left as it is.
var ErrChanged = errors.New("another program has just changed it")

// Swap is WriteFile for a file that other programs write too: it must still hold expected, or the error is ErrChanged.
// Nil content stands for an absent file, on both sides.
func Swap(path string, expected, data []byte, perm fs.FileMode) error {
	var err error
	if data == nil {
		err = removeIfSame(path, expected)
	} else {
		err = replace(path, bytesOf(data), perm, func(temp, path string) error {
			// Writing the temporary file takes long enough for a save to come in between.
			if !holds(path, expected) {
				return ErrChanged
			}
			return swapIn(temp, path, expected, data)
		})
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, plain(err))
	}
	return nil
}

func holds(path string, expected []byte) bool {
	content, err := document.ReadFile(path)
	if expected == nil {
		return errors.Is(err, fs.ErrNotExist)
	}
	return err == nil && bytes.Equal(content, expected)
}

// swapIn looks at the file that it has displaced, and puts it back if that was a save at the last moment.
func swapIn(temp, path string, expected, data []byte) error {
	if expected == nil {
		return renameToFreeName(temp, path)
	}
	switch err := exchange(temp, path); {
	case errors.Is(err, fs.ErrNotExist):
		return ErrChanged
	case err != nil:
		// This system or file system has no exchange.
		return Rename(temp, path)
	case holds(temp, expected):
		return nil
	}
	err := exchange(temp, path)
	if err != nil || !holds(temp, data) {
		// Either way temp holds the latest save.
		err = Rename(temp, path)
	}
	return errors.Join(ErrChanged, err)
}

func renameToFreeName(from, to string) error {
	switch err := renameExclusive(from, to); {
	case errors.Is(err, fs.ErrExist), err != nil && !holds(to, nil):
		return ErrChanged
	case err != nil:
		return Rename(from, to)
	}
	return nil
}

func removeIfSame(path string, expected []byte) error {
	if !holds(path, expected) {
		return ErrChanged
	}
	temp := tempName(path)
	if err := Rename(path, temp); err != nil {
		return err
	}
	defer func() { _ = Remove(temp) }()
	if !holds(temp, expected) {
		return errors.Join(ErrChanged, renameToFreeName(temp, path))
	}
	return nil
}

func tempName(path string) string { return tempPrefix(path) + rand.Text()[:10] }
