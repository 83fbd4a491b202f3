//go:build unix && !linux

package process

import "syscall"

// Only Linux hands orphans to an ancestor.

func adoptOrphans(*syscall.SysProcAttr) {}

func endOrphans() {}
