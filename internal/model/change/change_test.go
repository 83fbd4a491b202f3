package change

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

func must(t testing.TB, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func at(path string) document.Route { return strings.Split(path, "|") }

func set(t testing.TB, route, json string) document.Edit {
	doc, err := document.Parse([]byte(json), document.JSON)
	must(t, err)
	return document.Set(at(route), doc.Root)
}

func planned(t testing.TB, m host.Machine, edit document.Edit, paths ...string) *Plan {
	t.Helper()
	p, err := New(t.Context(), m, "test")
	must(t, err)
	for _, path := range paths {
		must(t, p.Edit(path, document.SyntaxOf(path), edit))
	}
	return p
}

func content(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

func undo(t testing.TB, m host.Machine) error {
	p, err := Undo(t.Context(), m, Latest)
	if err != nil {
		return err
	}
	return p.Commit(t.Context())
}

// snapshot describes every name in the project, with its mode and content.
func snapshot(t testing.TB, m host.Machine) (text string) {
	must(t, filepath.Walk(m.Project, func(path string, info fs.FileInfo, err error) error {
		data, _ := os.ReadFile(path)
		text += fmt.Sprintf("%s %v %q\n", path, info.Mode(), data)
		return err
	}))
	return text
}

func TestCommitThenUndoIsTheIdentity(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Links)
	m := hosttest.New(t)
	target, link := hosttest.Write(t, m, "dotfiles/c.toml", "\uFEFF# mine\r\n"), hosttest.Path(m, "link.toml")
	fresh, empty := hosttest.Path(m, "new/deep/c.yaml"), hosttest.Write(t, m, "empty.json", "")
	must(t, os.Symlink(target, link), os.Chmod(target, 0o640))
	before := snapshot(t, m)
	p := planned(t, m, set(t, "s|a", "1"), link, target, fresh, empty)
	if len(p.Paths()) != 3 || snapshot(t, m) != before {
		t.Fatalf("planned %v, or wrote while planning", p.Paths())
	}
	must(t, p.Commit(t.Context()))
	if info, _ := os.Stat(target); content(t, target) != "\uFEFF# mine\r\n[s]\r\na = 1\r\n" || info.Mode() != 0o640 || content(t, fresh) != "s:\n  a: 1\n" {
		t.Fatalf("after the change:\n%s", snapshot(t, m))
	}
	must(t, filepath.Walk(m.StateDir(), func(path string, info fs.FileInfo, err error) error {
		if info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		return err
	}))
	if !planned(t, m, set(t, "s|a", "1"), link, fresh, empty).Empty() {
		t.Error("the same change again is not empty")
	}
	must(t, undo(t, m))
	if after := snapshot(t, m); after != before {
		t.Errorf("before:\n%safter:\n%s", before, after)
	}
	if err := undo(t, m); !errors.Is(err, ErrNothingToUndo) {
		t.Errorf("a second undo: %v", err)
	}
}

func TestUndoOnRealFiles(t *testing.T) {
	m, dir := hosttest.New(t), hosttest.Shared(t, "cases/configs")
	var paths []string
	must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && filepath.Dir(path) != dir {
			paths = append(paths, hosttest.Write(t, m, path[len(dir)+1:], content(t, path)))
		}
		return err
	}))
	before := snapshot(t, m)
	p := planned(t, m, set(t, "added|x", `{"command": "npx"}`), paths...)
	must(t, p.Commit(t.Context()), undo(t, m))
	if len(paths) == 0 || len(p.Paths()) != len(paths) || snapshot(t, m) != before {
		t.Errorf("%d of %d files changed, or some did not come back", len(p.Paths()), len(paths))
	}
}

func TestChangedFileIsNotWritten(t *testing.T) {
	m := hosttest.New(t)
	first, second := hosttest.Write(t, m, "a.json", "{}"), hosttest.Path(m, "b.json")
	p := planned(t, m, set(t, "k", "1"), first)
	if doc, err := p.Read(second, document.JSON); err != nil || !doc.Empty {
		t.Fatalf("reading an absent file: %v", err)
	}
	hosttest.Write(t, m, "b.json", "")
	var changed *ChangedError
	if err := p.Commit(t.Context()); !errors.As(err, &changed) || changed.Path != "b.json" || content(t, first) != "{}" {
		t.Errorf("got %v and %s", err, content(t, first))
	}
}

func TestRefusedFiles(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Links)
	m := hosttest.New(t)
	hosttest.Write(t, m, "broken.json", "{\n'a'}")
	must(t, os.Link(hosttest.Write(t, m, "hard.json", "{}"), hosttest.Path(m, "twin")), os.Symlink("gone", hosttest.Path(m, "dangling.json")))
	for name, want := range map[string]string{"broken.json": "line 2: single quotes", "hard.json": "hard links", "dangling.json": "symlink"} {
		p := planned(t, m, document.Edit{})
		if err := p.Edit(name, document.JSON, set(t, "k", "1")); err == nil || !strings.Contains(err.Error(), want) || !p.Empty() {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestFailedWriteRollsBack(t *testing.T) {
	m := hosttest.New(t)
	first, last := hosttest.Write(t, m, "a.json", "{}"), hosttest.Write(t, m, "z.json", "{}")
	must(t, os.Chmod(last, 0o400))
	before := snapshot(t, m)
	err := planned(t, m, set(t, "k", "1"), first, hosttest.Path(m, "new/b.json"), last).Commit(t.Context())
	if history, _ := History(m); err == nil || !strings.Contains(err.Error(), "z.json: the file is read-only") || snapshot(t, m) != before || len(history) > 0 {
		t.Errorf("got %v, history %v and\n%s", err, history, snapshot(t, m))
	}
}

func TestInterruptedChangeIsRolledBackAroundTheClientsEdit(t *testing.T) {
	m := hosttest.New(t)
	first, second := hosttest.Write(t, m, "a.json", "{}"), hosttest.Write(t, m, "b.json", "{}")
	j, err := loadJournal(m)
	must(t, err)
	_, err = planned(t, m, set(t, "ours", "1"), first, second).prepare(j)
	must(t, err)
	hosttest.Write(t, m, "a.json", `{"ours": 1, "theirs": 2}`)
	if p := planned(t, m, document.Edit{}); len(p.Notes) != 1 || content(t, first) != `{"theirs": 2}` || content(t, second) != "{}" {
		t.Errorf("notes %q and\n%s", p.Notes, snapshot(t, m))
	}
}

func TestInterruptedChangeKeepsTheBackupOfWhatItCannotRollBack(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Paths)
	m := hosttest.New(t)
	path := hosttest.Write(t, m, "a.json", `{"k": 0}`)
	j, err := loadJournal(m)
	must(t, err)
	_, err = planned(t, m, set(t, "k", "1"), path).prepare(j)
	must(t, err)
	hosttest.Write(t, m, "a.json", `{"k": 2}`)
	notes := planned(t, m, document.Edit{}).Notes
	_, backup, named := strings.Cut(fmt.Sprint(undo(t, m)), "is in ")
	if len(notes) != 2 || !named || content(t, hosttest.Path(m, backup)) != `{"k": 0}` || content(t, path) != `{"k": 2}` {
		t.Errorf("notes %q, backup %q", notes, backup)
	}
}

func TestUndoAfterARewrite(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Paths)
	const refused = ""
	add := set(t, "s|x", `{"c": 1}`)
	for name, c := range map[string]struct {
		before          string
		edit            document.Edit
		rewritten, want string
	}{
		"other keys":        {`{"s": {}}`, add, `{"n":2,"s":{"x":{"c":1}}}`, `{"n":2,"s":{}}`},
		"our parent":        {`{}`, add, `{"s":{"x":{"c":1},"y":2}}`, `{"s":{"y":2}}`},
		"our entry edited":  {`{}`, add, `{"s":{"x":{"c":1,"d":2}}}`, refused},
		"already gone":      {`{"s": {"y": 1}}`, add, `{"s":{"y":1}}`, `{"s":{"y":1}}`},
		"wiped":             {`{"s": {"y": 1}}`, add, `{}`, refused},
		"with its comments": {"{\"s\": {\n// a\n\"x\": [/* b */]\n}}", document.Delete(at("s|x")), "{\"s\": {\n// a\n\"y\": 2\n}}", "{\"s\": {\n// a\n\"y\": 2,\n\"x\": [/* b */]\n}}"},
		"broken":            {`{}`, add, `{"s":`, refused},
		"removed entry":     {`{"s": {"x": 1}}`, document.Delete(at("s|x")), `{"s":{"y":2}}`, `{"s":{"y":2,"x":1}}`},
		"name taken":        {`{"s": {"x": 1}}`, document.Delete(at("s|x")), `{"s":{"x":2}}`, refused},
		"parent deleted":    {`{"s": {"x": 1}}`, document.Delete(at("s|x")), `{"n":2}`, refused},
		"pinned argument":   {`{"a": ["-y", "p", "z"]}`, set(t, "a|1", `"p@1"`), `{"a":["-q","-y","p@1","z"]}`, `{"a":["-q","-y","p","z"]}`},
		"pin changed":       {`{"a": ["p"]}`, set(t, "a|0", `"p@1"`), `{"a":["p@2"]}`, refused},
		"appended item":     {`{}`, document.Append(at("l"), document.NewString("ours")), `{"l":["first","ours","last"]}`, `{"l":["first","last"]}`},
		"renamed":           {`{"a": {"k": 1}}`, document.Rename(at("a"), "b"), `{"b":{/* c */"k":2}}`, `{"a":{/* c */"k":2}}`},
	} {
		m := hosttest.New(t)
		path := hosttest.Write(t, m, "c.json", c.before)
		must(t, planned(t, m, c.edit, path).Commit(t.Context()))
		hosttest.Write(t, m, "c.json", c.rewritten)
		switch err := undo(t, m); {
		case c.want != refused && (err != nil || content(t, path) != c.want):
			t.Errorf("%s: got %s, %v", name, content(t, path), err)
		case c.want == refused && (err == nil || content(t, path) != c.rewritten):
			t.Errorf("%s: not refused: %s", name, content(t, path))
		case c.want == refused:
			if _, backup, _ := strings.Cut(err.Error(), "is in "); content(t, hosttest.Path(m, backup)) != c.before {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}

func TestHistoryIsPrunedAndAnyEntryCanBeUndone(t *testing.T) {
	m := hosttest.New(t)
	path := hosttest.Write(t, m, "c.json", "{}")
	for i := range Kept + 2 {
		must(t, planned(t, m, set(t, fmt.Sprint("k", i+1), "1"), path).Commit(t.Context()))
	}
	history, err := History(m)
	backups, _ := os.ReadDir(filepath.Join(m.StateDir(), "backups"))
	if err != nil || len(history) != Kept || len(backups) != Kept || history[0].ID != Kept+2 || history[0].Paths(m)[0] != path {
		t.Fatalf("%d backups, %v, %v", len(backups), history, err)
	}
	if _, err := Undo(t.Context(), m, 2); err == nil {
		t.Error("planned to undo a pruned change")
	}
	p, err := Undo(t.Context(), m, 5)
	must(t, err)
	must(t, p.Commit(t.Context()))
	if got := content(t, path); strings.Contains(got, `"k5"`) || strings.Count(got, `"k`) != Kept+1 {
		t.Errorf("got %s", got)
	}
}

func TestNewerJournalIsRefused(t *testing.T) {
	m := hosttest.New(t)
	hosttest.Write(t, m, "~/.local/state/mcpvet/journal.json", `{"schema": "mcpvet.journal/3"}`)
	if _, err := New(t.Context(), m, "test"); err == nil || !strings.Contains(err.Error(), "newer") {
		t.Errorf("got %v", err)
	}
}
