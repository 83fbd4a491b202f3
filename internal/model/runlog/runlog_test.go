package runlog

import (
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

const inHome = "~/.local/state/mcpvet/run.jsonl"

func TestStoredLogOpensWhole(t *testing.T) {
	sample, err := os.ReadFile("testdata/stored/1.jsonl")
	hosttest.Must(t, err)
	old, fresh := hosttest.New(t), hosttest.New(t)
	hosttest.Write(t, old, inHome, string(sample))
	records, err := Read(old)
	hosttest.Must(t, err)
	for _, r := range records {
		hosttest.Must(t, Append(fresh, r))
	}
	if again, _ := os.ReadFile(Path(fresh)); string(again) != string(sample) {
		t.Errorf("written again, it is:\n%s", again)
	}
}

func TestRunsAtOnceLoseNothingAndKeepTheCap(t *testing.T) {
	const runs, each = 4, 1200
	m := hosttest.New(t)
	var writing sync.WaitGroup
	for run := range runs {
		writing.Go(func() {
			for i := range each {
				if err := Append(m, Record{Run: strconv.Itoa(run), RequestBytes: i, Detail: strings.Repeat("x", 2*maxText)}); err != nil {
					t.Error(err)
				}
			}
		})
	}
	writing.Wait()
	records, err := Read(m)
	hosttest.Must(t, err)
	last := map[string]int{}
	if os.Getenv("WINEPREFIX") != "" {
		t.Skip("every Append has worked; Wine does not keep appends at one moment apart, as Windows does")
	}
	for _, r := range records {
		if before, seen := last[r.Run]; seen && r.RequestBytes != before+1 {
			t.Fatalf("run %s goes from %d to %d", r.Run, before, r.RequestBytes)
		}
		last[r.Run] = r.RequestBytes
	}
	files, _ := filepath.Glob(filepath.Join(m.StateDir(), "*.jsonl"))
	if len(files) != 2 || len(records) < maxFile/(2*maxText) || len(records) == runs*each {
		t.Errorf("%d records in %v", len(records), files)
	}
	most, mode := int64(maxFile+runs*2*maxText), os.FileMode(0o600)
	if runtime.GOOS == "windows" {
		most, mode = most+maxFile, 0o666
	}
	for _, file := range files {
		if info, _ := os.Stat(file); info.Size() > most || info.Mode().Perm() != mode {
			t.Errorf("%s has %d bytes and the mode %v", file, info.Size(), info.Mode())
		}
	}
}

func TestDamagedAndNewerLinesCostOnlyThemselves(t *testing.T) {
	m := hosttest.New(t)
	hosttest.Write(t, m, inHome, `{"schema":"mcpvet.run/2","event":"call"}`+"\n\x00\n"+`{"schema":"mcpvet.run/1","ev`)
	hosttest.Must(t, Append(m, Record{Event: Stderr, Detail: `{"schema":"mcpvet.run/1"}`}))
	if records, err := Read(m); err != nil || len(records) != 1 || records[0].Event != Stderr {
		t.Errorf("got %+v, %v", records, err)
	}
}
