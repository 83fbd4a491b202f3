// Package sandbox confines a program that nobody has vouched for: an empty home, no variables but those
// it is given, no files but the system's and those it is shown, and no network unless asked.
// Where no jail works, it says so. It never falls back to the host.
package sandbox

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/start/process"
)

const (
	// home is the jailed program's home folder. It is empty, writable and gone afterwards, and lies apart from the user's paths.
	home = cellHome
	// trialTimeout bounds the trial of a jail, and the removal of a container.
	trialTimeout = 10 * time.Second
)

// Job is a program to confine.
type Job struct {
	// Program is a path on this machine, or with Image a program of that image; empty runs the image as it is.
	Program string
	Args    []string
	// Image is needed by a container engine, and refused by bubblewrap.
	Image string
	// Env holds NAME=value pairs. The values never appear on a command line, but for the dynamic loader's and a proxy without a login.
	Env []string
	// Files are shown read-only, under their own paths.
	Files []string
	// Path holds folders to search before the system's.
	Path []string
	// Dir is the working directory, which is empty but for Files. The default is the home folder.
	Dir     string
	Network bool
}

// Jail is a way to confine programs that works on this machine.
type Jail interface {
	// Name is "bubblewrap", "docker" or "podman".
	Name() string
	// Confine gives the command that runs the job. It may keep files in scratch. Call cleanUp once the command has ended.
	Confine(job Job, scratch string) (command process.Command, cleanUp func(), err error)
}

// Find returns the best jail that passes a trial: bubblewrap, or else a container engine.
func Find(ctx context.Context, m host.Machine) (Jail, error) {
	advice := "start Docker or Podman"
	var reasons []string
	if m.OS == host.Linux {
		jail, err := findBubblewrap(ctx, m)
		if err == nil {
			return jail, nil
		}
		if _, installed := m.LookPath("bwrap"); installed {
			reasons, advice = append(reasons, NotEntered(err.Error()).Error()), "mend bubblewrap, or "+advice
		} else {
			reasons, advice = append(reasons, err.Error()), "install bubblewrap, or "+advice
		}
	}
	engine, err := FindEngine(ctx, m, "")
	if err != nil {
		return nil, fmt.Errorf("no jail works here, so nothing was run: %s\n  %s", advice, strings.Join(append(reasons, err.Error()), "\n  "))
	}
	return engine, nil
}

// try runs a trial command, and gives its own words if it fails.
func try(ctx context.Context, name string, command process.Command) error {
	ctx, cancel := context.WithTimeout(ctx, trialTimeout)
	defer cancel()
	_, stderr, err := process.Run(ctx, command)
	if err == nil {
		return nil
	}
	if first, _, _ := strings.Cut(strings.TrimSpace(secret.Mask(stderr)), "\n"); first != "" {
		return fmt.Errorf("%s: %s", name, secret.Printable(first))
	}
	return fmt.Errorf("%s: %w", name, err)
}
