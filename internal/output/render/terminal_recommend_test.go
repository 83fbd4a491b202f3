package render

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

func TestAdviceFitsATerminal(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Scripts)
	const command = "docker run -i --rm --cap-drop ALL --security-opt no-new-privileges example.com/a/server:1.0.0 'a b'"
	for picks, wantCommands := range map[int]int{1: 1, 5: 5, 13: 0} {
		advice := &report.Advice{Stack: report.AdviceStack{Needs: slices.Repeat([]string{"something"}, 9)}}
		advice.Install = "mcpvet install server-0"
		for i := range picks {
			advice.Recommended = append(advice.Recommended, report.AdvisedServer{Name: fmt.Sprint("server-", i), InstallCmd: command, Trust: "candidate"})
			advice.Skipped = append(advice.Skipped, report.SkippedServer{Name: fmt.Sprint("other-", i), Reason: "covered"})
		}
		screen := View{Style: tty.Style{Width: 80}}.Advice(advice)
		lines := strings.Split(strings.TrimSuffix(screen, "\n"), "\n")
		if len(lines) > screenLines || slices.ContainsFunc(lines, func(line string) bool { return tty.Width(line) > 80 }) {
			t.Errorf("%d picks overflow the screen:\n%s", picks, screen)
		}
		copied := 0
		for line := range strings.Lines(strings.ReplaceAll(screen, "\\\n", "")) {
			if words, _ := launch.Split(strings.TrimSpace(line)); launch.Join(words) == command {
				copied++
			}
		}
		if copied != wantCommands {
			t.Errorf("%d commands can be copied, want %d:\n%s", copied, wantCommands, screen)
		}
		if piped := (View{Verbose: true}).Advice(advice); strings.Count(piped, command+"\n") != picks {
			t.Errorf("with --verbose a pipe gets every command whole, got\n%s", piped)
		}
	}
}
