package launch

import (
	"slices"
	"strings"
)

// readBridge reports whether the program is a bridge with an address, and records it if so.
func (c *command) readBridge(name string, args []word) bool {
	c.RemoteURL = bridgedURL(name, texts(args))
	if c.RemoteURL == "" {
		return false
	}
	bridge := Wrapper{Name: name, Traits: Bridge}
	if name == "mcpvet" {
		bridge.Traits |= Guard
	}
	c.addWrapper(bridge, 0)
	return true
}

// bridgedURL returns the server that a stdio bridge connects to, or "" if the
// program is no bridge or is given no address.
func bridgedURL(program string, args []string) string {
	switch program {
	case "mcpvet":
		if slices.Contains(args, "run") && !slices.Contains(args, "--") {
			return flagValue(args, "--url")
		}
	case "supergateway":
		return flagValue(args, "--sse --streamableHttp --streamable-http")
	case "fastmcp":
		if len(args) > 0 && args[0] == "run" {
			return firstAddress(args[1:], false)
		}
	case "mcp-remote", "mcp-remote-client", "fastmcp-remote":
		return firstAddress(args, true)
	case "mcp-proxy", "mcp-proxy-for-aws", "mcp-stdio-proxy", "mcp-sse-proxy", "mcp-http-bridge", "mcp-remote-proxy", "mcp-remote-go", "mcp-client-proxy":
		if address := flagValue(args, "--url --sse-url --endpoint"); address != "" {
			return address
		}
		return firstAddress(args, false)
	}
	return ""
}

func flagValue(args []string, flags string) string {
	for i, arg := range args {
		name, value, joined := strings.Cut(arg, "=")
		switch {
		case !listed(flags, name):
		case joined:
			return value
		case i+1 < len(args) && !isFlag(args[i+1]):
			return args[i+1]
		}
	}
	return ""
}

// otherAddresses are the bridges' flags whose value is not the server.
const otherAddresses = `--resource --header -H --headers --host --allow-origin --token-url --proxy --static-oauth-client-metadata
	--static-oauth-client-info --transport --auth-timeout --ignore-tool`

// firstAddress finds the first URL. Where the first operand can be nothing
// else, a reference in that place counts too.
func firstAddress(args []string, orReference bool) string {
	for i, arg := range args {
		switch {
		case arg == "--" && i > 0:
			return ""
		case i > 0 && listed(otherAddresses, args[i-1]):
		case isURL(arg) || orReference && isReference(arg):
			return arg
		case listed("npx uvx node python docker", arg):
			return "" // it serves a local command, whose arguments these are
		}
	}
	return ""
}

// readServer takes rest as a downloaded package, or one of its commands if
// named, and then that server's arguments. Some packages start another.
func (c *command) readServer(named bool, rest []word) {
	name, args := c.Package.baseName(), rest[1:]
	if named {
		name, _ = splitAtVersion(ProgramName(rest[0].text))
		c.Commands = append(c.Commands, texts(rest))
	}
	c.Args = texts(args)
	if c.readBridge(name, args) {
		c.vouch(&c.Wrappers[len(c.Wrappers)-1])
		return
	}
	switch line := flagValue(c.Args, "--stdio"); {
	case name == "supergateway" && line != "":
		holder := slices.IndexFunc(args, func(w word) bool { return strings.HasSuffix(w.text, line) })
		c.readAside(word{text: line, arg: args[holder].arg})
	case named && (isPython(name) || isShell(name) || name == "node"), name == "tsx", name == "ts-node":
		inner := c.child()
		inner.readInterpreter(name, args)
		c.absorb(inner)
	default:
		c.readDownloaded(name, args)
	}
}

// readDownloaded reads a downloaded program that may be a wrapper.
func (c *command) readDownloaded(name string, args []word) {
	inner := c.child()
	if !listed("cross-env dotenv dotenv-cli dotenvx mcpvet", name) || !inner.readWrapper(name, args) {
		inner.readUnknown(name, args)
	}
	if len(inner.Wrappers) > 0 {
		w := &inner.Wrappers[0]
		if !w.Has(Guard) {
			w.Traits &^= KeepsPath // these are used to start a project's own dependencies, which the launcher puts on PATH
		}
		c.vouch(w)
	}
	c.adopt(inner)
}

// vouch takes the traits from a downloaded wrapper, unless its own package is all that the launcher downloads.
// Anybody can publish the same name in a scope or a repository.
func (c *command) vouch(w *Wrapper) {
	const renamed = "dotenv=npm:dotenv-cli dotenv=pypi:python-dotenv dotenvx=npm:@dotenvx/dotenvx mcp-remote-client=npm:mcp-remote"
	key := c.Package.Key()
	if len(c.Extras) > 0 || key != NPM+":"+w.Name && key != PyPI+":"+w.Name && !listed(renamed, w.Name+"="+key) {
		w.Traits, w.Inner = 0, nil
	}
}
