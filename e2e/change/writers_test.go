//go:build linux

package change_test

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/model/change"
)

var names = []string{"a.json", "b.toml", "c.yaml"}

func setCounter(m host.Machine, n int) error {
	return commit(m, document.Set(document.Route{"n"}, &document.Node{Kind: document.Number, Text: strconv.Itoa(n)}), names...)
}

// count raises a counter in every file for ever, and prints a line when it starts and after each commit.
func count(m host.Machine, from string) error {
	n, err := strconv.Atoi(from)
	for ; err == nil; n++ {
		fmt.Println(n)
		err = setCounter(m, n+1)
	}
	return err
}

func counters(t *testing.T, m host.Machine) (values []int) {
	for _, name := range names {
		doc, err := document.Read(hosttest.Path(m, name), document.SyntaxOf(name))
		if err != nil {
			t.Fatalf("%s is not whole: %v", name, err)
		}
		n, err := strconv.Atoi(doc.Root.Get("n").Scalar())
		if err != nil {
			t.Fatalf("%s lost its counter", name)
		}
		values = append(values, n)
	}
	return values
}

// countAndKill gives the last value that the killed process reported as committed.
func countAndKill(t *testing.T, m host.Machine, from int, after time.Duration) int {
	cmd := inRole(t, m, "count", strconv.Itoa(from))
	cmd.Stderr = os.Stderr
	pipe, err := cmd.StdoutPipe()
	if err = errors.Join(err, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	output := bufio.NewReader(pipe)
	_, _ = output.Peek(1)
	time.Sleep(after)
	_ = cmd.Process.Kill()
	reports, _ := io.ReadAll(output)
	if err := cmd.Wait(); cmd.ProcessState.Exited() {
		t.Fatalf("the writer ended by itself: %v", err)
	}
	lines := strings.Fields(string(reports))
	last, _ := strconv.Atoi(lines[len(lines)-1])
	return last
}

func TestKilledWritersLeaveAllOrNothing(t *testing.T) {
	m, random := hosttest.New(t), rand.New(rand.NewPCG(1, 2))
	start := time.Now()
	if err := setCounter(m, 0); err != nil {
		t.Fatal(err)
	}
	window := 2*time.Since(start) + time.Millisecond
	n, halfway := 0, 0
	for kill := range 200 {
		reported := countAndKill(t, m, n, time.Duration(random.Int64N(int64(window))))
		if len(slices.Compact(counters(t, m))) > 1 {
			halfway++
		}
		if _, err := change.New(t.Context(), m, "the next writer"); err != nil {
			t.Fatal(err)
		}
		values := slices.Compact(counters(t, m))
		entries, _ := os.ReadDir(m.Project)
		if n = values[0]; len(values) > 1 || n < reported || n > reported+1 || len(entries) != len(names) {
			t.Fatalf("kill %d, after %d was committed: counters %v, files %v", kill, reported, values, entries)
		}
		history, err := change.History(m)
		if err != nil || len(history) != min(n+1, change.Kept) {
			t.Fatalf("kill %d: %d changes in the history at counter %d: %v", kill, len(history), n, err)
		}
	}
	if t.Logf("%d of 200 kills fell between two files", halfway); halfway == 0 {
		t.Error("no kill fell between two files, so recovery was not tested")
	}
}

// add waits for its input to close, so that all writers start together.
func add(m host.Machine, name string) error {
	_, _ = io.ReadAll(os.Stdin)
	return commit(m, document.Set(document.Route{"servers", name}, document.NewBool(true)), names...)
}

func TestTwentyWritersLoseNoEdit(t *testing.T) {
	m := hosttest.New(t)
	gate, open, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer gate.Close()
	var writers []*exec.Cmd
	for i := range 20 {
		cmd := inRole(t, m, "add", fmt.Sprint("s", i))
		cmd.Stdin, cmd.Stderr = gate, os.Stderr
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		writers = append(writers, cmd)
	}
	open.Close()
	for _, cmd := range writers {
		if err := cmd.Wait(); err != nil {
			t.Error(err)
		}
	}
	for _, name := range names {
		doc, err := document.Read(hosttest.Path(m, name), document.SyntaxOf(name))
		if err != nil {
			t.Fatal(err)
		}
		if got := len(doc.Root.Get("servers").Members()); got != 20 {
			t.Errorf("%s has %d servers", name, got)
		}
	}
}

// fill mounts a disk of 64 KiB on a folder, and edits two files there, of which the second does not fit twice.
func fill(m host.Machine, folder string) error {
	if err := syscall.Mount("tmpfs", folder, "tmpfs", 0, "size=64k"); err != nil {
		fmt.Println("cannot mount:", err)
		return nil
	}
	small, large := filepath.Join(folder, "small.json"), filepath.Join(folder, "large.json")
	contents := map[string][]byte{small: []byte("{}"), large: []byte("{}" + strings.Repeat(" ", 40<<10))}
	if err := errors.Join(os.WriteFile(small, contents[small], 0o600), os.WriteFile(large, contents[large], 0o600)); err != nil {
		return err
	}
	fmt.Println(commit(m, document.Set(document.Route{"k"}, document.NewBool(true)), small, large))
	for path, want := range contents {
		if got, _ := os.ReadFile(path); !bytes.Equal(got, want) {
			return fmt.Errorf("%s changed", path)
		}
	}
	if entries, _ := os.ReadDir(filepath.Dir(small)); len(entries) != 2 {
		return fmt.Errorf("left behind: %v", entries)
	}
	return nil
}

func TestFullDiskKeepsTheOldContent(t *testing.T) {
	m := hosttest.New(t)
	cmd := inRole(t, m, "fill", m.Project)
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	result := harness.Finish(t, cmd)
	if strings.HasPrefix(result.Stdout, "cannot mount") {
		t.Skip(result.Stdout)
	}
	if result.Exit != 0 || !strings.Contains(result.Stdout, "large.json: no space left on device") {
		t.Errorf("got %+v", result)
	}
}
