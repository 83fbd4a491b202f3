package wire

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/start/process"
)

// lastWords is how long the output of a program that has failed is still read.
const lastWords = 750 * time.Millisecond

// Stdio is the connection to a program, with one message on each line.
type Stdio struct {
	inbox
	Process *process.Process
	// Noise is what it wrote to stdout besides messages.
	Noise process.Tail
}

// StartError means that the program could not be run at all.
type StartError struct{ error }

func (e StartError) Unwrap() error { return e.error }

// Start runs a server.
func Start(ctx context.Context, program process.Command) (*Stdio, error) {
	running, err := process.Start(program)
	if err != nil {
		return nil, StartError{err}
	}
	s := &Stdio{inbox: newInbox(ctx), Process: running}
	go func() { s.end(readMessages(running.Stdout, s.put, &s.Noise, s.quirks)) }()
	go func() {
		// A grandchild may hold stdout open after the server has died. A launcher that succeeded may have meant that.
		<-running.Exited
		if !running.Outcome().Success() {
			time.AfterFunc(lastWords, func() { s.end(io.EOF) })
		}
	}()
	return s, nil
}

// Send writes a message, which must hold no line break.
func (s *Stdio) Send(ctx context.Context, message []byte) error {
	// A write to a program that does not read cannot be interrupted on every system.
	written := make(chan error, 1)
	line := slices.Concat(message, []byte("\n"))
	go func() {
		_, err := s.Process.Stdin.Write(line)
		written <- err
	}()
	select {
	case err := <-written:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Close ends the program and all that it started, whatever becomes of the context.
func (s *Stdio) Close(context.Context) {
	s.end(io.EOF)
	s.Process.Stop()
}

// readMessages sets aside what is no message, as many servers print a banner. It gives the reason why the output ended.
func readMessages(stdout io.Reader, put func([]byte), noise io.Writer, q *quirks) error {
	bom, text := client.BOMFirst, client.TextFirst
	// Noise counts once a message follows it, so what comes after the last answer never does.
	var pending client.Quirk
	greeted := false
	err := readLines(stdout, func(line []byte) error {
		line, marked := bytes.CutPrefix(line, []byte("\ufeff"))
		message, rest := splitLine(bytes.TrimSpace(line))
		if len(rest) > 0 {
			_, _ = io.WriteString(noise, string(rest)+"\n")
		}
		if message == nil {
			if greeted {
				pending = client.NoiseLater
			}
			return nil
		}
		if marked {
			q.note(bom)
		}
		if len(rest) > 0 {
			q.note(text)
		}
		q.note(pending)
		isResult := q.noteEnvelope(message, client.Batch)
		greeted, bom, text = greeted || isResult, client.BOMLater, client.TextLater
		put(bytes.Clone(message))
		return nil
	})
	return cmp.Or(err, io.EOF)
}

// readLines stops at the first error of each, and at a line that is longer than a message may be.
func readLines(stream io.Reader, each func(line []byte) error) error {
	lines := bufio.NewScanner(stream)
	lines.Buffer(make([]byte, 64<<10), maxMessage+len("\r\n"))
	for lines.Scan() {
		if err := each(lines.Bytes()); err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return ErrTooLarge
	}
	return lines.Err()
}

// splitLine finds a message, a batch, or a message after a banner that lacks its line break.
func splitLine(line []byte) (message, noise []byte) {
	if Decode(line) != nil {
		return line, nil
	}
	// The banner may itself be JSON.
	for _, start := range []int{bytes.IndexByte(line, '{'), bytes.Index(line, []byte("}{")) + 1} {
		if start > 0 && Decode(line[start:]) != nil {
			return line[start:], line[:start]
		}
	}
	// An error with a null id answers no request, but it is no stray text either.
	var orphan struct{ JSONRPC, Error any }
	if json.Unmarshal(line, &orphan) == nil && orphan.JSONRPC != nil && orphan.Error != nil {
		return line, nil
	}
	return nil, line
}
