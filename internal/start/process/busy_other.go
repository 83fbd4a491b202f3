//go:build !linux

package process

// Busy is how many of this process's descendants want a processor now. Only Linux tells.
func Busy() int { return 0 }
