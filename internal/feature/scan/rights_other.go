//go:build !unix

package scan

import "io/fs"

func ownerOf(fs.FileInfo) account { return account{} }

// assume has nothing to do, since Users refuses such a system.
func (account) assume() (restore func() error, err error) { return func() error { return nil }, nil }
