package advisories

import (
	"archive/zip"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/model/advisory"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// The limits of one import.
const (
	mostRecords  = 2_000_000
	largestBatch = 512 << 20
)

// Import stores the OSV records in files, folders and zip files: all of them, or after any fault none.
// progress hears how many have been read.
func Import(ctx context.Context, m host.Machine, header report.Header, paths []string, progress func(read int)) (*report.Advisories, error) {
	u, err := newUpdate(m, header)
	if err != nil {
		return nil, err
	}
	// Nearly all that is live is the batch, which the default would let the heap outgrow twofold.
	defer debug.SetGCPercent(debug.SetGCPercent(30))
	in := importer{update: u, progress: progress}
	for _, given := range paths {
		before, path := in.read, m.Abs(given)
		err := in.source(ctx, path)
		if err == nil && in.read == before {
			err = in.about(path, errors.New("it holds no OSV record"))
		}
		if err != nil {
			return nil, cmp.Or(ctx.Err(), host.Mistakef("%s\nnothing was stored", secret.Printable(err.Error())))
		}
		u.Sources = append(u.Sources, secret.Mask(path))
	}
	in.unclear.note(u, "record", "cannot be read for sure, and may cover too many versions or too few")
	in.foreign.note(u, "record", "with a package that is left out, as only npm, PyPI and OCI are read")
	in.passed.note(u, "file", "not ending in .json, .jsonl or .zip, and so not read")
	u.batch.IsUpdate = true
	return u.save(ctx)
}

type importer struct {
	*update
	progress                 func(read int)
	read                     int
	unclear, foreign, passed tally
}

// A tally counts what is too many to list.
type tally struct {
	count int
	first string
}

func (t *tally) add(example string) { t.count, t.first = t.count+1, cmp.Or(t.first, example) }

func (t tally) note(u *update, noun, what string) {
	if t.count > 0 {
		u.Notes = append(u.Notes, secret.Mask(fmt.Sprintf("%s %s, such as %s", tty.Count(t.count, noun), what, t.first)))
	}
}

func (in *importer) about(path string, err error) error {
	if failed, isSystem := errors.AsType[*fs.PathError](err); isSystem {
		err = failed.Err
	}
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", in.machine.Display(path), err)
}

func (in *importer) source(ctx context.Context, path string) error {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return in.about(path, in.file(ctx, path, false))
	}
	// With the separator, a link to a folder is followed.
	root := path + string(filepath.Separator)
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch isHidden := path != root && entry != nil && strings.HasPrefix(entry.Name(), "."); {
		case err != nil:
			return in.about(path, err)
		case isHidden && entry.IsDir():
			return fs.SkipDir
		case isHidden, entry.IsDir():
			return nil
		case !hasEnding(path, ".json", ".jsonl", ".zip"):
			in.passed.add(in.machine.Display(path))
			return nil
		}
		return in.about(path, in.file(ctx, path, true))
	})
}

func hasEnding(name string, endings ...string) bool {
	return slices.Contains(endings, strings.ToLower(filepath.Ext(name)))
}

func (in *importer) file(ctx context.Context, path string, isInFolder bool) error {
	file, size, err := document.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	magic := make([]byte, 2)
	_, _ = file.ReadAt(magic, 0) // what is shorter is no zip file
	if string(magic) == "PK" || hasEnding(path, ".zip") {
		return in.archive(ctx, file, size)
	}
	open := func() (io.ReadCloser, error) { return io.NopCloser(io.NewSectionReader(file, 0, size)), nil }
	return eachRecord(open, func(r advisory.Record) error { return in.add(ctx, r, isInFolder) })
}

func (in *importer) archive(ctx context.Context, file io.ReaderAt, size int64) error {
	archive, err := zip.NewReader(file, size)
	if err != nil {
		return errors.New("it is no zip file, or it is cut short")
	}
	for i, member := range archive.File {
		// The list of members is as large as the batch will be.
		archive.File[i] = nil
		// macOS adds a hidden twin of each file.
		if strings.HasSuffix(member.Name, "/") || strings.HasPrefix(filepath.Base(member.Name), ".") {
			continue
		}
		if !hasEnding(member.Name, ".json", ".jsonl") {
			in.passed.add(member.Name)
			continue
		}
		err := eachRecord(member.Open, func(r advisory.Record) error { return in.add(ctx, r, true) })
		if err != nil {
			return fmt.Errorf("%.200s: %w", member.Name, err)
		}
	}
	return nil
}

// add refuses a record that is unclear, unless it is a public one among many: nobody can correct OSV's export.
func (in *importer) add(ctx context.Context, r advisory.Record, isAmongMany bool) error {
	if err := cmp.Or(ctx.Err(), r.Check()); err != nil {
		return err
	}
	in.read++
	if in.read > mostRecords || in.batch.Size() > largestBatch {
		return fmt.Errorf("one import takes at most %s records, and %d MiB of what is kept of them", tty.Thousands(mostRecords), largestBatch>>20)
	}
	if in.read%5000 == 0 {
		in.progress(in.read)
	}
	// A public record's ecosystem is no slip of the pen.
	if other := r.OtherEcosystem(); other != "" && !advisory.IsExported(r.ID) {
		in.foreign.add(fmt.Sprintf("%.40q in %s", other, r.ID))
	}
	unclear := in.batch.Add(r)
	switch {
	case unclear == nil:
	case isAmongMany && advisory.IsExported(r.ID):
		in.unclear.add(r.ID + ": " + unclear.Error())
	default:
		return fmt.Errorf("%s: %w", r.ID, unclear)
	}
	return nil
}
