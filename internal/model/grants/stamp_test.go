package grants

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

func TestAStampOutlastsWritesAndNoCopyHasIt(t *testing.T) {
	m := hosttest.New(t)
	before := stampOf(m.Project)
	hosttest.Write(t, m, "new", "")
	copied := filepath.Join(m.Home, "copy")
	hosttest.Must(t, os.CopyFS(copied, os.DirFS(m.Project)))
	if before == "" || stampOf(m.Project) != before || stampOf(copied) == before {
		t.Errorf("it was %q and is %q, and the copy has %q", before, stampOf(m.Project), stampOf(copied))
	}
}
