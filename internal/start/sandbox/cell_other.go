//go:build !linux

package sandbox

import (
	"errors"
	"os"

	"github.com/mcpvet/mcpvet/internal/start/process"
)

// Enter reports false, as only Linux has cells.
func Enter([]string) (exit int, asked bool) { return 0, false }

func (*Cell) command(string, []string, order) process.Command { return process.Command{} }

func filterOnly() ([]*os.File, func(), error) { return nil, nil, errors.ErrUnsupported }

func identify(string) (identity, error) { return identity{}, errors.ErrUnsupported }
