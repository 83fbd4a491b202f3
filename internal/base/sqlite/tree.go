package sqlite

import "encoding/binary"

const (
	interiorPage, leafPage = 5, 13
	// maxDepth is SQLite's own limit on a tree.
	maxDepth = 20
	// MaxRow is the size above which a row is passed over.
	MaxRow = 64 << 20
)

// walk goes through one table's tree.
type walk struct {
	db    *DB
	visit func(record []byte) error
	// seen ends a cycle, and holds the work to the size of the file.
	seen             map[uint32]bool
	record, overflow []byte
	tooLarge         int
}

func (w *walk) read(into []byte, page uint32) error {
	if w.seen[page] {
		return ErrDamaged
	}
	w.seen[page] = true
	return w.db.readAt(into, page)
}

func (w *walk) tree(number uint32, depth int) error {
	page := make([]byte, w.db.usable)
	if depth > maxDepth || w.read(page, number) != nil {
		return ErrDamaged
	}
	header := page
	if number == 1 {
		header = page[headerSize:]
	}
	kind, count, pointers := header[0], int(binary.BigEndian.Uint16(header[3:])), header[8:]
	if kind == interiorPage {
		pointers = header[12:]
	}
	if kind != interiorPage && kind != leafPage || 2*count > len(pointers) {
		return ErrDamaged
	}
	for i := range count {
		var err error
		switch at := int(binary.BigEndian.Uint16(pointers[2*i:])); {
		case at+4 > len(page):
			err = ErrDamaged
		case kind == leafPage:
			err = w.cell(page[at:])
		default:
			err = w.tree(binary.BigEndian.Uint32(page[at:]), depth+1)
		}
		if err != nil {
			return err
		}
	}
	if kind == interiorPage {
		return w.tree(binary.BigEndian.Uint32(header[8:]), depth+1)
	}
	return nil
}

// cell visits one row, whose end may lie in a chain of overflow pages.
func (w *walk) cell(cell []byte) error {
	length, cell := varint(cell)
	_, cell = varint(cell)
	if length > MaxRow {
		w.tooLarge++
		return nil
	}
	size := int(length)
	local := w.db.localPart(size)
	if local == size && size <= len(cell) {
		return w.visit(cell[:size])
	}
	if local+4 > len(cell) {
		return ErrDamaged
	}
	w.record = append(w.record[:0], cell[:local]...)
	next := binary.BigEndian.Uint32(cell[local:])
	for len(w.record) < size {
		if w.read(w.overflow, next) != nil {
			return ErrDamaged
		}
		next = binary.BigEndian.Uint32(w.overflow)
		w.record = append(w.record, w.overflow[4:]...)
	}
	return w.visit(w.record[:size])
}

// localPart is how much of a row of that size lies in its leaf.
func (db *DB) localPart(size int) int {
	most, least := db.usable-35, (db.usable-12)*32/255-23
	if size <= most {
		return size
	}
	if fitted := least + (size-least)%(db.usable-4); fitted <= most {
		return fitted
	}
	return least
}

// varint gives a nil rest where the number is cut off.
func varint(data []byte) (value uint64, rest []byte) {
	for i, b := range data {
		if i == 8 {
			return value<<8 | uint64(b), data[9:]
		}
		value = value<<7 | uint64(b&0x7f)
		if b < 0x80 {
			return value, data[i+1:]
		}
	}
	return 0, nil
}
