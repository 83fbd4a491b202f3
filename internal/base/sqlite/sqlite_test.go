package sqlite

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

// shell is the real SQLite, which holds its database open until the test ends.
type shell struct {
	t      testing.TB
	path   string
	input  io.Writer
	output *bufio.Reader
}

func startShell(t testing.TB) *shell {
	if _, err := exec.LookPath("sqlite3"); err != nil && os.Getenv("CI") == "" {
		t.Skip("apt-get install sqlite3")
	}
	s := &shell{t: t, path: filepath.Join(t.TempDir(), "a.db")}
	cmd := exec.Command("sqlite3", "-batch", "-bail", "-init", os.DevNull, s.path)
	cmd.Env, cmd.Stderr = []string{"HOME=" + t.TempDir()}, os.Stderr
	input, err := cmd.StdinPipe()
	hosttest.Must(t, err)
	output, err := cmd.StdoutPipe()
	hosttest.Must(t, err)
	hosttest.Must(t, cmd.Start())
	t.Cleanup(func() {
		input.Close()
		_ = cmd.Wait() // a test may have damaged its file
	})
	s.input, s.output = input, bufio.NewReader(output)
	s.run("pragma synchronous=off; pragma wal_autocheckpoint=0;")
	return s
}

func (s *shell) run(sql string) string {
	fmt.Fprintln(s.input, sql+"\nselect '$';")
	text, err := s.output.ReadString('$')
	hosttest.Must(s.t, err)
	return strings.TrimSpace(strings.TrimSuffix(text, "$"))
}

const (
	create = "create table other(x); create table t(-- a, comment\n \"a,b\" real default (max(1,2)), `n` integer check (n in (n, 2)), /* ( */ [body] text, unique(n, body));"
	// fill's rows grow across each size at which a row overflows, and its numbers across each width.
	fill = `with recursive c(i) as (select 1 union all select i+1 from c where i < %d)
		insert into t select 0.5, (1 - 2*(i%%2)) * ((1 << (i%%63)) - 1), substr(hex(randomblob(i*%d)), 1, i*%[2]d) from c;`
	query = "select n, body from t order by rowid;"
)

func rowsOf(path string, columns ...string) (string, error) {
	var text strings.Builder
	err := Read(path, func(db *DB) error {
		text.Reset()
		_, err := db.Rows("t", columns, func(row []Value) { fmt.Fprintf(&text, "%d|%s\n", row[0].Int, row[1].Bytes) })
		return err
	})
	return strings.TrimSpace(text.String()), err
}

func expectRows(t *testing.T, path, want string) {
	t.Helper()
	if got, err := rowsOf(path, "n", "body"); err != nil || got != want || want == "" {
		t.Fatalf("got %d bytes of rows, want %d: %v", len(got), len(want), err)
	}
}

func TestRowsEqualSQLites(t *testing.T) {
	for _, c := range []struct{ pageSize, rows, step int }{{512, 1100, 1}, {4096, 200, 61}, {65536, 40, 4093}} {
		for _, mode := range []string{"delete", "wal"} {
			t.Run(fmt.Sprint(c.pageSize, mode), func(t *testing.T) {
				s := startShell(t)
				s.run(fmt.Sprintf("pragma page_size=%d; pragma journal_mode=%s;", c.pageSize, mode) + create + fmt.Sprintf(fill, c.rows, c.step))
				for _, change := range []string{
					"", "pragma wal_checkpoint(passive);",
					// This starts the log again, over the old frames.
					"delete from t where rowid % 3 = 0;", "update t set body = body || 'x' where rowid % 5 = 0;",
					"alter table t add column late;", "vacuum;", "pragma wal_checkpoint(truncate);",
				} {
					s.run(change)
					expectRows(t, s.path, s.run(query))
				}
			})
		}
	}
}

func small(t testing.TB, mode string) *shell {
	s := startShell(t)
	s.run("pragma page_size=512; pragma journal_mode=" + mode + ";" + create + fmt.Sprintf(fill, 12, 90))
	return s
}

func copyOf(t testing.TB, path string, damage func([]byte) []byte) []byte {
	content, err := os.ReadFile(path)
	hosttest.Must(t, err)
	return damage(content)
}

func stage(t testing.TB, main, log []byte) string {
	path := filepath.Join(t.TempDir(), "b.db")
	hosttest.Must(t, errors.Join(os.WriteFile(path, main, 0o600), os.WriteFile(path+"-wal", log, 0o600)))
	return path
}

func TestOnlyWholeCommitsCount(t *testing.T) {
	s := small(t, "wal")
	committed := s.run(query)
	s.run("update t set body = body || 'x';")
	for name, damage := range map[string]func([]byte) []byte{
		"cut off":      func(log []byte) []byte { return log[:len(log)-1] },
		"a wrong sum":  func(log []byte) []byte { log[len(log)-9] ^= 1; return log },
		"a wrong salt": func(log []byte) []byte { log[len(log)-512-16] ^= 1; return log },
	} {
		t.Run(name, func(t *testing.T) {
			expectRows(t, stage(t, copyOf(t, s.path, bytes.Clone), copyOf(t, s.path+"-wal", damage)), committed)
		})
	}
	committed = s.run(query)
	s.run("pragma cache_size=1; begin;" + fmt.Sprintf(fill, 200, 11))
	expectRows(t, s.path, committed)
}

func TestAWriterBetweenMeansAnotherTry(t *testing.T) {
	s := small(t, "wal")
	for writes, want := range map[int]error{1: nil, 3: ErrBusy} {
		tries := 0
		err := Read(s.path, func(*DB) error {
			tries++
			if tries <= writes {
				s.run("update t set body = body || 'x'; pragma wal_checkpoint(restart); update t set body = body || 'y';")
			}
			return nil
		})
		if !errors.Is(err, want) || tries != min(writes+1, 3) {
			t.Errorf("%d writes gave %v after %d tries", writes, err, tries)
		}
	}
	s = small(t, "delete")
	s.run("pragma cache_size=1; begin;" + fmt.Sprintf(fill, 200, 11))
	if _, err := rowsOf(s.path, "n", "body"); !errors.Is(err, ErrBusy) {
		t.Errorf("half a transaction gave %v", err)
	}
}

func TestCyclesAndOtherShapesAreErrors(t *testing.T) {
	s := small(t, "delete")
	var root uint32
	_, err := fmt.Sscan(s.run("select rootpage from sqlite_master where name = 't';"), &root)
	hosttest.Must(t, err)
	cyclic := copyOf(t, s.path, func(file []byte) []byte {
		binary.BigEndian.PutUint32(file[(root-1)*512+8:], root)
		return file
	})
	if _, err := rowsOf(stage(t, cyclic, nil), "n", "body"); !errors.Is(err, ErrDamaged) {
		t.Errorf("a cycle gave %v", err)
	}
	for _, table := range []string{"u(n, body)", "t(n)", "t(n primary key, body) without rowid", "t(x as (1), n, body)"} {
		s.run("drop table if exists t; create table " + table + ";")
		if _, err := rowsOf(s.path, "n", "body"); !errors.Is(err, ErrShape) {
			t.Errorf("%s gave %v", table, err)
		}
	}
}

func TestNoWrongByteDoesWorseThanAnError(t *testing.T) {
	sound := copyOf(t, small(t, "delete").path, bytes.Clone)
	file, err := os.OpenFile(stage(t, sound, nil), os.O_WRONLY, 0)
	hosttest.Must(t, err)
	defer file.Close()
	refused := 0
	for i, b := range sound[:5*512] {
		for _, put := range []byte{0xff, b} {
			_, err := file.WriteAt([]byte{put}, int64(i))
			hosttest.Must(t, err)
			_, err = rowsOf(file.Name(), "n", "body")
			if errors.Is(err, ErrDamaged) || errors.Is(err, ErrShape) {
				refused++
			} else {
				hosttest.Must(t, err)
			}
		}
	}
	if refused == 0 {
		t.Error("no damage was noticed")
	}
}

func FuzzRows(f *testing.F) {
	s := small(f, "delete")
	f.Add(copyOf(f, s.path, bytes.Clone), []byte{})
	s = small(f, "wal")
	f.Add(copyOf(f, s.path, bytes.Clone), copyOf(f, s.path+"-wal", bytes.Clone))
	f.Fuzz(func(t *testing.T, main, log []byte) {
		_, err := rowsOf(stage(t, main, log), "n", "body")
		if err != nil && !errors.Is(err, ErrDamaged) && !errors.Is(err, ErrShape) {
			t.Error(err)
		}
	})
}
