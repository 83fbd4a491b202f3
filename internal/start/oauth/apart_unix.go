//go:build unix

package oauth

import "syscall"

// detached keeps a process from the signals that its parent's group gets.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
