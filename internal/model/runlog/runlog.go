// Package runlog is the log of "mcpvet run": JSON Lines, capped in size, and shared by all runs at once.
// It holds no arguments or results of calls, and its writers mask all text.
package runlog

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/store"
	"github.com/mcpvet/mcpvet/internal/base/tty"
)

const (
	schema = "mcpvet.run/1"
	// maxFile is the size at which the log takes the place of the one before it.
	maxFile = 4 << 20
	// maxText and maxName are where a record's texts are cut.
	maxText, maxName = 2000, 200
)

// The events.
const (
	// Start has the command line as its Detail.
	Start = "start"
	// Failure is a server that was not started, and Detail says why.
	Failure = "failure"
	// Exit has a Code. After one that is not 0, Detail holds the last lines of stderr.
	Exit = "exit"
	// Note is something about a start that is no fault.
	Note = "note"
	// Handshake is the first record that names the Client.
	Handshake = "handshake"
	// Stderr is one line of the server's.
	Stderr = "stderr"
	// Withheld names a Tool, or none for the instructions.
	Withheld = "withheld"
	// Dropped is a message that was too large or could be read in two ways.
	Dropped = "dropped"
	// RefusedHost names a Host that the jail has kept the server from.
	RefusedHost = "refused-host"
	// Call is written when a call has its Outcome.
	Call = "call"
)

// The outcomes of a call. A Refused one never reached the server.
const (
	OK         = "ok"
	ToolError  = "tool-error"
	Error      = "error"
	Refused    = "refused"
	Cancelled  = "cancelled"
	Unanswered = "unanswered"
	// InputRequired is a round of a call that the client will send again, and that is logged again then.
	InputRequired = "input-required"
)

// Record is one line.
type Record struct {
	Schema string `json:"schema"`
	// Time is that of the event, and for a call that of its request.
	Time time.Time `json:"time"`
	// Run is the same in all records of one process.
	Run    string `json:"run"`
	Server string `json:"server"`
	Event  string `json:"event"`
	// Client is what the client calls itself, from the handshake on. Its transcripts may hold the same calls.
	Client string `json:"client,omitempty"`
	Detail string `json:"detail,omitempty"`
	Code   *int   `json:"code,omitempty"`
	// Stopped is set for an exit that came after the client had gone, whose Code so tells of no fault.
	Stopped bool `json:"stopped,omitempty"`

	// Host is as --allow-host takes it.
	Host string `json:"host,omitempty"`

	Tool string `json:"tool,omitempty"`
	// CallID is the id of the call in the client's transcript, where the client sends one.
	CallID       string  `json:"call_id,omitempty"`
	Outcome      string  `json:"outcome,omitempty"`
	MS           float64 `json:"ms,omitempty"`
	RequestBytes int     `json:"request_bytes,omitempty"`
	ResultBytes  int     `json:"result_bytes,omitempty"`
}

// Path is the file that is written.
func Path(m host.Machine) string { return filepath.Join(m.StateDir(), "run.jsonl") }

func olderPath(m host.Machine) string { return filepath.Join(m.StateDir(), "run.1.jsonl") }

// Append adds a record in one write, which the system keeps apart from those of other runs.
func Append(m host.Machine, r Record) error {
	r.Schema, r.Time, r.Detail = schema, r.Time.UTC().Truncate(time.Millisecond), tty.CutBytes(r.Detail, maxText)
	for _, name := range []*string{&r.Server, &r.Client, &r.Tool, &r.CallID} {
		*name = tty.CutBytes(*name, maxName)
	}
	line, err := store.EncodeFile(r, "")
	if err != nil {
		return err
	}
	file, size, err := open(Path(m))
	if err == nil && size >= maxFile {
		file.Close()
		file, err = rotate(m)
		// Windows renames no file that another run has open. The next record tries again.
		if err != nil && runtime.GOOS == host.Windows && size < 2*maxFile {
			file, _, err = open(Path(m))
		}
	}
	if err != nil {
		return err
	}
	_, err = file.Write(line)
	return errors.Join(err, file.Close())
}

func open(path string) (file *os.File, size int64, err error) {
	// Without O_NONBLOCK, a named pipe in the log's place would hold up the server.
	const flags = os.O_WRONLY | os.O_APPEND | os.O_CREATE | syscall.O_NONBLOCK
	file, err = os.OpenFile(path, flags, 0o600)
	for tries := 0; isBeingRenamed(err) && tries < 40; tries++ {
		time.Sleep(5 * time.Millisecond)
		file, err = os.OpenFile(path, flags, 0o600)
	}
	if errors.Is(err, fs.ErrNotExist) && store.MakeFolders(filepath.Dir(path), 0o700) == nil {
		file, err = os.OpenFile(path, flags, 0o600)
	}
	if err != nil {
		return nil, 0, err
	}
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		file.Close()
		return nil, 0, fmt.Errorf("%s is not a regular file", path)
	}
	if info.Size() == 0 {
		store.HandOver(path)
	}
	return file, info.Size(), nil
}

func isBeingRenamed(err error) bool {
	const sharingViolation = syscall.Errno(32)
	return runtime.GOOS == host.Windows && errors.Is(err, sharingViolation)
}

// rotate opens a fresh log, unless another run has just made one.
func rotate(m host.Machine) (*os.File, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 200*time.Millisecond)
	defer cancel()
	unlock, err := store.Lock(ctx, Path(m))
	if err != nil {
		return nil, err
	}
	defer unlock()
	info, err := os.Stat(Path(m))
	if err == nil && info.Size() >= maxFile {
		err = os.Rename(Path(m), olderPath(m))
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	file, _, err := open(Path(m))
	return file, err
}

// Read gives the records in the order written. It passes over damaged lines, and those of a newer mcpvet.
func Read(m host.Machine) ([]Record, error) {
	records, _, err := ReadAndCount(m)
	return records, err
}

// ReadAndCount is Read, and counts the lines that it has passed over.
func ReadAndCount(m host.Machine) (records []Record, skipped int, err error) {
	for _, path := range Paths(m) {
		text, err := readFile(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return records, skipped, err
		}
		for line := range bytes.Lines(text) {
			// A full disk leaves half a line, and the next record then stands behind it.
			line = line[max(0, bytes.LastIndex(line, []byte(`{"schema":`))):]
			var r Record
			if json.Unmarshal(line, &r) == nil && r.Schema == schema {
				records = append(records, r)
			} else if len(bytes.TrimSpace(line)) > 0 {
				skipped++
			}
		}
	}
	return records, skipped, nil
}

func readFile(path string) ([]byte, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, 2*maxFile))
}
