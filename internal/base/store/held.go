package store

import (
	"os"
	"time"
)

// Rename is os.Rename, but that it waits for a file that another program holds.
func Rename(from, to string) error { return whileHeld(func() error { return os.Rename(from, to) }) }

// Remove is os.Remove, and waits as Rename does.
func Remove(path string) error { return whileHeld(func() error { return os.Remove(path) }) }

// whileHeld tries for over two seconds, as on Windows a virus scanner, an indexer or another mcpvet may hold a file for a moment.
func whileHeld(try func() error) error {
	for pause := 10 * time.Millisecond; ; pause *= 2 {
		err := try()
		if err == nil || !isHeld(err) || pause > 2*time.Second {
			return err
		}
		time.Sleep(pause)
	}
}
