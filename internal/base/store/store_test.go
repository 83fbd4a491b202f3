package store

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func TestWriteFile(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Links)
	t.Chdir(t.TempDir())
	must(t, os.Symlink("new/deep/file", "link"), WriteFile("link", []byte("one"), 0o600))
	if folder, err := os.Stat("new/deep"); err != nil || folder.Mode().Perm() != 0o700 {
		t.Fatalf("the folder: %v, %v", folder, err)
	}
	must(t, os.Chmod("link", 0o664), WriteFile("link", []byte("two"), 0o600))
	data, _ := os.ReadFile("new/deep/file")
	info, _ := os.Stat("new/deep/file")
	if entries, _ := os.ReadDir("new/deep"); string(data) != "two" || info.Mode() != 0o664 || len(entries) != 1 {
		t.Errorf("got %q, %v, %v", data, info.Mode(), entries)
	}
	must(t, os.Chmod("link", 0o444), os.Symlink("loop", "loop"))
	for path, want := range map[string]string{"link": "read-only", "new": "not a regular file", "loop": "links"} {
		if err := WriteFile(path, nil, 0o600); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestLockAdmitsOneHolder(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state", "file")
	unlock, err := Lock(t.Context(), path)
	must(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := Lock(ctx, path); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("while it is held: %v", err)
	}
	unlock()
	unlock, err = Lock(t.Context(), path)
	must(t, err)
	unlock()
}

type sample struct {
	Schema string    `json:"schema"`
	Name   string    `json:"name"`
	Time   time.Time `json:"time,omitzero"`
}

func TestSave(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	if found, err := Load(path, "lock", 1, &sample{}); found || err != nil {
		t.Errorf("an absent file: %v, %v", found, err)
	}
	must(t, Save(path, sample{Schema: Schema("lock", 1), Name: "<a>"}, 0o600))
	if data, _ := os.ReadFile(path); string(data) != "{\n  \"schema\": \"mcpvet.lock/1\",\n  \"name\": \"<a>\"\n}\n" {
		t.Errorf("got %q", data)
	}
}

func TestLoad(t *testing.T) {
	const sound = `{"schema": "mcpvet.lock/1", "name": "a"}`
	for text, want := range map[string]string{
		sound:                     "",
		"\uFEFF" + sound + "\r\n": "",
		sound + " // c":           "",
		"\xff\xfe" + strings.Join(strings.Split(sound, ""), "\x00") + "\x00": "",
		"":                              "empty",
		`{"schema": "mcpvet.lock/3"}`:   "newer mcpvet",
		`{"schema": "mcpvet.report/1"}`: "not a lock file",
		`["hunter2"]`:                   "not a lock file",
		`{"schema": hunter2}`:           "line 1: text must",
		"{\"schema\": \"mcpvet.lock/2\",\n\"name\": [\"hunter2\"]}": "line 2: a value is of the wrong type",
		`{"schema": "mcpvet.lock/2", "time": "hunter2"}`:            "malformed",
	} {
		path := filepath.Join(t.TempDir(), "file")
		must(t, os.WriteFile(path, []byte(text), 0o600))
		var got sample
		found, err := Load(path, "lock", 2, &got)
		if !found || want == "" && (err != nil || got.Name != "a") ||
			want != "" && (err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2")) {
			t.Errorf("%q: got %+v, %v", text, got, err)
		}
	}
}
