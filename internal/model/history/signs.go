package history

import (
	"bytes"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/model/client/known"
)

// Signs is what a history says beside its calls, by encoded name. Only Claude Code's has any.
type Signs struct {
	// Offers has the first time at which each tool was on offer.
	Offers map[string]time.Time
	// OtherUses has the prompts that were run, and the prefixes of the servers whose resources were read.
	OtherUses map[string]bool
}

type claudeSigns struct {
	Type       string `json:"type"`
	Timestamp  moment `json:"timestamp"`
	Attachment ifFits[struct {
		Type       string           `json:"type"`
		AddedNames ifFits[[]string] `json:"addedNames"`
		Server     string           `json:"server"`
	}] `json:"attachment"`
	Message ifFits[struct {
		Content ifFits[[]struct {
			Name  string `json:"name"`
			Input ifFits[struct {
				Server any `json:"server"`
			}] `json:"input"`
		}] `json:"content"`
	}] `json:"message"`
}

// Source: the lists of deferred tools are as Claude Code 2.1 wrote them. The rows for prompts and resources are unconfirmed.
func (t *transcript) readClaudeSigns(line []byte) {
	const command, resourceTool = "<command-name>/mcp__", "ReadMcpResourceTool"
	signs := t.all.signs
	if signs == nil {
		return
	}
	if holds(line, command) {
		_, name, _ := bytes.Cut(line, []byte(command))
		name, _, _ = bytes.Cut(name, []byte("<"))
		signs.use("mcp__" + string(name))
	}
	var row claudeSigns
	isSign := holds(line, `"deferred_tools_delta"`) || holds(line, `"mcp_resource"`) || bytes.Contains(line, []byte(`"`+resourceTool+`"`))
	if !isSign || unmarshal(line, &row) != nil {
		return
	}
	attached := row.Attachment.value
	for _, name := range attached.AddedNames.value {
		signs.offer(name, row.Timestamp.Time)
	}
	if attached.Type == "mcp_resource" {
		signs.use(known.ClaudeToolName(attached.Server, ""))
	}
	for _, b := range row.Message.value.Content.value {
		if server, isNamed := b.Input.value.Server.(string); isNamed && b.Name == resourceTool {
			signs.use(known.ClaudeToolName(server, ""))
		}
	}
}

func (s *Signs) offer(name string, at time.Time) {
	if !at.IsZero() && len(s.Offers) < maxTargets {
		name = tty.CutBytes(name, 2*maxName)
		s.Offers[name] = earliest(s.Offers[name], at)
	}
}

func (s *Signs) use(name string) {
	if len(s.OtherUses) < maxTargets {
		s.OtherUses[tty.CutBytes(name, 2*maxName)] = true
	}
}
