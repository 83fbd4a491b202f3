package tokens

import (
	"testing"

	"github.com/mcpvet/mcpvet/internal/model/tooldef"
)

func TestCountedText(t *testing.T) {
	tools := []tooldef.Tool{
		{Raw: []byte(`{"inputSchema": {"z": 1.0, "a": [ ]}, "title": "T", "description": "\u003cb\u003e \u00e9 \/ \"\n", "name": "a"}`)},
		{Raw: []byte(`{"name":"b"}`)},
	}
	const want = `[{"name":"a","description":"<b> é / \"\n","inputSchema":{"z":1.0,"a":[]}},{"name":"b"}]`
	if got := counted(tools); got != want {
		t.Errorf("got %s", got)
	}
}

func TestCounts(t *testing.T) {
	if got := Text("hello world"); got != 2 {
		t.Errorf("two common words cost %d", got)
	}
	if got := Text("<|endoftext|>"); got < 2 {
		t.Errorf("a special token's name costs %d, but is plain text here", got)
	}
	if got := Tools(); got != 0 {
		t.Errorf("no tools cost %d", got)
	}
}
