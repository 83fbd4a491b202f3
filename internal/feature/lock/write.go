package lock

import (
	"cmp"
	"context"
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/store"
	"github.com/mcpvet/mcpvet/internal/model/change"
)

// commit fills a plan and writes it, and starts again if another mcpvet got there first.
func commit(ctx context.Context, m host.Machine, dryRun bool, fill func(*change.Plan) error) (plan *change.Plan, err error) {
	err = change.Retry(func() error {
		plan, err = change.New(ctx, m, "lock")
		if err != nil {
			return err
		}
		err = fill(plan)
		if err != nil || dryRun {
			return err
		}
		return plan.Commit(ctx)
	})
	return plan, err
}

// revise plans an edit of the lock at path, unless that would only create an empty one.
func revise(plan *change.Plan, path string, edit func(*File)) error {
	// The plan reads it first, and so notices any write after that.
	planned, err := plan.Bytes(path, document.JSON)
	if err != nil {
		return err
	}
	file, err := Load(path)
	if plan.Changes(path) {
		file = File{}
		err = store.Decode(planned, kind, version, &file)
	}
	if err != nil {
		return err
	}
	edit(&file)
	if file.Schema == "" && len(file.Servers) == 0 {
		return nil
	}
	content, err := file.encode()
	if err != nil {
		return err
	}
	return plan.Put(path, document.JSON, content)
}

func (f File) encode() ([]byte, error) {
	f.Schema, f.Servers = store.Schema(kind, version), append([]Record{}, f.Servers...)
	slices.SortFunc(f.Servers, func(a, b Record) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Project, b.Project), slices.Compare(a.Clients, b.Clients), cmp.Compare(a.Launch, b.Launch))
	})
	return store.EncodeFile(f, "  ")
}
