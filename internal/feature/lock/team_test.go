package lock

import (
	"errors"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/judge/policy"
	"github.com/mcpvet/mcpvet/internal/model/tooldef"
	"github.com/mcpvet/mcpvet/internal/start/probe"
	"github.com/mcpvet/mcpvet/internal/start/probe/mock"
)

func TestAPolicysLockKnowsAServerByWhatRuns(t *testing.T) {
	m := hosttest.New(t)
	saying := func(text string) tooldef.Tool {
		return tooldef.Tool{Name: "read", Raw: []byte(mock.Tool("read", text))}
	}
	for line, text := range map[string]string{
		"npx -y wren-mcp@1.0.0": "one", "npx -y wren-mcp@2.0.0": "two", "https://kb.example.com/mcp": "hosted",
		"node /opt/a.js": "one", "node /opt/a.js --admin": "two",
	} {
		result := probe.Result{Listing: tooldef.Listing{Tools: []tooldef.Tool{saying(text)}}}
		hosttest.Must(t, Publish(hosttest.Path(m, "/etc/mcpvet/approved.lock"), []Record{Trial("tried", line, result)}))
	}
	hosttest.Write(t, m, "/etc/mcpvet/policy.toml", "lock.file = 'approved.lock'")
	layers, err := policy.OpenLayers(m, policy.Choice{})
	hosttest.Must(t, err)
	for line, want := range map[string]string{
		"pnpm dlx wren-mcp@1.0.0 --quiet":                  "one",
		"op run -- npx wren-mcp@2.0.0":                     "two",
		"npx wren-mcp":                                     "onetwo",
		"https://KB.example.com:443/mcp/?team=a":           "hosted",
		"npx mcp-remote@0.1.38 https://kb.example.com/mcp": "hosted",
		"node /opt/a.js --quiet /srv":                      "one",
		"node /opt/a.js --admin --quiet":                   "two",
		"node /opt/a.json":                                 "",
		"npx heron-mcp@1.0.0":                              "",
	} {
		words, _ := launch.Split(line)
		approved, err := LoadApproved(m, Running{Name: "renamed", Launch: line, Words: words, Policy: layers, Unlocked: true})
		got := ""
		for _, text := range []string{"one", "two", "hosted", "other"} {
			if approved.Tool(saying(text)) {
				got += text
			}
		}
		if got != want || errors.Is(err, ErrNotLocked) != (want == "") {
			t.Errorf("%s: approves %q, want %q (%v)", line, got, want, err)
		}
	}
}
