package managed

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/mcpvet/mcpvet/internal/base/store"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// Write puts the files below dir, readable by all whatever the umask: a list that a user cannot read binds no one.
func Write(dir string, files []report.ManagedFile) error {
	for _, file := range files {
		if err := write(dir, filepath.Join(dir, filepath.FromSlash(file.Path)), file.Content); err != nil {
			return fmt.Errorf("cannot write the lists: %w", err)
		}
	}
	return nil
}

func write(dir, path string, content []byte) error {
	if err := store.MakeFolders(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	for folder := filepath.Dir(path); folder != dir; folder = filepath.Dir(folder) {
		if err := os.Chmod(folder, 0o755); err != nil {
			return err
		}
	}
	if err := store.WriteFile(path, content, 0o644); err != nil {
		return err
	}
	return os.Chmod(path, 0o644)
}
