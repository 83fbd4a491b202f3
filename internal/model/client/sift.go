package client

import (
	"cmp"
	"fmt"
	"maps"
	"unicode/utf8"

	"github.com/mcpvet/mcpvet/internal/model/tooldef"
)

// Messages holds a client's demands on what a server answers.
type Messages struct {
	// Initialize is for the result of the handshake, and Page for that of tools/list without its tools.
	Initialize, Page tooldef.Demands
	// A tool that fails one of EveryTool costs the whole list, and one that fails one of EachTool only itself.
	// LaterTool is as EveryTool, for the pages after the first.
	EveryTool, LaterTool, EachTool []ToolDemands
}

// ToolDemands is one test that a client puts a tool to.
type ToolDemands struct {
	Demands tooldef.Demands
	// Schema names the key of a tool whose schemas, however deep, must meet the demands. Without it the tool itself must.
	Schema string
	// Skips, if set, picks the members at the top of that schema that the client passes over.
	Skips func(key string, value any) bool
	// Spares, if set, picks the tools that the client does not test.
	Spares func(tool map[string]any) bool
	// IsMeant is set where a tool that fails is no fault, as its server wants it hidden.
	IsMeant bool
}

func (t ToolDemands) unmet(tool map[string]any) *tooldef.Problem {
	switch {
	case t.Spares != nil && t.Spares(tool):
		return nil
	case t.Schema == "" && tool == nil:
		return &tooldef.Problem{Place: "the definition", What: "is not an object"}
	case t.Schema == "":
		return t.Demands.Unmet(tool)
	}
	schema, _ := tool[t.Schema].(map[string]any)
	if t.Skips != nil {
		schema = maps.Clone(schema)
		maps.DeleteFunc(schema, t.Skips)
	}
	return t.Demands.UnmetInSchema(schema, t.Schema)
}

// A Drop is why a client leaves out a tool. It holds the server's own text.
type Drop struct {
	tooldef.Problem
	// IsMeant is set where that is no fault.
	IsMeant bool
	// CostsAll is set where the client then leaves out every other tool too.
	CostsAll bool
}

// Drops says why the client leaves out a decoded tool of that server, or gives nil. isLater is set after the first page.
func (p *Protocol) Drops(messages Messages, server, name string, tool map[string]any, isLater bool) *Drop {
	if isLater && p.FirstPageOnly {
		return &Drop{Problem: tooldef.Problem{Tool: name, Place: "the definition", What: "comes after the first page of the list"}}
	}
	fatal := firstDrop(messages.EveryTool, name, tool)
	if isLater {
		fatal = cmp.Or(fatal, firstDrop(messages.LaterTool, name, tool))
	}
	if fatal != nil {
		fatal.CostsAll = true
		return fatal
	}
	room := p.MaxFullName - p.NameOverhead - utf8.RuneCountInString(server)
	if p.MaxFullName > 0 && utf8.RuneCountInString(name) > room {
		what := fmt.Sprintf("is longer than the %d characters that the server's name leaves", max(room, 0))
		return &Drop{Problem: tooldef.Problem{Tool: name, Place: "name", What: what}}
	}
	return firstDrop(messages.EachTool, name, tool)
}

func firstDrop(tests []ToolDemands, name string, tool map[string]any) *Drop {
	for _, test := range tests {
		if problem := test.unmet(tool); problem != nil {
			problem.Tool = name
			return &Drop{Problem: *problem, IsMeant: test.IsMeant}
		}
	}
	return nil
}
