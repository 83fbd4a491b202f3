//go:build unix

package process

import (
	"os/exec"
	"syscall"
)

// A tree is a session of its own, plus the descendants that left it.
type tree struct {
	leader  int
	members map[identity]bool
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

func startTree(cmd *exec.Cmd) (*tree, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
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
	for grew := true; grew; {
		grew = false
		for _, p := range table {
			related := t.members[p.identity] || inTree[p.parent] || p.group == t.leader || p.session == t.leader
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
	_ = syscall.Kill(-t.leader, syscall.SIGTERM) // it may be gone already
}

func (t *tree) kill() {
	for _, pid := range append(t.note(), -t.leader) {
		_ = syscall.Kill(pid, syscall.SIGKILL)
	}
}

func (t *tree) release() { endOrphans() }
