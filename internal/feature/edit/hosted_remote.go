package edit

import (
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/disabled"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/model/tooldef"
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

// replaceMCPRemote reports whether it has put "mcpvet run --url" in the place of an entry's mcp-remote.
func (e *Editor) replaceMCPRemote(s *inventory.Server, tools []tooldef.Tool) (bool, error) {
	program, flags, err := e.runFor(s, func(flags *launch.GuardFlags) { flags.Locked = true })
	if err != nil {
		return false, err
	}
	c, why := e.crossRemote(s, flags)
	if c != nil && len(s.SecretKeys()) > 0 {
		c, why = nil, refusef("its secrets are granted to that; guard --off --plain, guard and secret move grant them anew")
	}
	if why != nil {
		e.notef("%s in %s keeps mcp-remote, as %v", s.Label(), s.Client.Name, why)
	}
	if c == nil {
		return false, nil
	}
	if reason := e.whyLoginFirst(s); reason != "" {
		return false, &Refusal{reason}
	}
	if remote, _ := s.Launch.MCPRemote(); len(remote.Ignored) > 0 {
		c.flags.Tools = []string{}
		for _, tool := range tools {
			hides := func(pattern string) bool { return client.Match(strings.ToLower(pattern), strings.ToLower(tool.Name)) }
			if !slices.ContainsFunc(remote.Ignored, hides) && (flags.Tools == nil || slices.Contains(flags.Tools, tool.Name)) {
				c.flags.Tools = append(c.flags.Tools, tool.Name)
			}
		}
		c.record.Tools = &c.flags.Tools
	}
	e.notef("%s in %s no longer needs mcp-remote or Node.js", s.Label(), s.Client.Name)
	return true, e.cross(c, program)
}
