// Package tokens counts what tool definitions cost in context, offline. The vocabulary loads on first use.
package tokens

import (
	"encoding/json"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tiktoken-go/tokenizer/codec"

	"github.com/mcpvet/mcpvet/internal/model/tooldef"
)

// Encoding names the tokenizer. Other models count differently.
const Encoding = "o200k_base"

var vocabulary = sync.OnceValue(codec.NewO200kBase)

// Load reads the vocabulary, so that a caller can do it while it waits for something else.
func Load() { vocabulary() }

// Text counts plain text.
func Text(text string) int {
	// Count fails only on a match time-out or in strict mode, and neither is set.
	count, _ := vocabulary().Count(text)
	return count
}

// Tools counts a compact JSON array of each tool's name, description and inputSchema. No tools cost nothing.
func Tools(tools ...tooldef.Tool) int {
	if len(tools) == 0 {
		return 0
	}
	return Text(counted(tools))
}

// counted keeps the server's key order and drops its spacing and needless escapes, which no model sees.
func counted(tools []tooldef.Tool) string {
	type sent struct {
		Name        json.RawMessage `json:"name,omitempty"`
		Description json.RawMessage `json:"description,omitempty"`
		InputSchema json.RawMessage `json:"inputSchema,omitempty"`
	}
	var list []sent
	for _, tool := range tools {
		members := tool.Members()
		list = append(list, sent{members["name"], members["description"], members["inputSchema"]})
	}
	// Neither step can fail, as the parts were parsed once already.
	text, _ := json.Marshal(list)
	_ = (*jsontext.Value)(&text).Format(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	return string(text)
}
