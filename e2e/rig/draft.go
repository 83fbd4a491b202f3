//go:build linux

package rig

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/mcpvet/mcpvet/e2e/rig/server"
)

func newDraft(s *Scene, id string) *draft {
	return &draft{
		scene: s, name: id, file: s.client.File, transport: "stdio", neutral: object{},
		behaviour:  server.Behaviour{Transport: "http", NeedsEnv: map[string]string{}, NeedsHeaders: map[string]string{}},
		initialize: object{"protocolVersion": "2025-06-18", "capabilities": object{"tools": object{}}, "serverInfo": object{"name": "rig", "version": "1.0.0"}},
		tool:       soundTool("alpha"), list: object{},
		scripts: map[string]script{"~/bin/" + id: scripts[""]},
	}
}

func soundTool(name string) object {
	return object{
		"name": name, "description": "Looks up a word.", "annotations": object{"readOnlyHint": true},
		"inputSchema": object{"type": "object", "properties": object{"word": object{"type": "string"}}},
	}
}

func (c Client) key(neutral string) string { return cmp.Or(c.Keys[neutral], neutral) }

// entry spells the draft for the scene's client.
func (d *draft) entry(program, url string) (any, error) {
	if d.whole != nil {
		return *d.whole, nil
	}
	c := d.scene.client
	neutral := object{"url": url}
	if d.transport == "stdio" {
		neutral = object{"command": program}
	}
	if word := c.Types[d.transport]; word != "" {
		neutral["type"] = word
	}
	entry := object{}
	for key, value := range merge(neutral, d.neutral) {
		entry[c.key(key)] = value
	}
	if c.Reshape != nil {
		c.Reshape(entry)
	}
	for _, change := range d.spelled {
		if err := change(entry); err != nil {
			return nil, err
		}
	}
	return entry, nil
}

// server gives the behaviour with its two results filled in, unless the slip gave them raw.
func (d *draft) server(id string) server.Behaviour {
	if d.scene.client.BareTools || !strings.Contains(d.name, id) {
		// The tool must tell whose it is where the entry's name does not.
		d.tool["name"] = "alpha_" + id
	}
	b := d.behaviour
	if b.Initialize == nil {
		b.Initialize = json.RawMessage(encodeJSON(d.initialize, ""))
	}
	if b.Tools == nil {
		b.Tools = json.RawMessage(encodeJSON(merge(object{"tools": append([]any{d.tool}, d.besides...)}, d.list), ""))
	}
	if b.NextPage == nil {
		b.NextPage = json.RawMessage(`{"tools":[]}`)
	}
	return b
}
