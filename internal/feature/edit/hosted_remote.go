package edit

import (
	"context"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/feature/lock"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/disabled"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/model/tooldef"
	"github.com/mcpvet/mcpvet/internal/start/configured"
)

// crossRemote works out the flags and the variables that stand in for an entry's mcp-remote. It gives nil for any
// other entry, and a refusal where mcp-remote must stay.
func (e *Editor) crossRemote(s *inventory.Server, flags launch.GuardFlags) (*crossing, error) {
	remote, found := s.Launch.MCPRemote()
	isOther := func(w launch.Wrapper) bool { return !w.Has(launch.Batch | launch.Bridge | launch.Guard) }
	switch {
	case !found:
		return nil, nil
	case len(remote.Unknown) > 0:
		return nil, refusef("mcpvet run has no counterpart to its %s", s.Mask(strings.Split(remote.Unknown[0], "=")[0]))
	case slices.ContainsFunc(s.Launch.Wrappers, isOther) || s.Launch.Script != nil || s.Launch.Container != nil || s.Base != nil || s.EnvFile != "":
		return nil, refusef("another program or file has a part in its start")
	case s.Jail().On || s.Guard() != nil && len(s.Guard().Others) > 0:
		return nil, refusef("its mcpvet run has flags that do not go with --url")
	}
	c := e.newCrossing(s, flags)
	if remote.Transport == "sse-only" {
		c.flags.Transport = string(client.SSE)
	}
	// It fills in what the client has left.
	isOwn := func(ref client.Reference) bool {
		return ref.Style == client.Braces && (ownValue(s, client.Env, ref.Name) != nil || !s.Expands(ref, client.Argument, e.machine.OS))
	}
	for _, value := range s.Values {
		switch {
		case value.Role == client.Env && strings.HasPrefix(value.Name, "NODE_"):
			return nil, refusef("%s means nothing to mcpvet run", value.Name)
		case value.Role != client.Argument:
		case value.Text == remote.URL:
			c.standIns[value.Node] = disabled.TheURL
			c.carryURL(value.Text, func(client.Reference) bool { return false })
		case slices.Contains(remote.Headers, value.Text):
			name, text := launch.SplitHeader(value.Text)
			standIn, err := c.carryHeader(name, text, isOwn)
			if err != nil {
				return nil, err
			}
			c.standIns[value.Node] = strings.TrimSuffix(strings.TrimRight(value.Text, " "), text) + standIn
		}
	}
	if c.flags.URL == "" {
		return nil, refusef("its address is no argument of its own")
	}
	c.leaving = []string{s.ArgsRoute()[len(s.Route)]}
	return c, nil
}

// losesMCPRemote reports whether "mcpvet guard" is to replace an entry's mcp-remote.
func losesMCPRemote(m host.Machine, s *inventory.Server) bool {
	c, _ := (&Editor{machine: m}).crossRemote(s, launch.GuardFlags{})
	return c != nil
}

// toProbe is an entry as "mcpvet guard" probes it: with our bridge, where mcp-remote is to go or its client takes no such URL.
func (e *Editor) toProbe(s *inventory.Server) *inventory.Server {
	// The refusals are told when the change is planned.
	c, _ := e.crossRemote(s, launch.GuardFlags{})
	if s.Dialect().NeedsBridge(s.Transport) {
		c, _ = e.crossHosted(s, launch.GuardFlags{})
	}
	if c == nil || len(s.SecretKeys()) > 0 {
		return s
	}
	local, err := c.local(e, c.flags.Words(e.machine.Program))
	if err != nil {
		return s
	}
	return s.Respelled(local)
}

// withRemotesSecrets fills in what is granted to an mcp-remote that is to go, as the bridge in its place has no grant yet.
func withRemotesSecrets(ctx context.Context, request configured.Request, s *inventory.Server) *inventory.Server {
	m := request.Judge.Machine
	if request.NoSpawn || s.Guard() == nil || len(s.SecretKeys()) == 0 || !losesMCPRemote(m, s) {
		return s
	}
	// Where the secrets are not to be had, the probe says why.
	if denial, _ := request.Judge.AgainstStart(s); denial != "" {
		return s
	}
	values, err := configured.SecretsOf(ctx, m, s)
	if err != nil {
		return s
	}
	return s.Respelled(s.Node.MapTexts(func(node *document.Node) string { return secret.Fill(node.Text, values) }))
}

// replaceLocked is for an entry that is guarded already, and so approves nothing.
func (e *Editor) replaceLocked(s *inventory.Server, probed *lock.Probed) error {
	if !probed.Outcome.Listed() {
		e.notef("%s in %s keeps mcp-remote, as through mcpvet run --url %s", s.Label(), s.Client.Name, whyNotLocked(s, probed))
		return e.mendRun(s)
	}
	return e.step("reach "+s.Label()+" without mcp-remote", s.Client, func() error {
		_, err := e.replaceMCPRemote(s, probed.Outcome.Tools)
		return err
	})
}

// noteKeptRemote says why an entry's mcp-remote must stay, if it must.
func (e *Editor) noteKeptRemote(s *inventory.Server) {
	_, why := e.crossRemote(s, launch.GuardFlags{})
	if why != nil {
		e.notef("%s in %s keeps mcp-remote, as %v", s.Label(), s.Client.Name, why)
	}
}

// replaceMCPRemote reports whether it has put "mcpvet run --url" in the place of an entry's mcp-remote.
func (e *Editor) replaceMCPRemote(s *inventory.Server, tools []tooldef.Tool) (bool, error) {
	if !losesMCPRemote(e.machine, s) {
		e.noteKeptRemote(s)
		return false, nil
	}
	program, flags, err := e.runFor(s, func(flags *launch.GuardFlags) { flags.Locked = true })
	if err != nil {
		return false, err
	}
	if reason := e.whyLoginFirst(s); reason != "" && len(secret.StoredIn(s.Endpoint())) == 0 {
		return false, &Refusal{reason}
	}
	if s.Guard() != nil {
		// The way back is to lead to mcp-remote alone. The secrets still go to the same server, so their grant follows.
		e.lineage.inPlace, e.adoptsManagers = true, true
		defer func() { e.adoptsManagers = false }()
		err = e.takeRun(s)
		if err != nil {
			return false, err
		}
		s = e.asPlanned(s)
	}
	c, err := e.crossRemote(s, flags)
	if c == nil {
		return false, err
	}
	if remote, _ := s.Launch.MCPRemote(); len(remote.Ignored) > 0 {
		c.flags.Tools = []string{}
		for _, tool := range tools {
			hides := func(pattern string) bool { return client.Match(strings.ToLower(pattern), strings.ToLower(tool.Name)) }
			if !slices.ContainsFunc(remote.Ignored, hides) && (flags.Tools == nil || slices.Contains(flags.Tools, tool.Name)) {
				c.flags.Tools = append(c.flags.Tools, tool.Name)
			}
		}
		if flags.Tools == nil {
			c.record.Tools = &c.flags.Tools
		}
	}
	e.notef("%s in %s no longer needs mcp-remote or Node.js", s.Label(), s.Client.Name)
	return true, e.cross(c, program)
}
