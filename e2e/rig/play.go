//go:build linux

package rig

import (
	"slices"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/e2e/rig/model"
)

// Play runs the real client through one prompt, in which the model makes the script's calls. Any tool may be called.
// The words go before the prompt, and can so resume or fork a session.
func (s *Scene) Play(t testing.TB, script [][]model.Call, words ...string) Turn {
	t.Helper()
	c := s.client
	prompt := slices.Index(c.Args, "hello")
	if c.Args[prompt-1] == "-p" {
		prompt--
	}
	c.Args = slices.Insert(slices.Clone(c.Args), prompt, words...)
	if c.ID == "claude-code" {
		// A script can call only what is offered in full.
		c.Env = append(slices.Clone(c.Env), "ENABLE_TOOL_SEARCH=false")
		for _, name := range s.Names {
			c.Args = append(c.Args, "mcp__"+strings.ReplaceAll(name, ".", "_"))
		}
	}
	turn := s.turn(t, &model.Model{Script: script}, c)
	if !turn.Asked || turn.StepsLeft > 0 {
		t.Fatalf("%s %q left %d steps of the script, with the tools %q:\n%s", c.ID, words, turn.StepsLeft, turn.Tools, turn.Output)
	}
	return turn
}
