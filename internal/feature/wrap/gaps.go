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
)

const (
	gapsKind    = "gaps"
	gapsVersion = 1
)

// Gap is a CLI or an API that lacks a server of its own.
type Gap struct {
	Name      string `json:"name"`
	CLIOrAPI  string `json:"cli_or_api"`
	Generated bool   `json:"wrapper_generated"`
	Notes     string `json:"notes"`
}

type gapsFile struct {
	Schema string `json:"schema"`
	Gaps   []Gap  `json:"gaps"`
}

func gapsPath(m host.Machine) string { return filepath.Join(m.StateDir(), "gaps.json") }

// Gaps gives the user's list, sorted by name.
func Gaps(m host.Machine) ([]Gap, error) {
	var f gapsFile
	_, err := store.Load(gapsPath(m), gapsKind, gapsVersion, &f)
	return f.Gaps, err
}

// Record adds a gap, or adds what is new to the one with its name.
func Record(ctx context.Context, m host.Machine, gap Gap) error {
	unlock, err := store.Lock(ctx, gapsPath(m))
	if err != nil {
		return err
	}
	defer unlock()
	gaps, err := Gaps(m)
	if err != nil {
		return err
	}
	at, found := slices.BinarySearchFunc(gaps, gap.Name, func(g Gap, name string) int { return strings.Compare(g.Name, name) })
	if !found {
		gaps = slices.Insert(gaps, at, Gap{CLIOrAPI: gap.Name})
	}
	old := gaps[at]
	gaps[at] = Gap{gap.Name, cmp.Or(gap.CLIOrAPI, old.CLIOrAPI), gap.Generated || old.Generated, cmp.Or(secret.Mask(gap.Notes), old.Notes)}
	return store.Save(gapsPath(m), gapsFile{store.Schema(gapsKind, gapsVersion), gaps}, 0o600)
}
