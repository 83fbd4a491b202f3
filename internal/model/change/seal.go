package change

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/store"
)

// Once a secret has been moved, every backup is sealed: only the store could tell which of them hold one.

const sealedEnding = ".age"

var errSealed = errors.New("its backup is sealed")

// backUpSealed stores a sealed copy. The hash is of the sealed bytes, so that no password can be guessed from it.
func (j *journal) backUpSealed(id int, name string, content []byte) (stored, hash string, err error) {
	sealed, err := j.machine.Sealer.Seal(content)
	if err != nil {
		return "", "", err
	}
	stored = name + sealedEnding
	j.opened[j.backupPath(id, stored)] = content
	return stored, digest(sealed), store.WriteFile(j.backupPath(id, stored), sealed, 0o600)
}

func (j *journal) unseal(path string, sealed []byte) ([]byte, error) {
	if content, known := j.opened[path]; known {
		return content, nil
	}
	content, err := j.machine.Unseal(sealed)
	switch {
	case errors.Is(err, host.ErrSealBroken):
		return nil, fmt.Errorf("%w: %s: %w", errBadBackup, j.machine.Display(path), err)
	case err != nil:
		return nil, fmt.Errorf("%w: %w", errSealed, err)
	}
	// An empty file is not an absent one.
	return append([]byte{}, content...), nil
}

// sealBackups seals those that were made before the first move. The clear ones stay until the journal names the others.
func (j *journal) sealBackups() error {
	if !j.machine.Seals() {
		return nil
	}
	changes := slices.Clone(j.Changes)
	for i, change := range changes {
		changes[i].Files = slices.Clone(change.Files)
		for k, f := range change.Files {
			sealed, err := j.sealCopies(change.ID, f)
			if err != nil {
				return err
			}
			changes[i].Files[k] = sealed
		}
	}
	if slices.ContainsFunc(j.Changes, Entry.hasClearCopy) {
		next := *j
		next.Changes = changes
		if err := next.save(); err != nil {
			return err
		}
		*j = next
	}
	return j.removeClearCopies()
}

func (j *journal) sealCopies(id int, f fileRecord) (fileRecord, error) {
	if f.Sealed {
		return f, nil
	}
	var errBefore, errAfter error
	f.TookAway = j.tookAway(id, f)
	f.Before, f.BeforeHash, errBefore = j.sealCopy(id, f.Before, f.BeforeHash)
	f.After, f.AfterHash, errAfter = j.sealCopy(id, f.After, f.AfterHash)
	f.Sealed = true
	return f, errors.Join(errBefore, errAfter)
}

// sealCopy leaves a hash that is absent or wrong as it is, so that sealing vouches for no copy.
func (j *journal) sealCopy(id int, name, hash string) (newName, newHash string, err error) {
	if name == "" {
		return name, hash, nil
	}
	content, err := read(j.backupPath(id, name))
	if content == nil {
		return name, hash, err
	}
	newName, newHash, err = j.backUpSealed(id, name, content)
	if hash != digest(content) {
		newHash = hash
	}
	return newName, newHash, err
}

func (j *journal) removeClearCopies() error {
	for _, change := range j.Changes {
		files, _ := os.ReadDir(j.backupPath(change.ID, "")) // a backup may have been deleted
		for _, file := range files {
			if slices.ContainsFunc(change.Files, func(f fileRecord) bool { return f.Before == file.Name() || f.After == file.Name() }) {
				continue
			}
			if err := os.RemoveAll(j.backupPath(change.ID, file.Name())); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e Entry) hasClearCopy() bool {
	return slices.ContainsFunc(e.Files, func(f fileRecord) bool { return !f.Sealed })
}

func (e Entry) hasSealedCopy() bool {
	return slices.ContainsFunc(e.Files, func(f fileRecord) bool { return f.Sealed })
}

// Former gives what the user's files held before a change, by the names of their backups.
func Former(m host.Machine, id int) (map[string][]byte, error) {
	j, err := loadJournal(m)
	if err != nil {
		return nil, err
	}
	if j.index(id) < 0 {
		return nil, ErrNothingToUndo
	}
	contents := map[string][]byte{}
	for _, f := range j.Changes[j.index(id)].Files {
		before, _, err := j.copies(id, f)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", m.Display(f.Path), err)
		}
		if before != nil {
			contents[strings.TrimSuffix(filepath.Base(f.Before), sealedEnding)] = before
		}
	}
	return contents, nil
}
