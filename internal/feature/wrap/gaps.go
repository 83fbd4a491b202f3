package wrap

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/store"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

const (
	gapsKind    = "gaps"
	gapsVersion = 1
)

type gapsFile struct {
	Schema string       `json:"schema"`
	Gaps   []report.Gap `json:"gaps"`
}

func gapsPath(m host.Machine) string { return filepath.Join(m.StateDir(), "gaps.json") }

// Gaps gives the user's list, sorted by name.
func Gaps(m host.Machine) ([]report.Gap, error) {
	var f gapsFile
	_, err := store.Load(gapsPath(m), gapsKind, gapsVersion, &f)
	return f.Gaps, err
}

// Record adds a gap, or adds what is new to the one with its name.
func Record(ctx context.Context, m host.Machine, gap report.Gap) error {
	unlock, err := store.Lock(ctx, gapsPath(m))
	if err != nil {
		return err
	}
	defer unlock()
	gaps, err := Gaps(m)
	if err != nil {
		return err
	}
	at, found := slices.BinarySearchFunc(gaps, gap.Name, func(g report.Gap, name string) int { return strings.Compare(g.Name, name) })
	if !found {
		gaps = slices.Insert(gaps, at, report.Gap{CLIOrAPI: gap.Name})
	}
	old := gaps[at]
	gaps[at] = report.Gap{
		Name: gap.Name, CLIOrAPI: cmp.Or(gap.CLIOrAPI, old.CLIOrAPI),
		Generated: gap.Generated || old.Generated, Notes: cmp.Or(secret.Mask(gap.Notes), old.Notes),
	}
	return store.Save(gapsPath(m), gapsFile{store.Schema(gapsKind, gapsVersion), gaps}, 0o600)
}
