// Package known holds the clients that mcpvet reads, one to a file.
package known

import (
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// Clients lists every client. Where two could claim a file, the earlier does.
var Clients = []*client.Client{
	&claudeDesktop, &claudeCode, &cursor, &vscode, &windsurf, &gemini, &codex, &opencode, &copilot,
	&zed, &cline, &roo, &kilo, &continueDev, &goose, &amazonQ, &kiro, &crush, &visualStudio, &qwen, &amp,
	&antigravity, &droid, &junie, &jetBrainsAI, &copilotJetBrains, &lmStudio, &trae, &warp, &kimi, &augment,
	&rovoDev, &vibe, &grok,
}

// Default is the client whose file install writes unless told otherwise: several others read its .mcp.json too.
var Default = &claudeCode

// Generic reads a named file whose path and shape point to no one client.
var Generic = &client.Client{ID: "unknown", Name: "a client", Places: []client.Place{{Bare: true}}}

// ByID finds a client, or gives nil.
func ByID(id string) *client.Client {
	for _, c := range Clients {
		if c.ID == id {
			return c
		}
	}
	return nil
}

// Check refuses an id that is no client's.
func Check(ids ...string) error {
	for _, id := range ids {
		if ByID(id) == nil {
			return host.Mistakef("there is no client %q; the ids are %s", id, strings.Join(IDs(), ", "))
		}
	}
	return nil
}

// IDs lists the ids of all clients.
func IDs() []string {
	ids := make([]string, len(Clients))
	for i, c := range Clients {
		ids[i] = c.ID
	}
	return ids
}

// NamesVariables reports whether some client takes the values under a key for the names of variables, not their content.
func NamesVariables(key string) bool {
	return key != "" && slices.ContainsFunc(Clients, func(c *client.Client) bool {
		forward := c.Dialect.Forward
		return key == forward.Env || key == forward.Headers || key == forward.Bearer
	})
}
