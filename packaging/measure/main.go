// Command measure fills a catalog file with what its npm entries show: it installs each with scripts off, one at a
// time, and lists its tools in the jail. It uses npm with the user's settings, and nothing else of their home.
//
//	measure [-node PROGRAM] FILE [NAME…]
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/start/sandbox"
)

func main() {
	node := flag.String("node", "node", "the `PROGRAM` that runs the servers")
	flag.Parse()
	if err := start(*node, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "measure:", err)
		os.Exit(1)
	}
}

func start(node string, args []string) error {
	if len(args) == 0 {
		return errors.New("name the catalog's file")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	scratch, err := os.MkdirTemp("", "mcpvet-measure-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	home, errHome := os.UserHomeDir()
	workDir, errWork := os.Getwd()
	if err := errors.Join(errHome, errWork); err != nil {
		return err
	}
	m := host.Machine{OS: runtime.GOOS, Home: home, WorkDir: workDir, Project: workDir, Environ: os.Environ(), Now: time.Now}
	// The advisories that were stored under MCPVET_HOME count beside the built-in ones.
	return run(ctx, m.WithHome(cmp.Or(m.Getenv("MCPVET_HOME"), scratch)), node, args[0], args[1:], os.Stdout)
}

// run stores each result as it comes. An entry that could not be measured stays as it was, and makes the run fail.
func run(ctx context.Context, m host.Machine, node, file string, names []string, log io.Writer) error {
	c, err := catalog.Open(m, file)
	if err != nil {
		return err
	}
	for _, name := range names {
		if e, err := c.Get(name); err != nil || e.Ecosystem != launch.NPM {
			return fmt.Errorf("%s has no npm entry named %q", file, name)
		}
	}
	b := bench{machine: m, log: log}
	if b.jail, err = sandbox.Find(ctx, m); err != nil {
		return err
	}
	var found bool
	b.node, found = sandbox.Program(ctx, m, node)
	if !found {
		return fmt.Errorf("%s is not a program on this machine", node)
	}
	var failures []error
	for _, e := range c.Entries() {
		if e.Ecosystem != launch.NPM || len(names) > 0 && !slices.Contains(names, e.Name) {
			continue
		}
		measured, err := b.measure(ctx, e)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err == nil {
			err = c.Apply(ctx, catalog.Change{Entries: []catalog.Entry{measured}})
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", e.Name, err))
		}
	}
	return errors.Join(failures...)
}
