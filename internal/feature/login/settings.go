package login

import (
	"context"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/disabled"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/start/configured"
)

// withLoginSettings is an entry with the OAuth settings that it had before its guard, or that it gives to mcp-remote.
func withLoginSettings(ctx context.Context, m host.Machine, entry *inventory.Server) *inventory.Server {
	if entry.IsBridged() && !entry.Checkout {
		entry = beforeGuard(ctx, m, entry)
	}
	remote, found := entry.Launch.MCPRemote()
	if !found {
		return entry
	}
	info, metadata := readJSON(m, entry, remote.ClientInfo), readJSON(m, entry, remote.ClientMetadata)
	settings := append(info.Members(), metadata.Members()...)
	if remote.Port != "" {
		settings = append(settings, document.Field{Key: "redirect_uri", Value: document.NewString("http://localhost:" + remote.Port + "/oauth/callback")})
	}
	return entry.Respelled(document.NewMap(document.Field{Key: "oauth", Value: document.NewMap(settings...)}))
}

// beforeGuard leaves out what it cannot read, as the flags and the last login can stand in for it.
func beforeGuard(ctx context.Context, m host.Machine, entry *inventory.Server) *inventory.Server {
	ledger, err := disabled.Load(m)
	record := ledger.FindBridged(m, entry.Entry)
	if err != nil || record == nil {
		return entry
	}
	former := document.NewMap(record.FormerFields(entry.Entry, entry.Endpoint())...)
	for variable := range entry.With(client.Env) {
		if !strings.HasPrefix(variable.Name, client.LoginVariable) || len(secret.StoredIn(variable.Text)) == 0 {
			continue
		}
		values, err := configured.SecretsOf(ctx, m, entry)
		if err != nil {
			return entry
		}
		return entry.Respelled(former.MapTexts(func(node *document.Node) string { return secret.Fill(node.Text, values) }))
	}
	return entry.Respelled(former)
}

// readJSON takes one of mcp-remote's values, which is JSON or @ and a file. A checkout names no file of the user's.
func readJSON(m host.Machine, entry *inventory.Server, text string) *document.Node {
	if path, isFile := strings.CutPrefix(text, "@"); isFile && !entry.Checkout {
		text, _ = document.ReadText(m.Abs(path)) // mcp-remote tells of a file that is gone
	}
	doc, err := document.Parse([]byte(text), document.JSON)
	if err != nil {
		return nil
	}
	return doc.Root
}
