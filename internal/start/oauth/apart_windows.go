package oauth

import (
	"syscall"

	"golang.org/x/sys/windows"
)

// detached keeps a process from its parent's console.
func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.DETACHED_PROCESS}
}
