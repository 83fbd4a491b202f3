// Package sqlite reads the rows of named tables from a SQLite database, with what is still in its write-ahead log.
// It takes no lock and makes no side file, which SQLite itself does even when it only reads. No error quotes the file.
// The format is that of https://www.sqlite.org/fileformat2.html.
package sqlite

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"syscall"
)

var (
	// ErrDamaged is a file that breaks the format.
	ErrDamaged = errors.New("the database is damaged")
	// ErrBusy is a file whose pages were replaced during each try.
	ErrBusy = errors.New("the database kept changing while it was read")
	// ErrShape is a table or a column that is missing, or stored in a way that we do not read.
	ErrShape = errors.New("the database has tables that mcpvet does not know")
)

const headerSize = 100

// DB is a database as of its last commit.
type DB struct {
	file *os.File
	log  wal
	// usable is the part of a page that is not reserved for extensions.
	pageSize, usable int
}

// Read calls read with the database. If a writer has replaced pages meanwhile, it does so again, so read must start afresh.
func Read(path string, read func(*DB) error) error {
	const tries = 3
	for range tries {
		steady, err := readOnce(path, read)
		if steady {
			return err
		}
	}
	return ErrBusy
}

func readOnce(path string, read func(*DB) error) (steady bool, err error) {
	file, before, err := openRegular(path)
	if err != nil {
		return true, err
	}
	defer file.Close()
	log, err := openWAL(path + "-wal")
	if err != nil {
		return true, err
	}
	defer log.close()
	db := &DB{file: file, log: log}
	err = db.readHeader()
	if err == nil {
		err = read(db)
	}
	after, statErr := file.Stat()
	isSame := statErr == nil && after.ModTime().Equal(before.ModTime()) && after.Size() == before.Size()
	return isSame && log.isSame() && !hasHotJournal(path), err
}

func openRegular(path string) (*os.File, os.FileInfo, error) {
	// Without O_NONBLOCK, a named pipe would hold us up.
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		file.Close()
		return nil, nil, errors.New("it is not a regular file")
	}
	return file, info, nil
}

// hasHotJournal reports whether the file may hold half a transaction, as it can in the modes without a write-ahead log.
func hasHotJournal(path string) bool {
	file, _, err := openRegular(path + "-journal")
	if err != nil {
		return false
	}
	defer file.Close()
	var first [1]byte
	_, err = file.ReadAt(first[:], 0)
	return err == nil && first[0] != 0
}

func (db *DB) readHeader() error {
	header := make([]byte, headerSize)
	if db.readAt(header, 1) != nil || !bytes.HasPrefix(header, []byte("SQLite format 3\x00")) {
		return ErrDamaged
	}
	db.pageSize = int(binary.BigEndian.Uint16(header[16:]))
	if db.pageSize == 1 {
		db.pageSize = 1 << 16
	}
	db.usable = db.pageSize - int(header[20])
	const leastUsable, utf8 = 480, 1
	if !isPageSize(db.pageSize) || db.usable < leastUsable || len(db.log.pages) > 0 && db.log.pageSize != db.pageSize {
		return ErrDamaged
	}
	if binary.BigEndian.Uint32(header[56:]) > utf8 {
		return ErrShape
	}
	return nil
}

func isPageSize(size int) bool { return size >= 512 && size <= 1<<16 && size&(size-1) == 0 }

// readAt fills into from the start of a page. Pages count from 1.
func (db *DB) readAt(into []byte, page uint32) error {
	file, offset := db.file, (int64(page)-1)*int64(db.pageSize)
	if logged, found := db.log.pages[page]; found {
		file, offset = db.log.file, logged
	}
	_, err := file.ReadAt(into, offset)
	if err != nil {
		return ErrDamaged
	}
	return nil
}
