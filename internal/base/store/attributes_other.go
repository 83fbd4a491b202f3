//go:build !linux && !darwin

package store

import "os"

func keepAttributes(*os.File, string) {}
