// Package process starts a program so that it can be ended together with everything it starts.
package process

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"
)

// How long a program gets to leave after its input closes, and again after it is asked to.
const (
	closeGrace     = 250 * time.Millisecond
	terminateGrace = 750 * time.Millisecond
)

// Command is a program to start. Nothing is inherited: Path is not searched for, and Env is the whole environment.
type Command struct {
	Path string
	Args []string
	Env  []string
	Dir  string
}

// Process is a running program. Stop must be called.
type Process struct {
	Stdin  io.WriteCloser
	Stdout io.ReadCloser
	// Stderr is drained all the time, so that a talkative program never blocks.
	Stderr *Tail
	// Exited is closed when the program itself has ended.
	Exited <-chan struct{}

	cmd     *exec.Cmd
	tree    *tree
	stderr  *os.File
	drained <-chan struct{}
	stop    sync.Once
}

// Start runs the program with pipes for its three streams and no terminal.
func Start(c Command) (*Process, error) {
	// With pipes of our own, Wait does not depend on a grandchild closing them.
	var readers, writers [3]*os.File
	for i := range readers {
		var err error
		if readers[i], writers[i], err = os.Pipe(); err != nil {
			closeAll(append(readers[:i:i], writers[:i]...)...)
			return nil, err
		}
	}
	cmd := &exec.Cmd{
		Path: c.Path, Args: append([]string{c.Path}, c.Args...), Env: append([]string{}, c.Env...), Dir: c.Dir,
		Stdin: readers[0], Stdout: writers[1], Stderr: writers[2],
	}
	tree, err := startTree(cmd)
	closeAll(readers[0], writers[1], writers[2])
	if err != nil {
		closeAll(writers[0], readers[1], readers[2])
		return nil, err
	}
	p := &Process{Stdin: writers[0], Stdout: readers[1], Stderr: &Tail{}, cmd: cmd, tree: tree, stderr: readers[2]}
	p.drained = background(func() { _, _ = io.Copy(p.Stderr, p.stderr) })
	p.Exited = background(func() { _ = cmd.Wait() }) // the outcome is in ProcessState
	return p, nil
}

// background starts work, and gives a channel that is closed at its end.
func background(work func()) <-chan struct{} {
	done := make(chan struct{})
	go func() {
		defer close(done)
		work()
	}()
	return done
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		file.Close()
	}
}

// Stop closes the program's input, asks it to end, and kills whatever of it is left.
func (p *Process) Stop() {
	p.stop.Do(func() {
		p.tree.note()
		p.Stdin.Close()
		if !closedWithin(p.Exited, closeGrace) {
			p.tree.terminate()
			closedWithin(p.Exited, terminateGrace)
		}
		p.tree.kill()
		closedWithin(p.Exited, terminateGrace)
		p.tree.release()
		closedWithin(p.drained, closeGrace)
		p.Stdout.Close()
		p.stderr.Close()
	})
}

// Outcome waits a moment for the program to end, and is nil if it still runs.
func (p *Process) Outcome() *os.ProcessState {
	if !closedWithin(p.Exited, closeGrace) {
		return nil
	}
	closedWithin(p.drained, closeGrace)
	return p.cmd.ProcessState
}

func closedWithin(done <-chan struct{}, limit time.Duration) bool {
	select {
	case <-done:
		return true
	case <-time.After(limit):
		return false
	}
}

// Run runs a program to its end, or the context's, and returns the last part of what it wrote.
func Run(ctx context.Context, c Command) (stdout, stderr string, err error) {
	p, err := Start(c)
	if err != nil {
		return "", "", err
	}
	p.Stdin.Close()
	output := &Tail{}
	copied := background(func() { _, _ = io.Copy(output, p.Stdout) })
	select {
	case <-ctx.Done():
		err = ctx.Err()
	case <-p.Exited:
		closedWithin(copied, closeGrace)
		if !p.cmd.ProcessState.Success() {
			err = errors.New(p.cmd.ProcessState.String())
		}
	}
	p.Stop()
	return output.String(), p.Stderr.String(), err
}
