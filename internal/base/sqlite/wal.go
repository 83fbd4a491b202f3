package sqlite

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io/fs"
	"maps"
	"os"
)

const (
	walHeaderSize, frameHeaderSize = 32, 24
	// walMagic has its lowest bit set where checksums are big-endian.
	walMagic = 0x377f0682
)

// wal is a write-ahead log, up to its last commit.
type wal struct {
	file     *os.File
	header   []byte
	pageSize int
	// pages has the offset of each page's newest copy.
	pages map[uint32]int64
}

func openWAL(path string) (wal, error) {
	file, _, err := openRegular(path)
	if errors.Is(err, fs.ErrNotExist) {
		return wal{}, nil
	}
	if err != nil {
		return wal{}, err
	}
	log := wal{file: file, pages: map[uint32]int64{}}
	log.header = log.readHeader()
	log.index()
	return log, nil
}

func (w *wal) readHeader() []byte {
	header := make([]byte, walHeaderSize)
	_, _ = w.file.ReadAt(header, 0) // an empty log has none
	return header
}

// index stops at the first frame that is cut off, left from an earlier log, or wrongly summed, as SQLite does.
func (w *wal) index() {
	magic := binary.BigEndian.Uint32(w.header)
	w.pageSize = int(binary.BigEndian.Uint32(w.header[8:]))
	sum := checksum{order: binary.LittleEndian}
	if magic&1 == 1 {
		sum.order = binary.BigEndian
	}
	sum.add(w.header[:24])
	if magic&^1 != walMagic || !isPageSize(w.pageSize) || !sum.is(w.header[24:]) {
		return
	}
	uncommitted := map[uint32]int64{}
	frame := make([]byte, frameHeaderSize+w.pageSize)
	for offset := int64(walHeaderSize); ; offset += int64(len(frame)) {
		_, err := w.file.ReadAt(frame, offset)
		sum.add(frame[:8])
		sum.add(frame[frameHeaderSize:])
		if err != nil || !bytes.Equal(frame[8:16], w.header[16:24]) || !sum.is(frame[16:]) {
			return
		}
		uncommitted[binary.BigEndian.Uint32(frame)] = offset + frameHeaderSize
		if isCommit := binary.BigEndian.Uint32(frame[4:]) != 0; isCommit {
			maps.Copy(w.pages, uncommitted)
			clear(uncommitted)
		}
	}
}

// isSame reports whether the frames are still those that were indexed. A writer changes the header before it reuses them.
func (w *wal) isSame() bool { return len(w.pages) == 0 || bytes.Equal(w.header, w.readHeader()) }

func (w *wal) close() {
	if w.file != nil {
		w.file.Close()
	}
}

type checksum struct {
	order         binary.ByteOrder
	first, second uint32
}

func (c *checksum) add(data []byte) {
	for ; len(data) >= 8; data = data[8:] {
		c.first += c.order.Uint32(data) + c.second
		c.second += c.order.Uint32(data[4:]) + c.first
	}
}

func (c *checksum) is(stored []byte) bool {
	return c.first == binary.BigEndian.Uint32(stored) && c.second == binary.BigEndian.Uint32(stored[4:])
}
