//go:build !windows

package tty

import "os"

func enableEscapes(*os.File) bool { return true }
