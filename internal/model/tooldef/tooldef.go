// Package tooldef holds tool definitions exactly as a server sent them, and judges them.
// Everything here is a pure function of those bytes.
package tooldef

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

const maxDepth = 200

// lenient accepts what JavaScript does.
var lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

// Tool is one entry of a tools/list result.
type Tool struct {
	Name string
	// Raw is the definition as it came, unknown keys and key order included.
	Raw json.RawMessage
}

// Listing is all that a server puts before the model.
type Listing struct {
	Tools        []Tool
	Instructions string
}

// Unnamed stands for the name of a tool that has none. Some clients offer such a tool, so it is judged like any other.
const Unnamed = "(unnamed)"

// Parse accepts whatever is not too deep. Other faults are findings, not reasons to lose the list.
func Parse(raw json.RawMessage) (Tool, error) {
	decoder := jsontext.NewDecoder(bytes.NewReader(raw), lenient...)
	for {
		if _, err := decoder.ReadToken(); err != nil {
			break
		}
		if decoder.StackDepth() > maxDepth {
			return Tool{}, fmt.Errorf("a tool is nested deeper than the limit of %d", maxDepth)
		}
	}
	tool := Tool{Raw: raw}
	if json.Unmarshal(tool.Members()["name"], &tool.Name) != nil || tool.Name == "" {
		tool.Name = Unnamed
	}
	return tool, nil
}

// Members splits the definition by key. Keys match exactly and the last of a pair wins, as in JavaScript.
func (t Tool) Members() (members map[string]json.RawMessage) {
	_ = json.Unmarshal(t.Raw, &members) // anything but an object has none
	return members
}

// Tree decodes the definition, keeping numbers as they were written.
func (t Tool) Tree() (tree map[string]any) {
	decoder := json.NewDecoder(bytes.NewReader(t.Raw))
	decoder.UseNumber()
	_ = decoder.Decode(&tree) // anything but an object gives nil
	return tree
}

// Names lists the tools' names in the order served.
func (l Listing) Names() []string {
	names := make([]string, len(l.Tools))
	for i, tool := range l.Tools {
		names[i] = tool.Name
	}
	return names
}

// Problem is one fault of a listing. Every field may hold the server's own text, unmasked.
type Problem struct {
	// Tool is empty for a fault in the instructions.
	Tool string
	// Place is a route of keys inside the tool, such as inputSchema.properties.path.description.
	Place string
	What  string
	// Quote is the offending sentence, whole, so that masking comes before any shortening.
	Quote string
}

// Text is one string that the model would read.
type Text struct{ Tool, Place, Value string }

// Texts lists the instructions and every key and string of every tool.
func (l Listing) Texts() []Text {
	var texts []Text
	if l.Instructions != "" {
		texts = append(texts, Text{Place: "instructions", Value: l.Instructions})
	}
	for _, tool := range l.Tools {
		tree := tool.Tree()
		// Icons are images for people, and often long runs of base64.
		delete(tree, "icons")
		walkStrings(tree, "", func(place, value string) {
			texts = append(texts, Text{Tool: tool.Name, Place: place, Value: value})
		})
	}
	return texts
}

func walkStrings(node any, place string, visit func(place, value string)) {
	switch node := node.(type) {
	case string:
		visit(place, node)
	case []any:
		for i, item := range node {
			walkStrings(item, join(place, strconv.Itoa(i)), visit)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(node)) {
			at := join(place, key)
			visit(at, key)
			walkStrings(node[key], at, visit)
		}
	}
}

func join(place, key string) string {
	if place == "" {
		return key
	}
	return place + "." + key
}

// Masked is the listing with every key and string passed through mask, and all else in its place.
func (l Listing) Masked(mask func(string) string) Listing {
	masked := Listing{Instructions: mask(l.Instructions), Tools: make([]Tool, len(l.Tools))}
	for i, tool := range l.Tools {
		masked.Tools[i] = Tool{Name: mask(tool.Name), Raw: MaskStrings(tool.Raw, mask)}
	}
	return masked
}

// MaskStrings passes every key and string of a JSON text through mask.
func MaskStrings(raw []byte, mask func(string) string) []byte {
	var out bytes.Buffer
	decoder, encoder := jsontext.NewDecoder(bytes.NewReader(raw), lenient...), jsontext.NewEncoder(&out, lenient...)
	for {
		token, err := decoder.ReadToken()
		if err == nil && token.Kind() == '"' {
			token = jsontext.String(mask(token.String()))
		}
		if err == nil {
			err = encoder.WriteToken(token)
		}
		if err != nil {
			return bytes.TrimSpace(out.Bytes())
		}
	}
}
