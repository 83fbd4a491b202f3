package guard

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/feature/lock"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/model/runlog"
	"github.com/mcpvet/mcpvet/internal/start/installed"
	"github.com/mcpvet/mcpvet/internal/start/keychain"
	"github.com/mcpvet/mcpvet/internal/start/process"
	"github.com/mcpvet/mcpvet/internal/start/resolve"
	"github.com/mcpvet/mcpvet/internal/start/sandbox"
)

// Denial is a server that may not start, as opposed to one that cannot.
type Denial struct{ error }

// A server is the program behind the relay.
type server struct {
	*process.Process
	gate   *gate
	stderr *serverStderr
	copy   installed.Start
	cell   *sandbox.Cell
}

// start asks the judge first, so that no secret is read for a server that is refused.
func start(ctx context.Context, o Options, w *witness) (*server, error) {
	entry := inventory.Proposed(w.server, client.Portable{Transport: client.Stdio, Command: o.Command[0], Args: o.Command[1:]})
	layers, err := admit(o.Machine, entry)
	if err != nil {
		return nil, err
	}
	filled, err := keychain.ResolveIn(ctx, o.Machine, o.Jail, o.Command, o.Machine.ChildEnviron(), o.Machine.WorkDir)
	if err != nil {
		return nil, err
	}
	running := lock.Running{Name: w.server, Launch: entry.Identity().Line, Words: filled.Words, Env: filled.Environ, Given: secretsOf(filled), Policy: layers}
	w.masker = running.Given.Masker().WithStored(filled.Values...)
	s := &server{stderr: newServerStderr(w)}
	s.gate, err = newGate(o, running, w)
	if err != nil {
		return nil, err
	}
	s.copy, err = filled.Command(ctx, o.Machine)
	if errors.Is(err, installed.ErrMalware) {
		return nil, Denial{installed.Advise(err, w.server)}
	}
	if err != nil {
		return nil, installed.Advise(err, w.server)
	}
	w.log(runlog.Record{Event: runlog.Start, Detail: running.Launch})
	for _, note := range filled.Notes {
		w.tell(runlog.Record{Event: runlog.Note, Detail: note})
	}
	if s.copy.FallBack != "" && !o.Jail.On && (o.Locked || !s.copy.Missing) {
		w.log(runlog.Record{Event: runlog.Note, Detail: w.masker.Mask(s.copy.Notice(w.server))})
	}
	if o.Jail.On {
		err = s.launchJailed(ctx, o, filled.Environ, w)
	} else {
		err = s.launch(o.Machine)
	}
	if err != nil {
		s.copy.Release()
		return nil, err
	}
	return s, nil
}

func secretsOf(filled keychain.Launch) (given secret.Given) {
	for _, value := range filled.Values {
		given.Secrets = append(given.Secrets, value.Reveal())
	}
	given.AddInherited(filled.Environ...)
	given.AddWords(filled.Words...)
	return given
}

func (s *server) launch(m host.Machine) error {
	line := s.copy.Line
	path, err := findProgram(m, line)
	if err != nil {
		return err
	}
	s.Process, err = process.Start(process.Command{Path: path, Args: line.Words[1:], Env: line.Env, Dir: line.Dir, Stderr: s.stderr, Watchdog: m.Program})
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot run %s: the interpreter that it names is missing", path)
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot run %s: %w", path, failed.Err)
	}
	return err
}

// findProgram says why a program is not where the client would have looked.
func findProgram(m host.Machine, line installed.Line) (string, error) {
	path, found := resolve.Program(m, line.Words[0], line.Env, line.Dir)
	_, err := os.Stat(path)
	switch {
	case found:
		return path, nil
	case filepath.Base(path) == path:
		return "", fmt.Errorf("no such program: %s is not on the PATH that the client passes on; install it, or write its full path", launch.Join([]string{path}))
	case err == nil:
		return "", fmt.Errorf("%s is not an executable file", path)
	}
	return "", fmt.Errorf("no such program: %s", path)
}
