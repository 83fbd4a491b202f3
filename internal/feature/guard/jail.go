package guard

import (
	"context"

	"github.com/mcpvet/mcpvet/internal/model/runlog"
	"github.com/mcpvet/mcpvet/internal/start/process"
	"github.com/mcpvet/mcpvet/internal/start/sandbox"
)

// launchJailed starts the server in its jail, or not at all. environ is what it would get outside.
func (s *server) launchJailed(ctx context.Context, o Options, environ []string, w *witness) (err error) {
	refused := func(r sandbox.Refusal) {
		detail := r.Error() + "; " + sandbox.Allow(w.server, r.Host) + " allows it"
		w.tell(runlog.Record{Event: runlog.RefusedHost, Host: w.masker.Mask(r.Host.String()), Detail: w.masker.Mask(detail)})
	}
	s.cell, err = sandbox.Hold(ctx, o.Machine, sandbox.Server{Name: w.server, Jail: o.Jail, Copy: s.copy, Environ: environ, ForClient: true, Refused: refused})
	if err != nil {
		return err
	}
	command := s.cell.Command
	command.Stderr, command.Watchdog = s.stderr, o.Machine.Program
	s.Process, err = process.Start(command)
	if err == nil && !s.cell.Entered(ctx) {
		s.Stop()
		err = sandbox.NotEntered(s.stderr.lastWords())
	}
	if err != nil {
		s.cell.Release()
	}
	return err
}
