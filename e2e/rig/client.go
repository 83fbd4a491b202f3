//go:build linux

// Package rig learns what real AI clients do with a config: it builds a home from slips, runs the client through one
// turn against a fake model, and notes which tools the model was offered. docs/client-experiments.md has the how-to.
package rig

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/e2e/harness"
)

type object = map[string]any

// Client says how one client spells its config and how it is driven. Each has a file of its own, which registers it.
type Client struct {
	// ID is mcpvet's name for the client.
	ID string
	// Set is its folder in e2e/testdata/npm. Package and Program are below that set's node_modules; PLATFORM is as in "linux-x64".
	Set, Package, Program string

	// File and ProjectFile hold the entries, under the key Top.
	File, ProjectFile, Top string
	Format                 Format
	// Settings is JSON that File always has.
	Settings string
	// Trust has the files, as JSON, that make the client trust <PROJECT>.
	Trust map[string]string
	// Keys has the client's words for the neutral keys that it spells differently.
	Keys map[string]string
	// Types has its words for stdio, http and sse. Without one, the entry gets no type.
	Types map[string]string
	// Second is one second in the unit of its time-out key.
	Second float64
	// Reshape does what renaming keys cannot.
	Reshape func(entry object)

	// Args and Env run one turn that may call tools. <MODEL> is the model's URL, and <MODULES> is node_modules.
	Args, Env []string
	// OwnTools has the endings of tools that the client makes up in a server's name.
	OwnTools []string
	// TurnFiles has the files that a turn needs beside them, filled in the same way.
	TurnFiles map[string]string
	// BareTools is set where a tool's name does not tell the model whose it is.
	BareTools bool
	// Listed reads the tools from the output, where no turn can run offline and Args only lists them.
	Listed func(output string) []string
	// Quits is what a headless run prints, before the failed servers' names, when it ends over a failure that a
	// session at a terminal survives.
	Quits string

	// Subset limits the client to these slips, and those that name it in "only". Nil means all.
	Subset []string
}

// IsExtra reports whether the client is installed only on request.
func (c Client) IsExtra() bool { return strings.HasPrefix(c.Set, "extra-") }

var clients []Client

// Register adds a client. Its result lets a file call it in a declaration.
func Register(c Client) bool {
	clients = append(clients, c)
	return true
}

// Clients lists every client that the rig can drive.
func Clients() []Client {
	return slices.SortedFunc(slices.Values(clients), func(a, b Client) int { return strings.Compare(a.ID, b.ID) })
}

// Version is that of the installed package.
func (c Client) Version(t testing.TB) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(harness.NodeModules(t, c.Set), forPlatform(c.Package), "package.json"))
	check(t, err)
	var manifest struct{ Version string }
	check(t, json.Unmarshal(text, &manifest))
	return manifest.Version
}

func forPlatform(path string) string {
	return strings.Replace(path, "PLATFORM", "linux-"+strings.Replace(runtime.GOARCH, "amd64", "x64", 1), 1)
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
