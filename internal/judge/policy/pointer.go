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

// A pointer says where policies lie, since a client may not pass on the variables that lead there.
type pointer struct {
	Schema string `json:"schema"`
	File   string `json:"file"`
	// Machine is the file that MCPVET_POLICY named.
	Machine string `json:"machine_file,omitempty"`
}

// PointerPath is in the state folder, which every entry behind "mcpvet run" names.
func PointerPath(m host.Machine) string { return filepath.Join(m.StateDir(), "own-policy.json") }

// Pointer gives the content for that file, or nil where every policy is found without a variable.
func Pointer(m host.Machine) ([]byte, error) {
	bare := m
	bare.Environ = nil
	if OwnFile(m) == OwnFile(bare) && namedByVariable(m) == "" {
		return nil, nil
	}
	return store.EncodeFile(pointer{store.Schema(pointerKind, pointerVersion), OwnFile(m), namedByVariable(m)}, " ")
}

// readPointer gives the zero value where there is none.
func readPointer(m host.Machine) (p pointer, err error) {
	if _, err := store.Load(PointerPath(m), pointerKind, pointerVersion, &p); err != nil {
		return p, &Error{File: PointerPath(m), Cause: "it cannot be read; delete it, and run mcpvet guard --all: " + err.Error()}
	}
	return p, nil
}
