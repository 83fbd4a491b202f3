//go:build !linux

package process

// ShedProgramPages is for Linux only.
func ShedProgramPages() {}
