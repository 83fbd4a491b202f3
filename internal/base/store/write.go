// Package store keeps files whole: a write replaces a file at once or not at all, a lock keeps two mcpvets apart,
// and a file of a newer format is refused rather than misread.
package store

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

const maxLinks = 40

// WriteFile replaces the file at path atomically. It follows symlinks, makes missing folders with mode 0700,
// and keeps an existing file's mode, owner and extended attributes; perm and HandOver are for a new file.
// A read-only file is refused.
func WriteFile(path string, data []byte, perm fs.FileMode) error {
	return WriteStream(path, perm, bytesOf(data))
}

func bytesOf(data []byte) func(io.Writer) error {
	return func(out io.Writer) error {
		_, err := out.Write(data)
		return err
	}
}

// WriteStream is WriteFile for content that is too large to hold. If write fails, the file stays as it was.
func WriteStream(path string, perm fs.FileMode, write func(io.Writer) error) error {
	if err := replace(path, write, perm, Rename); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, plain(err))
	}
	return nil
}

// plain drops the name of the temporary file from an error.
func plain(err error) error {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno
	}
	return err
}

// replace writes a temporary file, which install moves to path.
func replace(path string, write func(io.Writer) error, perm fs.FileMode, install func(temp, path string) error) error {
	path, err := Resolve(path)
	if err != nil {
		return err
	}
	old, err := writable(path)
	if err != nil {
		return err
	}
	if err := MakeFolders(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	if old != nil {
		perm = 0o600
	}
	temp, err := os.OpenFile(tempName(path), os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	defer func() { _ = Remove(temp.Name()) }()
	if old == nil {
		HandOver(temp.Name())
	}
	if err := errors.Join(fill(temp, write, path, old), temp.Close()); err != nil {
		return err
	}
	if err := install(temp.Name(), path); err != nil {
		return err
	}
	syncFolder(filepath.Dir(path))
	return nil
}

// writable describes the file to be replaced, if there is one. A rename would go through whatever its mode.
func writable(path string) (fs.FileInfo, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("not a regular file")
	case info.Mode().Perm()&0o222 == 0:
		return nil, errors.New("the file is read-only")
	}
	return info, mayWrite(path)
}

func fill(temp *os.File, write func(io.Writer) error, path string, old fs.FileInfo) error {
	if err := write(temp); err != nil {
		return err
	}
	if old != nil {
		if err := keepOwner(temp, old); err != nil {
			return err
		}
		keepAttributes(temp, path)
		if err := temp.Chmod(old.Mode()); err != nil {
			return err
		}
	}
	return temp.Sync()
}

func tempPrefix(path string) string {
	return filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".mcpvet-")
}

// Sweep removes the temporary files that a killed WriteFile left beside path. The caller holds the lock that guards path.
func Sweep(path string) {
	dir, prefix := filepath.Split(tempPrefix(path))
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), prefix) {
			os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}

// Resolve gives the file that a write to path would reach, also when it, or its folders, do not exist yet.
func Resolve(path string) (string, error) {
	for range maxLinks {
		resolved, err := filepath.EvalSymlinks(path)
		if !errors.Is(err, fs.ErrNotExist) || filepath.Dir(path) == path {
			return resolved, err
		}
		dir, err := Resolve(filepath.Dir(path))
		if err != nil {
			return "", err
		}
		path = filepath.Join(dir, filepath.Base(path))
		target, err := os.Readlink(path)
		if err != nil {
			return path, nil
		}
		path = target
		if !filepath.IsAbs(target) {
			path = filepath.Join(dir, target)
		}
	}
	return "", syscall.ELOOP
}
