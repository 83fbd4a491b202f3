//go:build darwin || windows

package keychain

import (
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/model/grants"
)

// liveBuses gives the one way to a keychain that needs no bus.
func liveBuses(host.Machine, *grants.Index) []string { return []string{""} }

func connect(string) error { return nil }
