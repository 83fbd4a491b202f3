//go:build !linux && !darwin && !windows

package store

import "os"

func keepAttributes(*os.File, string) {}
