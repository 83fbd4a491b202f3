package serve

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/output/report"
)

func TestAdviceCallsAnApproximateCountSo(t *testing.T) {
	var out lines
	summariseAdvice(&report.Advice{Recommended: []report.AdvisedServer{{Name: "a", Tools: new(4), Approximate: true}, {Name: "b", Tools: new(5)}}}, &out)
	if text := fmt.Sprint(&out); !strings.Contains(text, "about 4 tools") || !strings.Contains(text, ", 5 tools") {
		t.Errorf("got %s", text)
	}
}
