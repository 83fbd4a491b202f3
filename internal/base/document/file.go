package document

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"
)

// ReadFile reads a regular file of at most 256 MiB, through symlinks, and never waits on a pipe or a device.
// The error for an absent file matches fs.ErrNotExist. Any other, also for a dangling symlink, is an *Error.
func ReadFile(path string) ([]byte, error) { return ReadInto(&bytes.Buffer{}, path) }

// ReadInto is ReadFile into a buffer that serves many files. The bytes last until its next use.
func ReadInto(content *bytes.Buffer, path string) ([]byte, error) {
	file, size, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if size > maxSize {
		return nil, &Error{Cause: tooLarge}
	}
	content.Reset()
	content.Grow(int(size) + bytes.MinRead)
	if _, err := content.ReadFrom(io.LimitReader(file, maxSize+1)); err != nil {
		return nil, systemError(err)
	}
	if content.Len() > maxSize {
		return nil, &Error{Cause: tooLarge}
	}
	return content.Bytes(), nil
}

// ReadTail is ReadFile for the last bytes of a file of any size. cut is set where there were more.
func ReadTail(path string, most int64) (tail []byte, cut bool, err error) {
	file, size, err := Open(path)
	if err != nil {
		return nil, false, err
	}
	defer file.Close()
	tail, err = io.ReadAll(io.NewSectionReader(file, max(size-most, 0), most))
	if err != nil {
		return nil, false, systemError(err)
	}
	return tail, size > most, nil
}

// ReadHead is ReadFile for the first bytes of a file of any size.
func ReadHead(path string, most int64) ([]byte, error) {
	file, _, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	head, err := io.ReadAll(io.LimitReader(file, most))
	if err != nil {
		return nil, systemError(err)
	}
	return head, nil
}

// Open is ReadFile for a file of any size, which the caller reads and closes.
func Open(path string) (file *os.File, size int64, err error) {
	info, err := os.Lstat(path)
	if isAbsent(err) {
		return nil, 0, &fs.PathError{Op: "open", Path: path, Err: fs.ErrNotExist}
	}
	if err == nil && info.Mode()&fs.ModeSymlink != 0 {
		info, err = os.Stat(path)
		if isAbsent(err) {
			return nil, 0, &Error{Cause: "a symlink to a file that does not exist"}
		}
	}
	// Merely opening a device can act on it, so look first.
	if err := checkFile(info, err); err != nil {
		return nil, 0, err
	}
	// The path may have become a pipe since, so do not block, and look again.
	file, err = os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, 0, systemError(err)
	}
	info, err = file.Stat()
	if err := checkFile(info, err); err != nil {
		file.Close()
		return nil, 0, err
	}
	return file, info.Size(), nil
}

func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

func checkFile(info fs.FileInfo, err error) error {
	switch {
	case err != nil:
		return systemError(err)
	case !info.Mode().IsRegular():
		return &Error{Cause: "not a regular file"}
	}
	return nil
}

func systemError(err error) *Error {
	var withPath *fs.PathError
	switch {
	case errors.Is(err, fs.ErrPermission):
		return &Error{Cause: "permission denied"}
	case errors.Is(err, syscall.ELOOP):
		return &Error{Cause: "symlinks that lead in a circle"}
	case errors.As(err, &withPath):
		err = withPath.Err
	}
	return &Error{Cause: err.Error()}
}
