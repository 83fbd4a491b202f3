package lock

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/model/tooldef"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// The kinds of change.
const (
	added   = "added"
	removed = "removed"
	changed = "changed"
)

// Diff lists the changes in the instructions, then in the tools by name. Their details name each parameter,
// sentence or keyword that changed. The text is the server's, and not yet printable.
// What takes capabilities counts only where both records know it.
func Diff(locked, now Record) []report.ToolChange {
	changes := diffOffers(offer{locked.Instructions, locked.Tools}, offer{now.Instructions, now.Tools})
	if locked.Capable == nil || now.Capable == nil {
		return changes
	}
	return joinChanges(changes, diffOffers(*locked.Capable, *now.Capable))
}

// joinChanges adds the changes that are not listed yet.
func joinChanges(changes, more []report.ToolChange) []report.ToolChange {
	for _, found := range more {
		if !slices.ContainsFunc(changes, func(seen report.ToolChange) bool { return seen.Kind == found.Kind && seen.Tool == found.Tool }) {
			changes = append(changes, found)
		}
	}
	return changes
}

func diffOffers(locked, now offer) []report.ToolChange {
	var changes []report.ToolChange
	note := func(kind, tool string, details []string) {
		changes = append(changes, report.ToolChange{Kind: kind, Tool: report.Optional(tool), Details: report.List(details)})
	}
	if locked.Instructions != now.Instructions {
		note(changed, "", prose("instructions", string(locked.Instructions), string(now.Instructions)))
	}
	before, after := byName(locked.Tools), byName(now.Tools)
	for _, name := range union(before, after) {
		for i := range max(len(before[name]), len(after[name])) {
			switch {
			case i >= len(before[name]):
				note(added, name, nil)
			case i >= len(after[name]):
				note(removed, name, nil)
			case !before[name][i].equals(after[name][i]):
				note(changed, name, toolDetails(before[name][i], after[name][i]))
			}
		}
	}
	return changes
}

func byName(tools []tool) map[string][]tool {
	named := map[string][]tool{}
	for _, t := range tools {
		named[t.name()] = append(named[t.name()], t)
	}
	return named
}

func union[V any](a, b map[string]V) []string {
	return lists.SortedSet(slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b)))
}

func toolDetails(before, after tool) []string {
	details := member("description", before, after, "description")
	details = append(details, schema("", before["inputSchema"], after["inputSchema"])...)
	for _, key := range union(before, after) {
		if key != "description" && key != "inputSchema" {
			details = append(details, member(key, before, after, key)...)
		}
	}
	if len(details) == 0 {
		return []string{"inputSchema is written differently"}
	}
	return details
}

// schema compares the schemas of one parameter, or with no name those of the whole input.
func schema(parameter string, before, after any) []string {
	place, prefix := "inputSchema", ""
	if parameter != "" {
		place, prefix = "parameter "+parameter, parameter+"."
	}
	was, wasObject := before.(map[string]any)
	is, isObject := after.(map[string]any)
	if !wasObject || !isObject {
		return value(place, before, after)
	}
	oldProperties, _ := was["properties"].(map[string]any)
	newProperties, _ := is["properties"].(map[string]any)
	oldRequired, newRequired := required(was), required(is)
	var details []string
	names := slices.Concat(union(oldProperties, newProperties), union(oldRequired, newRequired))
	for _, name := range lists.SortedSet(names) {
		oldSchema, existed := oldProperties[name]
		newSchema, exists := newProperties[name]
		subject := "parameter " + prefix + name
		switch {
		case exists && !existed && newRequired[name]:
			details = append(details, subject+" added, required: "+show(newSchema))
		case exists && !existed:
			details = append(details, subject+" added: "+show(newSchema))
		case existed && !exists:
			details = append(details, subject+" removed")
		case newRequired[name] && !oldRequired[name]:
			details = append(details, subject+" is now required")
		case oldRequired[name] && !newRequired[name]:
			details = append(details, subject+" is no longer required")
		}
		if existed && exists {
			details = append(details, schema(prefix+name, oldSchema, newSchema)...)
		}
	}
	for _, key := range union(was, is) {
		switch {
		case key == "items" && was[key] != nil && is[key] != nil:
			details = append(details, schema(parameter+"[]", was[key], is[key])...)
		case key == "properties" && len(oldProperties)+len(newProperties) > 0, key == "required" && len(oldRequired)+len(newRequired) > 0:
		default:
			details = append(details, member(place+" "+key, was, is, key)...)
		}
	}
	return details
}

func required(schema map[string]any) map[string]bool {
	names := map[string]bool{}
	list, _ := schema["required"].([]any)
	for _, item := range list {
		if name, ok := item.(string); ok {
			names[name] = true
		}
	}
	return names
}

func member(place string, before, after map[string]any, key string) []string {
	was, existed := before[key]
	is, exists := after[key]
	oldText, wasText := was.(string)
	newText, isText := is.(string)
	switch {
	case key == "description" && (wasText || !existed) && (isText || !exists) && oldText != newText:
		return prose(place, oldText, newText)
	case exists && !existed:
		return []string{place + " added: " + show(is)}
	case existed && !exists:
		return []string{place + " removed"}
	}
	return value(place, was, is)
}

func value(place string, before, after any) []string {
	if reflect.DeepEqual(before, after) {
		return nil
	}
	was, wasObject := before.(map[string]any)
	is, isObject := after.(map[string]any)
	if !wasObject || !isObject {
		return []string{place + ": " + show(before) + " → " + show(after)}
	}
	var details []string
	for _, key := range union(was, is) {
		details = append(details, member(place+"."+key, was, is, key)...)
	}
	return details
}

// prose gives the sentences that went and those that came.
func prose(place, before, after string) []string {
	was, is := tooldef.Sentences(before), tooldef.Sentences(after)
	details := slices.Concat(surplus(place+" lost: ", was, is), surplus(place+" gained: ", is, was))
	if len(details) == 0 {
		return []string{place + ": same sentences, in another order or spacing"}
	}
	return details
}

func surplus(label string, these, those []string) []string {
	left := map[string]int{}
	for _, sentence := range those {
		left[sentence]++
	}
	var details []string
	for _, sentence := range these {
		left[sentence]--
		if left[sentence] < 0 {
			details = append(details, label+`"`+strings.Join(strings.Fields(sentence), " ")+`"`)
		}
	}
	return details
}
