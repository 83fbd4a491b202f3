package policy

import (
	"path/filepath"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/store"
)

const (
	pointerKind    = "own-policy"
	pointerVersion = 1
)

// A pointer says where the user's own policy lies, since a client may not pass on the variable that leads there.
type pointer struct {
	Schema string `json:"schema"`
	File   string `json:"file"`
}

// PointerPath is in the state folder, which every entry behind "mcpvet run" names.
func PointerPath(m host.Machine) string { return filepath.Join(m.StateDir(), "own-policy.json") }

// Pointer gives the content for that file, or nil where the policy is found without a variable.
func Pointer(m host.Machine) ([]byte, error) {
	bare := m
	bare.Environ = nil
	if OwnFile(m) == OwnFile(bare) {
		return nil, nil
	}
	text, err := store.Encode(pointer{store.Schema(pointerKind, pointerVersion), OwnFile(m)}, " ")
	return append(text, '\n'), err
}

// pointedAt gives nil where there is no pointer, or where it leads to OwnFile.
func pointedAt(m host.Machine) (*Policy, error) {
	var p pointer
	_, err := store.Load(PointerPath(m), pointerKind, pointerVersion, &p)
	if err != nil {
		return nil, &Error{File: PointerPath(m), Cause: "it cannot be read; delete it, and run mcpvet guard --all: " + err.Error()}
	}
	if !filepath.IsAbs(p.File) || p.File == OwnFile(m) && m.Home != "" {
		return nil, nil
	}
	return read(m, p.File)
}
