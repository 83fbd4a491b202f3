//go:build unix

package process

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	shell        = "/bin/sh"
	watchdogWord = "--end-tree"
	// watchdogScript waits for the end of its input, which only this process holds. A shell does that in a tenth of
	// the memory of a second mcpvet. If mcpvet has been removed meanwhile, the process group is still ended.
	watchdogScript = `read leader; read end; "$PROGRAM" ` + watchdogWord + ` "$MARK" "${leader:-0}" || kill -s KILL -- "-$leader"`
	// Marks lie from lowestMark to twice that, where no real limit does.
	lowestMark = 1 << 61
)

// startWatched starts the watchdog first, and in a session of its own, where a signal to our group does not reach it.
func startWatched(cmd *exec.Cmd, program string) (*tree, error) {
	t := &tree{members: map[identity]bool{}, mark: lowestMark + rand.Uint64N(lowestMark)}
	watchdog := &exec.Cmd{
		Path: shell, Args: []string{"sh", "-c", watchdogScript}, Dir: "/", SysProcAttr: &syscall.SysProcAttr{Setsid: true},
		Env: []string{"PROGRAM=" + program, fmt.Sprint("MARK=", t.mark)},
	}
	leash, err := watchdog.StdinPipe()
	if err == nil {
		err = watchdog.Start()
	}
	if err != nil {
		return nil, err
	}
	t.dismiss = func() {
		_ = watchdog.Process.Kill()
		_ = watchdog.Wait()
	}
	err = whileMarked(t.mark, cmd.Start)
	if err != nil {
		t.dismiss()
		return nil, err
	}
	t.leader = cmd.Process.Pid
	fmt.Fprintln(leash, t.leader)
	return t, nil
}

// AsWatchdog ends a tree whose owner was killed, if that is what the command line asks for, and reports whether it was.
func AsWatchdog(args []string) bool {
	if len(args) != 3 || args[0] != watchdogWord {
		return false
	}
	mark, _ := strconv.ParseUint(args[1], 10, 64)
	leader, err := strconv.Atoi(args[2])
	if err != nil || leader < 0 || leader == 1 || mark/lowestMark != 1 {
		return false
	}
	t := &tree{leader: leader, members: map[identity]bool{}, mark: mark}
	t.note()
	// Its input closed when the owner died.
	t.awaitLeader(closeGrace)
	t.terminate()
	t.awaitLeader(closeGrace)
	t.kill()
	return true
}

func (t *tree) awaitLeader(limit time.Duration) {
	for start := time.Now(); time.Since(start) < limit && t.leader != 0 && syscall.Kill(t.leader, 0) == nil; {
		time.Sleep(10 * time.Millisecond)
	}
}

// IsOrphanOf reports whether the process that was our parent has ended.
func IsOrphanOf(parent int) bool { return os.Getppid() != parent }

// HungUp reports whether the writer of a pipe or socket has closed it, even while some of its data is unread.
func HungUp(file *os.File) bool {
	watched := []unix.PollFd{{Fd: int32(file.Fd()), Events: hangUps}}
	_, err := unix.Poll(watched, 0)
	return err == nil && watched[0].Revents&hangUps != 0
}
