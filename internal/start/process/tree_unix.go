//go:build unix

package process

import (
	"os"
	"os/exec"
	"syscall"
)

// A tree is a session of its own, plus the descendants that left it.
type tree struct {
	leader  int
	members map[identity]bool
	// mark, unless it is 0, is borne by every descendant.
	mark uint64
	// dismiss, where there is a watchdog, ends that.
	dismiss func()
}

// An identity tells a process from a later one with the same number.
type identity struct {
	pid     int
	started int64
}

type processEntry struct {
	identity
	parent, group, session int
	runnable               bool
}

// Shell has the system's shell run a line.
func Shell(line string) Command { return Command{Path: shell, Args: []string{"-c", line}} }

func startTree(cmd *exec.Cmd, watchdog string) (*tree, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if _, err := os.Stat(shell); watchdog != "" && err == nil {
		return startWatched(cmd, watchdog)
	}
	adoptOrphans(cmd.SysProcAttr)
	if err := cmd.Start(); err != nil {
		endOrphans()
		return nil, err
	}
	return &tree{leader: cmd.Process.Pid, members: map[identity]bool{}}, nil
}

// note records the descendants while their parents live to show whose they are, and returns those that exist now.
func (t *tree) note() []int {
	table := processTable()
	inTree := map[int]bool{}
	var pids []int
	for _, p := range table {
		if t.mark != 0 && markOf(p.pid) == t.mark {
			t.members[p.identity] = true
		}
	}
	for grew := true; grew; {
		grew = false
		for _, p := range table {
			related := t.members[p.identity] || inTree[p.parent] || t.leader != 0 && (p.group == t.leader || p.session == t.leader)
			if related && !inTree[p.pid] {
				inTree[p.pid], t.members[p.identity], grew = true, true, true
				pids = append(pids, p.pid)
			}
		}
	}
	return pids
}

func (t *tree) terminate() {
	t.note()
	t.signalGroup(syscall.SIGTERM)
}

// terminateInside spares the leader.
func (t *tree) terminateInside() {
	for _, pid := range t.note() {
		if pid != t.leader {
			_ = syscall.Kill(pid, syscall.SIGTERM) // it may be gone already
		}
	}
}

func (t *tree) signalGroup(signal syscall.Signal) {
	if t.leader != 0 {
		_ = syscall.Kill(-t.leader, signal) // it may be gone already
	}
}

func (t *tree) kill() {
	// A member may have started another since the table was read.
	for known, rounds := -1, 0; known < len(t.members) && rounds < 20; rounds++ {
		known = len(t.members)
		for _, pid := range t.note() {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
		t.signalGroup(syscall.SIGKILL)
	}
}

func (t *tree) release() {
	if t.dismiss == nil {
		endOrphans()
		return
	}
	t.dismiss()
}
