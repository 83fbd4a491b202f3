package wire

import (
	"errors"
	"io"
	"strings"
	"testing"
)

func TestOutline(t *testing.T) {
	long := strings.Repeat(`\"}`, longestString)
	for text, want := range map[string]string{
		`{"result":{"id":2,"a":["}\\",{}]}, "id":9007199254740993}`:   `{"result":null,"id":9007199254740993}`,
		`{"params":"` + long + `","id":"a\"b","method":"x"}` + "\r\n": `{"params":null,"id":"a\"b","method":"x"}`,
		`[{"id":1,"result":[[]]},{"error":{},"id":2}]`:                `[{"id":1,"result":null},{"error":null,"id":2}]`,
		`only "text"`: ``,
	} {
		var o outliner
		for i := range len(text) {
			o.read([]byte{text[i]})
		}
		if string(o.out) != want {
			t.Errorf("%.60s has the outline %s", text, o.out)
		}
	}
}

type filler struct{}

func (filler) Read(into []byte) (int, error) { return copy(into, strings.Repeat("x", len(into))), nil }

func TestLineThatNeverEndsIsReportedAtTheLimit(t *testing.T) {
	lines := NewLines(io.MultiReader(strings.NewReader(`{"id":7,"result":{"data":"`), filler{}), nil)
	_, err := lines.Receive()
	if big, ok := errors.AsType[Oversized](err); !ok || string(big.Outline) != `{"id":7,"result":null}` {
		t.Errorf("got %v with %s", err, big.Outline)
	}
}

func TestMessageAfterAnOpenLineStandsAlone(t *testing.T) {
	var out strings.Builder
	lines := NewLines(strings.NewReader("a\r\n\nb"), &out)
	for line, err := lines.Receive(); err == nil; line, err = lines.Receive() {
		_ = lines.Send(t.Context(), line)
	}
	_ = lines.Send(t.Context(), []byte("c\n"))
	if out.String() != "a\r\n\nb\nc\n" {
		t.Errorf("got %q", out.String())
	}
}
