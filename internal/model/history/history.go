// Package history reads which tools were called from the clients' own transcripts, and from the log of "mcpvet run".
// It only reads, and of a transcript it keeps names, times, sizes and folders: never a prompt, an argument or a result.
package history

import (
	"hash/fnv"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/client/known"
)

// Target is what was called, and where. Its texts come from outside.
type Target struct {
	// Server and Tool are the raw names. Where the client has kept only the name that its model used, that is Encoded.
	Server, Tool, Encoded string
	// Project is "" where it is not known.
	Project string
}

// Call is one call. It is small, as a history may have hundreds of thousands.
type Call struct {
	*Target
	// ID is the hash of the client's id for it, or 0.
	ID uint64
	// At is its last known moment in Unix milliseconds. The server got it up to Earlier seconds before that, or Later after.
	At      int64
	Earlier uint32
	Bytes   uint32
	Later   uint16
	Failed  bool
}

// Session is one conversation, with its subagents.
type Session struct {
	Project  string
	From, To time.Time
}

// History is what one client has recorded.
type History struct {
	Sessions []Session
	Calls    []Call
	// Unknown says why calls may be missing.
	Unknown string
	// Notes name what was passed over.
	Notes []string
	// Signs is nil unless it was asked for.
	Signs *Signs
}

// Reader reads one client's transcripts.
type Reader struct {
	ClientID string
	// Unconfirmed is set where the format is known only from source code or reports.
	Unconfirmed bool
	// ToolName is set where a Target may be Encoded.
	ToolName known.ToolNamer
	// Prefix and Separator stand around the server in an encoded name. They only serve to label a server that no config has.
	Prefix, Separator string
	// IsOwn tells the client's built-in tools, where nothing else marks a call as a server's.
	IsOwn func(encoded string) bool

	read func(*collector)
}

// ReaderFor gives false for a client whose transcripts we do not read.
func ReaderFor(c *client.Client) (Reader, bool) {
	reader, found := map[string]Reader{
		"claude-code": {read: readClaudeCode, ToolName: known.ClaudeToolName, Prefix: "mcp__", Separator: "__"},
		"codex":       {read: readCodex, ToolName: known.CodexToolName, Prefix: "mcp__", Separator: "__"},
		"gemini":      {read: readGemini, ToolName: known.GeminiToolName, Prefix: "mcp_"},
		"opencode":    {read: readOpencode, ToolName: known.OpencodeToolName, IsOwn: isOpencodesOwn},
		"copilot":     {read: readCopilot, ToolName: known.CopilotToolName},
		"cursor":      {read: readCursor, Unconfirmed: true},
		"vscode":      {read: readVSCode, Unconfirmed: true},
		"cline":       {read: readCline, Unconfirmed: true, ToolName: known.ClineToolName, Separator: "__"},
		"roo":         {read: readRoo, Unconfirmed: true},
	}[c.ID]
	reader.ClientID = c.ID
	return reader, found
}

// Options say how much of a history is wanted.
type Options struct {
	Since time.Time
	// Signs asks for the signs too, which takes longer.
	Signs bool
	// InPassing is for a command with another job, which a large history must not hold up. What it leaves out is unknown.
	InPassing bool
}

// Read gives a client's history, with each call once.
func Read(m host.Machine, c *client.Client, options Options) History {
	reader, found := ReaderFor(c)
	if !found {
		return History{Unknown: "mcpvet does not read its transcripts"}
	}
	all := newCollector(m, c, options.Since)
	if options.Signs {
		all.signs = &Signs{Offers: map[string]time.Time{}, OtherUses: map[string]bool{}}
	}
	if options.InPassing {
		all.allowance = passingBytes
	}
	if host.Contain(func() { reader.read(all) }) != nil {
		return History{Unknown: "mcpvet failed on its transcripts"}
	}
	return all.finish(reader.Unconfirmed)
}

// hash stands for an id, which could be of any length.
func hash(parts ...string) uint64 {
	sum := fnv.New64a()
	for _, part := range parts {
		sum.Write([]byte(part))
		sum.Write([]byte{0})
	}
	return sum.Sum64()
}
