package edit

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// anchored makes a server's paths absolute, for an entry that will not be started in the folder that they are relative to.
// It writes project for ${workspaceFolder}.
func anchored(server client.Portable, folder, project string) client.Portable {
	explicit := func(word string) string {
		word = strings.ReplaceAll(word, client.Refer("workspaceFolder"), project)
		if first, _, _ := strings.Cut(filepath.ToSlash(word), "/"); first == "." || first == ".." {
			return filepath.Join(folder, word)
		}
		return word
	}
	// A word such as dist/index.js is a path only if that file is there.
	anchor := func(word string) string {
		if path := filepath.Join(folder, word); strings.ContainsAny(word, `./\`) && !filepath.IsAbs(word) && !os.IsPathSeparator(word[0]) && exists(path) {
			return path
		}
		return explicit(word)
	}
	parsed := launch.Parse(server.Command, server.Args)
	server.Args, server.Env = slices.Clone(server.Args), slices.Clone(server.Env)
	if server.Cwd != "" {
		// Its other relative paths start from there.
		server.Cwd = explicit(server.Cwd)
		if !filepath.IsAbs(server.Cwd) && !secret.HasReference(server.Cwd) && !strings.HasPrefix(server.Cwd, "~") {
			server.Cwd = filepath.Join(folder, server.Cwd)
		}
		anchor = func(word string) string { return strings.ReplaceAll(word, client.Refer("workspaceFolder"), project) }
		explicit = anchor
	}
	if strings.ContainsAny(server.Command, `/\`) {
		server.Command = anchor(server.Command)
	}
	for i, arg := range server.Args {
		flag, value, isOption := strings.Cut(arg, "=")
		switch {
		case parsed.Container != nil && parsed.Package != nil && i >= parsed.Package.Arg:
			// From the image on, paths are the container's.
		case isOption && (strings.HasPrefix(flag, "-") || parsed.Container != nil):
			server.Args[i] = strings.ReplaceAll(flag+"="+explicit(value), client.Refer("workspaceFolder"), project)
		default:
			server.Args[i] = anchor(arg)
		}
	}
	for i, setting := range server.Env {
		if parsed.Container == nil {
			server.Env[i].Text = explicit(setting.Text)
		}
	}
	return server
}

// carried is a server on its way from the origin to another file. A project's paths mean nothing in the user's own,
// and our own mean nothing to those who share a project.
func carried(server client.Portable, origin *inventory.Server, to *client.Source) client.Portable {
	if to.InProject() && !origin.Checkout {
		return withoutRun(server)
	}
	if origin.Project == "" || to.InProject() {
		return server
	}
	return anchored(server, origin.Project, origin.Project)
}
