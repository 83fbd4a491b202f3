//go:build linux

package rig

import "regexp"

// Amp's turns run on its maker's service, so its own list of active tools stands in for one.
var _ = Register(Client{
	ID: "amp", Set: "extra-clients", Package: "@ampcode/cli-PLATFORM", Program: "@ampcode/cli-PLATFORM/amp",
	File: "~/.config/amp/settings.json", ProjectFile: ".amp/settings.json", Top: "amp.mcpServers", Format: JSON,
	Args:   []string{"tools", "list", "--json"},
	Env:    []string{"AMP_URL=<MODEL>", "AMP_API_KEY=made-up", "AMP_SKIP_UPDATE_CHECK=1"},
	Listed: func(output string) []string { return regexp.MustCompile(`\bmcp__[\w-]+`).FindAllString(output, -1) },
	Subset: basicsAnd(`var-args-dollar var-args-braces var-command-braces var-env-default var-url-braces var-header-braces
		args-number type-streamable-http command-whole-line file-comment file-trailing-comma project-trusted`),
})
