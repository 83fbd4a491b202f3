// Package process starts a program so that it can be ended together with everything it starts.
package process

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"syscall"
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
	// Stderr, if set, gets that stream in place of Process.Stderr, and is closed at its end.
	Stderr io.WriteCloser
	// Watchdog, if set, is the path of mcpvet, which then ends the program's tree even if this process is killed.
	Watchdog string
	// Escort, if set, is called for each start of a jail. The program inherits its files, and it is dismissed at the end.
	// Being asked to end would make the jail kill what it holds, so only that is asked.
	Escort func() (files []*os.File, dismiss func(), err error)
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
	stdout  *os.File
	stderr  *os.File
	drained <-chan struct{}
	stop    sync.Once
	ended   atomic.Bool
	// dismiss is the escort's, or nil.
	dismiss func()
}

// Start runs the program with pipes for its three streams and no terminal.
func Start(c Command) (*Process, error) {
	if c.Escort == nil {
		return start(c, nil)
	}
	files, dismiss, err := c.Escort()
	defer closeAll(files...)
	if err != nil {
		return nil, err
	}
	p, err := start(c, files)
	if err != nil {
		dismiss()
		return nil, err
	}
	p.dismiss = dismiss
	return p, nil
}

func start(c Command, inherited []*os.File) (*Process, error) {
	// With pipes of our own, Wait does not depend on a grandchild closing them.
	var readers, writers [3]*os.File
	for i := range readers {
		var err error
		readers[i], writers[i], err = os.Pipe()
		if err != nil {
			closeAll(append(readers[:i:i], writers[:i]...)...)
			return nil, err
		}
	}
	cmd := &exec.Cmd{
		Path: c.Path, Args: append([]string{c.Path}, c.Args...), Env: append([]string{}, c.Env...), Dir: c.Dir,
		Stdin: readers[0], Stdout: writers[1], Stderr: writers[2], ExtraFiles: inherited,
	}
	tree, err := startTree(cmd, c.Watchdog)
	closeAll(readers[0], writers[1], writers[2])
	if err != nil {
		closeAll(writers[0], readers[1], readers[2])
		return nil, err
	}
	p := &Process{Stdin: writers[0], Stdout: readers[1], Stderr: &Tail{}, cmd: cmd, tree: tree, stdout: readers[1], stderr: readers[2]}
	p.drained = background(func() { p.drain(c.Stderr) })
	p.Exited = background(func() { _ = cmd.Wait() }) // the outcome is in ProcessState
	return p, nil
}

func (p *Process) drain(into io.WriteCloser) {
	if into == nil {
		_, _ = io.Copy(p.Stderr, p.stderr)
		return
	}
	_, _ = io.Copy(into, p.stderr)
	into.Close()
}

// Output is Stdout, but that it ends soon after End, even if a process that could not be killed holds it open.
func (p *Process) Output() io.Reader { return output{p} }

type output struct{ *Process }

func (o output) Read(into []byte) (int, error) {
	if o.ended.Load() {
		o.hurry()
	}
	return o.stdout.Read(into)
}

func (p *Process) hurry() { _ = p.stdout.SetReadDeadline(time.Now().Add(closeGrace)) } // a job on Windows leaves nobody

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
	p.End(closeGrace, terminateGrace)
	p.Stdout.Close()
	p.stderr.Close()
}

// End is Stop with the time that the program gets after its input closes, and after it is asked to end.
// What it has written can still be read.
func (p *Process) End(afterClosing, afterAsking time.Duration) {
	p.stop.Do(func() {
		p.tree.note()
		p.Stdin.Close()
		if !closedWithin(p.Exited, afterClosing) {
			p.terminate()
			closedWithin(p.Exited, afterAsking)
		}
		p.tree.kill()
		closedWithin(p.Exited, terminateGrace)
		p.tree.release()
		if p.dismiss != nil {
			p.dismiss()
		}
		p.ended.Store(true)
		p.hurry()
		closedWithin(p.drained, closeGrace)
	})
}

func (p *Process) terminate() {
	if p.dismiss != nil {
		p.tree.terminateInside()
	} else {
		p.tree.terminate()
	}
}

// ExitCode is the program's as a shell gives it: 128 and the number of a signal that ended it.
func (p *Process) ExitCode() int {
	const bySignal = 128
	state := p.Outcome()
	if state == nil {
		return bySignal + int(syscall.SIGKILL)
	}
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return bySignal + int(status.Signal())
	}
	return state.ExitCode()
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
	written := &Tail{}
	copied := background(func() { _, _ = io.Copy(written, p.Stdout) })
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
	return written.String(), p.Stderr.String(), err
}
