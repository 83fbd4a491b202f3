package advisory

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/store"
)

// The store is a hash table in a text file, so that a look-up reads a few hundred bytes of it however large it is:
//
//	a line of JSON, the header, and a line with its checksum
//	the rows, in the order of their keys' hashes
//	a line for each bucket, of one width: where its rows start, their length and their checksum, in hex
const (
	storeKind     = "advisory-store"
	storeVersion  = 1
	longestHeader = 512
	slotWidth     = len("0000000000 00000000 00000000\n")
	rowsPerBucket = 4
)

type header struct {
	Schema string `json:"schema"`
	// UpdatedAt is the time of the last update, and AsOf the time up to which an update is known to reach.
	UpdatedAt time.Time `json:"updated_at,omitzero"`
	AsOf      time.Time `json:"as_of,omitzero"`
	Records   int       `json:"records"`
	Buckets   int64     `json:"buckets"`
}

var errDamaged = errors.New("the file is damaged")

// StoreError is a store that cannot be read.
type StoreError struct {
	Path  string
	Cause error
}

func (e *StoreError) Error() string {
	return fmt.Sprintf("cannot read the stored advisories in %s: %v; %s", e.Path, e.Cause, e.Remedy())
}

// Remedy says how to get a store that can be read.
func (e *StoreError) Remedy() string {
	if errors.Is(e.Cause, store.ErrNewer) {
		return "or else delete the file"
	}
	return "delete the file, and run mcpvet advisories update again, also with each --from"
}

type file struct {
	*os.File
	header
	// rowsAt and slotsAt are where those parts start.
	rowsAt, slotsAt int64
}

func openFile(path string) (*file, error) {
	opened, size, err := document.Open(path)
	if err != nil {
		return nil, err
	}
	f := &file{File: opened}
	if err := f.readHeader(size); err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

func (f *file) readHeader(size int64) error {
	start, err := f.read(0, min(size, longestHeader))
	if err != nil {
		return err
	}
	line, rest, _ := bytes.Cut(start, []byte("\n"))
	if json.Unmarshal(line, &f.header) != nil || f.Schema != store.Schema(storeKind, storeVersion) {
		if err := store.Decode(line, storeKind, storeVersion, &f.header); errors.Is(err, store.ErrNewer) {
			return err
		}
		return errDamaged
	}
	seal := sealOf(line)
	f.rowsAt, f.slotsAt = int64(len(line)+1+len(seal)), size-f.Buckets*int64(slotWidth)
	if !bytes.HasPrefix(rest, []byte(seal)) || f.Buckets < 1 || f.Buckets > size || f.slotsAt < f.rowsAt {
		return errDamaged
	}
	// The last bucket ends where the slots start, unless the file has lost or gained bytes.
	at, length, _, err := f.slot(f.Buckets - 1)
	if err == nil && at+length != f.slotsAt {
		return errDamaged
	}
	return err
}

func sealOf(header []byte) string { return fmt.Sprintf("%08x\n", crc32.ChecksumIEEE(header)) }

func (f *file) read(at, length int64) ([]byte, error) {
	data := make([]byte, length)
	_, err := f.ReadAt(data, at)
	if errors.Is(err, io.EOF) {
		err = errDamaged
	}
	return data, err
}

// hashOf orders the rows. A bucket is a range of hashes, so the order holds for any number of buckets.
func hashOf(key string) uint32 { return crc32.ChecksumIEEE([]byte(key)) }

func (h header) bucketOf(hash uint32) int64 { return int64(hash) * h.Buckets >> 32 }

// checksum starts from the bucket's number, so that neither zeros nor another bucket's slot can pass for an empty one.
func checksum(bucket int64, rows []byte) uint32 {
	return crc32.Update(uint32(bucket)+1, crc32.IEEETable, rows)
}

func (f *file) slot(bucket int64) (at, length int64, sum uint32, err error) {
	text, err := f.read(f.slotsAt+bucket*int64(slotWidth), int64(slotWidth))
	if err != nil {
		return 0, 0, 0, err
	}
	return f.parseSlot(string(text))
}

func (f *file) parseSlot(text string) (at, length int64, sum uint32, err error) {
	at, errAt := strconv.ParseInt(text[:10], 16, 64)
	length, errLength := strconv.ParseInt(text[11:19], 16, 64)
	wide, errSum := strconv.ParseUint(text[20:28], 16, 32)
	if errors.Join(errAt, errLength, errSum) != nil || at < f.rowsAt || length < 0 || at+length > f.slotsAt {
		return 0, 0, 0, errDamaged
	}
	return at, length, uint32(wide), nil
}

// find gives the rows under a key.
func (f *file) find(key string) (rows []row, err error) {
	bucket := f.bucketOf(hashOf(key))
	at, length, sum, err := f.slot(bucket)
	if err != nil {
		return nil, err
	}
	data, err := f.read(at, length)
	if err != nil {
		return nil, err
	}
	if checksum(bucket, data) != sum {
		return nil, errDamaged
	}
	for line := range strings.Lines(string(data)) {
		if r := parseRow(line); r.key == key {
			rows = append(rows, r)
		}
	}
	return rows, nil
}

// each visits all lines in their order, and checks every bucket. A nil file has none.
func (f *file) each(visit func(line string)) error {
	if f == nil {
		return nil
	}
	rows := bufio.NewReaderSize(io.NewSectionReader(f, f.rowsAt, f.slotsAt-f.rowsAt), 1<<16)
	slots := bufio.NewReaderSize(io.NewSectionReader(f, f.slotsAt, f.Buckets*int64(slotWidth)), 1<<16)
	slot, next := make([]byte, slotWidth), f.rowsAt
	for bucket := range f.Buckets {
		if _, err := io.ReadFull(slots, slot); err != nil {
			return err
		}
		at, length, sum, err := f.parseSlot(string(slot))
		if err != nil {
			return err
		}
		data := make([]byte, length)
		if _, err := io.ReadFull(rows, data); err != nil || at != next || checksum(bucket, data) != sum {
			return errDamaged
		}
		next += length
		for line := range strings.Lines(string(data)) {
			visit(line)
		}
	}
	return nil
}

// A writer makes a store of lines that come in the order of their keys' hashes.
type writer struct {
	header
	out         *bufio.Writer
	rows, slots []byte
	at          int64
}

func newWriter(out io.Writer, h header, rows int) *writer {
	h.Schema, h.Buckets = store.Schema(storeKind, storeVersion), int64(rows/rowsPerBucket+1)
	line, _ := json.Marshal(h) // the times are of this age
	w := &writer{header: h, out: bufio.NewWriterSize(out, 1<<16)}
	written, _ := w.out.WriteString(string(line) + "\n" + sealOf(line)) // Flush tells of any error
	w.at = int64(written)
	return w
}

func (w *writer) add(hash uint32, line string) {
	w.advanceTo(w.bucketOf(hash))
	w.rows = append(w.rows, line...)
}

func (w *writer) advanceTo(next int64) {
	for bucket := int64(len(w.slots) / slotWidth); bucket < next; bucket++ {
		w.slots = fmt.Appendf(w.slots, "%010x %08x %08x\n", w.at, len(w.rows), checksum(bucket, w.rows))
		_, _ = w.out.Write(w.rows)
		w.at, w.rows = w.at+int64(len(w.rows)), w.rows[:0]
	}
}

func (w *writer) finish() error {
	w.advanceTo(w.Buckets)
	_, _ = w.out.Write(w.slots)
	return w.out.Flush()
}
