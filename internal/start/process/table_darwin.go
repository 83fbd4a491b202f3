package process

import "golang.org/x/sys/unix"

func processTable() []processEntry {
	all, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	table := make([]processEntry, 0, len(all))
	for _, p := range all {
		// The kernel is process 0, which to getsid means us, and to kill our whole group.
		if p.Proc.P_pid == 0 {
			continue
		}
		// The table has no usable session, and macOS tells that of any process.
		session, _ := unix.Getsid(int(p.Proc.P_pid))
		table = append(table, processEntry{
			identity: identity{pid: int(p.Proc.P_pid), started: p.Proc.P_starttime.Nano()},
			parent:   int(p.Eproc.Ppid), group: int(p.Eproc.Pgid), session: session,
		})
	}
	return table
}
