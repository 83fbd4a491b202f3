package launch

import (
	"slices"
	"strings"
)

// GuardFlags are what an entry tells "mcpvet run".
type GuardFlags struct {
	// State is mcpvet's state folder, since a client may pass on no variable that would lead there.
	State string
	// Name is the server's in the lock and in the log.
	Name string
	// Locked is set where only approved tools pass.
	Locked bool
	// Tools lists the only ones that pass. Nil means all.
	Tools []string
	// URL is the hosted server that stands in place of a command. Each of Headers is "Name: value". Both may hold
	// stored references, and {mcpvet:env:NAME} for one of the entry's variables.
	URL     string
	Headers []string
	// Transport is "http" or "sse", or "" where the one falls back to the other.
	Transport string
	Jail      Jail
	// Others are the flags that this release does not know.
	Others []string
}

// Words gives all that stands before the server's own command, or with a URL the whole line.
func (g GuardFlags) Words(program string) []string {
	words := []string{program, "run"}
	if g.State != "" {
		words = append(words, "--state", g.State)
	}
	if g.Name != "" {
		words = append(words, "--name", g.Name)
	}
	if g.Locked {
		words = append(words, "--locked")
	}
	if g.Tools != nil {
		words = append(words, "--tools", strings.Join(g.Tools, ","))
	}
	words = append(words, g.Jail.Words()...)
	if g.URL != "" {
		return slices.Concat(words, g.Others, g.Target())
	}
	return slices.Concat(words, g.Others, []string{"--"})
}

// Target gives the words that name a hosted server, or nil. A grant is for these, as it is for a command.
func (g GuardFlags) Target() []string {
	if g.URL == "" {
		return nil
	}
	words := []string{"--url", g.URL}
	for _, header := range g.Headers {
		words = append(words, "--header", header)
	}
	if g.Transport != "" {
		words = append(words, "--transport", g.Transport)
	}
	return words
}

// SplitHeader reads the value of --header.
func SplitHeader(header string) (name, value string) {
	name, value, _ = strings.Cut(header, ":")
	return strings.TrimSpace(name), strings.TrimSpace(value)
}

// ToolList reads the value of --tools. An empty one lists no tool, and is not nil.
func ToolList(value string) []string {
	tools := []string{}
	for tool := range strings.SplitSeq(value, ",") {
		tools = append(tools, strings.TrimSpace(tool))
	}
	return slices.DeleteFunc(tools, func(tool string) bool { return tool == "" })
}

// Guard finds the "mcpvet run" in front of a command or a URL.
func (l Launch) Guard() (guard Wrapper, flags GuardFlags, found bool) {
	at := slices.IndexFunc(l.Wrappers, func(w Wrapper) bool { return w.Has(Guard) && (w.Inner != nil || w.Has(Bridge)) })
	if at < 0 {
		return guard, flags, false
	}
	guard = l.Wrappers[at]
	words := guard.Words[slices.Index(guard.Words, "run")+1:]
	for ; len(words) > 0 && words[0] != "--"; words = words[1:] {
		name, value, joined := strings.Cut(words[0], "=")
		if !joined && len(words) > 1 && listed("--state --name --tools --url --header --transport --read --write --allow-host --keep-env", name) {
			value, words = words[1], words[1:]
		}
		switch name {
		case "--state":
			flags.State = value
		case "--name":
			flags.Name = value
		case "--locked":
			flags.Locked = value != "false"
		case "--tools":
			flags.Tools = ToolList(value)
		case "--url":
			flags.URL = value
		case "--header":
			flags.Headers = append(flags.Headers, value)
		case "--transport":
			flags.Transport = value
		default:
			if !flags.Jail.take(name, value) {
				flags.Others = append(flags.Others, words[0])
			}
		}
	}
	return guard, flags, true
}
