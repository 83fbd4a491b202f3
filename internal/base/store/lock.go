package store

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// Lock waits until no other holder has path, or ctx ends. It locks path + ".lock", since a write replaces path itself.
// That empty file stays, and the system releases the lock of a process that dies.
func Lock(ctx context.Context, path string) (unlock func(), err error) {
	if err := MakeFolders(filepath.Dir(path), 0o700); err != nil {
		return nil, fmt.Errorf("cannot lock %s: %w", path, plain(err))
	}
	if fresh, err := os.OpenFile(path+".lock", os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		fresh.Close()
		HandOver(fresh.Name())
	}
	lock := flock.New(path + ".lock")
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		if ctx.Err() != nil {
			return nil, fmt.Errorf("gave up waiting for another mcpvet to finish with %s: %w", path, err)
		}
		return nil, fmt.Errorf("cannot lock %s: %w", path, plain(err))
	}
	return func() { _ = lock.Unlock() }, nil
}
