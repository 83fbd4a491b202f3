package wire

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mcpvet/mcpvet/internal/start/process"
)

// Any decoding and encoding would change the spaces, the order, the escape or the numbers of these.
const (
	call   = `{"method":"tools/call", "id":9007199254740993,"x":"\u00e9<","jsonrpc":"2.0"}`
	answer = `{"result":{"n":1.50}, "id":9007199254740993,"x":"\u00e9<","jsonrpc":"2.0"}`
	notice = `{"method":"notifications/progress", "jsonrpc":"2.0"}`
)

// The test binary also plays the server.
func TestMain(m *testing.M) {
	switch os.Getenv("WIRE_SERVER") {
	case "echo":
		_, _ = io.CopyN(os.Stdout, os.Stdin, int64(len(call)+1))
	case "deaf":
		time.Sleep(time.Minute)
	default:
		m.Run()
	}
}

func start(t *testing.T, role string) *Stdio {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	conn, err := Start(t.Context(), process.Command{Path: self, Env: []string{"WIRE_SERVER=" + role}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close(context.Background()) })
	return conn
}

func TestStdioKeepsBytesAndEndsWithTheProgram(t *testing.T) {
	conn := start(t, "echo")
	if err := conn.Send(t.Context(), []byte(call)); err != nil {
		t.Fatal(err)
	}
	if got, err := conn.Receive(); string(got) != call {
		t.Errorf("got %s, %v", got, err)
	}
	if _, err := conn.Receive(); !errors.Is(err, io.EOF) {
		t.Errorf("ended with %v", err)
	}
}

func TestSendToADeafProgramEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if err := start(t, "deaf").Send(ctx, make([]byte, 4<<20)); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestMissingProgram(t *testing.T) {
	_, err := Start(t.Context(), process.Command{Path: filepath.Join(t.TempDir(), "absent")})
	if !errors.As(err, new(StartError)) || !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}

func read(output string) (messages []string, noise string, err error) {
	var aside strings.Builder
	err = readMessages(strings.NewReader(output), func(message []byte) { messages = append(messages, string(message)) }, &aside, new(quirks))
	return messages, aside.String(), err
}

func TestFraming(t *testing.T) {
	const batch, orphan = "[" + notice + ", " + answer + "]", `{"jsonrpc":"2.0","id":null,"error":{}}`
	messages, noise, err := read("\ufeff" + call + "\r\n\nready" + answer + "\n" + batch + "\n[1]\n{\"level\":30}\n" + orphan)
	if !slices.Equal(messages, []string{call, answer, batch, orphan}) || noise != "ready\n[1]\n{\"level\":30}\n" || !errors.Is(err, io.EOF) {
		t.Errorf("got %q beside %q, %v", messages, noise, err)
	}
	if got := Decode([]byte(batch)); len(got) != 2 {
		t.Errorf("the batch holds %v", got)
	}
	if _, _, err := read(strings.Repeat("a", maxMessage+3)); !errors.Is(err, ErrTooLarge) {
		t.Errorf("a long line gave %v", err)
	}
}

// Whatever a server writes, only its own bytes are passed on, and a sound message after them still is.
func FuzzFraming(f *testing.F) {
	for _, output := range []string{answer, "[" + answer + ",1]", "ready" + answer, "\ufeff{\r\n", "[]"} {
		f.Add(output)
	}
	f.Fuzz(func(t *testing.T, output string) {
		messages, _, _ := read(output + "\n" + notice)
		if len(messages) == 0 || messages[len(messages)-1] != notice {
			t.Fatalf("the sound message was lost: %q", messages)
		}
		for _, message := range messages[:len(messages)-1] {
			if !strings.Contains(output, message) {
				t.Fatalf("passed on %q", message)
			}
		}
	})
}
