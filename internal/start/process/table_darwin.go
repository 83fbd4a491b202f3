package process

import "golang.org/x/sys/unix"

func processTable() []processEntry {
	all, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	table := make([]processEntry, len(all))
	for i, p := range all {
		table[i] = processEntry{
			identity: identity{pid: int(p.Proc.P_pid), started: p.Proc.P_starttime.Nano()},
			parent:   int(p.Eproc.Ppid), group: int(p.Eproc.Pgid),
		}
	}
	return table
}
