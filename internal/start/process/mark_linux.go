package process

import "golang.org/x/sys/unix"

const hangUps = unix.POLLHUP | unix.POLLRDHUP

// whileMarked gives what start starts a mark that outlasts forks, new sessions and a cleared environment, and that
// can be read once we are dead. It is the limit on file locks, which Linux passes on and has long ceased to apply.
func whileMarked(mark uint64, start func() error) error {
	var usual unix.Rlimit
	err := unix.Getrlimit(unix.RLIMIT_LOCKS, &usual)
	if err == nil {
		err = unix.Setrlimit(unix.RLIMIT_LOCKS, &unix.Rlimit{Cur: mark, Max: usual.Max})
	}
	if err != nil {
		return start() // sessions and parents still find most
	}
	err = start()
	_ = unix.Setrlimit(unix.RLIMIT_LOCKS, &usual) // it was ours a moment ago
	return err
}

func markOf(pid int) uint64 {
	var limit unix.Rlimit
	_ = unix.Prlimit(pid, unix.RLIMIT_LOCKS, nil, &limit) // another user's process has no mark
	return limit.Cur
}
