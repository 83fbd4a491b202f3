package client

import (
	"github.com/mcpvet/mcpvet/internal/base/document"
)

// Over gives the entry that results where a client lays this one over another, key by key.
func (e *Entry) Over(base *Entry) *Entry {
	merged := ReadEntry(e.Source, e.Key, e.Route, e.Pos, overlay(e.Node, base.Node))
	merged.Root, merged.Scope, merged.Project, merged.Provided = e.Root, e.Scope, e.Project, e.Provided
	merged.Waiting, merged.LoadsUnasked, merged.WaitsOnlyHere = e.Waiting, e.LoadsUnasked, e.WaitsOnlyHere
	if e.Off != "" || merged.Off == "" {
		merged.Off, merged.Step = e.Off, e.Step
	}
	merged.Filter.Admits, merged.Filter.Rules = e.Filter.Admits, e.Filter.Rules
	return merged
}

func overlay(top, base *document.Node) *document.Node {
	if !top.Is(document.Map) || !base.Is(document.Map) {
		return top
	}
	merged := document.NewMap()
	merged.Pos = top.Pos
	for _, field := range base.Fields {
		if top.Get(field.Key) == nil {
			merged.Fields = append(merged.Fields, field)
		}
	}
	for _, field := range top.Fields {
		field.Value = overlay(field.Value, base.Get(field.Key))
		merged.Fields = append(merged.Fields, field)
	}
	return merged
}
