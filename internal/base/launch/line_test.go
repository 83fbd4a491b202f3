package launch_test

import (
	"slices"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
)

func TestSplitOn(t *testing.T) {
	for _, c := range []struct {
		system, line string
		want         []string
	}{
		{host.Windows, `C:\tools\key.exe .\in\ \\nas\share`, []string{`C:\tools\key.exe`, `.\in\`, `\\nas\share`}},
		{host.Windows, `"C:\O'Hara Tools\$key.exe" "\\nas\a b" c\d`, []string{`C:\O'Hara Tools\$key.exe`, `\\nas\a b`, `c\d`}},
		{host.Windows, `grep '\d\"' "say \"a\b\"" c\`, []string{"grep", `\d\"`, `say "a\b"`, `c\`}},
		{host.Linux, `cat a\ b c\d`, []string{"cat", "a b", "cd"}},
	} {
		got, err := launch.SplitOn(c.system, c.line)
		if err != nil || !slices.Equal(got, c.want) {
			t.Errorf("%s on %s: got %q, %v; want %q", c.line, c.system, got, err, c.want)
		}
	}
}
