package sqlite

import (
	"slices"
	"strings"
)

// Value is one column of a row. It is valid until the visit ends.
type Value struct {
	// Bytes is a text or a blob, and Int an integer. Any other value has neither.
	Bytes []byte
	Int   int64
}

// Rows visits each row of a table with the named columns, and counts the rows above MaxRow. Beside the list of tables,
// it reads only that table's pages. A column that was added after a row, or is an INTEGER PRIMARY KEY, is empty.
func (db *DB) Rows(table string, columns []string, visit func([]Value)) (tooLarge int, err error) {
	root, stored, err := db.find(table)
	if err != nil {
		return 0, err
	}
	places := make([]int, len(columns))
	for i, column := range columns {
		places[i] = slices.Index(stored, column)
	}
	if slices.Contains(places, -1) {
		return 0, ErrShape
	}
	return db.rows(root, places, visit)
}

func (db *DB) find(table string) (root uint32, columns []string, err error) {
	const kind, name, rootPage, statement = 0, 1, 3, 4
	_, err = db.rows(1, []int{kind, name, rootPage, statement}, func(row []Value) {
		if string(row[0].Bytes) == "table" && string(row[1].Bytes) == table {
			root, columns = uint32(row[2].Int), columnsOf(string(row[3].Bytes))
		}
	})
	if err == nil && (root == 0 || columns == nil) {
		err = ErrShape
	}
	return root, columns, err
}

func (db *DB) rows(root uint32, places []int, visit func([]Value)) (tooLarge int, err error) {
	row := make([]Value, len(places))
	w := walk{db: db, seen: map[uint32]bool{}, overflow: make([]byte, db.usable)}
	w.visit = func(record []byte) error {
		err := decode(record, places, row)
		if err == nil {
			visit(row)
		}
		return err
	}
	err = w.tree(root, 0)
	return w.tooLarge, err
}

// decode fills row with the values at those places of a record.
func decode(record []byte, places []int, row []Value) error {
	clear(row)
	end, types := varint(record)
	start := len(record) - len(types)
	if types == nil || end > uint64(len(record)) || int(end) < start {
		return ErrDamaged
	}
	types, body := record[start:end], record[end:]
	for place := 0; len(types) > 0; place++ {
		var serial uint64
		serial, types = varint(types)
		size := sizeOf(serial)
		if types == nil || size > uint64(len(body)) {
			return ErrDamaged
		}
		if i := slices.Index(places, place); i >= 0 {
			row[i] = valueOf(serial, body[:size])
		}
		body = body[size:]
	}
	return nil
}

// The serial types below firstBlob are numbers of fixed sizes.
const longestInteger, theOne, firstBlob = 6, 9, 12

func sizeOf(serial uint64) uint64 {
	if serial >= firstBlob {
		return (serial - firstBlob) / 2
	}
	return [firstBlob]uint64{0, 1, 2, 3, 4, 6, 8, 8}[serial]
}

func valueOf(serial uint64, data []byte) Value {
	switch {
	case serial >= firstBlob:
		return Value{Bytes: data}
	case serial == theOne:
		return Value{Int: 1}
	case serial == 0 || serial > longestInteger:
		return Value{}
	}
	number := int64(int8(data[0]))
	for _, b := range data[1:] {
		number = number<<8 | int64(b)
	}
	return Value{Int: number}
}

// columnsOf gives the first word of each item of a CREATE TABLE, which for a column is its name. It gives nil where
// rows do not store the columns in that order: without a rowid, or with a generated column.
func columnsOf(statement string) (columns []string) {
	depth, startsItem := 0, false
	for rest := statement; rest != ""; {
		var token string
		token, rest = nextToken(rest)
		switch {
		case strings.TrimSpace(token) == "":
		case token == "(":
			depth++
			startsItem = depth == 1
		case token == ")":
			depth--
		case token == ",":
			startsItem = depth == 1
		case startsItem:
			columns, startsItem = append(columns, strings.Trim(token, "`\"'[]")), false
		case depth == 1 && strings.EqualFold(token, "AS"), depth == 0 && strings.EqualFold(token, "WITHOUT"):
			return nil
		}
	}
	return columns
}

// nextToken cuts off a word, a quoted text or a sign. A comment gives "".
func nextToken(text string) (token, rest string) {
	for _, comment := range [][2]string{{"--", "\n"}, {"/*", "*/"}} {
		if inside, found := strings.CutPrefix(text, comment[0]); found {
			_, rest, _ = strings.Cut(inside, comment[1])
			return "", rest
		}
	}
	if quote := strings.IndexByte("`\"'[", text[0]); quote >= 0 {
		end := strings.IndexByte(text[1:], "`\"']"[quote]) + 2
		return text[:end], text[end:]
	}
	end := strings.IndexAny(text, "(),`\"'[-/ \t\r\n")
	if end < 0 {
		return text, ""
	}
	return text[:max(end, 1)], text[max(end, 1):]
}
