package installed

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/store"
)

const (
	sumsFile = "sums.json"
	sumsKind = "installed-files"
	// maxFiles keeps the list of them within the size of any file that mcpvet reads.
	maxFiles = 200_000
)

// sums maps the files below a folder to their hashes.
type sums map[string]string

type sumsRecord struct {
	Schema string `json:"schema"`
	Files  sums   `json:"files"`
}

// sumsOf leaves out what interpreters cache beside the code.
func sumsOf(dir string) (sums, error) {
	found := sums{}
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		name := filepath.ToSlash(strings.TrimPrefix(path, dir+string(filepath.Separator)))
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == "__pycache__" || strings.HasSuffix(name, "node_modules/.cache")):
			return fs.SkipDir
		case len(found) == maxFiles:
			return fmt.Errorf("it has more than %d files", maxFiles)
		case entry.Type().IsRegular():
			found[name], err = sumOf(path)
		case entry.Type()&fs.ModeSymlink != 0:
			found[name], err = os.Readlink(path)
		}
		return err
	})
	return found, err
}

func sumOf(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return hex.EncodeToString(hash.Sum(nil)[:16]), err
}

// unlike lists the files that the other lacks, or has with other content.
func (s sums) unlike(other sums) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s)), func(name string) bool { return s[name] == other[name] })
}

func (f *folder) saveSums(files sums) error {
	return store.Save(filepath.Join(f.path, sumsFile), sumsRecord{store.Schema(sumsKind, version), files}, 0o600)
}

// compare gives the files as they were installed and as they are.
func (f *folder) compare() (then, now sums, err error) {
	var saved sumsRecord
	_, err = store.Load(filepath.Join(f.path, sumsFile), sumsKind, version, &saved)
	if err != nil || len(saved.Files) == 0 {
		return nil, nil, errNoSums
	}
	now, err = sumsOf(f.file())
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return saved.Files, now, err
}

var errNoSums = errors.New("the list of its files cannot be read")

// check lets a server add files, as some keep their data beside their code.
func (f *folder) check() error {
	then, now, err := f.compare()
	if err != nil {
		return fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	if changed := then.unlike(now); len(changed) > 0 {
		return fmt.Errorf("%w: %s is gone or changed", ErrDamaged, secret.Printable(changed[0]))
	}
	return nil
}

// lockOf gives the lock file of a copy that is to be repaired, so that its dependencies stay the same, or else "".
func lockOf(copies []*folder) string {
	for _, f := range copies {
		then, now, _ := f.compare()
		if f.err == nil && f.hasFiles() && then[f.Lock] != "" && then[f.Lock] == now[f.Lock] {
			text, _ := document.ReadText(f.file(f.Lock))
			return text
		}
	}
	return ""
}
