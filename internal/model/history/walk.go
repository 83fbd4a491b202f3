package history

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
)

// walk reads each file below a folder, written as in a client.Place, whose path from there is wanted. It passes over
// those that were last written before since.
func (c *collector) walk(folder string, wanted func(steps []string) bool, read func(*transcript)) {
	visited := map[string]bool{}
	for _, root := range c.site.Paths(c.client, folder) {
		c.walkFrom(root, nil, visited, wanted, read)
	}
}

func (c *collector) walkFrom(dir string, steps []string, visited map[string]bool, wanted func([]string) bool, read func(*transcript)) {
	const deepest = 6
	// Links may lead to a folder twice, or in a circle.
	resolved, err := filepath.EvalSymlinks(dir)
	if visited[resolved] || len(steps) > deepest || errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return
	}
	visited[cmp.Or(resolved, dir)] = true
	entries, err := os.ReadDir(dir)
	if err != nil {
		c.note(unreadable, dir)
	}
	for _, entry := range entries {
		path, below := filepath.Join(dir, entry.Name()), append(slices.Clip(steps), entry.Name())
		switch {
		case wanted(below):
			c.open(path, below, read)
		case isCompressed(entry.Name()) && wanted(append(slices.Clip(steps), stem(entry.Name()))):
			c.open(path, below, func(*transcript) { c.note(compressed, path) })
		case entry.IsDir() || entry.Type() == fs.ModeSymlink && host.IsFolder(path):
			c.walkFrom(path, below, visited, wanted, read)
		}
	}
}

func isCompressed(name string) bool {
	return slices.Contains([]string{".zst", ".gz", ".xz", ".bz2", ".br", ".lz4", ".zip"}, filepath.Ext(name))
}

func stem(name string) string { return strings.TrimSuffix(name, filepath.Ext(name)) }

func endsIn(suffixes ...string) func([]string) bool {
	return func(steps []string) bool {
		return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(steps[len(steps)-1], suffix) })
	}
}

func (c *collector) open(path string, steps []string, read func(*transcript)) {
	file, _, err := document.Open(path)
	if err != nil {
		c.note(unreadable, path)
		return
	}
	defer file.Close()
	info, err := file.Stat()
	switch {
	case err != nil:
		c.note(unreadable, path)
	case info.Size() == 0 || info.ModTime().Before(c.since):
	case !c.affords(info.Size()):
		c.note(skipped, path)
	default:
		c.spend(info.Size())
		t := &transcript{all: c, path: path, steps: steps, file: file, size: info.Size(), written: info.ModTime(), begun: map[string]*record{}}
		read(t)
		t.finish()
	}
}

func (c *collector) affords(size int64) bool { return max(size, leastFileBytes) <= c.allowance }

func (c *collector) spend(size int64) { c.allowance -= max(size, leastFileBytes) }
