package installed

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/base/store"
	"github.com/mcpvet/mcpvet/internal/start/download"
)

// afresh makes a new copy, or a record of why there is none, in place of the older ones.
func (in *installation) afresh(ctx context.Context, older []*folder) (Start, error) {
	r := in.recipe
	f := &folder{path: filepath.Join(root(in.server), in.key+"-"+strings.ToLower(rand.Text()[:8]))}
	f.record = record{Made: in.server.Now().UTC(), Ecosystem: r.Packages[0].Ecosystem, Packages: spell(r.Packages), Sources: in.sources}
	bare := *f
	direct, err := in.install(ctx, f, lockOf(older))
	var unsaved error
	switch {
	case err == nil:
		unsaved = f.publish()
	case isVerdict(err) && ctx.Err() == nil:
		os.RemoveAll(f.path)
		unsaved = bare.decline(err)
	default:
		os.RemoveAll(f.path)
		return Start{}, cmp.Or(ctx.Err(), err)
	}
	for _, old := range older {
		unsaved = cmp.Or(unsaved, old.retire())
	}
	if err := cmp.Or(err, unsaved); err != nil {
		return Start{}, err
	}
	hold, _ := f.use()
	return Start{Line: direct, Direct: true, folder: f, recipe: r, hold: hold}, nil
}

// install fills the folder and its record, and gives the line that has been tried.
func (in *installation) install(ctx context.Context, f *folder, like string) (Line, error) {
	if err := store.MakeFolders(f.file(), 0o700); err != nil {
		return Line{}, err
	}
	frozen, err := download.Freeze(ctx, download.Order{Recipe: in.recipe, Machine: in.installer, Dir: f.file(), Vet: in.vet, Like: like})
	if err != nil {
		return Line{}, err
	}
	files, err := sumsOf(f.file())
	if err != nil {
		return Line{}, err
	}
	data := dataInCache(in.installer, in.recipe, files)
	if data != nil && in.Jailed {
		f.OnlyJailed, data = data.Error(), nil
	}
	if err := cmp.Or(neededScript(frozen.Scripts), data); err != nil {
		return Line{}, unfit{err}
	}
	interpreter, err := in.describe(ctx, f, frozen, files)
	if err != nil {
		return Line{}, err
	}
	direct := f.direct(in.server, in.recipe, in.Line, interpreter)
	// bun and pnpm lay out dependencies in ways of their own.
	err = in.Try(ctx, direct, len(frozen.Scripts) > 0 || in.recipe.Installer == "npm" && !isNPM(in.recipe))
	if err == nil {
		err = seal(f, files)
	}
	if err != nil && !errors.Is(err, ErrUntried) {
		err = unfit{err}
	}
	return direct, err
}

// seal saves the list of files, and holds that the trial has changed none. Each start would look like damage.
func seal(f *folder, files sums) error {
	if err := f.saveSums(files); err != nil {
		return err
	}
	if f.check() != nil {
		return errors.New("it changes its own files")
	}
	return nil
}

// describe notes in the record how the program starts.
func (in *installation) describe(ctx context.Context, f *folder, frozen download.Frozen, files sums) (interpreter string, err error) {
	f.Releases, f.Bin = lists.SortedSet(spell(frozen.Releases)), frozen.Bin
	f.Lock, f.NoDotEnv = frozen.Lock, !f.mayLoadDotEnv(files)
	program, found := in.server.LookPath(f.file(f.Bin, frozen.Program))
	if !found {
		return "", unfit{errors.New("its program was not installed")}
	}
	f.Program = filepath.Base(program)
	f.Script = cmp.Or(frozen.Script, filepath.Join(f.Bin, f.Program))
	f.Size, err = f.programSize()
	if err != nil {
		return "", err
	}
	text, _ := document.ReadFile(f.file(f.Script))
	first, _, _ := bytes.Cut(text, []byte("\n"))
	f.Node = slices.Equal(strings.Fields(strings.TrimPrefix(string(first), "#!")), []string{"/usr/bin/env", "node"})

	interpreter, found = f.interpreter(in.server, in.recipe)
	isNative := slices.ContainsFunc(files.unlike(nil), func(name string) bool { return strings.HasSuffix(name, ".node") })
	switch {
	case f.Ecosystem == launch.NPM && !f.Node && !isNative:
	case !found:
		err = errors.New("its interpreter is not on its PATH")
	case isNative || f.Ecosystem == launch.PyPI:
		f.Runtime = &series{}
		*f.Runtime, err = askSeries(ctx, interpreter, in.Line)
	}
	return interpreter, err
}
