//go:build unix && !linux

package process

import "golang.org/x/sys/unix"

const hangUps = unix.POLLHUP

// Only Linux has a mark that another process can read.

func whileMarked(_ uint64, start func() error) error { return start() }

func markOf(int) uint64 { return 0 }
