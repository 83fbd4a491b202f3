package history

import (
	"slices"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/client/known"
	"github.com/mcpvet/mcpvet/internal/model/runlog"
)

// Run is one start of a server behind "mcpvet run", by a client that got as far as naming itself or calling a tool.
type Run struct {
	Session
	Server string
	// Client is nil where we do not know the name that it gave.
	Client *client.Client
	Calls  []Call
}

// ReadGuard gives the runs from since on, and counts the lines that it cannot read. With an error it gives what it has.
func ReadGuard(m host.Machine, since time.Time) (runs []*Run, skipped int, err error) {
	records, skipped, err := runlog.ReadAndCount(m)
	byID := map[[2]string]*Run{}
	clients := map[string]*client.Client{}
	targets := map[Target]*Target{}
	for _, r := range records {
		if r.Time.Before(since) || !isPlausible(r.Time) || r.Client == "" && r.Event != runlog.Call {
			continue
		}
		id := [2]string{r.Run, r.Server}
		if _, isMet := clients[r.Client]; !isMet {
			clients[r.Client] = clientCalled(r.Client)
		}
		if byID[id] == nil {
			byID[id] = &Run{Server: r.Server, Client: clients[r.Client]}
			runs = append(runs, byID[id])
		}
		run := byID[id]
		run.From, run.To = earliest(run.From, r.Time), latest(run.To, r.Time)
		if r.Event != runlog.Call || r.Outcome == runlog.InputRequired {
			continue
		}
		target := Target{Server: r.Server, Tool: r.Tool}
		if targets[target] == nil {
			targets[target] = &target
		}
		call := Call{Target: targets[target], At: r.Time.UnixMilli(), Bytes: uint32(max(r.ResultBytes, 0))}
		call.Failed = r.Outcome != runlog.OK && r.Outcome != runlog.Cancelled
		if r.CallID != "" {
			call.ID = hash(r.CallID)
		}
		run.Calls = append(run.Calls, call)
	}
	return runs, skipped, err
}

// clientCalled finds the client by its name in a handshake, which mostly starts with its id or its name: "cursor-vscode".
func clientCalled(name string) (found *client.Client) {
	signs := strings.NewReplacer(" ", "", "-", "", "_", "", "@", "")
	bare := func(text string) string { return signs.Replace(strings.ToLower(text)) }
	others := map[string][]string{
		"vscode": {"Visual Studio Code", "Code - OSS", "VSCodium"}, "claude-desktop": {"claude-ai"}, "copilot": {"github-copilot-developer"},
	}
	name = bare(name)
	longest := 0
	for _, c := range known.Clients {
		for _, start := range slices.Concat([]string{c.ID, c.Name}, others[c.ID]) {
			start = bare(start)
			if strings.HasPrefix(name, start) && len(start) > longest {
				found, longest = c, len(start)
			}
		}
	}
	return found
}
