package change

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/store"
	"github.com/mcpvet/mcpvet/internal/model/disabled"
)

// WayBack is what is left to do where undo cannot help.
const WayBack = "mcpvet restore NAME brings back a server that was removed or has vanished"

var errBadBackup = errors.New("its backup is damaged or gone")

func (j *journal) backups() string { return filepath.Join(j.machine.StateDir(), "backups") }

func (j *journal) backupPath(id int, name string) string {
	return filepath.Join(j.backups(), strconv.Itoa(id), name)
}

func digest(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

// backUp stores a copy and gives its name and hash, or "" for an absent file.
func (j *journal) backUp(id int, name string, content []byte, sealed bool) (stored, hash string, err error) {
	switch {
	case content == nil:
		return "", "", nil
	case sealed:
		return j.backUpSealed(id, name, content)
	}
	return name, digest(content), store.WriteFile(j.backupPath(id, name), content, 0o600)
}

// copies reads a file as it was before and after a change.
func (j *journal) copies(id int, f fileRecord) (before, after []byte, err error) {
	before, errBefore := j.readCopy(id, f.Before, f.BeforeHash, f.Sealed)
	after, errAfter := j.readCopy(id, f.After, f.AfterHash, f.Sealed)
	if err := cmp.Or(errBefore, errAfter); err != nil {
		return nil, nil, err
	}
	if f.BeforeHash+f.AfterHash == "" && !differOnlyAsEdited(before, after, f) {
		return nil, nil, fmt.Errorf("%w: the copies in %s do not fit the change", errBadBackup, j.machine.Display(j.backupPath(id, "")))
	}
	return before, after, nil
}

func (j *journal) readCopy(id int, name, hash string, sealed bool) ([]byte, error) {
	if name == "" {
		return nil, nil
	}
	path := j.backupPath(id, name)
	content, err := read(path)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%w: %s: %w", errBadBackup, j.machine.Display(path), err)
	case content == nil:
		return nil, fmt.Errorf("%w: %s does not exist", errBadBackup, j.machine.Display(path))
	case hash != "" && hash != digest(content):
		return nil, fmt.Errorf("%w: %s is not as it was written", errBadBackup, j.machine.Display(path))
	case sealed:
		return j.unseal(path, content)
	}
	return content, nil
}

// differOnlyAsEdited is the check for the copies of a journal without hashes.
func differOnlyAsEdited(before, after []byte, f fileRecord) bool {
	roots, err := parseAll(f.Syntax, nil, before, after)
	return err == nil && agreeBeside(f.Routes, roots[0], roots[1])
}

func agreeBeside(routes []document.Route, a, b *document.Node) bool {
	below := map[string][]document.Route{}
	for _, route := range routes {
		if len(route) == 0 {
			return true
		}
		below[route[0]] = append(below[route[0]], route[1:])
	}
	if len(routes) == 0 {
		return document.Equal(a, b)
	}
	inA, inB := a.ByKey(), b.ByKey()
	return !slices.ContainsFunc(slices.Concat(a.Members(), b.Members()), func(f document.Field) bool {
		return !agreeBeside(below[f.Key], inA[f.Key], inB[f.Key])
	})
}

func parseAll(syntax document.Syntax, keep []document.Route, contents ...[]byte) (roots []*document.Node, err error) {
	for _, content := range contents {
		doc, err := document.Parse(content, syntax, keep...)
		if err != nil {
			return nil, err
		}
		roots = append(roots, doc.Root)
	}
	return roots, nil
}

// expiring lists the changes that one more would push out of the history.
func (j *journal) expiring() []Entry { return j.Changes[:max(0, len(j.Changes)+1-Kept)] }

// expiryNotes warn of each backup that is about to go and holds something that its change took away.
func (j *journal) expiryNotes() (notes []string) {
	for _, change := range j.expiring() {
		if slices.ContainsFunc(change.Files, func(f fileRecord) bool { return j.tookAway(change.ID, f) }) {
			notes = append(notes, fmt.Sprintf("only %d changes are kept, so this one deletes the backup of %q: mcpvet undo %d works until then, and %s",
				Kept, change.Title, change.ID, WayBack))
		}
	}
	return notes
}

func (j *journal) tookAway(id int, f fileRecord) bool {
	if f.Sealed {
		return f.TookAway
	}
	before, after, err := j.copies(id, f)
	return err == nil && j.takesAway(f, before, after)
}

func (j *journal) takesAway(f fileRecord, before, after []byte) bool {
	if isOurState(j.machine, f.Path) {
		return false
	}
	roots, err := parseAll(f.Syntax, f.Routes, before, after)
	return err == nil && hasMore(roots[0], roots[1])
}

// hasMore reports whether a has a key or an item for which b has no place.
func hasMore(a, b *document.Node) bool {
	inB := b.ByKey()
	return len(a.Elements()) > len(b.Elements()) || slices.ContainsFunc(a.Members(), func(f document.Field) bool {
		return inB[f.Key] == nil || hasMore(f.Value, inB[f.Key])
	})
}

// prune removes the backups that the journal no longer names, and whatever a killed writer left.
func (j *journal) prune() {
	store.Sweep(journalPath(j.machine))
	folders, _ := os.ReadDir(j.backups())
	for _, folder := range folders {
		if id, err := strconv.Atoi(folder.Name()); err == nil && j.index(id) < 0 && (j.Pending == nil || j.Pending.ID != id) {
			os.RemoveAll(j.backupPath(id, ""))
		}
	}
	if j.Pending == nil && !slices.ContainsFunc(j.Changes, Entry.touchesParked) {
		disabled.PruneSealed(j.machine)
	}
}

// touchesParked goes by the folder's name alone, as the home may have moved since.
func (e Entry) touchesParked() bool {
	return slices.ContainsFunc(e.Files, func(f fileRecord) bool { return filepath.Base(filepath.Dir(f.Path)) == disabled.FolderName })
}
