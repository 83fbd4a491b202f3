package runlog

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/store"
)

// Paths are the files of the log, the older first.
func Paths(m host.Machine) []string { return []string{olderPath(m), Path(m)} }

// Scrub takes the text out of each record that holds a secret. It writes in place, as running servers go on appending.
func Scrub(m host.Machine, holds func(text string) bool) error {
	for _, path := range Paths(m) {
		err := scrubFile(path, holds)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func scrubFile(path string, holds func(string) bool) error {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return err
	}
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, 2*maxFile))
	var offset int64
	for line := range bytes.Lines(text) {
		if err == nil && holds(string(line)) {
			_, err = file.WriteAt(scrubbed(bytes.TrimSuffix(line, []byte("\n")), holds), offset)
		}
		offset += int64(len(line))
	}
	return err
}

// scrubbed is as long as the line: its record without the detail, or else blank.
func scrubbed(line []byte, holds func(string) bool) []byte {
	padded := bytes.Repeat([]byte(" "), len(line))
	var r Record
	if json.Unmarshal(line, &r) != nil {
		return padded
	}
	r.Detail = ""
	rest, err := store.Encode(r, "")
	if err == nil && len(rest) <= len(line) && !holds(string(rest)) {
		copy(padded, rest)
	}
	return padded
}
