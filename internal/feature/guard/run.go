// Package guard is "mcpvet run": it starts a server for a client and stands between them. What it need not judge passes
// as the bytes that came, in their order. What it cannot be sure of does not pass a lock or a filter.
package guard

import (
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/runlog"
	"github.com/mcpvet/mcpvet/internal/start/installed"
	"github.com/mcpvet/mcpvet/internal/start/process"
	"github.com/mcpvet/mcpvet/internal/start/wire"
)

// Once the client has gone, a server has this long to finish its work, and then to obey SIGTERM. With the time that it
// takes to notice and to kill, that stays under 2 s.
const (
	finishGrace    = 1200 * time.Millisecond
	terminateGrace = 300 * time.Millisecond
	watchInterval  = 200 * time.Millisecond
)

// Options are one run's command line and streams.
type Options struct {
	Machine host.Machine
	launch.GuardFlags
	// Command is the server's, with its references to secrets.
	Command        []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Interactive is set where Stdin is a terminal, and so no client.
	Interactive bool
	// Version is mcpvet's, for a hosted server.
	Version string
}

// label is the server's name, or failing that its package's or program's.
func (o Options) label() string {
	name := cmp.Or(o.Name, hostOf(o.URL))
	if name == "" && len(o.Command) > 0 {
		name = filepath.Base(o.Command[0])
		if pkg := launch.Parse(o.Command[0], o.Command[1:]).Package; pkg != nil {
			name = pkg.Name
		}
	}
	if name == "" {
		return "the server"
	}
	return secret.Mask(name)
}

// Run serves the client until either side goes or the context ends, and gives the server's exit code.
// An error means that the server was not started, and has been told to the person.
func Run(ctx context.Context, o Options) (exit int, err error) {
	parent := os.Getppid()
	w := newWitness(o.Machine, o.label(), o.Stderr)
	defer w.close()
	if o.URL != "" {
		return 0, runBridge(ctx, o, w)
	}
	s, err := start(ctx, o, w)
	if err != nil {
		refuse(ctx, o, w, err)
		return 0, err
	}
	defer s.copy.Release()
	defer s.cell.Release()
	defer settle()()

	// The relay outlives a signal, so that the server's last answers pass.
	life, end := context.WithCancel(context.WithoutCancel(ctx))
	defer end()
	r := startRelay(life, wire.NewLines(o.Stdin, o.Stdout), wire.NewLines(s.Output(), s.Stdin), s.gate, w)
	ctx, leave := context.WithCancel(ctx)
	defer leave()
	hungUp := make(chan struct{})
	go watchClient(ctx, parent, o.Stdin, leave, hungUp)

	stopped := s.serve(ctx, r, hungUp)
	exit = s.ExitCode()
	context.AfterFunc(ctx, func() { time.AfterFunc(watchInterval, end) })
	r.finish(life)
	s.logExit(w, exit, stopped)
	return exit, nil
}

// serve ends the server, and all that it started, when either side has gone. It reports whether that was the client.
func (s *server) serve(ctx context.Context, r *relay, hungUp <-chan struct{}) (stopped bool) {
	select {
	case <-s.Exited:
	case <-r.serverDone:
	case <-r.clientDone:
		stopped = true
	case <-hungUp:
		stopped = true
	case <-r.deaf:
		stopped = true
	case <-ctx.Done():
		stopped = true
	}
	finishing, cancel := context.WithTimeout(ctx, finishGrace)
	defer cancel()
	select {
	case <-r.clientDone:
	case <-r.serverDone:
	case <-r.deaf:
	case <-s.Exited:
	case <-finishing.Done():
	}
	s.Stdin.Close()
	select {
	case <-s.Exited:
	case <-finishing.Done():
	}
	// After a signal, what is left of the time to finish goes to SIGTERM.
	deadline, _ := finishing.Deadline()
	s.End(0, max(time.Until(deadline), terminateGrace))
	return stopped
}

// watchClient sees what the end of our input does not show: a client that has died while another process holds its
// pipe, and one that has closed it while the server is not reading.
func watchClient(ctx context.Context, parent int, stdin io.Reader, died func(), hungUp chan<- struct{}) {
	file, isFile := stdin.(*os.File)
	tick := time.NewTicker(watchInterval)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
		}
		if process.IsOrphanOf(parent) {
			died()
		}
		if isFile && process.HungUp(file) {
			close(hungUp)
			isFile = false
		}
	}
}

func (s *server) logExit(w *witness, exit int, stopped bool) {
	record := runlog.Record{Event: runlog.Exit, Code: &exit, Stopped: stopped}
	if exit != 0 {
		record.Detail = s.stderr.lastWords()
	}
	if exit != 0 && !stopped {
		if damage := s.copy.Check(); damage != nil {
			w.tell(runlog.Record{Event: runlog.Failure, Detail: w.masker.Mask(installed.Advise(damage, w.server).Error())})
		}
	}
	w.log(record)
}
