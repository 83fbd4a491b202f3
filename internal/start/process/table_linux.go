package process

import (
	"bytes"
	"os"
	"strconv"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// A daemon that forks twice belongs to no tree any more. While any tree lives, the kernel hands such
// orphans to this process instead of init, and they are ended with the last tree.
var adoption struct {
	sync.Mutex
	trees int
	// earlier holds the children that this process had before, which are not ours to end.
	earlier map[identity]bool
}

func adoptOrphans(attributes *syscall.SysProcAttr) {
	attributes.Pdeathsig = syscall.SIGKILL
	adoption.Lock()
	defer adoption.Unlock()
	adoption.trees++
	if adoption.trees > 1 {
		return
	}
	adoption.earlier = map[identity]bool{}
	for _, p := range processTable() {
		adoption.earlier[p.identity] = true
	}
	_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) // without it, groups and parents still find most
}

func endOrphans() {
	adoption.Lock()
	defer adoption.Unlock()
	adoption.trees--
	if adoption.trees > 0 {
		return
	}
	self := os.Getpid()
	session, _ := unix.Getsid(0)
	// Ending an orphan hands us its children in turn.
	for found, start := true, time.Now(); found && time.Since(start) < 2*time.Second; {
		found = false
		for _, p := range processTable() {
			if p.parent == self && p.session != session && !adoption.earlier[p.identity] {
				found = true
				_ = syscall.Kill(p.pid, syscall.SIGKILL)
				_, _ = syscall.Wait4(p.pid, nil, syscall.WNOHANG, nil)
			}
		}
	}
	_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 0, 0, 0, 0)
}

func processTable() []processEntry {
	entries, _ := os.ReadDir("/proc")
	var table []processEntry
	buffer := make([]byte, 1024)
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		stat := readStat(entry.Name(), buffer)
		// The fields of proc_pid_stat(5), after the name, which may hold anything.
		fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
		if len(fields) < 20 {
			continue
		}
		number := func(i int) int {
			n, _ := strconv.Atoi(string(fields[i]))
			return n
		}
		table = append(table, processEntry{identity{pid, int64(number(19))}, number(1), number(2), number(3), fields[0][0] == 'R'})
	}
	return table
}

// readStat takes three system calls where os.ReadFile takes ten, and each stop of a server reads every process's.
func readStat(pid string, buffer []byte) []byte {
	file, err := unix.Open("/proc/"+pid+"/stat", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	defer unix.Close(file)
	n, _ := unix.Read(file, buffer)
	return buffer[:max(n, 0)]
}

// Busy is how many of this process's descendants want a processor now.
func Busy() int {
	table := processTable()
	parents := make(map[int]int, len(table))
	for _, p := range table {
		parents[p.pid] = p.parent
	}
	self, busy := os.Getpid(), 0
	for _, p := range table {
		// The table is no snapshot, so a chain of parents could loop.
		for ancestor, steps := p.parent, 0; p.runnable && ancestor != 0 && steps < len(table); ancestor, steps = parents[ancestor], steps+1 {
			if ancestor == self {
				busy++
				break
			}
		}
	}
	return busy
}
