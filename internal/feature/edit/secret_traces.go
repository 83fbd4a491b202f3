package edit

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/runlog"
	"github.com/mcpvet/mcpvet/internal/model/snapshot"
	"github.com/mcpvet/mcpvet/internal/start/stored"
)

// keepSecrets has the commit store the keys, and take the values out of our own files, before it writes any config.
// So a kill at any point leaves each value in its config or in the store.
func (e *Editor) keepSecrets(k *keeper, values []string) error {
	if len(k.used) == 0 {
		return nil
	}
	m, masker := e.machine, secret.NewMasker(values...)
	e.plan.First(k.save)
	e.sealState(k.name)
	e.plan.First(func(ctx context.Context) error { return stored.Forget(ctx, m, masker.Holds) })
	e.plan.First(func(context.Context) error { return runlog.Scrub(m, masker.Holds) })
	if err := e.sealParked(values); err != nil {
		return err
	}
	e.noteTraces(masker)
	return nil
}

// sealState has the commit seal the backups and the snapshot, with a key in that store.
func (e *Editor) sealState(store string) {
	m := e.machine
	if !m.Seals() {
		e.notef("from now on mcpvet's backups are sealed, so undo and restore need %s", storeInWords(store))
	}
	e.plan.First(func(context.Context) error { return m.Sealer.TurnOn(store) })
	e.plan.First(func(ctx context.Context) error { return snapshot.Seal(ctx, m) })
}

// noteTraces names the files in which a moved value stays: in a comment, say, or in an entry that was not chosen.
func (e *Editor) noteTraces(masker secret.Masker) {
	var paths []string
	for _, file := range e.inventory().Files {
		paths = append(paths, file.File)
	}
	own, _ := os.ReadDir(e.machine.StateDir()) // absent before the first change
	cleaned := append(runlog.Paths(e.machine), snapshot.Path(e.machine))
	for _, file := range own {
		if path := filepath.Join(e.machine.StateDir(), file.Name()); file.Type().IsRegular() && !slices.Contains(cleaned, path) {
			paths = append(paths, path)
		}
	}
	for _, path := range paths {
		content, _ := document.ReadFile(path) // one that cannot be read has been noted
		if e.plan.Changes(path) {
			content, _ = e.plan.Bytes(path, document.SyntaxOf(path))
		}
		text, _ := document.DecodeText(content)
		if masker.Holds(string(text)) {
			e.notef("%s still holds a secret that is now stored", e.machine.Display(path))
		}
	}
}
