package change

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

func TestWholeFilesAndStateAreTakenBack(t *testing.T) {
	for _, way := range []string{"undo", "a failed write", "a kill"} {
		m := hosttest.New(t)
		removed, last := hosttest.Write(t, m, "removed.json", `{"k": 1}`), hosttest.Write(t, m, "z.json", "{}")
		parked, unparked := filepath.Join(m.StateDir(), "parked/new.json"), hosttest.Write(t, m, "~/.local/state/mcpvet/old.json", "[1]")
		if way == "a failed write" {
			must(t, os.Chmod(last, 0o400))
		}
		before := snapshot(t, m)
		p := planned(t, m, document.Edit{})
		must(t, p.Put(removed, document.JSON, nil), p.Put(parked, document.JSON, []byte("{}")), p.Put(unparked, document.JSON, nil))
		must(t, p.Edit(last, document.JSON, set(t, "k", "1")))
		if !slices.Equal(p.Paths(), []string{removed, last}) {
			t.Errorf("the plan shows %v", p.Paths())
		}
		switch way {
		case "undo":
			must(t, p.Commit(t.Context()))
			if _, err := os.Stat(removed); err == nil || content(t, parked) != "{}" {
				t.Error("the change was not made")
			}
			must(t, undo(t, m))
		case "a kill":
			change, err := p.prepare(p.past)
			must(t, err)
			_, err = p.write(t.Context(), change)
			must(t, err)
			if done := planned(t, m, document.Edit{}).Interrupted; !slices.Equal(done.Restored, []string{last, removed}) {
				t.Errorf("rolled back %v", done)
			}
		default:
			if p.Commit(t.Context()) == nil {
				t.Error("wrote a read-only file")
			}
		}
		if _, err := os.Stat(filepath.Dir(parked)); err == nil || snapshot(t, m) != before || content(t, unparked) != "[1]" {
			t.Errorf("after %s: %v and\n%s", way, err, snapshot(t, m))
		}
	}
}

func TestPutLeavesNoDanglingLink(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Links)
	m := hosttest.New(t)
	must(t, os.Symlink(hosttest.Write(t, m, "target.json", "{}"), hosttest.Path(m, "link.json")))
	if p := planned(t, m, document.Edit{}); p.Put("link.json", document.JSON, nil) == nil || !p.Empty() {
		t.Error("planned to remove the link's target")
	}
}
