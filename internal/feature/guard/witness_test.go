package guard

import (
	"io"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/model/runlog"
)

func TestNothingIsLoggedAfterTheRun(t *testing.T) {
	s := scene{t: t, machine: hosttest.New(t)}
	w := newWitness(s.machine, "heron", io.Discard)
	w.log(runlog.Record{Event: runlog.Note, Detail: "in time"})
	w.close()
	w.log(runlog.Record{Event: runlog.Note, Detail: "late"})
	if got := s.logged(runlog.Note); len(got) != 1 || got[0].Detail != "in time" {
		t.Errorf("the log has %+v", got)
	}
}
